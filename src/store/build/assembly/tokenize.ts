// Files the words and features of a text block. Bytes are classified 64 at a time, into one bit each.
import { FEATURES, LONG_LINE_BYTES, NON_ASCII_FEATURE } from "../../segment/format";
import { addGram, MARK_NUMBERS } from "./grams";
import { blankNonWords } from "./unicode";
import { addWord, flushWords } from "./words";

const HYPHEN = 0x2d;
/** One byte per feature: whether this block has it. */
const SEEN = memory.data(1024, 16);

function inRange(bytes: v128, first: i8, count: i8): v128 {
  return i8x16.lt_u(i8x16.sub(bytes, i8x16.splat(first)), i8x16.splat(count));
}

/** Bytes beyond ASCII count, as those that are no word's are blanked first. */
function wordBits(at: usize): u64 {
  const bytes = v128.load(at);
  const letters = inline.always(inRange(v128.or(bytes, i8x16.splat(0x20)), 0x61, 26));
  const others = v128.or(inline.always(inRange(bytes, 0x30, 10)), i8x16.eq(bytes, i8x16.splat(0x5f)));
  return i8x16.bitmask(v128.or(v128.or(letters, others), bytes));
}

function wordEnd(from: usize): usize {
  let at = from;
  while (true) {
    const run = usize(ctz(~inline.always(wordBits(at))));
    at += run;
    if (run < 16) return at;
  }
}

/** Where the words that are joined by hyphens to the one that ends at `from` end. */
function hyphenatedEnd(from: usize): usize {
  let end = from;
  while (load<u8>(end) === HYPHEN && (wordBits(end) & 2) !== 0) end = wordEnd(end + 1);
  return end;
}

function isAscii(start: usize, end: usize): bool {
  for (let at = start; at < end; at += 16) {
    const beyond = i8x16.bitmask(v128.load(at));
    if (beyond !== 0) return at + ctz(beyond) >= end;
  }
  return true;
}

function fileFeatures(block: u32, longestLine: usize): void {
  for (let size = 1; longestLine >= usize(LONG_LINE_BYTES) << (size - 1); size++) addGram(FEATURES + 32 * size, block);
  // Backwards, so that each pair has added its second mark to the lone marks before those are filed.
  for (let row = 1024 - 16; row >= 0; row -= 16) {
    const seen = v128.load(SEEN + row);
    v128.store(SEEN + (row & 16), v128.or(seen, v128.load(SEEN + (row & 16))));
    v128.store(SEEN + row, i8x16.splat(0));
    for (let bits = i8x16.bitmask(seen); bits !== 0; bits &= bits - 1) addGram(FEATURES + row + ctz(bits), block);
  }
}

/** Takes whole lines, may overwrite them, and returns the number of the line after them. */
export function tokenize(start: usize, end: usize, block: u32, firstLine: u32): u32 {
  if (!isAscii(start, end)) {
    addGram(NON_ASCII_FEATURE, block);
    blankNonWords(start, end);
  }
  let line = firstLine;
  let lineStart = start;
  let longestLine: usize = 0;
  let inWord: u64 = 0;
  let hyphenatedUntil = start;
  let lastVisible = end - 1;
  for (let at = start; at < end; at += 64) {
    let words: u64 = 0;
    let lineEnds: u64 = 0;
    let printable: u64 = 0;
    for (let shift: usize = 0; shift < 64; shift += 16) {
      const bytes = v128.load(at + shift);
      words |= inline.always(wordBits(at + shift)) << shift;
      lineEnds |= u64(i8x16.bitmask(i8x16.eq(bytes, i8x16.splat(0x0a)))) << shift;
      printable |= u64(i8x16.bitmask(inline.always(inRange(bytes, 0x21, 94)))) << shift;
    }
    const inside: u64 = end - at < 64 ? (u64(1) << (end - at)) - 1 : -1;
    words &= inside;
    lineEnds &= inside;
    printable &= inside;

    for (let starts = words & ~((words << 1) | inWord); starts !== 0; starts &= starts - 1) {
      const from = at + usize(ctz(starts));
      const to = inline.always(wordEnd(from));
      const itsLine = line + u32(popcnt(lineEnds & ((starts & -starts) - 1)));
      inline.always(addWord(from, to, itsLine));
      if (load<u8>(to) === HYPHEN && from >= hyphenatedUntil) {
        hyphenatedUntil = hyphenatedEnd(to);
        if (hyphenatedUntil > to) addWord(from, hyphenatedUntil, itsLine);
      }
    }
    inWord = words >> 63;

    const visible = printable | words | lineEnds;
    for (let marks = printable & ~words; marks !== 0; marks &= marks - 1) {
      const earlier = visible & ((marks & -marks) - 1);
      const before = select(at + 63 - usize(clz(earlier)), lastVisible, earlier !== 0);
      const first: usize = load<u8>(MARK_NUMBERS + load<u8>(before));
      store<u8>(SEEN + 32 * first + load<u8>(MARK_NUMBERS + load<u8>(at + usize(ctz(marks)))), 0xff);
    }
    if (visible !== 0) lastVisible = at + 63 - usize(clz(visible));

    if (lineEnds !== 0) {
      longestLine = max(longestLine, at + usize(ctz(lineEnds)) - lineStart);
      lineStart = at + 64 - usize(clz(lineEnds));
      line += u32(popcnt(lineEnds));
    }
  }
  flushWords();
  fileFeatures(block, longestLine);
  return line;
}
