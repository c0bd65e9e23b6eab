// Runs compiled rules on one text, and turns the matcher's nodes into matches.

import { isUtf8 } from "node:buffer";
import type { Node } from "web-tree-sitter";
import { MAX_PARSED_CHARACTERS, type ParseFailure, tooLarge } from "../../limits.ts";
import { CodePoints, type MatcherRoot, type MatcherSession, type SgNode, withSession } from "../ast-grep.ts";
import type { CompiledRule } from "../compile/compile.ts";
import type { PatternNode } from "../compile/pattern.ts";
import { hasRequiredText, inAnyEncoding } from "../compile/required-text.ts";
import {
  editsOfFixes,
  type FixTarget,
  isCall,
  rewrittenCapture,
  type VariableBinding,
  type VariableBindings,
} from "../fix/fixes.ts";
import { isInfix } from "../fix/grouping.ts";
import { fillMessage, type TextSpan } from "../fix/template.ts";
import { type PatternSyntax, syntaxOf } from "../languages.ts";
import type { StructuralMatch, TextMatches } from "../types.ts";
import { type Excerpt, parseExcerpt, type SourceText, SUPPRESSION } from "./excerpt.ts";
import { tokensIn } from "./token-pattern.ts";
import { unparsedInTree } from "./unparsed.ts";

const byPosition = (a: StructuralMatch, b: StructuralMatch): number => a.start - b.start || b.end - a.end;

const failed = ({ reason }: ParseFailure): TextMatches => ({ matches: [], omitted: reason });

function matchesIn(session: MatcherSession, rules: readonly CompiledRule[], source: SourceText): TextMatches {
  const reaches = rules.map(({ reach }) => reach);
  const excerpt = parseExcerpt(session, reaches, source);
  if (excerpt === "none") return { matches: [] };
  if (excerpt === "too-large") return failed(tooLarge(MAX_PARSED_CHARACTERS));
  const text = new MatchReader(excerpt);
  const matches = text.matches(rules).sort(byPosition);
  if (text.hasSpoiltBytes)
    return { matches: [], omitted: "a rule would transform text that is not UTF-8, or not code" };
  const patterns = reaches.flatMap((reach) => reach.patterns);
  const unparsed = unparsedInTree(excerpt, patterns, matches);
  return unparsed.length > 0 ? { matches, unparsed } : { matches };
}

/** The matches of a language's compiled rules in a text. */
export async function runRules(all: readonly CompiledRule[], language: string, text: Buffer): Promise<TextMatches> {
  const latin1 = text.toString("latin1");
  const rules = all.filter(({ reach }) => hasRequiredText(reach.inFile, latin1));
  const isHidden = (rule: CompiledRule): boolean =>
    !rules.includes(rule) && hasRequiredText(inAnyEncoding(rule.reach.inFile), latin1);
  if (rules.length < all.length && !isUtf8(text) && all.some(isHidden))
    return { matches: [], omitted: "it is not UTF-8, and the pattern has characters beyond ASCII" };
  if (rules.length === 0) return { matches: [] };
  const source = { bytes: text, latin1 };
  return withSession(syntaxOf(language) as PatternSyntax, (session) => matchesIn(session, rules, source), failed);
}

function capturedBy(node: SgNode, name: string): SgNode[] {
  const one = node.getMatch(name);
  return one ? [one] : node.getMultipleMatches(name);
}

/** Runs the matcher on an excerpt, and reads the matches and their fixes from its nodes. */
class MatchReader {
  /** Whether a transform may have read what it cannot give back: a byte that is not UTF-8, or a page's text. */
  hasSpoiltBytes = false;
  readonly #excerpt: Excerpt;
  #points = new CodePoints("");

  constructor(excerpt: Excerpt) {
    this.#excerpt = excerpt;
  }

  matches(rules: readonly CompiledRule[]): StructuralMatch[] {
    const { text, session } = this.#excerpt;
    const isSuppressed = suppressionsIn(this.#excerpt);
    const matches: StructuralMatch[] = [];
    const targets = new Map<number, FixTarget>();
    for (const rule of rules) {
      const candidates = this.#candidates(rule);
      if (!candidates) continue;
      const source = [rule, ...rule.rewriters].some(({ core }) => core.transform) ? text : "";
      this.#points = new CodePoints(source);
      const root = session.with(rule.sigil).adopt(this.#points.view(candidates), source);
      for (const node of root.findAll(rule.core)) {
        const span = this.#spanOf(node);
        if (rule.id === undefined ? this.#repeatsAgree(rule, node) : !isSuppressed(rule.id, span.line)) {
          const bindings = this.#bind(rule, node, {}, rule.rewriters) as VariableBindings;
          if (rule.template) targets.set(matches.length, this.#targetOf(rule, node, span, bindings));
          matches.push(this.#matchOf(rule, span, bindings));
        }
        node.free();
      }
    }
    const edits = editsOfFixes(this.#excerpt, [...targets.values()]);
    for (const [k, i] of [...targets.keys()].entries()) matches[i] = { ...matches[i], fix: edits[k] };
    return matches;
  }

  /**
   * The matcher walks a tree through JavaScript, which takes longer than parsing it. So it is given a root of no kind
   * whose children are the outermost nodes that could match. Each still knows its true parent and siblings.
   */
  #candidates({ reach: { kinds, inNode } }: CompiledRule): MatcherRoot | undefined {
    if (!kinds) return this.#excerpt.root;
    const children: Node[] = [];
    let covered = -1;
    for (const node of this.#excerpt.root.descendantsOfType([...kinds])) {
      if (node.startIndex < covered) continue;
      const { startIndex, endIndex } = node;
      const { start, end } = this.#excerpt.rangeOf(startIndex, endIndex);
      if (!hasRequiredText(inNode, this.#excerpt.source.latin1.slice(start, end))) continue;
      children.push(node);
      covered = endIndex;
    }
    return children.length > 0 ? { typeId: 0, children } : undefined;
  }

  #repeatsAgree(rule: CompiledRule, node: SgNode): boolean {
    const codeOf = (name: string): string => tokensIn(this.#bindingOf(rule, node, name, {})?.text ?? "").join(" ");
    return (rule.repeats ?? []).every(([standIn, name]) => codeOf(standIn) === codeOf(name));
  }

  #spanOf(node: SgNode): TextSpan & { readonly kind: string; readonly line: number } {
    const range = node.range();
    const { start, end } = range;
    const [from, to] = [this.#points.toUnits(start.index), this.#points.toUnits(end.index)];
    const span = { from, to, line: start.line, kind: node.kind() };
    for (const handle of [range, start, end]) handle.free();
    return span;
  }

  #matchOf(rule: CompiledRule, span: TextSpan, bindings: VariableBindings): StructuralMatch {
    const captures = Object.fromEntries(rule.variables.map((name) => [name, bindings[name]?.text ?? ""]));
    return {
      ...this.#excerpt.rangeOf(span.from, span.to),
      captures,
      ...(rule.id !== undefined && { ruleId: rule.id }),
      ...(rule.message && { message: fillMessage(rule.message, captures) }),
    };
  }

  /** A match's metavariables added to those around it. Undefined if they disagree. */
  #bind(
    rule: CompiledRule,
    node: SgNode,
    outer: VariableBindings,
    rewriters: readonly CompiledRule[],
  ): VariableBindings | undefined {
    const bindings = { ...outer };
    for (const name of rule.variables) {
      const binding = this.#bindingOf(rule, node, name, bindings);
      if (binding?.nodes && outer[name]?.nodes && binding.text !== outer[name].text) return undefined;
      if (binding && !outer[name]?.nodes) bindings[name] = binding;
      const { text = "" } = binding ?? {};
      const isBlanked = !!this.#excerpt.session.syntax.page && text.includes("?>");
      this.hasSpoiltBytes ||= !!rule.core.transform && (isBlanked || !text.isWellFormed());
    }
    // A rewriter sees the metavariables of the rule, and not those of a rewriter that called it.
    const shared = rule.rewriters === rewriters ? bindings : outer;
    for (const { name, source, rewriters: ids, joinBy } of rule.rewrites) {
      const binding = bindings[source];
      if (!binding?.nodes) continue;
      const chosen = ids.flatMap((id) => rewriters.filter((rewriter) => rewriter.id === id));
      const targets = capturedBy(node, source).flatMap((inner) => this.#targetsIn(inner, chosen, shared, rewriters));
      bindings[name] = rewrittenCapture(this.#excerpt, binding, targets, joinBy);
    }
    return bindings;
  }

  #bindingOf(rule: CompiledRule, node: SgNode, name: string, known: VariableBindings): VariableBinding | undefined {
    const one = node.getMatch(name);
    const captured = one ? [one] : node.getMultipleMatches(name);
    const nodes = captured.map((inner) => this.#spanOf(inner));
    for (const inner of captured) inner.free();
    if (nodes.length > 0)
      return {
        text: this.#excerpt.textOf({ from: nodes[0].from, to: nodes[nodes.length - 1].to }),
        nodes,
        isList: !one,
      };
    const text = node.getTransformed(name);
    if (text === undefined) return undefined;
    // With some words changed, an expression is still one.
    const [, source = ""] =
      /(?:replace|convert).*?\$([A-Z][A-Z_\d]*)/.exec(JSON.stringify(rule.core.transform?.[name]) ?? "") ?? [];
    const { nodes: [origin] = [], isList } = known[source] ?? {};
    return origin && !isList && isInfix(origin.kind)
      ? { text, pieces: [{ pieces: [text], origin, holds: "fix" }] }
      : { text };
  }

  /** The matches of some of a rule's rewriters within a node. */
  #targetsIn(
    node: SgNode,
    chosen: readonly CompiledRule[],
    outer: VariableBindings,
    all: readonly CompiledRule[],
  ): FixTarget[] {
    return chosen.flatMap((rewriter) =>
      node.findAll(rewriter.core).flatMap((found) => {
        const bindings = this.#bind(rewriter, found, outer, all);
        return bindings ? this.#targetOf(rewriter, found, this.#spanOf(found), bindings) : [];
      }),
    );
  }

  #targetOf(rule: CompiledRule, found: SgNode, node: FixTarget["node"], bindings: VariableBindings): FixTarget {
    // As in ast-grep, only the fix of a lone pattern ends where the pattern does.
    const shape = rule.id === undefined ? rule.shapes[0] : undefined;
    const first = expanded(found, "prev", rule);
    // Nothing follows a call's last parenthesis, and finding that out takes as long as the match.
    const isClosed = isCall(node.kind) && shape?.text.endsWith(")") && this.#excerpt.text[node.to - 1] === ")";
    const last = shape && !isClosed ? lastMatched(shape, found) : expanded(found, "next", rule);
    const { from } = first === found ? node : this.#spanOf(first);
    const { to } = last === found ? node : this.#spanOf(last);
    return { rule, node, bindings, from, to };
  }
}

// Which nodes a fix replaces, which may be less or more than the match.

/** The last node of a match that its pattern has too. What a match has after it, such as a semicolon or an `else`, stays. */
function lastMatched(shape: PatternNode, node: SgNode): SgNode {
  const last = shape.children.at(-1);
  if (!last) return node;
  const children = node.children();
  const fits = (goal: PatternNode, child: SgNode): boolean => {
    if (goal.takes || goal.kind === "ERROR")
      return child.isNamed() ? !child.kind().includes("comment") : goal.takes === "token";
    return child.kind() === goal.kind;
  };
  let at = -1;
  for (const goal of shape.children) {
    if (goal.takes === "many") return node;
    at = children.findIndex((child, i) => i > at && fits(goal, child));
    if (at < 0) return node;
  }
  return lastMatched(last, children[at]);
}

/** The sibling that `expandStart` or `expandEnd` reaches, or else the node itself. */
function expanded(node: SgNode, side: "prev" | "next", { fix, core: { utils } }: CompiledRule): SgNode {
  const expansion = side === "prev" ? fix?.expandStart : fix?.expandEnd;
  if (!expansion) return node;
  const { stopBy = "neighbor", field, ...rule } = expansion;
  for (let sibling = node[side](); sibling; sibling = sibling[side]()) {
    if (sibling.matches({ rule, utils })) return sibling;
    if (stopBy === "neighbor" || (stopBy !== "end" && sibling.matches({ rule: stopBy, utils }))) break;
  }
  return node;
}

// The comments by which ast-grep's rules are turned off for a line or a file.

/** Stands for every line. */
const FILE = -1;

function lineSuppressedBy({ startPosition: { row }, previousSibling, nextSibling }: Node): number {
  if (previousSibling?.endPosition.row === row) return previousSibling.startPosition.row;
  return row === 0 && (nextSibling?.startPosition.row ?? 2) >= 2 ? FILE : row + 1;
}

/** Tells whether a rule is turned off on a line, counted from 0. */
function suppressionsIn({ root, text }: Excerpt): (id: string, line: number) => boolean {
  const idsByLine = new Map<number, string[] | undefined>();
  for (let at = text.indexOf(SUPPRESSION); at >= 0; at = text.indexOf(SUPPRESSION, at + 1)) {
    let comment = root.descendantForIndex(at, at + 1);
    while (comment?.parent?.type.includes("comment")) comment = comment.parent;
    if (!comment?.type.includes("comment")) continue;
    const [, list] = /:(.*)/.exec(text.slice(at, comment.endIndex)) ?? [];
    const ids = list?.split(",").map((id) => id.trim().split(" ")[0]);
    idsByLine.set(lineSuppressedBy(comment), ids);
  }
  return (id, line) => [FILE, line].some((key) => idsByLine.has(key) && (idsByLine.get(key)?.includes(id) ?? true));
}
