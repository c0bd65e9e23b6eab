import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

let collect: (() => void) | undefined;

/**
 * Frees now what this thread has let go of. V8 collects only as more is allocated, so an idle thread would keep it for good.
 * It is for rare use: it also discards optimized code, and compiling that again after each large query costs a fifth of the throughput.
 */
export function collectGarbage(): void {
  // The flag is the whole process's, so another thread may turn it off before the context is made.
  while (!collect) {
    setFlagsFromString("--expose-gc");
    collect = runInNewContext("globalThis.gc") as typeof collect;
    setFlagsFromString("--no-expose-gc");
  }
  collect();
}

const MAX_GARBAGE_BYTES = 16 << 20;
let garbageBytes = 0;

/** Counts the bytes of a buffer that is about to be let go of, and frees such buffers soon after they add up. */
export function noteGarbage(bytes: number): void {
  garbageBytes += bytes;
  if (garbageBytes < MAX_GARBAGE_BYTES) return;
  garbageBytes = 0;
  setImmediate(collectGarbage);
}

let sharedGarbageBytes = 0;
const sharedGarbage = new FinalizationRegistry((bytes: number) => {
  sharedGarbageBytes -= bytes;
});

/** The same for an object that holds shared memory. V8 does not count that, so it may see no reason to collect. */
export function noteSharedGarbage(holder: object, bytes: number): void {
  sharedGarbage.register(holder, bytes);
  sharedGarbageBytes += bytes;
  if (sharedGarbageBytes - bytes >= MAX_GARBAGE_BYTES) setImmediate(collectGarbage);
}
