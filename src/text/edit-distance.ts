// Libraries measure whole pairs of words, and cannot share the work on a prefix while a sorted vocabulary is walked.
import { codePoints } from "./words.ts";

/** How many edits a typo of this key may have: none up to 3 characters, one at 4 or 5, two from 6. */
export function allowedEdits(key: string): number {
  const { length } = codePoints(key);
  return length < 4 ? 0 : length < 6 ? 1 : 2;
}

/**
 * Measures many words against one target, up to a limit of at most 15. An edit inserts, deletes or replaces a character, or
 * swaps two neighbours. Words are fed a character at a time, so that sorted words pay only for what they do not share.
 *
 * For each depth and number of edits there is a set of the target's prefixes that the word's first `depth` characters are so
 * near to. Bit `i` is the prefix of length `depth - limit + i`, as all others are beyond the limit.
 */
export class EditDistance {
  /** Between `limit` places on its left and twice as many on its right that equal no character. */
  readonly #target: Int32Array;
  readonly #length: number;
  readonly #limit: number;
  /** Per depth and number of edits: that set, and the prefixes that the next character would reach by completing a swap. */
  readonly #sets: Int32Array;

  constructor(target: string, limit: number) {
    const chars = codePoints(target);
    this.#length = chars.length;
    this.#limit = limit;
    this.#target = new Int32Array(chars.length + 3 * limit).fill(-1);
    this.#target.set(chars, limit);
    this.#sets = new Int32Array(2 * (limit + 1) * (chars.length + limit + 1));
    for (let edits = 0; edits <= limit; edits++)
      this.#sets[2 * edits] = ((2 << Math.min(edits, chars.length)) - 1) << limit;
  }

  /**
   * Makes `char` the word's character after its first `depth`, which were fed before and all accepted.
   * False when no word that starts so is within the limit.
   */
  feed(depth: number, char: number): boolean {
    const limit = this.#limit;
    const width = Math.min(2 * limit + 1, this.#length + limit - depth);
    if (width <= 0) return false;
    const target = this.#target;
    const sets = this.#sets;
    const next = 2 * (limit + 1) * (depth + 1);
    let equal = 0;
    for (let i = 0; i < width; i++) equal |= Number(target[depth + i] === char) << i;
    // Most words end here: they have no edit to spare, and the character fits nowhere.
    if (equal === 0 && (limit === 0 || sets[next - 4] === 0)) return false;
    let nearerBefore = 0;
    let nearer = 0;
    for (let at = next - 2 * (limit + 1), to = next; at < next; at += 2, to += 2) {
      const before = sets[at];
      const edited = nearerBefore | (nearerBefore >> 1) | (nearer << 1) | (sets[at + 1] & (equal << 1));
      sets[to] = nearer = ((before & equal) | edited) & ((1 << width) - 1);
      sets[to + 1] = nearerBefore & (equal >> 1);
      nearerBefore = before;
    }
    return nearer !== 0;
  }

  /** The edits of the word that ends after `depth` accepted characters, if within the limit. */
  editsAt(depth: number): number | undefined {
    const limit = this.#limit;
    const whole = this.#length - depth + limit;
    if (whole < 0 || whole > 2 * limit) return undefined;
    for (let edits = 0; edits <= limit; edits++)
      if ((this.#sets[2 * ((limit + 1) * depth + edits)] >> whole) & 1) return edits;
    return undefined;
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

const SUGGESTION_EDITS = 2;

/** The name that a mistyped or shortened one most likely stands for. */
export function nearestName(typed: string, names: readonly string[]): string | undefined {
  const distance = new EditDistance(typed, typed.length < 5 ? 1 : SUGGESTION_EDITS);
  const edits = names.map((name) => distance.to(name) ?? Number.POSITIVE_INFINITY);
  const fewest = Math.min(...edits);
  if (Number.isFinite(fewest)) return names[edits.indexOf(fewest)];
  return typed.length < 3 ? undefined : names.find((name) => name.startsWith(typed));
}
