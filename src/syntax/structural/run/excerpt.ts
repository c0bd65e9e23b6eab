// Parsing is most of the time of a match, so only an excerpt is parsed: the file without the statements that cannot hold one.
// A cut that turns out to change the tree is undone, and the excerpt parsed again.

import type { Node } from "web-tree-sitter";
import { countWhile } from "../../../text/binary-search.ts";
import { type ParserInput, parserInput } from "../../parser-input.ts";
import type { MatcherSession } from "../ast-grep.ts";
import type { RuleReach } from "../compile/reach.ts";
import { hasRequiredText } from "../compile/required-text.ts";
import type { ByteRange } from "../types.ts";
import { cutsOf } from "./statements.ts";

/** A comment with this text turns rules off for a line or a file. Such a file is parsed whole. */
export const SUPPRESSION = "ast-grep-ignore";

/** A file without some ranges as the parser reads it, and the way back from the parser's positions to the file's bytes. */
export class Excerpt {
  readonly text: string;
  readonly #input: ParserInput;
  readonly #cuts: readonly ByteRange[];
  /** Where each cut lies among the bytes that are kept. */
  readonly #seams: readonly number[];

  private constructor(input: ParserInput, cuts: readonly ByteRange[], seams: readonly number[]) {
    this.text = input.text;
    this.#input = input;
    this.#cuts = cuts;
    this.#seams = seams;
  }

  /** Undefined if it is too large. */
  static of(file: Buffer, cuts: readonly ByteRange[]): Excerpt | undefined {
    const kept = cuts.map(({ start }, i) => file.subarray(cuts[i - 1]?.end ?? 0, start));
    const seams: number[] = [];
    for (const { length } of kept) seams.push((seams.at(-1) ?? 0) + length);
    const input = parserInput(Buffer.concat([...kept, file.subarray(cuts.at(-1)?.end ?? 0)]), undefined);
    return input && new Excerpt(input, cuts, seams);
  }

  /** The file's bytes for a span of the parser's text. The range neither starts nor ends with a cut. */
  rangeOf(from: number, to: number): ByteRange {
    const start = this.#inFile(this.#input.offsetOf(from));
    return { start, end: to > from ? this.#inFile(this.#input.offsetOf(to) - 1) + 1 : start };
  }

  hasCutBetween(from: number, to: number): boolean {
    const { start, end } = this.rangeOf(from, to);
    return end - start > this.#input.offsetOf(to) - this.#input.offsetOf(from);
  }

  #inFile(offset: number): number {
    const last = countWhile(this.#seams.length, (i) => this.#seams[i] <= offset) - 1;
    return last < 0 ? offset : offset - this.#seams[last] + this.#cuts[last].end;
  }
}

/** A file's bytes, and the same as a string with a character for each. */
export interface SourceText {
  readonly bytes: Buffer;
  readonly latin1: string;
}

export interface ParsedExcerpt {
  readonly excerpt: Excerpt;
  readonly root: Node;
}

/** Nodes that hold several statements without braces around them, so that a cut at their edge would go unseen. */
const OPEN_ENDED_KIND =
  /^(?:source_file|translation_unit|program|module|compilation_unit|statement_list)$|^preproc_|^file_scoped_|case|^switch_(?:section|block_)/;

const allowsCuts = ({ kinds, ancestors, inNode }: RuleReach): boolean =>
  !!kinds &&
  !!ancestors &&
  !hasRequiredText(inNode, "") &&
  ![...kinds, ...ancestors].some((kind) => OPEN_ENDED_KIND.test(kind));

/** The nodes that a rule might match or look into, and from which something was cut, in the order of their starts. */
function nodesWithCuts(
  { excerpt, root }: ParsedExcerpt,
  reaches: readonly RuleReach[],
  { latin1 }: SourceText,
): ByteRange[] {
  const ancestors = reaches.flatMap((reach) => reach.ancestors ?? []);
  return root.descendantsOfType([...ancestors, ...reaches.flatMap(({ kinds = [] }) => kinds)]).flatMap((node) => {
    const { startIndex, endIndex } = node;
    if (!excerpt.hasCutBetween(startIndex, endIndex)) return [];
    const range = excerpt.rangeOf(startIndex, endIndex);
    const text = latin1.slice(range.start, range.end);
    return ancestors.includes(node.type) || reaches.some(({ inNode }) => hasRequiredText(inNode, text)) ? range : [];
  });
}

/** Skipping a few words or supplying a semicolon is a local repair, which does not count. C's macros cause many of both. */
function hasSeriousError(top: Node): boolean {
  for (const stack = [top]; stack.length > 0; ) {
    const node = stack.pop() as Node;
    if (node.isMissing ? node.type !== ";" : node.isError && /[^\w \t,*]/.test(node.text)) return true;
    for (const child of node.hasError ? node.children : []) if (child.hasError) stack.push(child);
  }
  return false;
}

/** The top-level declarations that have serious syntax errors. How the parser recovers from those depends on what lies around one. */
function declarationsWithErrors({ excerpt, root }: ParsedExcerpt, kept: readonly ByteRange[]): ByteRange[] {
  const nodes = root.isError ? [root] : root.hasError ? root.children.filter(hasSeriousError) : [];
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
export function parseExcerpt(
  session: MatcherSession,
  reaches: readonly RuleReach[],
  source: SourceText,
): ParsedExcerpt | "none" | "too-large" {
  const { latin1 } = source;
  const { statements, page } = session.syntax;
  const bytes = page?.codeOf(latin1) ?? source.bytes;
  const isWanted = (start: number, end: number): boolean => {
    const text = latin1.slice(start, end);
    return reaches.some(({ inNode }) => hasRequiredText(inNode, text));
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
    const safe = outside(cuts, [...nodesWithCuts(parsed, reaches, source), ...declarationsWithErrors(parsed, kept)]);
    if (safe.length === cuts.length) return parsed;
    cuts = safe;
  }
}
