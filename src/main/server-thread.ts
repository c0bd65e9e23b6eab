import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { answerQuestions } from "../engine/threads/engine-worker.ts";
import type { Role } from "../engine/threads/protocol.ts";
import { runWriter } from "../engine/threads/writer-worker.ts";
import { zoektOperations } from "../front/http/zoekt/operations.ts";
import { operations } from "../ops/table.ts";

const [port, role] = [parentPort as MessagePort, workerData as Role];
if (role.kind === "engine") answerQuestions(port, role, { ...operations, ...zoektOperations });
else runWriter(port, role.config);
