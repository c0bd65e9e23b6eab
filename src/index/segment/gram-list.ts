import { spansOf, visitChunks } from "../files/chunks.ts";
import { CHECKSUM_BYTES } from "./format.ts";
import type { GramRange } from "./grams.ts";
import { lastAtMost, NumberList, numbersFrom } from "./numbers.ts";
import { Varints } from "./postings.ts";
import type { Segment } from "./segment.ts";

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
    this.#start = lastAtMost(grams, first - 1) + 1;
    this.#end = this.#start;
    while (this.#end < grams.length && grams[this.#end] <= last) this.#end++;
    this.size = gramPositions[this.#end] - gramPositions[this.#start] - CHECKSUM_BYTES * (this.#end - this.#start);
  }

  /** Ascending. */
  read(): Uint32Array {
    const blocks = new NumberList();
    const spans = spansOf(this.#segment.grams.gramPositions, numbersFrom(this.#start, this.#end));
    visitChunks(this.#segment.file, spans, (list) => {
      const varints = new Varints(list, 0);
      blocks.pushGaps(varints.next(), list, varints.at, list.length);
    });
    return spans.length > 2 ? sortedSet(blocks.view()) : blocks.view();
  }
}

/** Sorts numbers in place, and drops the repeats. */
export function sortedSet(numbers: Uint32Array): Uint32Array {
  let count = 0;
  for (const value of numbers.sort()) if (count === 0 || value !== numbers[count - 1]) numbers[count++] = value;
  return numbers.subarray(0, count);
}

/** Keeps, in place, those of ascending numbers that are among `others`. */
export function intersect(numbers: Uint32Array, others: Uint32Array): Uint32Array {
  let count = 0;
  for (let i = 0, j = 0; i < numbers.length; i++) {
    const value = numbers[i];
    while (j < others.length && others[j] < value) j++;
    if (j < others.length && others[j] === value) numbers[count++] = value;
  }
  return numbers.subarray(0, count);
}
