// Parses as little of a file as gives the matches of the whole.

import type { Node } from "web-tree-sitter";
import { countWhile } from "../../text/binary-search.ts";
import type { Session } from "./ast-grep.ts";
import { cutsOf } from "./cuts.ts";
import { Excerpt } from "./excerpt.ts";
import { holds } from "./needs.ts";
import type { Reach } from "./reach.ts";
import { SUPPRESSION } from "./suppressions.ts";
import type { ByteRange } from "./types.ts";

/** A file's bytes, and the same as a string with a character for each. */
export interface Source {
  readonly bytes: Buffer;
  readonly latin1: string;
}

export interface Parsed {
  readonly excerpt: Excerpt;
  readonly root: Node;
}

/** Nodes that hold several statements without braces around them, so that a cut at their edge would go unseen. */
const OPEN_ENDED_KIND =
  /^(?:source_file|translation_unit|program|module|compilation_unit|statement_list)$|^preproc_|^file_scoped_|case|^switch_(?:section|block_)/;

const allowsCuts = ({ kinds, ancestors, inNode }: Reach): boolean =>
  !!kinds && !!ancestors && !holds(inNode, "") && ![...kinds, ...ancestors].some((kind) => OPEN_ENDED_KIND.test(kind));

/** The nodes that a rule might match or look into, and that lack something. By their starts. */
function damaged({ excerpt, root }: Parsed, reaches: readonly Reach[], { latin1 }: Source): ByteRange[] {
  const ancestors = reaches.flatMap((reach) => reach.ancestors ?? []);
  return root.descendantsOfType([...ancestors, ...reaches.flatMap(({ kinds = [] }) => kinds)]).flatMap((node) => {
    const { startIndex, endIndex } = node;
    if (!excerpt.hasCutBetween(startIndex, endIndex)) return [];
    const range = excerpt.rangeOf(startIndex, endIndex);
    const text = latin1.slice(range.start, range.end);
    return ancestors.includes(node.type) || reaches.some(({ inNode }) => holds(inNode, text)) ? range : [];
  });
}

/** Skipping a few words of a line, or supplying a semicolon, is a repair on the spot. Macros in C take many of both. */
function isAstray(top: Node): boolean {
  for (const stack = [top]; stack.length > 0; ) {
    const node = stack.pop() as Node;
    if (node.isMissing ? node.type !== ";" : node.isError && /[^\w \t,*]/.test(node.text)) return true;
    for (const child of node.hasError ? node.children : []) if (child.hasError) stack.push(child);
  }
  return false;
}

/** The top-level declarations that have other syntax errors. How the parser recovers from those depends on what lies around one. */
function faulty({ excerpt, root }: Parsed, kept: readonly ByteRange[]): ByteRange[] {
  const nodes = root.isError ? [root] : root.hasError ? root.children.filter(isAstray) : [];
  return nodes.flatMap((node) => {
    const { start, end } = excerpt.rangeOf(node.startIndex, node.endIndex);
    return kept.slice(
      countWhile(kept.length, (i) => kept[i].end < start),
      countWhile(kept.length, (i) => kept[i].start <= end),
    );
  });
}

function outside(cuts: readonly ByteRange[], ranges: readonly ByteRange[]): ByteRange[] {
  const isInside = new Uint8Array(cuts.length);
  const countBefore = (offset: number): number => countWhile(cuts.length, (i) => cuts[i].start < offset);
  for (const { start, end } of ranges) isInside.fill(1, countBefore(start), countBefore(end));
  return cuts.filter((_, i) => isInside[i] === 0);
}

/** The tree of an excerpt that holds every match of these rules whole. It is "none" if nothing can match. */
export function parseEnough(
  session: Session,
  reaches: readonly Reach[],
  source: Source,
): Parsed | "none" | "too-large" {
  const { latin1 } = source;
  const { statements, page } = session.syntax;
  const bytes = page?.codeOf(latin1) ?? source.bytes;
  const isWanted = (start: number, end: number): boolean => {
    const text = latin1.slice(start, end);
    return reaches.some(({ inNode }) => holds(inNode, text));
  };
  const mayCut = statements && reaches.every(allowsCuts) && !latin1.includes(SUPPRESSION);
  const kept: ByteRange[] = [];
  let cuts = mayCut ? cutsOf(bytes, statements, isWanted, (range) => kept.push(range)) : [];
  if (cuts[0]?.start === 0 && cuts[0].end === bytes.length) return "none";
  for (;;) {
    const excerpt = Excerpt.of(bytes, cuts);
    if (!excerpt) return "too-large";
    const parsed = { excerpt, root: session.parse(excerpt.text) };
    if (cuts.length === 0) return parsed;
    const safe = outside(cuts, [...damaged(parsed, reaches, source), ...faulty(parsed, kept)]);
    if (safe.length === cuts.length) return parsed;
    cuts = safe;
  }
}
