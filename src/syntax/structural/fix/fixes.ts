// The fixes of one text: what their captures stand for, which comments they keep, and which of them can be made together.
import type { Node } from "web-tree-sitter";
import { countWhile } from "../../../text/binary-search.ts";
import type { CompiledRule } from "../compile/compile.ts";
import type { PatternNode } from "../compile/pattern.ts";
import type { Excerpt } from "../run/excerpt.ts";
import { tokensIn } from "../run/token-pattern.ts";
import type { StructuralEdit } from "../types.ts";
import { addBrackets, NEAR, type UngroupedFix } from "./grouping.ts";
import { isInBrackets } from "./precedence.ts";
import {
  type Capture,
  COMMENT_KINDS,
  type FilledTemplate,
  fill,
  isInString,
  isLineComment,
  type Piece,
  reindented,
  type Template,
  type TextSpan,
  textOf,
} from "./template.ts";

/** What a metavariable or a transform is bound to. */
export interface VariableBinding {
  readonly text: string;
  /** The nodes that a metavariable captured. */
  readonly nodes?: readonly (TextSpan & { readonly kind: string })[];
  readonly isList?: boolean;
  /** Of a transform: its text, without the indentation of its first line. */
  readonly pieces?: readonly Piece[];
}

export type VariableBindings = Readonly<Record<string, VariableBinding | undefined>>;

/** A match that has a fix. Its span is what the fix replaces. */
export interface FixTarget extends TextSpan {
  readonly rule: CompiledRule;
  readonly node: TextSpan & { readonly kind: string };
  readonly bindings: VariableBindings;
}

const LOSES_COMMENT = "the replacement has no place for a comment in the match";
const MISPLACES_COMMENT = "a comment would end its line in the middle of the code";

/** These need parentheses even as an argument. */
const LOOSE_KIND = /sequence|comma|_list$|yield/;

export const isCall = (kind: string): boolean => /call|invocation/.test(kind);

const squeezed = (text: string): string => text.replace(/\s+/g, " ").trim();

const sizeOf = (code: string): number => code.replace(/[\s,;]+/g, "").length;

const fixedSizeOf = ({ takes, text, children }: PatternNode): number =>
  takes ? 0 : children.length === 0 ? sizeOf(text) : children.reduce((sum, child) => sum + fixedSizeOf(child), 0);

function withLines(pieces: readonly Piece[], change: (text: string) => string): Piece[] {
  return pieces.map((piece) => {
    if (typeof piece === "string") return change(piece);
    return "comment" in piece
      ? { comment: change(piece.comment) }
      : { ...piece, pieces: withLines(piece.pieces, change) };
  });
}

/** Takes the comments and blanks off one end of some pieces. */
function takeEdge(pieces: Piece[], side: "start" | "end"): string {
  const isStart = side === "start";
  const taken: string[] = [];
  while (pieces.length > 0) {
    const at = isStart ? 0 : pieces.length - 1;
    const piece = pieces[at];
    if (typeof piece === "string" && piece.trim() !== "") {
      const kept = isStart ? piece.trimStart() : piece.trimEnd();
      taken.push(isStart ? piece.slice(0, -kept.length) : piece.slice(kept.length));
      pieces[at] = kept;
      break;
    }
    if (typeof piece !== "string" && "pieces" in piece) break;
    taken.push(textOf(pieces.splice(at, 1)));
  }
  return (isStart ? taken : taken.reverse()).join("");
}

/**
 * The edits of some targets, in their order. Of those that overlap only the first and outermost can be made, so the
 * others get no brackets.
 */
export function editsOfFixes(excerpt: Excerpt, targets: readonly FixTarget[]): StructuralEdit[] {
  const fixes = targets.map((target) => ungroupedFixOf(excerpt, target));
  const edits = fixes.map((fix) => {
    const { from, lead, pieces, to, trailAt, trail, refusal } = fix;
    const text = lead + textOf(pieces) + excerpt.textOf({ from: to, to: trailAt }) + trail;
    return { ...excerpt.rangeOf(from, trailAt), text, ...(refusal && { refusal }) };
  });
  let open = [...fixes.keys()]
    .filter((i) => !edits[i].refusal && edits[i].text !== excerpt.textOf({ from: fixes[i].from, to: fixes[i].trailAt }))
    .sort((a, b) => fixes[a].from - fixes[b].from || fixes[b].trailAt - fixes[a].trailAt);
  for (;;) {
    const chosen: number[] = [];
    for (const i of open)
      if (chosen.length === 0 || fixes[i].from >= fixes[chosen[chosen.length - 1]].trailAt) chosen.push(i);
    const made = chosen.map((i) => fixes[i]);
    if (made.every(({ isPlain }) => isPlain)) return edits;
    const results = addBrackets(excerpt, made);
    for (const [k, result] of results.entries()) {
      const i = chosen[k];
      edits[i] =
        "refusal" in result
          ? { ...edits[i], ...result }
          : { ...excerpt.rangeOf(fixes[i].from, result.to), text: result.text };
    }
    // Once a fix is refused, those that it overlapped can be made after all.
    const rest = open.filter((i) => !edits[i].refusal);
    if (rest.length === open.length || chosen.length === open.length) return edits;
    open = rest;
  }
}

/** A capture with the fixes of rewriters in it, or with `joinBy` those alone. One that overlaps an earlier one is dropped. */
export function rewrittenCapture(
  excerpt: Excerpt,
  { nodes = [], isList }: VariableBinding,
  targets: readonly FixTarget[],
  joinBy: string | undefined,
): VariableBinding {
  const origin = { from: nodes[0].from, to: nodes[nodes.length - 1].to };
  const pieces: Piece[] = [];
  let at = origin.from;
  for (const target of targets.toSorted((a, b) => a.from - b.from || b.to - a.to)) {
    if (target.from < at) continue;
    if (joinBy === undefined) pieces.push(excerpt.textOf({ from: at, to: target.from }));
    else if (pieces.length > 0) pieces.push(joinBy);
    const { pieces: code, endsInLineComment } = fillTemplate(excerpt, target);
    const [lead, trail] = [takeEdge(code, "start"), takeEdge(code, "end")];
    const lineEnd = endsInLineComment ? excerpt.lineEndAt(target.from) + excerpt.indentAt(target.from) : "";
    pieces.push(lead, { pieces: code, origin: target.node, holds: "fix" }, trail + lineEnd);
    at = target.to;
  }
  if (joinBy === undefined) pieces.push(excerpt.textOf({ from: at, to: origin.to }));
  const indent = excerpt.indentAt(origin.from);
  const isOne = joinBy === undefined && nodes.length === 1 && !isList;
  const all = withLines(isOne ? [{ pieces, origin, holds: "fix" }] : pieces, (text) =>
    text.replaceAll(`\n${indent}`, "\n"),
  );
  const last = nodes[nodes.length - 1];
  if (joinBy === undefined && COMMENT_KINDS.includes(last.kind) && isLineComment(excerpt.textOf(last)))
    all.push(excerpt.lineEndAt(last.from));
  return { text: textOf(all), pieces: all, isList };
}

function ungroupedFixOf(excerpt: Excerpt, target: FixTarget): UngroupedFix & { readonly refusal?: string } {
  const { from, to, node, rule } = target;
  const { pieces, endsInLineComment } = fillTemplate(excerpt, target);
  const comments = excerpt.commentsIn(target);
  const isLost = !rule.seeksComments && !COMMENT_KINDS.includes(node.kind) && losesAny(excerpt, comments, pieces);
  const lead = takeEdge(pieces, "start");
  let trail = takeEdge(pieces, "end");
  const match = from === node.from && to <= node.to ? node : undefined;
  const isPlain = comments.length === 0 && needsNoBrackets(excerpt, target);

  // A line that newly ends beside the fix must not end the statement, and a comment must not swallow code.
  const [, separator = "", rest = ""] =
    /^([ \t]*[;,])?[ \t]*([^\r\n]?.?)/.exec(excerpt.text.slice(to, to + NEAR)) ?? [];
  const goesOn = /^(?!\/\/|#)\S/.test(rest);
  // A block scalar of YAML ends with a line feed that is not meant as part of the fix.
  if (/^\r?\n[ \t]*$/.test(trail) && (goesOn || separator) && !/^\s*#/m.test(textOf(pieces))) trail = "";
  const endsLine = endsInLineComment || trail.includes("\n");
  if (endsInLineComment && goesOn) trail += excerpt.lineEndAt(from) + excerpt.indentAt(from);
  const breaksBefore =
    lead.includes("\n") && !/(?:^|[\n;{}])[ \t]*$/.test(excerpt.text.slice(Math.max(0, from - NEAR), from));
  const breaksAfter = endsLine && goesOn && !separator.endsWith(";") && !rest.startsWith("}");
  const splitsCode =
    (breaksBefore || breaksAfter) && !isInBrackets(excerpt.root.descendantForIndex(from, to) ?? excerpt.root);
  const movesComments = comments.length > 0 || endsInLineComment;
  return {
    ...{ from, to, match, pieces, lead, trail, isPlain },
    trailAt: endsInLineComment ? to + separator.length : to,
    fault: movesComments && hasLineComment(pieces, lead + trail) ? MISPLACES_COMMENT : undefined,
    refusal: isLost ? LOSES_COMMENT : splitsCode ? MISPLACES_COMMENT : refusalToDrop(excerpt, target),
  };
}

/** Tokens that may be dropped, since they add no meaning. */
const PUNCTUATION = /^(?:[\s,;(){}]*|then|do)$/;

/** The nodes of a match that its pattern lacks and the matcher skips, such as `async` or an `else`. */
function passedOver({ takes, kind, children: goals }: PatternNode, node: Node): Node[] {
  if (takes || kind !== node.type || goals.length === 0) return [];
  const children = node.children.filter((child) => !child.isExtra && (child.isNamed || !PUNCTUATION.test(child.text)));
  const found: Node[] = [];
  let [at, isInList] = [0, false];
  for (const goal of goals) {
    if (!goal.isNamed && PUNCTUATION.test(goal.text)) continue;
    isInList ||= goal.takes === "many";
    if (goal.takes === "many" || (isInList && goal.takes)) continue;
    const fits = (child: Node): boolean =>
      goal.takes ? child.isNamed || goal.takes === "token" : child.type === goal.kind;
    const next = isInList ? children.findLastIndex(fits) : children.findIndex((child, i) => i >= at && fits(child));
    if (next < 0) return found;
    found.push(...(isInList ? [] : children.slice(at, next)), ...passedOver(goal, children[next]));
    at = next + 1;
  }
  return isInList ? found : found.concat(children.slice(at));
}

/** Set if the fix would drop code that the match has and its pattern lacks. */
function refusalToDrop(excerpt: Excerpt, { rule, node, bindings, to }: FixTarget): string | undefined {
  const template = rule.fix?.template ?? "";
  const shapes = rule.shapes.filter(({ kind }) => kind === node.kind);
  if (shapes.length === 0 || template.trim() === "") return undefined;
  // Most matches hold no more than the pattern and its captures, which tells without a look at the tree.
  let uncaptured = sizeOf(excerpt.text.slice(node.from, to));
  for (const name of rule.variables) uncaptured -= bindings[name]?.nodes ? sizeOf(bindings[name].text) : 0;
  if (shapes.some((shape) => fixedSizeOf(shape) === uncaptured)) return undefined;
  let matched = excerpt.root.descendantForIndex(node.from, node.to);
  while (matched && matched.type !== node.kind) matched = matched.parent;
  const isDropped = ({ startIndex, isNamed, text }: Node): boolean =>
    startIndex < to && (isNamed || !tokensIn(template).includes(text));
  const dropped = shapes.map((shape) => matched && passedOver(shape, matched).find(isDropped));
  if (!dropped.every(Boolean)) return undefined;
  const [word] = tokensIn(dropped[0]?.text ?? "");
  return `the match has \`${word}\`, which the pattern lacks and the replacement would drop`;
}

function hasLineComment(pieces: readonly Piece[], edges: string): boolean {
  const comments = pieces.flatMap((piece) => (typeof piece !== "string" && "comment" in piece ? piece.comment : []));
  return [edges, ...comments].some((text) => /\/\/|#/.test(text));
}

/** A call becomes a call, and each capture stays an argument or the receiver. Most rewrites are such, and need no parse. */
function needsNoBrackets(excerpt: Excerpt, { rule, node, bindings, from, to }: FixTarget): boolean {
  const { call, parts } = rule.template as Template;
  const { grammar } = excerpt.session.syntax;
  if (!call || !isCall(node.kind) || to !== node.to || from !== node.from) return false;
  // Ruby's arguments need no parentheses, and a brace may open a hole in a string of PHP's.
  if (grammar === "ruby" || (grammar === "php_only" && excerpt.text[from - 1] === "{")) return false;
  return parts.every(({ kind, text: name }, i) => {
    if (kind !== "variable") return true;
    const { nodes, text, isList } = bindings[name] ?? {};
    if (!nodes) return !text;
    if (isList && !(call.receiver && i === 1)) return true;
    const [first] = nodes;
    if (call.receiver && i === 1) return first.from === from && excerpt.text[first.to] === ".";
    const before = excerpt.text.slice(Math.max(from, first.from - NEAR), first.from).trimEnd();
    return /[(,]/.test(before.slice(-1)) && !LOOSE_KIND.test(first.kind);
  });
}

function fillTemplate(excerpt: Excerpt, target: FixTarget): FilledTemplate {
  const { rule, bindings, from } = target;
  const captures = new Map<string, Capture>();
  const taken = new Set<TextSpan>();
  const captureOf = (name: string): Capture => {
    const capture = captures.get(name) ?? captureFor(excerpt, bindings[name] ?? { text: "" }, target, taken);
    captures.set(name, capture);
    return capture;
  };
  return fill(rule.template as Template, captureOf, {
    indent: excerpt.indentAt(from),
    lineEnd: excerpt.lineEndAt(from),
    needsLastComma: !!excerpt.session.syntax.statements?.endAtLines,
    dotIsOperator: excerpt.session.syntax.grammar === "php_only",
  });
}

/** `taken` are the comments that already go with other captures. */
function captureFor(
  excerpt: Excerpt,
  { text, nodes, isList, pieces = [text] }: VariableBinding,
  target: FixTarget,
  taken: Set<TextSpan>,
): Capture {
  if (!nodes) {
    const endsInComma = !!isList && typeof pieces.at(-1) === "string" && text.endsWith(",");
    const code = endsInComma ? [...pieces.slice(0, -1), textOf(pieces.slice(-1)).slice(0, -1)] : pieces;
    // The matcher has taken the indentation off a transform's lines.
    return {
      text,
      isEmpty: text === "",
      endsInComma,
      code: (indent) => withLines(code, (lines) => reindented(lines, "", indent)),
    };
  }
  const isCode = ({ kind }: { kind: string }): boolean => !COMMENT_KINDS.includes(kind) && !(isList && kind === ",");
  const [first, last] = [nodes.find(isCode), nodes.findLast(isCode)];
  const all = { from: nodes[0].from, to: nodes[nodes.length - 1].to };
  const origin = first && last ? { from: first.from, to: last.to } : { from: all.from, to: all.from };
  const [before, after] = commentsBeside(excerpt, origin, all, target, taken);
  const comma = isList && nodes.find(({ kind, from }) => kind === "," && from >= origin.to);
  const tail = after.map((comment, i) => {
    const gap = excerpt.textOf({ from: (after[i - 1] ?? origin).to, to: comment.from });
    return gap.replace(",", "") + excerpt.textOf(comment);
  });
  const isBlock = excerpt.session.syntax.statements?.areIndented && first?.kind === "block";
  const depth = isBlock ? excerpt.indentAt(origin.from).slice(excerpt.indentAt(target.from).length) : "";
  return {
    text,
    isList,
    isEmpty: !first,
    endsInComma: !!first && !!comma,
    before: before ? excerpt.textOf({ from: before.from, to: origin.from }) : "",
    after: tail.join("").trimEnd(),
    indent: excerpt.indentAt(origin.from),
    nextIndent: after.length > 0 ? excerpt.indentAt(after[after.length - 1].to + 1) : undefined,
    blockIndent: depth || undefined,
    endsInLineComment: after.length > 0 && isLineComment(excerpt.textOf(after[after.length - 1])),
    code: (indent) => {
      if (!first) return [];
      const code = excerpt.textOf(origin);
      // The tokens of a macro's argument may be one expression.
      const isTokens = target.node.kind === "macro_invocation" && !nodes.some(({ kind }) => /^[,;]$/.test(kind));
      const pieces = [code.includes("\n") ? moved(excerpt, code, origin, indent) : code];
      return [{ pieces, origin, holds: first === last ? undefined : isTokens ? "fix" : "several" }];
    },
  };
}

/** The first of the comments that lead up to a capture's code, and those that follow it on its line or within the capture. */
function commentsBeside(
  excerpt: Excerpt,
  code: TextSpan,
  capture: TextSpan,
  target: FixTarget,
  taken: Set<TextSpan>,
): [TextSpan | undefined, TextSpan[]] {
  const comments = excerpt.commentsIn(target);
  if (comments.length === 0) return [undefined, []];
  const between = (from: number, to: number): string => excerpt.text.slice(from, to);
  const endsLine = ({ to }: TextSpan): boolean =>
    excerpt.text[to - 1] === "\n" || /^[ \t]*[\r\n]/.test(between(to, to + NEAR));
  const followsComma = ({ from }: TextSpan): boolean => /,[ \t]*$/.test(between(Math.max(0, from - NEAR), from));
  let first: TextSpan | undefined;
  for (let i = countWhile(comments.length, (k) => comments[k].to <= code.from) - 1; i >= 0; i--) {
    const comment = comments[i];
    const isOwn = comment.from >= capture.from;
    const isNext = between(comment.to, (first ?? code).from).trim() === "";
    if (!isOwn && (taken.has(comment) || !isNext || (followsComma(comment) && endsLine(comment)))) break;
    taken.add(comment);
    first = comment;
  }
  const after: TextSpan[] = [];
  for (let i = countWhile(comments.length, (k) => comments[k].from < code.to); i < comments.length; i++) {
    const comment = comments[i];
    const gap = between((after.at(-1) ?? code).to, comment.from);
    const isInChain = gap.trim() === "" && /^\s*(?:\??\.\w|->|\/\/)/.test(between(comment.to, comment.to + NEAR));
    const isNext =
      isInChain || /^[ \t]*$/.test(gap) || (after.length === 0 && /^[ \t]*,[ \t]*$/.test(gap) && endsLine(comment));
    if (comment.to > capture.to && (taken.has(comment) || !isNext)) break;
    taken.add(comment);
    after.push(comment);
  }
  return [first, after];
}

function losesAny(excerpt: Excerpt, comments: readonly TextSpan[], pieces: readonly Piece[]): boolean {
  const kept = pieces.flatMap((piece) =>
    typeof piece !== "string" && "origin" in piece && piece.holds !== "fix" ? piece.origin : [],
  );
  const others = comments.filter(({ from, to }) => !kept.some((span) => span.from <= from && to <= span.to));
  if (others.length === 0) return false;
  const text = squeezed(textOf(pieces));
  let at = 0;
  return others.some((comment) => {
    // Comments mostly keep their order, so each is first looked for after the last.
    const words = squeezed(excerpt.textOf(comment));
    at = text.indexOf(words, at);
    if (at < 0) at = text.indexOf(words);
    return at < 0;
  });
}

/** A capture's code at another indentation. The lines of its strings stay. */
function moved(excerpt: Excerpt, code: string, { from }: TextSpan, indent: string): string {
  let [inCode, inParsed] = [-1, from - 1];
  return reindented(code, excerpt.indentAt(from), indent, (at) => {
    // Both texts have the same line feeds, though not always the same characters between them.
    for (; inCode < at; inCode = code.indexOf("\n", inCode + 1)) inParsed = excerpt.text.indexOf("\n", inParsed + 1);
    return isInString(excerpt.root, inParsed);
  });
}
