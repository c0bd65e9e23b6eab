import { GramList, intersect } from "../postings/gram-list.ts";
import { type GramRange, gramsOfKey } from "../segment/grams.ts";
import { lastAtMost, numbersFrom } from "../segment/numbers.ts";
import type { Segment } from "../segment/segment.ts";
import { blockCountOf, blocksOfKey } from "../segment/vocabulary.ts";
import { POSTING_COST, READ_COST, VOCABULARY_BLOCK_COST } from "./costs.ts";

/** What is known of the keys that are looked for. */
export interface KeyClues {
  /** They start so. May be empty. */
  readonly prefix: Uint8Array;
  /** They are nothing but the prefix. */
  readonly isWhole: boolean;
  readonly grams: readonly GramRange[];
}

const NO_PREFIX = new Uint8Array(0);

/** Clues to the keys that hold these pieces, the first at their start if `atStart`, the last at their end if `atEnd`. */
export function cluesOf(pieces: readonly string[], atStart: boolean, atEnd: boolean): KeyClues {
  const encoded = pieces.map((piece) => Buffer.from(piece));
  const grams = encoded.flatMap((piece, i) =>
    atStart && i === 0 ? [] : gramsOfKey(piece, atEnd && i === pieces.length - 1),
  );
  return { prefix: atStart ? encoded[0] : NO_PREFIX, isWhole: atStart && atEnd && pieces.length === 1, grams };
}

const costOf = (list: GramList): number => READ_COST + 4 * list.size * POSTING_COST;

/** The vocabulary blocks of a segment that fit some clues. */
export class BlockChoice {
  /** Of finding them, and scanning the one or two that will be left at least. */
  readonly cost: number;
  readonly #run: { start: number; end: number };
  readonly #lists: GramList[];

  constructor(segment: Segment, { prefix, isWhole, grams }: KeyClues) {
    const isAnywhere = prefix.length === 0 && !isWhole;
    this.#run = isAnywhere ? { start: 0, end: blockCountOf(segment) } : blocksOfKey(segment, prefix, isWhole);
    this.#lists = grams.map((range) => new GramList(segment, range)).sort((a, b) => a.size - b.size);
    const { start, end } = this.#run;
    this.cost = Math.min(
      (end - start) * VOCABULARY_BLOCK_COST,
      ...this.#lists.slice(0, 1).map((list) => 4 * costOf(list)),
    );
  }

  /** Ascending. */
  blocks(): Uint32Array {
    const { start, end } = this.#run;
    let blocks: Uint32Array | undefined;
    // Trigrams of one word occur together, so each list that rules out little makes the next look less promising.
    let promise = 1;
    for (const list of this.#lists) {
      const count = blocks?.length ?? end - start;
      if (costOf(list) > count * VOCABULARY_BLOCK_COST * promise) break;
      const listed = list.read();
      blocks = blocks
        ? intersect(blocks, listed)
        : listed.slice(lastAtMost(listed, start - 1) + 1, lastAtMost(listed, end - 1) + 1);
      if (blocks.length > 0.9 * count) promise /= 3;
    }
    return blocks ?? numbersFrom(start, end);
  }
}
