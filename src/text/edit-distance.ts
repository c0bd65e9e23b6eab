// Libraries measure whole pairs of words, and cannot share the work on a prefix while a sorted vocabulary is walked.
import { codePoints } from "./words.ts";

/** How many edits a typo of this key may have: none up to 3 characters, one at 4 or 5, two from 6. */
export function allowedEdits(key: string): number {
  const { length } = codePoints(key);
  return length < 4 ? 0 : length < 6 ? 1 : 2;
}

/**
 * Measures many words against one target, up to a limit. An edit inserts, deletes or replaces a character, or swaps two
 * neighbours. Words are fed a character at a time, so that sorted words pay only for what they do not share.
 *
 * Row `depth` holds the distances from the word's first `depth` characters to the prefixes of the target whose length
 * is within the limit of `depth`. All others are beyond the limit.
 */
export class EditDistance {
  readonly #target: Int32Array;
  readonly #limit: number;
  /** A row's cells, and one more that always holds "too far" and parts it from the next row. */
  readonly #width: number;
  readonly #rows: Uint8Array;
  readonly #word: Int32Array;

  constructor(target: string, limit: number) {
    this.#target = Int32Array.from(codePoints(target));
    this.#limit = limit;
    this.#width = 2 * limit + 2;
    const depths = this.#target.length + limit + 1;
    this.#word = new Int32Array(depths);
    this.#rows = new Uint8Array(depths * this.#width).fill(limit + 1);
    for (let length = 0; length <= Math.min(limit, this.#target.length); length++) this.#rows[limit + length] = length;
  }

  /**
   * Makes `char` the word's character after its first `depth`, which were fed before and all accepted.
   * False when no word that starts so is within the limit.
   */
  feed(depth: number, char: number): boolean {
    const target = this.#target;
    const limit = this.#limit;
    if (depth >= target.length + limit) return false;
    const rows = this.#rows;
    const width = this.#width;
    const before = depth > 0 ? this.#word[depth - 1] : -1;
    this.#word[depth] = char;
    let least = limit + 1;
    let cell = (depth + 1) * width;
    for (let length = depth + 1 - limit; length <= depth + 1 + limit && length <= target.length; length++, cell++) {
      if (length < 0) continue;
      let edits = Math.min(rows[cell - width + 1], rows[cell - 1]) + 1;
      if (length > 0) {
        edits = Math.min(edits, rows[cell - width] + (target[length - 1] === char ? 0 : 1));
        const swapped = length > 1 && target[length - 1] === before && target[length - 2] === char;
        if (swapped) edits = Math.min(edits, rows[cell - 2 * width] + 1);
      }
      rows[cell] = Math.min(edits, limit + 1);
      least = Math.min(least, edits);
    }
    return least <= limit;
  }

  /** The edits of the word that ends after `depth` accepted characters, if within the limit. */
  editsAt(depth: number): number | undefined {
    const column = this.#target.length - depth + this.#limit;
    if (column < 0 || column > 2 * this.#limit) return undefined;
    const edits = this.#rows[depth * this.#width + column];
    return edits <= this.#limit ? edits : undefined;
  }

  /** The fewest edits of any start of a text, or of its part from `from` up to `to`, if within the limit. */
  toStartOf(text: string, from = 0, to = text.length): number | undefined {
    let least = this.editsAt(0);
    for (let at = from, depth = 0; at < to && least !== 0; depth++) {
      const char = text.codePointAt(at) as number;
      if (!this.feed(depth, char)) break;
      at += char > 0xffff ? 2 : 1;
      const edits = this.editsAt(depth + 1);
      if (edits !== undefined && (least === undefined || edits < least)) least = edits;
    }
    return least;
  }

  /** The edits of a whole word, if within the limit. */
  to(word: string): number | undefined {
    let depth = 0;
    for (const char of word) if (!this.feed(depth++, char.codePointAt(0) as number)) return undefined;
    return this.editsAt(depth);
  }
}
