// A page of the diff of a rewrite, for those who may read code and not change it.
import type { Omission } from "./page.ts";

export const PREVIEW_MODES = ["structural", "regex", "word", "rename"] as const;

/** Files that a rewrite changes only if they are named. */
export const PROTECTED_KINDS = ["lock", "vendored", "generated"] as const;
export type ProtectedKind = (typeof PROTECTED_KINDS)[number];

/** The kind of file, or for a rename what holds the name: a string, data, prose, a keyword or escape, or a file's own name. */
export const LEFT_REASONS = [...PROTECTED_KINDS, "string", "data", "prose", "syntax", "filename"] as const;
export type LeftReason = (typeof LEFT_REASONS)[number];

/** Matches in one file that are left on purpose. */
export interface LeftMatches {
  readonly path: string;
  readonly reason: LeftReason;
  /** Ascending, and each once. A file's own name has none. */
  readonly lines: readonly number[];
}

export interface PreviewQuestion {
  readonly replacement: string;
  readonly mode?: (typeof PREVIEW_MODES)[number];
  readonly lang?: string;
  readonly where?: string;
  /** A rename also changes strings, data and prose. */
  readonly everywhere?: boolean;
  /** A rename goes on where two names of a file become one. */
  readonly allowMerge?: boolean;
  /** How many of the changed files to pass over. */
  readonly skip?: number;
}

export interface Preview {
  /** Of the first files after those passed over. */
  readonly diffs: readonly { readonly repo?: string; readonly path: string; readonly diff: string }[];
  /** Of the whole rewrite. */
  readonly files: number;
  readonly edits: number;
  /** Matches that lie in others, and so are not replaced. */
  readonly nested: number;
  /** Files that match but would be left as they are. */
  readonly refused: readonly Omission[];
  readonly left: readonly LeftMatches[];
  readonly omissions: readonly Omission[];
}
