import { type MessagePort, parentPort, workerData } from "node:worker_threads";
import { answerQuestions } from "../server/threads/answering.ts";
import { keepFresh } from "../server/threads/keeping.ts";
import type { Role } from "../server/threads/protocol.ts";

const [port, role] = [parentPort as MessagePort, workerData as Role];
if (role.kind === "engine") answerQuestions(port, role);
else keepFresh(port, role.duty);
