// Sets of code points or bytes, as the first and last of each range, and their encodings in UTF-8.
import type { CharSet } from "../model/plan.ts";

export const NUL = 0x00;
export const LF = 0x0a;
export const CR = 0x0d;
export const MAX_ASCII = 0x7f;
export const MAX_CHAR = 0x10ffff;

export const ASCII: CharSet = [0, MAX_ASCII];
export const ASCII_WORD: CharSet = [0x30, 0x39, 0x41, 0x5a, 0x5f, 0x5f, 0x61, 0x7a];

export type CharRange = readonly [first: number, last: number];

export function rangesOf(set: CharSet): CharRange[] {
  const ranges: CharRange[] = [];
  for (let i = 0; i < set.length; i += 2) ranges.push([set[i], set[i + 1]]);
  return ranges;
}

/** The union of ranges, which may overlap and come in any order. */
export function fromRanges(ranges: readonly CharRange[]): CharSet {
  const set: number[] = [];
  for (const [first, last] of ranges.toSorted((a, b) => a[0] - b[0])) {
    const end = set.length - 1;
    if (end > 0 && first <= set[end] + 1) set[end] = Math.max(set[end], last);
    else set.push(first, last);
  }
  return set;
}

export const setOf = (chars: readonly number[]): CharSet => fromRanges(chars.map((char) => [char, char]));

export const union = (...sets: CharSet[]): CharSet => fromRanges(sets.flatMap(rangesOf));

export function intersection(a: CharSet, b: CharSet): CharSet {
  const set: number[] = [];
  for (let i = 0, j = 0; i < a.length && j < b.length; ) {
    const first = Math.max(a[i], b[j]);
    const last = Math.min(a[i + 1], b[j + 1]);
    if (first <= last) set.push(first, last);
    if (a[i + 1] < b[j + 1]) i += 2;
    else j += 2;
  }
  return set;
}

/** Everything from 0 to `max` that the set lacks. */
export function complement(set: CharSet, max: number): CharSet {
  const gaps: number[] = [];
  let next = 0;
  for (let i = 0; i < set.length; i += 2) {
    if (next < set[i]) gaps.push(next, set[i] - 1);
    next = set[i + 1] + 1;
  }
  if (next <= max) gaps.push(next, max);
  return gaps;
}

export function sizeOf(set: CharSet): number {
  let size = 0;
  for (let i = 0; i < set.length; i += 2) size += set[i + 1] - set[i] + 1;
  return size;
}

export function membersOf(set: CharSet): number[] {
  const members: number[] = [];
  for (let i = 0; i < set.length; i += 2) for (let char = set[i]; char <= set[i + 1]; char++) members.push(char);
  return members;
}

export const isSingle = (set: CharSet): boolean => set.length === 2 && set[0] === set[1];

export const isAsciiSet = (set: CharSet): boolean => set.length === 0 || set[set.length - 1] <= MAX_ASCII;

export type Overlap = "all" | "some" | "none";

/** How much of a set lies in another. */
export function overlap(set: CharSet, other: CharSet): Overlap {
  const shared = set === other ? sizeOf(set) : sizeOf(intersection(set, other));
  if (shared === 0) return "none";
  return shared === sizeOf(set) ? "all" : "some";
}

/** The code points that have an encoding, cut where its length changes. */
export const ENCODABLE: CharSet = [0, 0x7f, 0x80, 0x7ff, 0x800, 0xd7ff, 0xe000, 0xffff, 0x10000, 0x10ffff];

export function utf8Length(char: number): number {
  if (char < 0x800) return char < 0x80 ? 1 : 2;
  return char < 0x10000 ? 3 : 4;
}

export function writeChar(target: Uint8Array | number[], at: number, char: number): void {
  const length = utf8Length(char);
  let rest = char;
  for (let i = length - 1; i > 0; i--, rest >>= 6) target[at + i] = 0x80 | (rest & 0x3f);
  target[at] = length === 1 ? rest : ((0xf00 >> length) & 0xff) | rest;
}

/** The code point whose encoding starts with the non-ASCII byte at `at` and ends by `to`, or -1. */
export function readChar(bytes: Uint8Array, at: number, to: number): number {
  const length = Math.clz32(~(bytes[at] << 24));
  if (length < 2 || length > 4 || at + length > to) return -1;
  let char = bytes[at] & (0x7f >> length);
  for (let i = 1; i < length; i++) {
    if ((bytes[at + i] & 0xc0) !== 0x80) return -1;
    char = (char << 6) | (bytes[at + i] & 0x3f);
  }
  const isSurrogate = char >= 0xd800 && char <= 0xdfff;
  return utf8Length(char) === length && char <= 0x10ffff && !isSurrogate ? char : -1;
}

function encodingsOfRange([first, last]: CharRange): CharRange[][] {
  const split = (at: number): CharRange[][] => [...encodingsOfRange([first, at - 1]), ...encodingsOfRange([at, last])];
  for (let tail = 1; tail < utf8Length(first); tail++) {
    // Where the leading bytes differ, the bytes after them must run through all their values.
    const mask = (1 << (6 * tail)) - 1;
    if ((first & ~mask) === (last & ~mask)) break;
    if ((first & mask) !== 0) return split((first | mask) + 1);
    if ((last & mask) !== mask) return split(last & ~mask);
  }
  const low: number[] = [];
  const high: number[] = [];
  writeChar(low, 0, first);
  writeChar(high, 0, last);
  return [low.map((byte, i) => [byte, high[i]])];
}

/** Exactly the encodings of a set's members, as sequences of byte ranges, shortest first. */
export function encodingsOf(set: CharSet): CharRange[][] {
  return rangesOf(intersection(set, ENCODABLE)).flatMap(encodingsOfRange);
}
