// The caller fills these tables, so that the kernel and text/words.ts cannot disagree.

const TABLE_PAIRS = 2048;
/** Pairs of u32, ascending and padded with 0xffffffff. */
export const WORD_RANGES = memory.data(8 * TABLE_PAIRS);
export const CASE_FOLDS = memory.data(8 * TABLE_PAIRS);
export const UNICODE_TABLE_BYTES = 8 * TABLE_PAIRS;

const INVALID: u32 = 0xfffd;

/** The last pair that starts at or before `char`, or else the first. */
function pairFor(table: usize, char: u32): usize {
  let pair = table;
  for (let step: usize = 4 * TABLE_PAIRS; step >= 8; step >>= 1) {
    pair = select(pair + step, pair, load<u32>(pair + step) <= char);
  }
  return pair;
}

export function isContinuation(at: usize): bool {
  return (load<u8>(at) & 0xc0) === 0x80;
}

function widthOf(char: u32): usize {
  return char < 0x80 ? 1 : char < 0x800 ? 2 : char < 0x10000 ? 3 : 4;
}

/** The code point that starts with the byte beyond ASCII at `at`. */
function decode(at: usize): u32 {
  const lead: u32 = load<u8>(at);
  const width: usize = clz(~(lead << 24));
  if (width < 2 || width > 4) return INVALID;
  let char = lead & (0x7f >> u32(width));
  for (let i: usize = 1; i < width; i++) {
    if (!isContinuation(at + i)) return INVALID;
    char = (char << 6) | (load<u8>(at + i) & 0x3f);
  }
  return widthOf(char) === width ? char : INVALID;
}

/** Overwrites with spaces whatever is neither ASCII nor a word character, so that bytes alone tell where words end. */
export function blankNonWords(start: usize, end: usize): void {
  let range = WORD_RANGES;
  for (let at = start; at < end; ) {
    const beyondAscii = i8x16.bitmask(v128.load(at));
    at += ctz(beyondAscii | 0x10000);
    if (beyondAscii === 0 || at >= end) continue;
    const char = decode(at);
    if (char < load<u32>(range) || char > load<u32>(range, 4)) range = pairFor(WORD_RANGES, char);
    if (char <= load<u32>(range, 4)) at += widthOf(char);
    else store<u8>(at++, 0x20);
  }
}

/** Writes a word's key, which may be half as long again, and returns its end. */
export function writeKey(word: usize, length: usize, key: usize): usize {
  let out = key;
  for (let at = word; at < word + length; ) {
    let char: u32 = load<u8>(at);
    if (char < 0x80) {
      store<u8>(out, char | 0x20);
      out += usize(i32(char !== 0x5f) & i32(char !== 0x2d));
      at++;
      continue;
    }
    char = decode(at);
    at += widthOf(char);
    const pair = pairFor(CASE_FOLDS, char);
    if (load<u32>(pair) === char) char = load<u32>(pair, 4);
    const width = widthOf(char);
    for (let i = width - 1; i > 0; i--, char >>= 6) store<u8>(out + i, 0x80 | (char & 0x3f));
    store<u8>(out, width === 1 ? char : (0xff00 >> u32(width)) | char);
    out += width;
  }
  return out;
}
