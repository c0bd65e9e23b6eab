import { FEATURES, LONG_LINE_BYTES, SYMBOL_BITS } from "./format.ts";

const LETTERS_AND_DIGITS = "abcdefghijklmnopqrstuvwxyz0123456789";
const MARKS = "!\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~";
const FIRST_SHARED_SYMBOL = LETTERS_AND_DIGITS.length + 1;

/** The symbol of each byte of a key. Bytes beyond ASCII share the symbols that letters and digits leave. */
export const SYMBOLS = Uint8Array.from({ length: 256 }, (_, byte) =>
  byte < 0x80
    ? LETTERS_AND_DIGITS.indexOf(String.fromCharCode(byte)) + 1
    : FIRST_SHARED_SYMBOL + (byte % ((1 << SYMBOL_BITS) - FIRST_SHARED_SYMBOL)),
);

/** The number of each byte that is a mark, and 0 for all others. */
export const MARK_NUMBERS = Uint8Array.from({ length: 256 }, (_, byte) => MARKS.indexOf(String.fromCharCode(byte)) + 1);

/** The grams from `first` to `last`, of which a block must have any one. */
export interface GramRange {
  readonly first: number;
  readonly last: number;
}

/** What the block of a key has, if the key holds `piece`, at its end if `isLast`. */
export function gramsOfKey(piece: Uint8Array, isLast: boolean): GramRange[] {
  const ranges: GramRange[] = [];
  let trigram = 0;
  for (let at = 0; at < piece.length + Number(isLast); at++) {
    trigram = ((trigram << SYMBOL_BITS) | (at < piece.length ? SYMBOLS[piece[at]] : 0)) & (FEATURES - 1);
    if (at >= 2) ranges.push({ first: trigram, last: trigram });
  }
  if (piece.length !== 2 || isLast) return ranges;
  return [{ first: trigram << SYMBOL_BITS, last: ((trigram + 1) << SYMBOL_BITS) - 1 }];
}

export function featureOfMarks(marks: string): number {
  const [first, second] = [marks.length - 2, marks.length - 1].map((at) => MARK_NUMBERS[marks.charCodeAt(at)] ?? 0);
  return FEATURES + 32 * first + second;
}

/** The feature that every line of this many bytes has, if any. */
export function featureOfLength(bytes: number): number | undefined {
  const size = 32 - Math.clz32(Math.min(bytes, 2 ** 30) / LONG_LINE_BYTES);
  return size > 0 ? FEATURES + 32 * size : undefined;
}
