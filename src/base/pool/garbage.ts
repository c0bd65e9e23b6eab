import { getHeapStatistics, setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

let collect: (() => void) | undefined;

/** Frees now what this thread has let go of. V8 collects only as more is allocated, so an idle thread would keep it for good. */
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

const MAX_BUFFER_GROWTH_BYTES = 8 << 20;
/** The least that this thread's buffers have taken since `collectBuffers` last collected. */
let leastBufferBytes = Number.POSITIVE_INFINITY;

/**
 * To be called between jobs. V8 lets 64 MB of dead buffers pile up, and malloc keeps the most that a thread has ever held, so
 * this frees them much sooner.
 */
export function collectBuffers(): void {
  const bytes = getHeapStatistics().external_memory;
  leastBufferBytes = Math.min(leastBufferBytes, bytes);
  if (bytes - leastBufferBytes < MAX_BUFFER_GROWTH_BYTES) return;
  collectGarbage();
  leastBufferBytes = Number.POSITIVE_INFINITY;
}
