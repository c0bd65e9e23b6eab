/** Receives the lines that a search selects. `bytes` is valid only during a call; false ends the search of this text. */
export interface Sink {
  /** `bytes[start, end)` is a line with its terminator, or the lines of a multiline match. `offset` is its place in the text. */
  matched(bytes: Buffer, start: number, end: number, line: number, offset: number): boolean;
  context(bytes: Buffer, start: number, end: number, line: number, offset: number): boolean;
  /** Lines were left out between two groups of context. */
  gap(): void;
  /** The text's first NUL was found. Either the search ends here, or it goes on in a text now known to be binary. */
  binary(offset: number, endsSearch: boolean): void;
}

/** Which lines a search selects, with the meaning of ripgrep's flags. */
export interface SearchOptions {
  readonly invert: boolean;
  readonly before: number;
  readonly after: number;
  readonly passthru: boolean;
  readonly maxCount: number;
  readonly stopOnNonmatch: boolean;
  /** Without it, the line numbers given to a sink mean nothing. */
  readonly countsLines: boolean;
  /** A label of the Encoding Standard; "auto" goes by the byte order mark, and "none" keeps the bytes as they are. */
  readonly encoding: string;
}

export const MATCHING_LINES: SearchOptions = {
  invert: false,
  before: 0,
  after: 0,
  passthru: false,
  maxCount: Number.POSITIVE_INFINITY,
  stopOnNonmatch: false,
  countsLines: true,
  encoding: "auto",
};

/** How one text is read. */
export interface Reading {
  /** At a NUL: stop searching, go on but tell the sink, or treat it as any other byte. */
  readonly atNul: "stop" | "report" | "ignore";
  /** Look for NULs only in the first 64 KB and in selected lines, as ripgrep does in a file that it maps into memory. */
  readonly isMapped: boolean;
  /** The next piece may be long in coming, so every complete line is searched at once. */
  readonly isLive: boolean;
}
