import { countOf, membersOf, NO_LINES, type Ranges } from "../postings/line-set.ts";
import { GramList } from "../postings/postings.ts";
import { type GramRange, gramsOfKey } from "../segment/grams.ts";
import type { Segment } from "../segment/segment.ts";
import { blockCountOf, blocksOfKey } from "../segment/vocabulary.ts";

// What each step of a lookup takes, in microseconds, midway between cached blocks and others. Only the proportions matter.
export const READ_COST = 2;
export const POSTING_COST = 0.0015;
export const VOCABULARY_BLOCK_COST = 1.4;
export const TEXT_BLOCK_COST = 1.5;

/** What is known of the keys that are looked for. */
export interface KeyConstraints {
  /** They start so. May be empty. */
  readonly prefix: Uint8Array;
  /** They are nothing but the prefix. */
  readonly isWhole: boolean;
  readonly grams: readonly GramRange[];
}

const NO_PREFIX = new Uint8Array(0);

/** Constraints on the keys that hold these pieces, the first at their start if `atStart`, the last at their end if `atEnd`. */
export function constraintsOf(pieces: readonly string[], atStart: boolean, atEnd: boolean): KeyConstraints {
  const encoded = pieces.map((piece) => Buffer.from(piece));
  const grams = encoded.flatMap((piece, i) =>
    atStart && i === 0 ? [] : gramsOfKey(piece, atEnd && i === pieces.length - 1),
  );
  return { prefix: atStart ? encoded[0] : NO_PREFIX, isWhole: atStart && atEnd && pieces.length === 1, grams };
}

const costOf = (list: GramList): number => READ_COST + 4 * list.size * POSTING_COST;

/** A list this short leaves so few blocks that scanning them is as quick as looking for a shorter one. */
const SHORT_LIST_BYTES = 4;

/** The shortest first. */
function listsOf(segment: Segment, grams: readonly GramRange[]): GramList[] {
  const lists: GramList[] = [];
  for (let i = 0; i < grams.length; i++) {
    const list = new GramList(segment, grams[i]);
    if (list.size <= SHORT_LIST_BYTES) return [list];
    let at = lists.length;
    for (; at > 0 && lists[at - 1].size > list.size; at--) lists[at] = lists[at - 1];
    lists[at] = list;
  }
  return lists;
}

/** The vocabulary blocks of a segment that fit some constraints. */
export class BlockCandidates {
  /** Of finding them, and scanning the one or two that will be left at least. */
  readonly cost: number;
  readonly #run: { start: number; end: number };
  readonly #lists: GramList[];

  constructor(segment: Segment, { prefix, isWhole, grams }: KeyConstraints) {
    const isAnywhere = prefix.length === 0 && !isWhole;
    this.#run = isAnywhere ? { start: 0, end: blockCountOf(segment) } : blocksOfKey(segment, prefix, isWhole);
    const scanCost = (this.#run.end - this.#run.start) * VOCABULARY_BLOCK_COST;
    this.#lists = scanCost > 2 * READ_COST ? listsOf(segment, grams) : [];
    this.cost = this.#lists.length > 0 ? Math.min(scanCost, 4 * costOf(this.#lists[0])) : scanCost;
  }

  /** Ascending. */
  blocks(): Uint32Array {
    const { start, end } = this.#run;
    let blocks: Ranges = Uint32Array.of(start, end);
    let count = end - start;
    // Trigrams of one word occur together, so each list that rules out little makes the next look less promising.
    let expectedGain = 1;
    for (const list of this.#lists) {
      if (list.size === 0) return NO_LINES;
      if (costOf(list) > count * VOCABULARY_BLOCK_COST * expectedGain) break;
      blocks = list.within(blocks);
      const left = countOf(blocks);
      if (left > 0.9 * count) expectedGain /= 3;
      count = left;
    }
    return membersOf(blocks);
  }
}
