import type { LeftReason } from "../../../model/preview.ts";
import type { Edit } from "./edit.ts";

/** A new name that a file cannot take. */
export interface Conflict {
  readonly reason: string;
  /** Two names would become one, which the user may mean. */
  readonly isMerge: boolean;
}

export interface Findings {
  readonly edits: readonly Edit[];
  /** Where the matches start that overlap an edit, and were passed over for it. Ascending. */
  readonly skipped: readonly number[];
  /** Where the matches start that are left on purpose, and why. Ascending. */
  readonly left?: readonly { readonly start: number; readonly reason: LeftReason }[];
  /** Where the edits start that would not keep the meaning or a comment, and why. Ascending. */
  readonly refused?: readonly { readonly start: number; readonly reason: string }[];
  /** Why no file at all may be changed. */
  readonly conflict?: Conflict;
}

/** Finds the edits of one pass over a file's text. */
export type Editor = (text: Buffer, path: string) => Findings | Promise<Findings>;
