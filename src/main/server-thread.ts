import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { answerQuestions } from "../front/http/threads/answering.ts";
import { keepFresh } from "../front/http/threads/keeping.ts";
import type { Role } from "../front/http/threads/protocol.ts";

const [port, role] = [parentPort as MessagePort, workerData as Role];
if (role.kind === "engine") answerQuestions(port, role);
else keepFresh(port, role.duty);
