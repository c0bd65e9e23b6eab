import type { Definition } from "../../model/definitions.ts";
import type { CallOptions, View } from "../../model/view.ts";
import { rowOfFile } from "../lines/read.ts";
import { type BranchOptions, onBranches } from "../named/branches.ts";
import { OutlineLookup } from "./outlines.ts";

/** All that a file defines, in its order. Its path is relative to the view's directory. */
export function outlineOf(
  view: View,
  path: string,
  options: BranchOptions & Pick<CallOptions, "signal"> = {},
): Promise<Definition[]> {
  const row = rowOfFile(onBranches(view, options), path);
  return new OutlineLookup(view, options.signal).of(row);
}
