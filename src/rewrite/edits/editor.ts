import type { Edit } from "./edit.ts";

export interface Findings {
  readonly edits: readonly Edit[];
  /** Where the matches start that overlap an edit, and were passed over for it. Ascending. */
  readonly skipped: readonly number[];
}

/** Finds the edits of one pass over a file's text. */
export type Editor = (text: Buffer, path: string) => Findings | Promise<Findings>;
