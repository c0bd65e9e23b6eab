// All that one segment needs is taken from one arena, and given back at once.

/** Vector loads may run this far past what was asked for. */
const SLACK: usize = 128;
const PAGE_BITS: usize = 16;
/** Growing detaches JavaScript's views, so it goes in large steps. Untouched pages cost nothing. */
const GROWTH_PAGES = 64;

let top: usize = 0;

export function resetArena(): void {
  top = (__heap_base + 15) & ~15;
}

export function arenaSize(): usize {
  return top;
}

/** Not zeroed. */
export function allocate(size: usize): usize {
  const start = top;
  top += (size + 3) & ~3;
  const missing = i32((top + SLACK) >> PAGE_BITS) + 1 - memory.size();
  if (missing > 0 && memory.grow(max(missing, GROWTH_PAGES)) < 0) unreachable();
  return start;
}

export function allocateZeroed(size: usize): usize {
  const start = allocate(size);
  memory.fill(start, 0, size);
  return start;
}

/** Keeps the loads of `touch` from being optimised away. */
const SINK = memory.data(4);

/**
 * Stands in for the prefetch that WebAssembly lacks. The arena is far larger than the processor's cache, and misses overlap
 * only in a loop without branches, so work on many scattered items begins with a loop that touches them all.
 */
export function touch(address: usize): void {
  store<u8>(SINK, load<u8>(address));
}
