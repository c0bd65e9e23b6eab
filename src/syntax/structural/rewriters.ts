// The `rewrite` transform, which ast-grep's WebAssembly build leaves out: the fixes of other rules within a capture.
import type { ByteRange, Edit } from "./types.ts";

/** A captured text with edits applied, or with `joinBy` the edits alone. One that overlaps an earlier one is dropped. */
export function rewritten(
  { start, end }: ByteRange,
  edits: readonly Edit[],
  joinBy: string | undefined,
  textOf: (range: ByteRange) => string,
): string {
  const parts: string[] = [];
  let at = start;
  for (const edit of edits.toSorted((a, b) => a.start - b.start || b.end - a.end)) {
    if (edit.start < at) continue;
    if (joinBy === undefined) parts.push(textOf({ start: at, end: edit.start }));
    parts.push(edit.text);
    at = edit.end;
  }
  return joinBy === undefined ? parts.join("") + textOf({ start: at, end }) : parts.join(joinBy);
}
