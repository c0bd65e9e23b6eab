// All that one segment needs is taken from one arena, and given back at once.

/** Vectors may run this far past what was asked for. */
const SLACK: usize = 128;
const PAGE_BITS: usize = 16;
/** V8 collects all garbage each time that a large memory grows, so it doubles, within these. Untouched pages cost nothing. */
const LEAST_GROWTH_PAGES = 64;
const MOST_GROWTH_PAGES = 2048;

let top: usize = 0;
/** What is left of the area that was last given back. */
let spare: usize = 0;
let spareEnd: usize = 0;

export function resetArena(): void {
  top = (__heap_base + 15) & ~15;
  spare = spareEnd;
}

export function arenaSize(): usize {
  return top;
}

function grow(pages: i32): void {
  if (memory.grow(max(pages, min(max(memory.size(), LEAST_GROWTH_PAGES), MOST_GROWTH_PAGES))) < 0) unreachable();
}

/** Not zeroed. */
export function allocate(size: usize): usize {
  const rounded = (size + 3) & ~3;
  if (rounded + SLACK <= spareEnd - spare) {
    spare += rounded;
    return spare - rounded;
  }
  const start = top;
  top += rounded;
  const missing = i32((top + SLACK) >> PAGE_BITS) + 1 - memory.size();
  if (missing > 0) grow(missing);
  return start;
}

/** Lets a large area be taken again. */
export function giveBack(start: usize, size: usize): void {
  spare = start;
  spareEnd = start + size;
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
