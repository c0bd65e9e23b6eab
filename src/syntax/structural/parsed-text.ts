// Runs rules on one parsed text, and turns the matcher's nodes into matches.

import type { Node } from "web-tree-sitter";
import { CR, LF } from "../../text/match/char-set.ts";
import { pathFromBytes } from "../../text/paths.ts";
import type { Root, Session, SgNode } from "./ast-grep.ts";
import { CodePoints } from "./code-points.ts";
import type { CompiledRule } from "./compile.ts";
import type { Excerpt } from "./excerpt.ts";
import { expanded, lastMatched } from "./fix-range.ts";
import { holds } from "./needs.ts";
import type { Parsed, Source } from "./parse-enough.ts";
import { rewritten } from "./rewriters.ts";
import { suppressionsIn } from "./suppressions.ts";
import { type Capture, fill, fillMessage, indentAt, type Passage, passageOf } from "./template.ts";
import type { ByteRange, Edit, StructuralMatch } from "./types.ts";

/** In UTF-16 units of the parsed text. */
interface Span {
  readonly from: number;
  readonly to: number;
  readonly line: number;
}

/** The metavariables of a match. Transforms have no span. */
interface Bound {
  readonly captures: Readonly<Record<string, string>>;
  readonly spans: Readonly<Record<string, Span | undefined>>;
}

function capturedBy(node: SgNode, name: string): SgNode[] {
  const one = node.getMatch(name);
  return one ? [one] : node.getMultipleMatches(name);
}

export class ParsedText {
  /** Whether a transform may have read what it cannot give back: a byte that is not UTF-8, or a page's text. */
  hasSpoiltBytes = false;
  readonly #root: Node;
  readonly #session: Session;
  readonly #excerpt: Excerpt;
  readonly #bytes: Buffer;
  readonly #latin1: string;
  #points = new CodePoints("");

  constructor(session: Session, { excerpt, root }: Parsed, { bytes, latin1 }: Source) {
    this.#root = root;
    this.#session = session;
    this.#excerpt = excerpt;
    this.#bytes = bytes;
    this.#latin1 = latin1;
  }

  matches(rules: readonly CompiledRule[]): StructuralMatch[] {
    const { text } = this.#excerpt;
    const isSuppressed = suppressionsIn(this.#root, text);
    return rules.flatMap((rule) => {
      const candidates = this.#candidates(rule);
      if (!candidates) return [];
      const source = [rule, ...rule.rewriters].some(({ core }) => core.transform) ? text : "";
      this.#points = new CodePoints(source);
      const found = this.#session.with(rule.sigil).adopt(this.#points.view(candidates), source).findAll(rule.core);
      return found.flatMap((node) => {
        const span = this.#spanOf(node);
        const match = rule.id !== undefined && isSuppressed(rule.id, span.line) ? [] : this.#matchOf(rule, node, span);
        node.free();
        return match;
      });
    });
  }

  /**
   * The matcher walks a tree through JavaScript, which takes longer than parsing it. So it is given a root of no kind
   * whose children are the outermost nodes that could match. Each still knows its true parent and siblings.
   */
  #candidates({ reach: { kinds, inNode } }: CompiledRule): Root | undefined {
    if (!kinds) return this.#root;
    const children: Node[] = [];
    let covered = -1;
    for (const node of this.#root.descendantsOfType([...kinds])) {
      if (node.startIndex < covered) continue;
      const { startIndex, endIndex } = node;
      const { start, end } = this.#excerpt.rangeOf(startIndex, endIndex);
      if (!holds(inNode, this.#latin1.slice(start, end))) continue;
      children.push(node);
      covered = endIndex;
    }
    return children.length > 0 ? { typeId: 0, children } : undefined;
  }

  #spanOf(first: SgNode, last = first): Span {
    const range = first.range();
    const { start } = range;
    const { end } = last === first ? range : last.range();
    const span = { from: this.#points.toUnits(start.index), to: this.#points.toUnits(end.index), line: start.line };
    for (const handle of [range, start, end]) handle.free();
    return span;
  }

  #textOf({ start, end }: ByteRange): string {
    return pathFromBytes(this.#bytes.subarray(start, end));
  }

  #matchOf(rule: CompiledRule, node: SgNode, span: Span): StructuralMatch {
    const bound = this.#bind(rule, node, { captures: {}, spans: {} }, rule.rewriters) as Bound;
    const { captures } = bound;
    return {
      ...this.#excerpt.rangeOf(span.from, span.to),
      captures,
      ...(rule.id !== undefined && { ruleId: rule.id }),
      ...(rule.message && { message: fillMessage(rule.message, captures) }),
      ...(rule.template && { fix: this.#fixOf(rule, node, bound) }),
    };
  }

  /** A match's metavariables added to those around it. Undefined if they disagree. */
  #bind(rule: CompiledRule, node: SgNode, outer: Bound, rewriters: readonly CompiledRule[]): Bound | undefined {
    const [captures, spans] = [{ ...outer.captures }, { ...outer.spans }];
    for (const name of rule.variables) {
      const nodes = capturedBy(node, name);
      const span = nodes.length > 0 ? this.#spanOf(nodes[0], nodes.at(-1)) : undefined;
      for (const captured of nodes) captured.free();
      const text = span ? this.#textOf(this.#excerpt.rangeOf(span.from, span.to)) : node.getTransformed(name);
      if (span && outer.spans[name] && text !== outer.captures[name]) return undefined;
      captures[name] = text ?? captures[name] ?? "";
      spans[name] ??= span;
      const isBlanked = !!this.#session.syntax.page && captures[name].includes("?>");
      this.hasSpoiltBytes ||= !!rule.core.transform && (isBlanked || !captures[name].isWellFormed());
    }
    // A rewriter sees the metavariables of the rule, and not those of a rewriter that called it.
    const shared = rule.rewriters === rewriters ? { captures, spans } : outer;
    for (const { name, source, rewriters: ids, joinBy } of rule.rewrites) {
      const span = spans[source];
      if (!span) continue;
      const chosen = ids.flatMap((id) => rewriters.filter((rewriter) => rewriter.id === id));
      const edits = capturedBy(node, source).flatMap((captured) => this.#edits(captured, chosen, shared, rewriters));
      const range = this.#excerpt.rangeOf(span.from, span.to);
      const text = rewritten(range, edits, joinBy, (part) => this.#textOf(part));
      captures[name] = text.replaceAll(`\n${indentAt(this.#latin1, range.start)}`, "\n");
    }
    return { captures, spans };
  }

  /** The fixes of some of a rule's rewriters within a node. */
  #edits(node: SgNode, chosen: readonly CompiledRule[], outer: Bound, all: readonly CompiledRule[]): Edit[] {
    return chosen.flatMap((rewriter) =>
      node.findAll(rewriter.core).flatMap((found) => {
        const bound = this.#bind(rewriter, found, outer, all);
        return bound ? this.#fixOf(rewriter, found, bound) : [];
      }),
    );
  }

  #fixOf({ fix, shape, core, template }: CompiledRule, node: SgNode, { captures, spans }: Bound): Edit {
    const own = this.#spanOf(node);
    const offset = this.#excerpt.rangeOf(own.from, own.to).start;
    const last = shape ? lastMatched(shape, node) : expanded(node, "next", fix?.expandEnd, core);
    const { from, to } = this.#spanOf(expanded(node, "prev", fix?.expandStart, core), last);
    const { start, end } = this.#excerpt.rangeOf(from, to);
    const captureOf = (name: string): Capture => {
      const span = spans[name];
      // The matcher has taken the indentation off a transform's lines.
      if (!span) return { text: captures[name], stringBreaks: [], indent: "" };
      const passage = passageOf(captures[name], this.#excerpt.text.slice(span.from, span.to), this.#root, span.from);
      return { ...passage, indent: indentAt(this.#latin1, this.#excerpt.rangeOf(span.from, span.to).start) };
    };
    return {
      start,
      end,
      text: fill(template as Passage, captureOf, indentAt(this.#latin1, offset), this.#lineEndAt(offset)),
    };
  }

  /** That of the offset's line, or of the one before if it has none. */
  #lineEndAt(offset: number): string {
    const next = this.#bytes.indexOf(LF, offset);
    return this.#bytes[(next < 0 ? this.#bytes.lastIndexOf(LF) : next) - 1] === CR ? "\r\n" : "\n";
  }
}
