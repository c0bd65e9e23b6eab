// The window of text and its line ends. All offsets count from TEXT.
import { MAX_STATES, ROW_WIDTH, START } from "../automaton-table";

/** Found lines as triples, or spans as pairs. The table of word characters lies below. */
export const OUTPUT: i32 = 1 << 16;
export const OUTPUT_WORDS: i32 = 1 << 18;
/** All lines of a window start within so many bytes. */
export const WINDOW_BYTES: i32 = 1 << 16;
/** These three are the automaton's. A list in FOUND has room for a quarter of a window's lines, and a few more. */
export const TABLE: i32 = OUTPUT + 4 * OUTPUT_WORDS;
export const STREAMS: i32 = TABLE + 2 * ROW_WIDTH * (START + MAX_STATES);
export const FOUND: i32 = STREAMS + 64;
export const FOUND_BYTES: i32 = WINDOW_BYTES + 64;
export const TEXT: i32 = FOUND + 4 * FOUND_BYTES + 64;
/** How far beyond the text a load may reach. */
export const PADDING: i32 = 512;

export let length: i32 = 0;
let terminator: u8 = 10;

function vectorAt(at: i32): v128 {
  return v128.load(at + TEXT);
}

function terminatorsAt(at: i32, terminators: v128): i32 {
  return i8x16.bitmask(i8x16.eq(vectorAt(at), terminators));
}

/** Takes the text that was copied in, and puts a terminator on each side of it. */
export function open(textLength: i32, lineTerminator: i32): void {
  length = textLength;
  terminator = <u8>lineTerminator;
  store<u8>(TEXT - 1, terminator);
  store<u8>(TEXT + length, terminator);
  v128.store(TEXT + length + 1, i8x16.splat(0));
}

/** How much of the text is not ASCII, counted in whole pieces of up to 64 bytes. */
export function nonAsciiBytes(): i32 {
  let count = 0;
  let at = 0;
  for (; at + 64 <= length; at += 64) {
    const low = v128.or(vectorAt(at), vectorAt(at + 16));
    if (i8x16.bitmask(v128.or(low, v128.or(vectorAt(at + 32), vectorAt(at + 48)))) != 0) count += 64;
  }
  for (; at < length; at += 16) if (i8x16.bitmask(vectorAt(at)) != 0) count += 16;
  return count;
}

/** The first terminator from `at` on, or the end of the text. */
export function lineEnd(at: i32): i32 {
  const terminators = i8x16.splat(terminator);
  let found = terminatorsAt(at, terminators);
  while (found == 0) {
    at += 16;
    found = terminatorsAt(at, terminators);
  }
  return at + ctz(found);
}

/** The place after the last terminator before `at`. */
export function lineStart(at: i32): i32 {
  const terminators = i8x16.splat(terminator);
  let found = terminatorsAt(at - 16, terminators);
  while (found == 0) {
    at -= 16;
    found = terminatorsAt(at - 16, terminators);
  }
  return at - (clz(found) - 16);
}

export function countLines(from: i32, to: i32): i32 {
  const terminators = i8x16.splat(terminator);
  let count = 0;
  while (to - from >= 128) {
    // Each lane counts in one byte, so it is emptied before it can pass 255.
    const stop = from + min((to - from) & ~63, 63 * 64);
    let lanes = i8x16.splat(0);
    for (; from < stop; from += 64) {
      const low = i8x16.add(i8x16.eq(vectorAt(from), terminators), i8x16.eq(vectorAt(from + 16), terminators));
      const high = i8x16.add(i8x16.eq(vectorAt(from + 32), terminators), i8x16.eq(vectorAt(from + 48), terminators));
      lanes = i8x16.sub(lanes, i8x16.add(low, high));
    }
    const sums = i32x4.extadd_pairwise_i16x8_u(i16x8.extadd_pairwise_i8x16_u(lanes));
    count += i32x4.extract_lane(sums, 0) + i32x4.extract_lane(sums, 1);
    count += i32x4.extract_lane(sums, 2) + i32x4.extract_lane(sums, 3);
  }
  for (; from < to; from += 16) count += popcnt(terminatorsAt(from, terminators) & ((1 << min(to - from, 16)) - 1));
  return count;
}
