import { type BranchOptions, onBranches } from "../../corpus/branches.ts";
import { OutlineLookup } from "../../corpus/outlines.ts";
import type { CallOptions, Corpus } from "../../model/corpus.ts";
import type { Definition } from "../../model/definitions.ts";
import { rowOfFile } from "../browse/read.ts";

/** All that a file defines, in its order. Its path is relative to the corpus's directory. */
export function outlineOf(
  corpus: Corpus,
  path: string,
  options: BranchOptions & Pick<CallOptions, "signal"> = {},
): Promise<Definition[]> {
  const row = rowOfFile(onBranches(corpus, options), path);
  return new OutlineLookup(corpus, options.signal).of(row);
}
