import type { Omission } from "./page.ts";
import type { Pattern } from "./pattern.ts";
import type { Plan } from "./plan.ts";

/** What is stored of a file. */
export const FileKind = {
  /** All of its text: without a byte order mark, and as UTF-8 if the mark said UTF-16. */
  text: 0,
  /** Nothing: it starts with binary data, so ripgrep reads no line of it. */
  binary: 1,
  /** The text of a file that holds NULs. From the line of the first NUL on, that is not the file's own bytes. */
  partlyBinary: 2,
  /** Nothing: it could not be read, and is named in the omissions. */
  omitted: 3,
} as const;
export type FileKind = (typeof FileKind)[keyof typeof FileKind];

/** The files of a snapshot, in columns. A row is a position in them, and means nothing in another snapshot. */
export interface Rows {
  /** In `comparePaths` order, so a directory is a range. Snapshots with equal paths often share this very array. */
  readonly paths: readonly string[];
  /** A `FileKind` per row. */
  readonly kinds: Uint8Array;
  readonly omissions: readonly Omission[];

  /** The stored text's size in bytes. */
  size(row: number): number;
  lineCount(row: number): number;
}

/** The rows that a caller may see and asked for: those from `start` up to `end`, less any that is 0 in `mask`. */
export interface Scope {
  readonly start: number;
  readonly end: number;
  /** Indexed by row. */
  readonly mask?: Uint8Array;
}

/** Some lines of some rows. */
export interface Lines {
  /** Ascending. Each has at least one line. */
  readonly rows: Uint32Array;
  /** `rows[i]` owns `ranges` from `bounds[i]` up to `bounds[i + 1]`. */
  readonly bounds: Uint32Array;
  /** Pairs of a first line and the line after the last, from 1, ascending and apart within a row. */
  readonly ranges: Uint32Array;
}

/** A batch of stored text. Each passage is one or more whole lines of one row. */
export interface Passages {
  /** Every line ends in `\n`, even the last of a file that has none. */
  readonly bytes: Buffer;
  /** Passage `i` is `bytes` from `bounds[i]` up to `bounds[i + 1]`. */
  readonly bounds: Uint32Array;
  readonly rows: Uint32Array;
  /** The number of each passage's first line. */
  readonly lines: Uint32Array;
  /** Where each passage starts in its row's text, in bytes. */
  readonly offsets: Float64Array;
}

/** A word of the vocabulary, and exactly the lines in scope that hold it whole. There is at least one. */
export interface Word {
  readonly spelling: string;
  /** Between its key and the key asked for. */
  readonly edits: number;
  readonly lines: Lines;
}

export interface CandidateOptions {
  /** With "file", the parts of an `and` may lie on different lines, and whole files are offered. Default: "line". */
  readonly unit?: "line" | "file";
  /** Apply every part of the plan, even one that costs more than reading the lines that it would rule out. */
  readonly exact?: boolean;
}

export interface ReadOptions {
  /** Keep only the lines that match, each as a passage of its own. Neither `multiline` nor `nullData`. */
  readonly matching?: Pattern;
  readonly signal?: AbortSignal;
}

/** An unchanging corpus of stored files: all that searching knows of storage. */
export interface Snapshot {
  readonly rows: Rows;
  /** The words whose key is at most `edits` from `key`: fewest edits first, then by spelling. */
  words(key: string, edits: number, scope: Scope): Promise<Word[]>;
  /** The `count` shortest words whose key starts within `edits` of `key`: by size in bytes, then by spelling. */
  completions(key: string, edits: number, scope: Scope, count: number): Promise<Word[]>;
  /** Every line in scope that holds the plan, and perhaps others. */
  candidates(plan: Plan, scope: Scope, options?: CandidateOptions): Promise<Lines>;
  /** The text of these lines, in their order. A row may go on in the next batch. */
  read(lines: Lines, options?: ReadOptions): AsyncIterable<Passages>;
}
