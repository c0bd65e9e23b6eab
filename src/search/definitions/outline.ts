import type { Definition } from "../../model/definitions.ts";
import { DowseError } from "../../model/errors.ts";
import type { View } from "../../model/view.ts";
import { indexOfPath } from "../../text/paths.ts";
import { OutlineLookup } from "./outlines.ts";

/** All that a file defines, in its order. Its path is relative to the view's directory. */
export function outlineOf(view: View, path: string, signal?: AbortSignal): Promise<Definition[]> {
  const row = indexOfPath(view.snapshot.rows.paths, view.prefix + path);
  if (row < 0)
    throw new DowseError("not-found", `${path} is not an indexed file; \`dowse files\` lists those that are`);
  return new OutlineLookup(view, signal).of(row);
}
