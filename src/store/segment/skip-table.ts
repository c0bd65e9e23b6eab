import { lastAtMost } from "../../text/binary-search.ts";

/** Bounds the values that `Signposts` steps through where they are dense. */
const MOST_GROUP_BITS = 10;

/** For an ascending list that is searched often: each step of a binary search would miss the processor's cache. */
export class SkipTable {
  readonly #values: Uint32Array;
  readonly #groupBits: number;
  /** Per group of numbers that was asked for: 1 more than how many values lie before it. */
  readonly #posts: Uint32Array;

  /** Only numbers from -1 to `most` may be asked for. */
  constructor(values: Uint32Array, most: number) {
    this.#values = values;
    // A group has two to four values on average.
    this.#groupBits = Math.min(MOST_GROUP_BITS, 33 - Math.clz32(most / (values.length + 1)));
    this.#posts = new Uint32Array((most >>> this.#groupBits) + 1);
  }

  lastAtMost(number: number): number {
    if (number < 0) return -1;
    const values = this.#values;
    const group = number >>> this.#groupBits;
    this.#posts[group] ||= lastAtMost(values, group * 2 ** this.#groupBits - 1) + 2;
    let count = this.#posts[group] - 1;
    while (count < values.length && values[count] <= number) count++;
    return count - 1;
  }
}
