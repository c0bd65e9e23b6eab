import type { CharSet } from "../../model/plan.ts";
import { inRanges } from "../../text/words.ts";
import { WINDOW_BYTES } from "../segment/format.ts";
import { charAt, type WordFilter, widthOf } from "../segment/vocabulary.ts";

const UNSETTLED = WINDOW_BYTES + 1;

/**
 * Accepts the words that hold up to 32 characters from given sets in a row. This is shift-and: bit n of a state says that
 * the last characters read fit the first n + 1 sets. A state is kept for each byte of the word, for the next word to resume.
 */
export class FragmentFilter implements WordFilter {
  readonly #chars: readonly CharSet[];
  readonly #asciiMasks = new Int32Array(0x80);
  readonly #otherMasks = new Map<number, number>();
  readonly #states = new Int32Array(WINDOW_BYTES + 1);
  readonly #restart: number;
  readonly #complete: number;
  readonly #endsWord: boolean;
  /** Every word that shares this many bytes with the last has its verdict. */
  #settledAt = UNSETTLED;
  #verdict = false;

  constructor(chars: readonly CharSet[], startsWord: boolean, endsWord: boolean) {
    this.#chars = chars;
    this.#restart = startsWord ? 0 : 1;
    this.#complete = 1 << (chars.length - 1);
    this.#endsWord = endsWord;
    for (const [position, set] of chars.entries()) {
      for (let i = 0; i < set.length && set[i] < 0x80; i += 2) {
        for (let char = set[i]; char <= Math.min(set[i + 1], 0x7f); char++) this.#asciiMasks[char] |= 1 << position;
      }
    }
  }

  accepts(shared: number, bytes: Uint8Array, start: number, end: number): boolean {
    if (shared >= this.#settledAt) return this.#verdict;
    const masks = this.#asciiMasks;
    const states = this.#states;
    const restart = this.#restart;
    const settling = this.#endsWord ? 0 : this.#complete;
    const shift = shared - start;
    let state = states[shared];
    let seed = shared === 0 ? 1 : restart;
    for (let at = start; at < end; seed = restart) {
      const byte = bytes[at];
      if (byte < 0x80) {
        state = ((state << 1) | seed) & masks[byte];
        at++;
      } else {
        state = ((state << 1) | seed) & this.maskOf(charAt(bytes, at));
        at += widthOf(byte);
      }
      states[at + shift] = state;
      if ((state & settling) !== 0 || (state | restart) === 0) {
        this.#settledAt = at + shift;
        this.#verdict = state !== 0;
        return this.#verdict;
      }
    }
    this.#settledAt = UNSETTLED;
    return (state & this.#complete) !== 0;
  }

  /** A bit for each set that has this character. */
  maskOf(char: number): number {
    if (char < 0x80) return this.#asciiMasks[char];
    let mask = this.#otherMasks.get(char);
    if (mask === undefined) {
      mask = this.#chars.reduce((bits, set, position) => (inRanges(set, char) ? bits | (1 << position) : bits), 0);
      this.#otherMasks.set(char, mask);
    }
    return mask;
  }
}
