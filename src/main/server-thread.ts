import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { answerQuestions } from "../engine/threads/answering.ts";
import { keepFresh } from "../engine/threads/keeping.ts";
import type { Role } from "../engine/threads/protocol.ts";
import { zoektOperations } from "../front/http/zoekt/search.ts";
import { operations } from "../ops/table.ts";

const [port, role] = [parentPort as MessagePort, workerData as Role];
if (role.kind === "engine") answerQuestions(port, role, { ...operations, ...zoektOperations });
else keepFresh(port, role.duty);
