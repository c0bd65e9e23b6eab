// Runs rules on one parsed text, and turns the matcher's nodes into matches.

import type { Node } from "web-tree-sitter";
import type { Root, Session, SgNode } from "./ast-grep.ts";
import { CodePoints } from "./code-points.ts";
import type { CompiledRule } from "./compile.ts";
import type { Excerpt } from "./excerpt.ts";
import { expanded, lastMatched } from "./fix-range.ts";
import { type Binding, type Bindings, Fixes, isCall, type Target } from "./fixes.ts";
import { isInfix } from "./grouping.ts";
import { holds } from "./needs.ts";
import type { Parsed, Source } from "./parse-enough.ts";
import { suppressionsIn } from "./suppressions.ts";
import { fillMessage, type Span } from "./template.ts";
import { tokensIn } from "./traces.ts";
import type { StructuralMatch } from "./types.ts";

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
  readonly #fixes: Fixes;
  readonly #latin1: string;
  #points = new CodePoints("");

  constructor(session: Session, parsed: Parsed, source: Source) {
    this.#root = parsed.root;
    this.#session = session;
    this.#excerpt = parsed.excerpt;
    this.#fixes = new Fixes(session, parsed, source);
    this.#latin1 = source.latin1;
  }

  matches(rules: readonly CompiledRule[]): StructuralMatch[] {
    const { text } = this.#excerpt;
    const isSuppressed = suppressionsIn(this.#root, text);
    const matches: StructuralMatch[] = [];
    const targets = new Map<number, Target>();
    for (const rule of rules) {
      const candidates = this.#candidates(rule);
      if (!candidates) continue;
      const source = [rule, ...rule.rewriters].some(({ core }) => core.transform) ? text : "";
      this.#points = new CodePoints(source);
      const root = this.#session.with(rule.sigil).adopt(this.#points.view(candidates), source);
      for (const node of root.findAll(rule.core)) {
        const span = this.#spanOf(node);
        if (rule.id === undefined ? this.#repeatsAgree(rule, node) : !isSuppressed(rule.id, span.line)) {
          const bindings = this.#bind(rule, node, {}, rule.rewriters) as Bindings;
          if (rule.template) targets.set(matches.length, this.#targetOf(rule, node, span, bindings));
          matches.push(this.#matchOf(rule, span, bindings));
        }
        node.free();
      }
    }
    const edits = this.#fixes.editsOf([...targets.values()]);
    for (const [k, i] of [...targets.keys()].entries()) matches[i] = { ...matches[i], fix: edits[k] };
    return matches;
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

  #repeatsAgree(rule: CompiledRule, node: SgNode): boolean {
    const codeOf = (name: string): string => tokensIn(this.#bindingOf(rule, node, name, {})?.text ?? "").join(" ");
    return (rule.repeats ?? []).every(([standIn, name]) => codeOf(standIn) === codeOf(name));
  }

  #spanOf(node: SgNode): Span & { readonly kind: string; readonly line: number } {
    const range = node.range();
    const { start, end } = range;
    const [from, to] = [this.#points.toUnits(start.index), this.#points.toUnits(end.index)];
    const span = { from, to, line: start.line, kind: node.kind() };
    for (const handle of [range, start, end]) handle.free();
    return span;
  }

  #matchOf(rule: CompiledRule, span: Span, bindings: Bindings): StructuralMatch {
    const captures = Object.fromEntries(rule.variables.map((name) => [name, bindings[name]?.text ?? ""]));
    return {
      ...this.#excerpt.rangeOf(span.from, span.to),
      captures,
      ...(rule.id !== undefined && { ruleId: rule.id }),
      ...(rule.message && { message: fillMessage(rule.message, captures) }),
    };
  }

  /** A match's metavariables added to those around it. Undefined if they disagree. */
  #bind(rule: CompiledRule, node: SgNode, outer: Bindings, rewriters: readonly CompiledRule[]): Bindings | undefined {
    const bindings = { ...outer };
    for (const name of rule.variables) {
      const binding = this.#bindingOf(rule, node, name, bindings);
      if (binding?.nodes && outer[name]?.nodes && binding.text !== outer[name].text) return undefined;
      if (binding && !outer[name]?.nodes) bindings[name] = binding;
      const { text = "" } = binding ?? {};
      const isBlanked = !!this.#session.syntax.page && text.includes("?>");
      this.hasSpoiltBytes ||= !!rule.core.transform && (isBlanked || !text.isWellFormed());
    }
    // A rewriter sees the metavariables of the rule, and not those of a rewriter that called it.
    const shared = rule.rewriters === rewriters ? bindings : outer;
    for (const { name, source, rewriters: ids, joinBy } of rule.rewrites) {
      const binding = bindings[source];
      if (!binding?.nodes) continue;
      const chosen = ids.flatMap((id) => rewriters.filter((rewriter) => rewriter.id === id));
      const targets = capturedBy(node, source).flatMap((inner) => this.#targetsIn(inner, chosen, shared, rewriters));
      bindings[name] = this.#fixes.rewritten(binding, targets, joinBy);
    }
    return bindings;
  }

  #bindingOf(rule: CompiledRule, node: SgNode, name: string, known: Bindings): Binding | undefined {
    const one = node.getMatch(name);
    const captured = one ? [one] : node.getMultipleMatches(name);
    const nodes = captured.map((inner) => this.#spanOf(inner));
    for (const inner of captured) inner.free();
    if (nodes.length > 0)
      return { text: this.#fixes.textOf({ from: nodes[0].from, to: nodes[nodes.length - 1].to }), nodes, isList: !one };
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
  #targetsIn(node: SgNode, chosen: readonly CompiledRule[], outer: Bindings, all: readonly CompiledRule[]): Target[] {
    return chosen.flatMap((rewriter) =>
      node.findAll(rewriter.core).flatMap((found) => {
        const bindings = this.#bind(rewriter, found, outer, all);
        return bindings ? this.#targetOf(rewriter, found, this.#spanOf(found), bindings) : [];
      }),
    );
  }

  #targetOf(rule: CompiledRule, found: SgNode, node: Target["node"], bindings: Bindings): Target {
    const { fix, core } = rule;
    // As in ast-grep, only the fix of a lone pattern ends where the pattern does.
    const shape = rule.id === undefined ? rule.shapes[0] : undefined;
    const first = expanded(found, "prev", fix?.expandStart, core);
    // Nothing follows a call's last parenthesis, and finding that out takes as long as the match.
    const isClosed = isCall(node.kind) && shape?.text.endsWith(")") && this.#excerpt.text[node.to - 1] === ")";
    const last = shape && !isClosed ? lastMatched(shape, found) : expanded(found, "next", fix?.expandEnd, core);
    const { from } = first === found ? node : this.#spanOf(first);
    const { to } = last === found ? node : this.#spanOf(last);
    return { rule, node, bindings, from, to };
  }
}
