import { type BranchOptions, onBranches } from "../../corpus/branches.ts";
import { OutlineLookup } from "../../corpus/outlines.ts";
import type { CallOptions, Corpus } from "../../model/corpus.ts";
import type { Definition } from "../../model/definitions.ts";
import { rowOfFile } from "../browse/read.ts";

/** All that a file defines, in its order. Its path is relative to the view's directory. */
export function outlineOf(
  view: Corpus,
  path: string,
  options: BranchOptions & Pick<CallOptions, "signal"> = {},
): Promise<Definition[]> {
  const row = rowOfFile(onBranches(view, options), path);
  return new OutlineLookup(view, options.signal).of(row);
}
