// Tells what kind of character lies beside a needle, when that is not ASCII.
import { length, TEXT } from "./text";

/** Where the caller puts the first and last code point of each range of `\w`, before it first asks. */
export const WORD_RANGES: i32 = 1024;
const WORD = 1;
const OTHER = 2;
const INVALID = 4;

let wordRangeCount: i32 = 0;

export function setWordRangeCount(count: i32): void {
  wordRangeCount = count;
}

function isWordChar(char: i32): bool {
  let low = 0;
  for (let high = wordRangeCount; high - low > 1; ) {
    const middle = (low + high) >> 1;
    if (load<i32>(middle << 3, WORD_RANGES) <= char) low = middle;
    else high = middle;
  }
  return load<i32>(low << 3, WORD_RANGES) <= char && char <= load<i32>(low << 3, WORD_RANGES + 4);
}

function continuesChar(at: i32): bool {
  return (load<u8>(at, TEXT) & 0xc0) == 0x80;
}

/** The kind of the character that starts at `at`. */
export function kindAfter(at: i32): i32 {
  let char = <i32>load<u8>(at, TEXT);
  if (char >= 0x80) {
    const size = clz(~(char << 24));
    if (size < 2 || size > 4 || at + size > length) return INVALID;
    char &= 0x7f >> size;
    for (let i = 1; i < size; i++) {
      if (!continuesChar(at + i)) return INVALID;
      char = (char << 6) | (load<u8>(at + i, TEXT) & 0x3f);
    }
    const least = size == 2 ? 0x80 : size == 3 ? 0x800 : 0x10000;
    if (char < least || char > 0x10ffff || (char & ~0x7ff) == 0xd800) return INVALID;
  }
  return isWordChar(char) ? WORD : OTHER;
}

/** The kind of the last character that starts before `at`. As in ripgrep, a few stray bytes may follow it. */
export function kindBefore(at: i32): i32 {
  let start = at - 1;
  while (start > max(0, at - 4) && continuesChar(start)) start--;
  return kindAfter(start);
}
