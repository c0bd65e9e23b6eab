import type { Snippet } from "../../model/page.ts";
import { pathFromBytes } from "../../text/paths.ts";
import { snippetOf } from "../ranked/page/snippet.ts";

/** A line, without its end, in which a name is highlighted at each of some byte offsets. */
export function nameSnippet(line: number, bytes: Buffer, name: string, offsets: readonly number[]): Snippet {
  return snippetOf(line, bytes, (text) => {
    let [byte, unit] = [0, 0];
    return offsets.map((offset) => {
      unit += text.length === bytes.length ? offset - byte : pathFromBytes(bytes.subarray(byte, offset)).length;
      byte = offset;
      return [unit, Math.min(text.length, unit + name.length)];
    });
  });
}
