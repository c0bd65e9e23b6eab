import type { Definition } from "../../model/definitions.ts";
import { DowseError } from "../../model/errors.ts";
import type { CallOptions, View } from "../../model/view.ts";
import { type BranchOptions, onBranches } from "../named/branches.ts";
import { rowAt } from "../named/omissions.ts";
import { OutlineLookup } from "./outlines.ts";

/** All that a file defines, in its order. Its path is relative to the view's directory. */
export function outlineOf(
  view: View,
  path: string,
  options: BranchOptions & Pick<CallOptions, "signal"> = {},
): Promise<Definition[]> {
  const row = rowAt(onBranches(view, options), view.prefix + path);
  if (row < 0)
    throw new DowseError("not-found", `${path} is not an indexed file; \`dowse files\` lists those that are`);
  return new OutlineLookup(view, options.signal).of(row);
}
