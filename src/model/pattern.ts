/** What to match, with the meaning of ripgrep's flags of the same names. Plain data, so a worker can compile it too. */
export interface Pattern {
  /** A match is a match of any of these. */
  readonly sources: readonly string[];
  readonly fixedStrings?: boolean;
  /** Default: sensitive. */
  readonly case?: "sensitive" | "insensitive" | "smart";
  readonly boundary?: "word" | "line";
  /** Matches may hold line ends. */
  readonly multiline?: boolean;
  readonly dotAll?: boolean;
  readonly crlf?: boolean;
  /** Lines end at NUL. */
  readonly nullData?: boolean;
  /** Match bytes, with ASCII classes. */
  readonly noUnicode?: boolean;
}
