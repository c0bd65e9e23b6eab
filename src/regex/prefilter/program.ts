// A program is the kernel's form of some needles. Numbers have 32 bits, little-endian, and offsets count from its start.
// It opens with the offset of the first needle that gets a pass of its own, and that of the dictionary (dictionary.ts)
// for the others; 0 is none. Then comes a record for each needle, preferred ones first:
//
//   0  the offset of the next needle with a pass of its own, or of the next in the same slot of the dictionary
//   4  its length in bytes of text
//   8  a byte that is 1 if it is exact; a byte each for the kinds of character before and after it (neighbour.ts)
//  12  where it next occurs; the kernel's own
//  16  three probes of four bytes: offset, fold, shift, limit. A byte b at that offset from a start passes if
//      (b | fold) + shift > limit, in signed bytes. Only starts that pass all three are compared in full.
//  32  a 256-bit set for the byte before it, for each of its bytes, and for the byte after it
//
// A probe for [Kk] at offset 2 is 02 20 14 7e: both fold to 0x6b, which alone is shifted to 0x7f.
import type { CharSet } from "../../model/plan.ts";
import { CASE_BIT, dictionaryOf, type Entry, keyOf, MAX_PASSES } from "./dictionary.ts";
import type { Needle } from "./needle.ts";
import { shareOf } from "./rarity.ts";

const HEADER_BYTES = 32;
const SET_BYTES = 32;
export const PROBES = 3;
const PROGRAM_HEADER_BYTES = 8;

interface Probe {
  readonly offset: number;
  readonly fold: number;
  readonly first: number;
  readonly last: number;
  /** Of the bytes that pass. */
  readonly share: number;
}

/** The narrower of two ranges that cover a set: that of its bytes, and that of its bytes in lower case. */
function probeOf(set: CharSet, offset: number): Probe {
  // A probe cannot pass all 256 values, but with a bit set it has only half as many to pass.
  const share = set[0] === 0 && set[set.length - 1] === 0xff ? Infinity : shareOf([set[0], set[set.length - 1]]);
  const plain = { offset, fold: 0, first: set[0], last: set[set.length - 1], share };
  if (set.length === 2 && share < Infinity) return plain;
  let [first, last] = [0xff, 0];
  for (let i = 0; i < set.length; i += 2) {
    for (let byte = set[i]; byte <= set[i + 1]; byte++) {
      first = Math.min(first, byte | CASE_BIT);
      last = Math.max(last, byte | CASE_BIT);
    }
  }
  const folded = shareOf([first, last, first - CASE_BIT, last - CASE_BIT]);
  return folded < share ? { offset, fold: CASE_BIT, first, last, share: folded } : plain;
}

function writeProbes(program: Uint8Array, at: number, sets: readonly CharSet[]): void {
  const probes = sets.map(probeOf);
  for (let i = 0; i < PROBES; i++) {
    let rarest = 0;
    for (let j = 1; j < probes.length; j++) if (probes[j].share < probes[rarest].share) rarest = j;
    const { offset, fold, first, last } = probes.length > 1 ? probes.splice(rarest, 1)[0] : probes[0];
    program.set([offset, fold, 0x7f - last, 0x7e - (last - first)], at + 4 * i);
  }
}

function writeSet(words: Int32Array, at: number, set: CharSet): void {
  for (let i = 0; i < set.length; i += 2) {
    for (let first = set[i]; first <= set[i + 1]; first = (first | 31) + 1) {
      const last = Math.min(set[i + 1], first | 31);
      words[at + (first >> 5)] |= (-1 << (first & 31)) & (-1 >>> (31 - (last & 31)));
    }
  }
}

const recordBytes = ({ sets }: Needle): number => HEADER_BYTES + SET_BYTES * (sets.length + 2);

function writeRecord(words: Int32Array, offset: number, { sets, before, after, exact }: Needle): void {
  words[offset / 4 + 1] = sets.length;
  words[offset / 4 + 2] = Number(exact) | (before.kinds << 8) | (after.kinds << 16);
  const all = [before.bytes, ...sets, after.bytes];
  for (let i = 0; i < all.length; i++) writeSet(words, (offset + HEADER_BYTES + SET_BYTES * i) / 4, all[i]);
}

export function programOf(needles: readonly Needle[]): Uint8Array {
  const records = new Uint8Array(needles.reduce((size, needle) => size + recordBytes(needle), PROGRAM_HEADER_BYTES));
  const words = new Int32Array(records.buffer);
  const link = (offset: number, next: number): void => {
    words[offset / 4] = next;
  };
  const entries: Entry[] = [];
  let offset = PROGRAM_HEADER_BYTES;
  let lastListed = 0;
  for (const needle of needles) {
    writeRecord(words, offset, needle);
    // The kernel looks for inexact needles among the exact ones only in its list.
    const key = needles.length > MAX_PASSES && needle.exact === needles[0].exact ? keyOf(needle) : [];
    if (key.length > 0) {
      entries.push({ key, offset });
    } else {
      writeProbes(records, offset + 16, needle.sets);
      link(lastListed, offset);
      lastListed = offset;
    }
    offset += recordBytes(needle);
  }
  if (entries.length === 0) return records;
  words[1] = records.length;
  const dictionary = dictionaryOf(entries, link);
  return Buffer.concat([records, new Uint8Array(dictionary.buffer)]);
}
