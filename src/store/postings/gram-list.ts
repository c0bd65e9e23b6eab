import { CHECKSUM_BYTES } from "../segment/format.ts";
import type { GramRange } from "../segment/grams.ts";
import { numbersFrom } from "../segment/numbers.ts";
import type { Segment } from "../segment/segment.ts";
import { lineSet, NO_LINES, type Ranges } from "./line-set.ts";
import { Varints } from "./varints.ts";

/** The blocks of a segment that have any gram of a range. Its size is known without reading it. */
export class GramList {
  /** At least the number of blocks, and seldom twice that. */
  readonly size: number;
  readonly #segment: Segment;
  readonly #start: number;
  readonly #end: number;

  constructor(segment: Segment, { first, last }: GramRange) {
    const { grams, gramPositions } = segment.grams;
    this.#segment = segment;
    this.#start = segment.findGram(first);
    this.#end = this.#start;
    while (this.#end < grams.length && grams[this.#end] <= last) this.#end++;
    this.size = gramPositions[this.#end] - gramPositions[this.#start] - CHECKSUM_BYTES * (this.#end - this.#start);
  }

  /** Those of some ranges of blocks that it has. */
  within(blocks: Ranges): Ranges {
    if (this.size === 0) return NO_LINES;
    const listed = lineSet(blocks[blocks.length - 1], blocks);
    this.#segment.gramLists.visit(numbersFrom(this.#start, this.#end), (list) => {
      const varints = new Varints(list, 0);
      listed.addGaps(varints.next(), list.subarray(varints.at));
    });
    return listed.finish();
  }
}
