import { lastAtMost } from "../../text/binary-search.ts";

const NONE = new Uint32Array(0);

/** A list of u32 that grows. */
export class NumberList {
  values: Uint32Array;
  length = 0;

  constructor(capacity = 0) {
    this.values = capacity > 0 ? new Uint32Array(capacity) : NONE;
  }

  push(value: number): void {
    if (this.length === this.values.length) this.reserve(1);
    this.values[this.length++] = value;
  }

  /** Adds a first value, and those that follow it at the varint gaps in `bytes` from `start` to `end`. */
  pushGaps(first: number, bytes: Uint8Array, start: number, end: number): void {
    this.reserve(1 + end - start);
    const { values } = this;
    let { length } = this;
    let value = first;
    values[length++] = value;
    for (let at = start; at < end; ) {
      let byte = bytes[at++];
      let gap = byte & 0x7f;
      for (let shift = 7; byte > 0x7f; shift += 7) {
        byte = bytes[at++];
        gap |= (byte & 0x7f) << shift;
      }
      value = (value + gap) | 0;
      values[length++] = value;
    }
    this.length = length;
  }

  reserve(more: number): void {
    if (this.length + more <= this.values.length) return;
    const values = new Uint32Array(
      Math.max(this.length + more, (this.values.length < 1 << 16 ? 4 : 2) * this.values.length, 128),
    );
    values.set(this.view());
    this.values = values;
  }

  view(): Uint32Array {
    return this.values.subarray(0, this.length);
  }
}

/** The numbers from `start` up to `end`. */
export function numbersFrom(start: number, end: number): Uint32Array {
  const numbers = new Uint32Array(end - start);
  for (let i = 0; i < numbers.length; i++) numbers[i] = start + i;
  return numbers;
}

/** A bit for each number. It is all 0 between calls. */
let present = new Int32Array(0);

/** Sorts numbers below 2^31 in place, and drops the repeats. */
export function sortedSet(numbers: Uint32Array): Uint32Array {
  let most = 0;
  for (let i = 0; i < numbers.length; i++) most |= numbers[i];
  const words = (most >> 5) + 1;
  let count = 0;
  if (words > 64 * numbers.length) {
    for (const value of numbers.sort()) if (count === 0 || value !== numbers[count - 1]) numbers[count++] = value;
    return numbers.subarray(0, count);
  }
  if (words > present.length) present = new Int32Array(2 * words);
  const bits = present;
  for (let i = 0; i < numbers.length; i++) bits[numbers[i] >> 5] |= 1 << numbers[i];
  for (let word = 0; word < words; word++) {
    for (let rest = bits[word]; rest !== 0; rest &= rest - 1)
      numbers[count++] = 32 * word + 31 - Math.clz32(rest & -rest);
    bits[word] = 0;
  }
  return numbers.subarray(0, count);
}

/** Bounds the values that `SkipTable` steps through where they are dense. */
const MOST_GROUP_BITS = 10;

/** For an ascending list that is searched often: each step of a binary search would miss the processor's cache. */
export class SkipTable {
  readonly #values: Uint32Array;
  readonly #groupBits: number;
  /** Per group of numbers that was asked for: 1 more than how many values lie before it. */
  readonly #skips: Uint32Array;

  /** Only numbers from -1 to `most` may be asked for. */
  constructor(values: Uint32Array, most: number) {
    this.#values = values;
    // A group has two to four values on average.
    this.#groupBits = Math.min(MOST_GROUP_BITS, 33 - Math.clz32(most / (values.length + 1)));
    this.#skips = new Uint32Array((most >>> this.#groupBits) + 1);
  }

  lastAtMost(number: number): number {
    if (number < 0) return -1;
    const values = this.#values;
    const group = number >>> this.#groupBits;
    this.#skips[group] ||= lastAtMost(values, group * 2 ** this.#groupBits - 1) + 2;
    let count = this.#skips[group] - 1;
    while (count < values.length && values[count] <= number) count++;
    return count - 1;
  }
}
