import type { Definition, Region } from "../../model/definitions.ts";
import type { Snippet } from "../../model/page.ts";
import { lastAtMostInList } from "../../text/binary-search.ts";
import type { Regions } from "./outlines.ts";

/** Starts are at even positions, and ends at odd ones. */
const isInside = (ranges: readonly number[], offset: number): boolean => lastAtMostInList(ranges, offset) % 2 === 0;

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
