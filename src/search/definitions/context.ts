import type { Definition } from "../../model/definitions.ts";
import type { Snippet } from "../../model/page.ts";
import type { Regions } from "./outlines.ts";

export type Region = "code" | "comment" | "string";

function isInside(ranges: ArrayLike<number>, offset: number): boolean {
  let [low, high] = [0, ranges.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (ranges[middle] <= offset) low = middle + 1;
    else high = middle;
  }
  return low % 2 === 1;
}

/** Where a byte of a file lies. A file in no known language is all code. */
export function regionAt(regions: Regions | undefined, offset: number): Region {
  if (regions && isInside(regions.comments, offset)) return "comment";
  return regions && isInside(regions.strings, offset) ? "string" : "code";
}

/** A snippet that says which of its file's definitions it is, if `isMatched` says so of one on its line, or lies in. */
export function withContext(
  snippet: Snippet,
  definitions: readonly Definition[],
  isMatched: (definition: Definition) => boolean,
): Snippet {
  let within: Definition | undefined;
  for (const definition of definitions) {
    const { line, firstLine, lastLine } = definition;
    if (line === snippet.line && isMatched(definition)) return { ...snippet, defines: definition };
    const isNarrower = !within || lastLine - firstLine < within.lastLine - within.firstLine;
    if (firstLine <= snippet.line && snippet.line <= lastLine && isNarrower) within = definition;
  }
  return within ? { ...snippet, within } : snippet;
}
