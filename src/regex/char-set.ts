import type { CharSet } from "../model/plan.ts";

export const NUL = 0x00;
export const LF = 0x0a;
export const CR = 0x0d;
export const MAX_ASCII = 0x7f;
export const MAX_CHAR = 0x10ffff;

export const ASCII_WORD: CharSet = [0x30, 0x39, 0x41, 0x5a, 0x5f, 0x5f, 0x61, 0x7a];

export type Range = readonly [first: number, last: number];

export function rangesOf(set: CharSet): Range[] {
  const ranges: Range[] = [];
  for (let i = 0; i < set.length; i += 2) ranges.push([set[i], set[i + 1]]);
  return ranges;
}

/** The union of ranges, which may overlap and come in any order. */
export function fromRanges(ranges: readonly Range[]): CharSet {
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
