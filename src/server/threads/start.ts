import { Worker } from "node:worker_threads";
import { assetPath } from "../../pool/assets.ts";
import type { Role } from "./protocol.ts";

/** A thread that needs more is ended, and the server goes on. */
const HEAP_MB = 2048;

export const startThread = (role: Role): Worker =>
  new Worker(assetPath("lib/server-thread.cjs"), {
    workerData: role,
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
  });
