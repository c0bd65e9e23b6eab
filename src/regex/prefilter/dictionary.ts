// A dictionary finds any of many needles in one pass. A needle's key is its leading bytes, each with the case bit set,
// for as long as that leaves one value. The first bytes of a key, its head, are hashed at once and the rest one by one,
// so that the slots form a trie. With 32-bit numbers:
//
//       0  the length of a head: that of the shortest key, or 8
//       4  the shift that turns a hash into a slot
//       8  a filter of 2^18 bits, set for the hash of each head
//  32,776  the slots: 0 if no key starts so, else the first needle whose key ends so, else 1
import type { Needle } from "./needle.ts";

export const CASE_BIT = 0x20;
/** More passes than this take longer than a dictionary's one. */
export const MAX_PASSES = 12;
const MAX_HEAD_BYTES = 8;
const FILTER = 2;
const SLOTS = FILTER + (1 << 13);
const PREFIX_ONLY = 1;

/** Empty for a needle that must be looked for by itself. */
export function keyOf({ sets }: Needle): number[] {
  const key: number[] = [];
  for (const set of sets) {
    const folded = set[0] | CASE_BIT;
    if (!set.every((byte, i) => (byte | CASE_BIT) === folded && byte === set[i & ~1])) break;
    key.push(folded);
  }
  return key;
}

export interface Entry {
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
export function dictionaryOf(entries: readonly Entry[], link: (offset: number, next: number) => void): Int32Array {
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
