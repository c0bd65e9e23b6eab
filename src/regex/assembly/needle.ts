// One needle, given by the address of its record. ../prefilter/program.ts describes the layout.
import { kindAfter, kindBefore } from "./neighbours";
import { length, TEXT } from "./text";

const NEEDLE_LINK = 0;
const NEEDLE_LENGTH = 4;
const NEEDLE_EXACT = 8;
const NEEDLE_KINDS_BEFORE = 9;
const NEEDLE_KINDS_AFTER = 10;
const NEEDLE_NEXT = 12;
const NEEDLE_PROBES = 16;
const NEEDLE_SETS = 32;
const ANY_KIND = 7;

export const NOWHERE: i32 = i32.MAX_VALUE;

export function linkOf(needle: i32): i32 {
  return load<i32>(needle, NEEDLE_LINK);
}

export function lengthOf(needle: i32): i32 {
  return load<i32>(needle, NEEDLE_LENGTH);
}

/** Where the needle was last found to occur. */
export function placeOf(needle: i32): i32 {
  return load<i32>(needle, NEEDLE_NEXT);
}

export function setPlace(needle: i32, start: i32): void {
  store<i32>(needle, start, NEEDLE_NEXT);
}

/** No set of a needle holds the terminator, so this stops at the end of the text. */
function bytesFit(needle: i32, start: i32): bool {
  const sets = lengthOf(needle) + 2;
  for (let i = 0; i < sets; i++) {
    const byte = <i32>load<u8>(start + i, TEXT - 1);
    if (((load<i32>(needle + (i << 5) + ((byte >> 5) << 2), NEEDLE_SETS) >>> byte) & 1) == 0) return false;
  }
  return true;
}

function neighboursFit(needle: i32, start: i32): bool {
  const end = start + lengthOf(needle);
  const before = load<u8>(needle, NEEDLE_KINDS_BEFORE);
  const after = load<u8>(needle, NEEDLE_KINDS_AFTER);
  if (before != ANY_KIND && load<u8>(start, TEXT - 1) >= 0x80 && (before & kindBefore(start)) == 0) return false;
  return after == ANY_KIND || load<u8>(end, TEXT) < 0x80 || (after & kindAfter(end)) != 0;
}

export function occursAt(needle: i32, start: i32): bool {
  return bytesFit(needle, start) && neighboursFit(needle, start);
}

/** Whether each occurrence is a match of the pattern. */
export function isExact(needle: i32): bool {
  return load<bool>(needle, NEEDLE_EXACT);
}

function passes(address: i32, fold: v128, shift: v128, limit: v128): v128 {
  return i8x16.gt_s(i8x16.add(v128.or(v128.load(address), fold), shift), limit);
}

function findBytes(needle: i32, from: i32): i32 {
  const last = length - lengthOf(needle);
  const probes = needle + NEEDLE_PROBES;
  const a = TEXT + <i32>load<u8>(probes, 0);
  const foldA = v128.load8_splat(probes, 1);
  const shiftA = v128.load8_splat(probes, 2);
  const limitA = v128.load8_splat(probes, 3);
  const b = TEXT + <i32>load<u8>(probes, 4);
  const foldB = v128.load8_splat(probes, 5);
  const shiftB = v128.load8_splat(probes, 6);
  const limitB = v128.load8_splat(probes, 7);
  const c = TEXT + <i32>load<u8>(probes, 8);
  const foldC = v128.load8_splat(probes, 9);
  const shiftC = v128.load8_splat(probes, 10);
  const limitC = v128.load8_splat(probes, 11);
  for (let at = from; at <= last; at += 32) {
    let low = v128.and(passes(a + at, foldA, shiftA, limitA), passes(b + at, foldB, shiftB, limitB));
    let high = v128.and(passes(a + at + 16, foldA, shiftA, limitA), passes(b + at + 16, foldB, shiftB, limitB));
    low = v128.and(low, passes(c + at, foldC, shiftC, limitC));
    high = v128.and(high, passes(c + at + 16, foldC, shiftC, limitC));
    if (!v128.any_true(v128.or(low, high))) continue;
    for (let hits = i8x16.bitmask(low) | (i8x16.bitmask(high) << 16); hits != 0; hits &= hits - 1) {
      const start = at + ctz(hits);
      if (start > last) return NOWHERE;
      // A call here would make the compiler keep the vectors above in memory.
      if (inline.always(bytesFit(needle, start))) return start;
    }
  }
  return NOWHERE;
}

/** Where a needle next occurs, from `from` on. */
export function find(needle: i32, from: i32): i32 {
  let start = findBytes(needle, from);
  while (start != NOWHERE && !neighboursFit(needle, start)) start = findBytes(needle, start + 1);
  return start;
}
