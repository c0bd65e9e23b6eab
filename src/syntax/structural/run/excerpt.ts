// Parsing is most of the time of a match, so only an excerpt is parsed: the file without the statements that cannot hold one.
// A cut that turns out to change the tree is undone, and the excerpt parsed again.

import type { Node } from "web-tree-sitter";
import { countWhile } from "../../../text/binary-search.ts";
import { pathFromBytes } from "../../../text/paths.ts";
import { LineIndex } from "../../lines.ts";
import { type ParserInput, parserInput } from "../../parser-input.ts";
import type { MatcherSession } from "../ast-grep.ts";
import type { RuleReach } from "../compile/reach.ts";
import { hasRequiredText } from "../compile/required-text.ts";
import { COMMENT_KINDS, type TextSpan } from "../fix/template.ts";
import type { ByteRange } from "../types.ts";
import { cutsOf } from "./statements.ts";

/** A comment with this text turns rules off for a line or a file. Such a file is parsed whole. */
export const SUPPRESSION = "ast-grep-ignore";

/** A file's bytes, and the same as a string with a character for each. */
export interface SourceText {
  readonly bytes: Buffer;
  readonly latin1: string;
}

/** The tree of a file without some ranges, and the way back from the parser's positions to the file's bytes. */
export class Excerpt {
  readonly session: MatcherSession;
  readonly source: SourceText;
  readonly text: string;
  readonly root: Node;
  readonly #input: ParserInput;
  readonly #cuts: readonly ByteRange[];
  /** Where each cut lies among the bytes that are kept. */
  readonly #seams: number[] = [];
  #lines: LineIndex | undefined;
  #comments: TextSpan[] | undefined;

  constructor(session: MatcherSession, source: SourceText, input: ParserInput, cuts: readonly ByteRange[]) {
    this.session = session;
    this.source = source;
    this.text = input.text;
    this.root = session.parse(input.text);
    this.#input = input;
    this.#cuts = cuts;
    for (const [i, { start }] of cuts.entries())
      this.#seams.push((this.#seams[i - 1] ?? 0) + start - (cuts[i - 1]?.end ?? 0));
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

  /** The file's own text of a span. */
  textOf({ from, to }: TextSpan): string {
    if (from >= to) return "";
    const { start, end } = this.rangeOf(from, to);
    return pathFromBytes(this.source.bytes.subarray(start, end));
  }

  commentsIn({ from, to }: TextSpan): TextSpan[] {
    if (!this.#comments && !/[/#]|=begin/.test(this.text.slice(from, to))) return [];
    this.#comments ??= this.root
      .descendantsOfType(COMMENT_KINDS)
      .map((node) => ({ from: node.startIndex, to: node.endIndex }));
    const all = this.#comments;
    return all.slice(
      countWhile(all.length, (i) => all[i].from < from),
      countWhile(all.length, (i) => all[i].from < to),
    );
  }

  /** Where the line of a place starts in the file, and where the next one does. */
  #lineAt(at: number): [start: number, next: number | undefined] {
    this.#lines ??= new LineIndex(this.source.latin1);
    const line = this.#lines.lineAt(this.rangeOf(at, at).start);
    return [this.#lines.startOf(line), this.#lines.startOf(line + 1)];
  }

  indentAt(at: number): string {
    const { latin1 } = this.source;
    const [start] = this.#lineAt(at);
    let end = start;
    while (latin1[end] === " " || latin1[end] === "\t") end++;
    return latin1.slice(start, end);
  }

  /** The line ending of the place's line, or of the line before if it has none. */
  lineEndAt(at: number): string {
    const [start, next = start] = this.#lineAt(at);
    return this.source.latin1[next - 2] === "\r" ? "\r\n" : "\n";
  }

  #inFile(offset: number): number {
    const last = countWhile(this.#seams.length, (i) => this.#seams[i] <= offset) - 1;
    return last < 0 ? offset : offset - this.#seams[last] + this.#cuts[last].end;
  }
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
function nodesWithCuts(excerpt: Excerpt, reaches: readonly RuleReach[]): ByteRange[] {
  const { root, source } = excerpt;
  const ancestors = reaches.flatMap((reach) => reach.ancestors ?? []);
  return root.descendantsOfType([...ancestors, ...reaches.flatMap(({ kinds = [] }) => kinds)]).flatMap((node) => {
    const { startIndex, endIndex } = node;
    if (!excerpt.hasCutBetween(startIndex, endIndex)) return [];
    const range = excerpt.rangeOf(startIndex, endIndex);
    const text = source.latin1.slice(range.start, range.end);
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
function declarationsWithErrors(excerpt: Excerpt, kept: readonly ByteRange[]): ByteRange[] {
  const { root } = excerpt;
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
): Excerpt | "none" | "too-large" {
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
    const pieces = [...cuts, { start: bytes.length }].map(({ start }, i) =>
      bytes.subarray(cuts[i - 1]?.end ?? 0, start),
    );
    const input = parserInput(Buffer.concat(pieces), undefined);
    if (!input) return "too-large";
    const excerpt = new Excerpt(session, source, input, cuts);
    if (cuts.length === 0) return excerpt;
    const safe = outside(cuts, [...nodesWithCuts(excerpt, reaches), ...declarationsWithErrors(excerpt, kept)]);
    if (safe.length === cuts.length) return excerpt;
    cuts = safe;
  }
}
