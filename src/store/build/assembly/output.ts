// The one chunk that the kernel hands to its caller at a time.
import { allocate } from "./arena";

export let output: usize = 0;
let capacity: usize = 0;

export function resetOutput(): void {
  capacity = 0;
}

export function reserveOutput(size: usize): usize {
  if (size > capacity) {
    capacity = max<usize>(size + (size >> 1), 1 << 16);
    output = allocate(capacity);
  }
  return output;
}

export function writeVarint(start: usize, value: u32): usize {
  let at = start;
  let rest = value;
  for (; rest > 0x7f; rest >>= 7) store<u8>(at++, rest | 0x80);
  store<u8>(at, rest);
  return at + 1;
}
