// An ascending list of numbers that grows in the arena: its first value, then gaps as varints in a chain of ever larger
// slices. A slice ends in the address of the next.
import { allocate } from "./arena";

const LAST = 0;
const FIRST = 4;
const HEAD = 8;
const TAIL = 12;
const ROOM = 16;
const LEVEL = 18;
export const LIST_BYTES = 19;
const TOP_LEVEL = 7;

function capacity(level: u32): u32 {
  return (8 << level) - 4;
}

export function startList(list: usize, value: u32): void {
  store<u32>(list, value, LAST);
  store<u32>(list, value, FIRST);
  store<u32>(list, 0, HEAD);
  store<u16>(list, 0, ROOM);
  store<u8>(list, 0, LEVEL);
}

function addSlice(list: usize): void {
  const level = min<u32>(load<u8>(list, LEVEL) + 1, TOP_LEVEL);
  const slice = allocate(capacity(level) + 4);
  store<u32>(level === 1 ? list + HEAD : load<u32>(list, TAIL), slice);
  store<u32>(list, slice, TAIL);
  store<u16>(list, capacity(level), ROOM);
  store<u8>(list, level, LEVEL);
}

/** Adds a value, unless it is the last one again. */
export function append(list: usize, value: u32): void {
  let gap = value - load<u32>(list, LAST);
  store<u32>(list, value, LAST);
  while (gap !== 0) {
    if (load<u16>(list, ROOM) === 0) addSlice(list);
    const tail = load<u32>(list, TAIL);
    store<u8>(tail, gap > 0x7f ? gap | 0x80 : gap);
    store<u32>(list, tail + 1, TAIL);
    store<u16>(list, load<u16>(list, ROOM) - 1, ROOM);
    gap >>= 7;
  }
}

export function firstOf(list: usize): u32 {
  return load<u32>(list, FIRST);
}

/** The size of a list's gaps, which are also copied to `target` unless that is 0. */
export function copyGaps(list: usize, target: usize): u32 {
  let slice = load<u32>(list, HEAD);
  if (slice === 0) return 0;
  const tail = load<u32>(list, TAIL);
  let size: u32 = 0;
  for (let level: u32 = 1; ; level = min<u32>(level + 1, TOP_LEVEL)) {
    const used = min(tail - slice, capacity(level));
    if (target !== 0) memory.copy(target + size, slice, used);
    size += used;
    if (slice + used === tail) break;
    slice = load<u32>(slice + used);
  }
  return size;
}
