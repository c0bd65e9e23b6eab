// A page of the diff of a rewrite, for those who may read code and not change it.
import type { Omission } from "./page.ts";

export const PREVIEW_MODES = ["structural", "regex", "word", "rename"] as const;

export interface PreviewQuestion {
  readonly replacement: string;
  readonly mode?: (typeof PREVIEW_MODES)[number];
  readonly lang?: string;
  readonly where?: string;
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
  readonly omissions: readonly Omission[];
  readonly notices: readonly string[];
}
