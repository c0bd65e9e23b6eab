/**
 * What a line must hold to match. An index answers a plan with at least the lines that hold it.
 *
 * A word is a longest run of `\w`. Words joined by single hyphens, as in `max-age`, count as one more word besides.
 */
export type Plan =
  | { readonly kind: "all" }
  | { readonly kind: "none" }
  | { readonly kind: "and"; readonly of: readonly Plan[] }
  | { readonly kind: "or"; readonly of: readonly Plan[] }
  | Fragment
  | Punctuation
  /** A byte from 0x80 up. */
  | { readonly kind: "nonAscii" }
  /** This many bytes, without the line end. */
  | { readonly kind: "length"; readonly atLeast: number };

/** Code points, as the first and last of each range, ascending. */
export type CharSet = readonly number[];

/** A word that holds these characters in a row. */
export interface Fragment {
  readonly kind: "fragment";
  /** One or more. */
  readonly chars: readonly CharSet[];
  readonly startsWord: boolean;
  readonly endsWord: boolean;
}

/**
 * One mark, or two with nothing between them but white space (Unicode's).
 * A mark is a printable ASCII character that is neither a space nor `\w`.
 */
export interface Punctuation {
  readonly kind: "punctuation";
  readonly marks: string;
}

/** Words of this many bytes or more are found by their fragments only, never as whole words or typos. */
export const LONG_WORD_BYTES = 252;

/**
 * A plan that is one unanchored fragment of at most this many characters is answered with exactly the lines that hold
 * it, when asked with `exact`.
 */
export const EXACT_FRAGMENT_CHARS = 32;
