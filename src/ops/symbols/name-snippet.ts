import type { Snippet } from "../../model/page.ts";
import { pathFromBytes } from "../../text/paths.ts";
import { snippetOf, WINDOW_BYTES } from "../search/page/snippet.ts";

/** A line, without its end, in which a name is highlighted at each of some ascending byte offsets. */
export function nameSnippet(line: number, whole: Buffer, name: string, offsets: readonly number[]): Snippet {
  // A minified line is asked for once for each of its definitions, so only what can be shown is decoded.
  const start = Math.max(0, offsets[0] - WINDOW_BYTES);
  const bytes = whole.subarray(start, offsets[offsets.length - 1] + WINDOW_BYTES);
  const snippet = snippetOf(line, bytes, (text) => {
    let [byte, unit] = [0, 0];
    return offsets.map((offset) => {
      const next = offset - start;
      unit += text.length === bytes.length ? next - byte : pathFromBytes(bytes.subarray(byte, next)).length;
      byte = next;
      return [unit, Math.min(text.length, unit + name.length)];
    });
  });
  return start === 0 ? snippet : { ...snippet, column: snippet.column + start };
}
