import type { CharSet } from "../model/plan.ts";
import { intersection, type Range, rangesOf } from "./char-set.ts";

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

function encodingsOfRange([first, last]: Range): Range[][] {
  const split = (at: number): Range[][] => [...encodingsOfRange([first, at - 1]), ...encodingsOfRange([at, last])];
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
export function encodingsOf(set: CharSet): Range[][] {
  return rangesOf(intersection(set, ENCODABLE)).flatMap(encodingsOfRange);
}
