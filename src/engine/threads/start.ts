import { setFlagsFromString } from "node:v8";
import { Worker } from "node:worker_threads";
import { assetPath } from "../../base/assets.ts";
import type { Role } from "./protocol.ts";

/** A thread that needs more is ended, and the server goes on. */
const HEAP_MB = 2048;
/** A query's typed arrays are freed only when its small objects are collected, so a small nursery frees them sooner. */
const NURSERY_MB = 6;
/** Left to itself, V8 lets a heap with so high a limit grow to four times what is alive in it. */
const HEAP_GROWTH_PERCENT = 25;

export function startThread(role: Role): Worker {
  setFlagsFromString(`--heap-growing-percent=${HEAP_GROWTH_PERCENT}`);
  return new Worker(assetPath("lib/server-thread.cjs"), {
    workerData: role,
    execArgv: [],
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB, maxYoungGenerationSizeMb: NURSERY_MB },
  });
}
