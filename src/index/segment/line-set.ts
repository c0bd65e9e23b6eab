import { NumberList } from "./numbers.ts";

/** Lines of a segment, as pairs of a first line and the line after the last, ascending and apart. */
export type Ranges = Uint32Array;

export const NO_LINES: Ranges = new Uint32Array(0);

/**
 * Gathers numbers in any order and gives them back as ranges. It is a bitmap with a second one that says which of its
 * words are in use, so that a few lines cost little however many a segment has.
 */
export class LineSet {
  #bits = new Int32Array(0);
  #used = new Int32Array(0);
  #usedLength = 0;

  /** Empties the set, and makes it fit the numbers below `size`. */
  reset(size: number): this {
    const bits = this.#bits;
    const used = this.#used;
    for (let group = 0; group < this.#usedLength; group++) {
      let words = used[group];
      if (words === 0) continue;
      for (; words !== 0; words &= words - 1) bits[(group << 5) + 31 - Math.clz32(words & -words)] = 0;
      used[group] = 0;
    }
    this.#usedLength = (size >>> 10) + 1;
    if (this.#usedLength > used.length) {
      this.#used = new Int32Array(this.#usedLength);
      this.#bits = new Int32Array(this.#usedLength << 5);
    }
    return this;
  }

  addAll({ values, length }: NumberList): void {
    const bits = this.#bits;
    const used = this.#used;
    for (let i = 0; i < length; i++) {
      const line = values[i];
      bits[line >>> 5] |= 1 << line;
      used[line >>> 10] |= 1 << (line >>> 5);
    }
  }

  addRange(from: number, to: number): void {
    for (let word = from >>> 5; word << 5 < to; word++) {
      this.#bits[word] |= maskOf(word, from, to);
      this.#used[word >>> 5] |= 1 << word;
    }
  }

  /** Those of these lines that are in the set. */
  within(ranges: Ranges): Ranges {
    const bits = this.#bits;
    const used = this.#used;
    const found = new NumberList();
    for (let i = 0; i < ranges.length; i += 2) {
      const [from, to] = [ranges[i], ranges[i + 1]];
      for (let word = from >>> 5; word << 5 < to; word++) {
        const ahead = used[word >>> 5] >>> word;
        if ((ahead & 1) === 0) {
          word = ahead === 0 ? word | 31 : word + 30 - Math.clz32(ahead & -ahead);
          continue;
        }
        for (let lines = bits[word] & maskOf(word, from, to); lines !== 0; ) {
          const lowest = lines & -lines;
          const carried = (lines + lowest) | 0;
          const end = carried === 0 ? 32 : 31 - Math.clz32(carried & -carried);
          found.pushRange((word << 5) + 31 - Math.clz32(lowest), (word << 5) + end);
          lines &= carried;
        }
      }
    }
    return found.view();
  }
}

/** The bits of a word that stand for the lines from `from` up to `to`. */
function maskOf(word: number, from: number, to: number): number {
  const first = word << 5;
  return (from > first ? -1 << from : -1) & (to - first < 32 ? ~(-1 << to) : -1);
}

/** One serves the whole thread, as no use of it outlasts a call. */
export const lineSet = new LineSet();
