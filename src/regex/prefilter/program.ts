// A program is the kernel's form of some needles. Numbers have 32 bits, little-endian, and offsets count from its start.
// It opens with the offset of the first needle that gets a pass of its own, and that of the dictionary (see below)
// for the others; 0 is none. Then comes a record for each needle, preferred ones first:
//
//   0  the offset of the next needle with a pass of its own, or of the next in the same slot of the dictionary
//   4  its length in bytes of text
//   8  a byte that is 1 if it is exact; a byte each for the kinds of character before and after it (needle.ts)
//  12  where it next occurs; the kernel's own
//  16  three probes of four bytes: offset, fold, shift, limit. A byte b at that offset from a start passes if
//      (b | fold) + shift > limit, in signed bytes. Only starts that pass all three are compared in full.
//  32  a 256-bit set for the byte before it, for each of its bytes, and for the byte after it
//
// A probe for [Kk] at offset 2 is 02 20 14 7e: both fold to 0x6b, which alone is shifted to 0x7f.
import type { CharSet } from "../../model/plan.ts";
import { type Needle, shareOf } from "./needle.ts";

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
  const entries: DictionaryEntry[] = [];
  let offset = PROGRAM_HEADER_BYTES;
  let lastListed = 0;
  for (const needle of needles) {
    writeRecord(words, offset, needle);
    // The kernel looks for inexact needles among the exact ones only in its list.
    const key = needles.length > MAX_PASSES && needle.exact === needles[0].exact ? dictionaryKeyOf(needle) : [];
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

// A dictionary finds any of many needles in one pass. A needle's key is its leading bytes, each with the case bit set,
// for as long as that leaves one value. The first bytes of a key, its head, are hashed at once and the rest one by one,
// so that the slots form a trie. With 32-bit numbers:
//
//       0  the length of a head: that of the shortest key, or 8
//       4  the shift that turns a hash into a slot
//       8  a filter of 2^18 bits, set for the hash of each head
//  32,776  the slots: 0 if no key starts so, else the first needle whose key ends so, else 1

const CASE_BIT = 0x20;
/** More passes than this take longer than a dictionary's one. */
export const MAX_PASSES = 12;
const MAX_HEAD_BYTES = 8;
const FILTER = 2;
const SLOTS = FILTER + (1 << 13);
const PREFIX_ONLY = 1;

/** Empty for a needle that must be looked for by itself. */
export function dictionaryKeyOf({ sets }: Needle): number[] {
  const key: number[] = [];
  for (const set of sets) {
    const folded = set[0] | CASE_BIT;
    if (!set.every((byte, i) => (byte | CASE_BIT) === folded && byte === set[i & ~1])) break;
    key.push(folded);
  }
  return key;
}

interface DictionaryEntry {
  readonly key: readonly number[];
  /** Of the needle's record in the program. */
  readonly offset: number;
}

function hashOfHead(key: readonly number[], headBytes: number): number {
  const words = [0, 0];
  for (let i = 0; i < headBytes; i++) words[i >> 2] |= key[i] << (8 * (i & 3));
  return Math.imul(words[0], 0x9e3779b1) + Math.imul(words[1], 0x85ebca6b);
}

/** `link` is told which needle comes next in an entry's slot. */
function dictionaryOf(entries: readonly DictionaryEntry[], link: (offset: number, next: number) => void): Int32Array {
  const headBytes = entries.reduce((least, { key }) => Math.min(least, key.length), MAX_HEAD_BYTES);
  const prefixes = entries.reduce((sum, { key }) => sum + key.length - headBytes + 1, 0);
  const shift = Math.clz32(prefixes) - 1;
  const words = new Int32Array(SLOTS + 2 ** (32 - shift));
  words.set([headBytes, shift]);
  for (const { key, offset } of entries.toReversed()) {
    let hash = hashOfHead(key, headBytes);
    words[FILTER + (hash >>> 19)] |= 1 << (hash >>> 14);
    for (let depth = headBytes; depth < key.length; depth++) {
      words[SLOTS + (hash >>> shift)] ||= PREFIX_ONLY;
      hash = Math.imul(hash + key[depth], 0x9e3779b1);
    }
    link(offset, words[SLOTS + (hash >>> shift)]);
    words[SLOTS + (hash >>> shift)] = offset;
  }
  return words;
}
