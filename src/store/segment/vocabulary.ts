import { VOCABULARY_HEADER_BYTES, WINDOW_BYTES } from "./format.ts";
import type { Segment, VocabularyColumns } from "./segment.ts";

/** Picks words from a block. It sees them in order, and only the bytes that each does not share with the one before. */
export interface WordFilter {
  /** The word is `shared` bytes of the one before, then `bytes` from `start` to `end`. */
  accepts(shared: number, bytes: Uint8Array, start: number, end: number): boolean;
}

export const blockCountOf = (segment: Segment): number => segment.vocabulary.fenceShared.length;

/** The size in bytes of the character that starts with this byte. */
export const widthOf = (lead: number): number => (lead < 0x80 ? 1 : Math.clz32(~(lead << 24)));

/** The character at `at` in valid UTF-8. */
export function charAt(bytes: Uint8Array, at: number): number {
  const width = widthOf(bytes[at]);
  let char = width === 1 ? bytes[at] : bytes[at] & (0x7f >> width);
  for (let i = 1; i < width; i++) char = (char << 6) | (bytes[at + i] & 0x3f);
  return char;
}

/** Which fences count besides the lesser ones: none, those equal to the key, or all that start with it. */
type Bound = "none" | "key" | "prefix";

/** How many fences sort before `key`. */
function fencesBefore({ fences, fenceBounds }: VocabularyColumns, key: Uint8Array, bound: Bound): number {
  let [low, high] = [0, fenceBounds.length - 1];
  while (low < high) {
    const middle = (low + high) >>> 1;
    const start = fenceBounds[middle];
    const length = fenceBounds[middle + 1] - start;
    const shorter = Math.min(length, key.length);
    let same = 0;
    while (same < shorter && fences[start + same] === key[same]) same++;
    let isBefore: boolean;
    if (same < shorter) isBefore = fences[start + same] < key[same];
    else isBefore = length < key.length || bound === "prefix" || (bound === "key" && length === key.length);
    if (isBefore) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The run of blocks that may hold a key, or if not `isWhole` the keys that start with it. */
export function blocksOfKey(segment: Segment, key: Uint8Array, isWhole: boolean): { start: number; end: number } {
  return {
    start: Math.max(0, fencesBefore(segment.vocabulary, key, "none") - 1),
    end: fencesBefore(segment.vocabulary, key, isWhole ? "key" : "prefix"),
  };
}

/** The bits of `keyLengths` for keys of `least` to `most` characters. */
export function lengthMask(least: number, most: number): number {
  return (-1 << Math.min(Math.max(least, 0), 31)) & (most >= 31 ? -1 : ~(-2 << most));
}

/** Where a block's spellings end, and its postings start. */
export function spellingsEnd(block: Uint8Array): number {
  return VOCABULARY_HEADER_BYTES + (block[4] | (block[5] << 8));
}

/** A bit for each word of a block that the filter accepts. */
export function acceptedWords(block: Uint8Array, filter: WordFilter): number {
  let chosen = 0;
  for (let at = VOCABULARY_HEADER_BYTES, last = spellingsEnd(block), bit = 1; at < last; bit <<= 1) {
    const end = at + 2 + block[at + 1];
    if (filter.accepts(block[at], block, at + 2, end)) chosen |= bit;
    at = end;
  }
  return chosen;
}

const spelling = Buffer.alloc(WINDOW_BYTES);

/** Visits the words of a block whose bits are set in `chosen`. A spelling is valid during its visit only. */
export function visitSpellings(block: Uint8Array, chosen: number, visit: (word: Buffer, bit: number) => void): void {
  for (let at = VOCABULARY_HEADER_BYTES, rest = chosen, bit = 1; rest !== 0; rest >>>= 1, bit <<= 1) {
    let length = block[at];
    const end = at + 2 + block[at + 1];
    for (at += 2; at < end; ) spelling[length++] = block[at++];
    if (rest & 1) visit(spelling.subarray(0, length), bit);
  }
}
