// Adds the parentheses and braces without which a fix would mean something else. The grammar is the judge: the text is
// parsed with all its fixes, and each of them, and each capture in it, must still be one node. What is not gets brackets,
// and the text is parsed again. All fixes share each parse, so their number does not matter.

import type { Node } from "web-tree-sitter";
import { memoized } from "../../../base/memoized.ts";
import { countWhile } from "../../../text/binary-search.ts";
import { MAX_NESTING, Overrun, TOO_MUCH_WORK } from "../../limits.ts";
import type { Excerpt } from "../run/excerpt.ts";
import { isOperand, RUST_RANKS } from "./operator-ranks.ts";
import { type Misreading, operatorOf, type Precedence, precedenceOf } from "./precedence.ts";
import { type Operand, type Piece, type TextSpan, textOf } from "./template.ts";

/** A fix before it has its brackets. Its span is what it replaces. */
export interface UngroupedFix extends TextSpan {
  /** The matched node, which may go on after the fix. Absent if the fix reaches beyond it. */
  readonly match: TextSpan | undefined;
  readonly pieces: readonly Piece[];
  /** The comments and blanks around the pieces. */
  readonly lead: string;
  readonly trail: string;
  /** Where the text ends that goes before `trail`: a comment must not swallow a semicolon. */
  readonly trailAt: number;
  /** It plainly needs no brackets. */
  readonly isPlain: boolean;
  /** Why it is refused if it does not parse. Without one, such a fix is left to the check of the whole file. */
  readonly fault?: string;
}

/** The text that replaces the code from a fix's start up to `to`, or why there is none. */
export type GroupedFix = { readonly text: string; readonly to: number } | { readonly refusal: string };

type Brackets = "parentheses" | "braces" | "semicolon";

interface Attempt {
  readonly whole?: Brackets;
  readonly wrapped: ReadonlySet<Operand>;
}

interface ParseVerdict {
  readonly isWhole: boolean;
  readonly broken: readonly Operand[];
  /** A syntax error is in the fix or right beside it, or else only near, where it may be another fix's. */
  readonly error: "own" | "near" | undefined;
}

const STATEMENT_KIND = /(?:statement|declaration|definition|_item|_directive)$|^(?:list|pipeline|command)$/;
const STATEMENTS_KIND =
  /^(?:program|module|source_file|translation_unit|compilation_unit|compound_statement|statement_list|statements|body_statement|declaration_list|then|else|do|do_group|begin|ensure|lambda_literal|parenthesized_statements|switch_(?:case|default|section|block_statement_group)|(?:case|default)_statement)$|block$|_body$|^preproc_(?:if|el)/;
const BLOCK_KIND = /block$|^compound_statement$|^control_structure_body$/;
const GROUP_KIND =
  /^parenthesized_(?!declarator|list_splat)|^(?:tuple|tuple_expression|generator_expression|token_tree)$/;
/** These can only be operands. Others may be meant as text, as the assignment is in `const $A`. */
const INFIX_KIND = /binary|ternary|conditional|infix|(?:boolean|comparison)_operator|(?:tive|junction)_expression/;
const ARGUMENT_KIND = /spread|splat|variadic|^(?:keyword_|named_)?argument$/;
const EXPRESSION_KIND = /call|invocation|expression$|operator$|^(?:binary|unary|subscript|attribute)$/;
const NUMBER_KIND = /number|integer|float|decimal|int_literal|real_literal/;
const ASSOCIATIVE = ["&&", "||", "and", "or", "??"];
/** What a statement may hold after its last token. */
const ONLY_TRIVIA = /^(?:[\s;]|(?:#|\/\/).*(?:\n|$))*$/;

export const isInfix = (kind: string): boolean => INFIX_KIND.test(kind);

const REGROUPS = "the new code would group differently here, and brackets cannot prevent it";
const LEAVES_GAP = "the code around the match needs a value in its place";

/** How far a neighbouring token is looked for. */
export const NEAR = 200;

const spans = (node: Node, { from, to }: TextSpan): boolean => node.startIndex === from && node.endIndex === to;

/** The smallest node that holds a span. A lone keyword counts as the expression that it makes. */
function nodeAt(root: Node, span: TextSpan): Node {
  const node = root.descendantForIndex(span.from, span.to) ?? root;
  const parent = node.isNamed ? null : node.parent;
  return parent && spans(parent, span) ? parent : node;
}

/** The child of `top` that holds a character. */
function childAt(top: Node, at: number): Node | undefined {
  const inner = top.descendantForIndex(at, at + 1);
  return inner && inner.id !== top.id ? (top.childWithDescendant(inner) ?? undefined) : undefined;
}

/** Whether a syntax error lies in a node or right beside it. */
function isFaulty(node: Node): boolean {
  if (!node.tree.rootNode.hasError) return false;
  const beside = (side: "previousSibling" | "nextSibling"): Node | null | undefined => {
    let inner: Node | null = node;
    while (inner && !inner[side]) inner = inner.parent;
    return inner?.[side];
  };
  const around = [node.parent, beside("previousSibling"), beside("nextSibling")];
  return node.hasError || around.some((other) => other?.isError || other?.isMissing);
}

/** Whether a span is some children of one node, whole. */
function isRun(root: Node, text: string, span: TextSpan): boolean {
  const top = nodeAt(root, span);
  const endsWith = (node: Node | undefined): boolean => !!node && ONLY_TRIVIA.test(text.slice(span.to, node.endIndex));
  if (top.isError) return false;
  if (top.startIndex === span.from && top.endIndex - span.to < 500 && endsWith(top)) return true;
  const first = childAt(top, span.from);
  return first?.startIndex === span.from && first.isNamed && endsWith(childAt(top, span.to - 1));
}

/** Whether a span is some operands of `a && b && c`, which means the same however it is grouped. */
function isInChain(top: Node, { from, to }: TextSpan): boolean {
  const operator = operatorOf(top);
  const isEdge = (at: number): boolean => {
    for (
      let node: Node | null = top;
      node;
      node = at <= (node.firstChild?.endIndex ?? 0) ? node.firstChild : node.lastChild
    ) {
      if (node.startIndex === at || node.endIndex === at) return true;
      if (operatorOf(node) !== operator) break;
    }
    return false;
  };
  return ASSOCIATIVE.includes(operator) && isEdge(from) && isEdge(to);
}

/** The statement that is no more than a node, and the widest node that starts with it within a statement. */
function statementAround(node: Node, text: string): { whole?: Node; started?: Node } {
  for (let inner = node, parent = node.parent; parent; inner = parent, parent = parent.parent) {
    const isListed = STATEMENTS_KIND.test(parent.type);
    if (isListed || STATEMENT_KIND.test(inner.type)) {
      const isAll = inner.endIndex - node.endIndex < 80 && /^\s*;?$/.test(text.slice(node.endIndex, inner.endIndex));
      return { whole: isAll ? inner : undefined, started: isListed ? inner : undefined };
    }
    if (parent.startIndex !== node.startIndex) break;
  }
  return {};
}

/** A parse of the text with an attempt at each fix. */
interface TrialParse {
  readonly root: Node;
  readonly text: string;
  /** Maps an offset of the old text, outside all fixes, to the new text. */
  placeOf(at: number): number;
}

/** An attempt as text. Its places count from the text's start. */
interface RenderedAttempt {
  readonly text: string;
  readonly to: number;
  /** Where the code starts and ends, with its brackets. */
  readonly code: TextSpan;
  /** The offset in the old text up to which the brackets reach. */
  readonly taken: number;
  readonly operands: ReadonlyMap<Operand, TextSpan>;
  /** The offset of a semicolon that only the parser needs, because the one before it was cut from the excerpt. */
  readonly spare?: number;
}

/** Finds the brackets that one fix needs, from what it knows of the code that it replaces. */
class FixGrouper {
  readonly ungrouped: UngroupedFix;
  /** Its attempts were judged beside a syntax error that another fix may have caused. */
  isInDoubt = false;
  readonly #original: Excerpt;
  readonly #precedence: Precedence;
  /** Where the next fix starts, which brackets must not reach. */
  readonly #limit: number;
  readonly #node: Node | undefined;
  readonly #statement: Node | undefined;
  readonly #started: Node | undefined;
  readonly #originOf = memoized(({ origin }: Operand): Node => nodeAt(this.#original.root, origin));

  constructor(ungrouped: UngroupedFix, original: Excerpt, precedence: Precedence, limit: number) {
    this.ungrouped = ungrouped;
    this.#original = original;
    this.#precedence = precedence;
    this.#limit = limit;
    this.#node = ungrouped.match && !ungrouped.isPlain ? nodeAt(original.root, ungrouped.match) : undefined;
    const { whole, started } = this.#node ? statementAround(this.#node, original.text) : {};
    [this.#statement, this.#started] = [whole, started];
  }

  /** Yields attempts, the fewest brackets first, and is resumed with how each was parsed. Returns the one to take, or a refusal. */
  *attempts(): Generator<Attempt, Attempt | string, ParseVerdict> {
    const plain: Attempt = { wrapped: new Set() };
    if (this.ungrouped.isPlain) return plain;
    const first = yield plain;
    if (!first.isWhole && !this.#statement && this.#isDeletion) return LEAVES_GAP;
    const choices = this.#choices();
    const wasSound = !this.#node?.parent?.hasError;
    this.isInDoubt = first.error === "near" && wasSound;
    const failure = (isTolerable: boolean, attempt: Attempt): Attempt | string => {
      this.isInDoubt = !!first.error && wasSound;
      return this.isInDoubt ? (this.ungrouped.fault ?? attempt) : isTolerable ? attempt : REGROUPS;
    };
    if (first.broken.some((operand) => !operand.holds && ARGUMENT_KIND.test(this.#originOf(operand).type)))
      return "a capture is a spread or named argument, which cannot stand where the replacement puts it";

    let verdict = first;
    if (!first.isWhole && first.broken.length > 0 && choices[0] === "parentheses") {
      // What broke the captures may be the code around the fix.
      const enclosed = yield { ...plain, whole: "parentheses" };
      if (enclosed.isWhole && enclosed.broken.length === 0) return { ...plain, whole: "parentheses" };
      if (enclosed.isWhole) verdict = enclosed;
    }
    const wrapped = new Set<Operand>();
    const asText = new Set<Operand>();
    for (let broken = verdict.broken; broken.length > 0; broken = verdict.broken.filter((one) => !asText.has(one))) {
      for (const operand of broken) {
        if (operand.pieces.some((inner) => broken.includes(inner as Operand))) continue;
        if (!wrapped.delete(operand)) wrapped.add(operand);
        else if (this.#mustBeOne(operand)) return failure(false, plain);
        else asText.add(operand);
      }
      verdict = yield { wrapped };
    }
    if (verdict.isWhole && !(verdict.error === "own" && wasSound)) return { wrapped };
    for (const whole of choices) {
      const { isWhole, broken, error } = yield { wrapped, whole };
      if (!isWhole || (verdict.isWhole && error === "own") || broken.some((one) => !asText.has(one))) continue;
      return { wrapped, whole };
    }
    // A name or a type may well become more than one node.
    const isName = !this.#statement && !EXPRESSION_KIND.test(this.#node?.type ?? "");
    return failure(verdict.isWhole || isName, { wrapped });
  }

  get #isDeletion(): boolean {
    return textOf(this.ungrouped.pieces) === "";
  }

  #choices(): Brackets[] {
    if (!this.#node) return [];
    const { braces, hasBlockValues, continuesLine } = this.#precedence;
    const choices: Brackets[] = STATEMENT_KIND.test(this.#node.type) || this.#isDeletion ? [] : ["parentheses"];
    // In a list, braces would only hide its names from the statements after it.
    if (this.#statement && this.#started) choices.push(...(continuesLine ? (["semicolon"] as const) : []));
    else if (braces && (this.#statement || hasBlockValues)) choices.push("braces");
    return choices.filter((brackets) => this.#endFor(brackets) <= this.#limit);
  }

  /** Where the old code ends that brackets go around. */
  #endFor(brackets: Brackets | undefined): number {
    const node = brackets === "braces" ? (this.#statement ?? this.#node) : brackets && this.#node;
    return Math.max(this.ungrouped.to, node?.endIndex ?? 0);
  }

  #isStatements(operand: Operand): boolean {
    const { from } = operand.origin;
    const origin = this.#originOf(operand);
    const first = operand.holds === "several" && !STATEMENTS_KIND.test(origin.type) ? childAt(origin, from) : origin;
    return STATEMENT_KIND.test(first?.type ?? "") || STATEMENTS_KIND.test(first?.type ?? "");
  }

  #bracketsOf(operand: Operand): Brackets {
    return this.#precedence.braces && this.#isStatements(operand) ? "braces" : "parentheses";
  }

  /** Whether an operand cannot be meant as mere text. */
  #mustBeOne(operand: Operand): boolean {
    const { type } = this.#originOf(operand);
    return operand.holds !== "fix" && (isInfix(type) || STATEMENTS_KIND.test(type));
  }

  #pairOf(brackets: Brackets | undefined): readonly [string, string] {
    if (brackets === "semicolon") return ["", ";"];
    return (brackets === "braces" ? this.#precedence.braces : brackets && ["(", ")"]) ?? ["", ""];
  }

  render({ whole, wrapped }: Attempt): RenderedAttempt {
    const { lead, trail, pieces, to: end, trailAt } = this.ungrouped;
    const [open, close] = this.#pairOf(whole);
    let operands = new Map<Operand, TextSpan>();
    let text = "";
    const add = (some: readonly Piece[]): void => {
      for (const piece of some) {
        if (typeof piece === "string" || "comment" in piece) {
          text += textOf([piece]);
          continue;
        }
        const from = text.length;
        const pair = this.#pairOf(wrapped.has(piece) ? this.#bracketsOf(piece) : undefined);
        add([pair[0], ...piece.pieces, pair[1]]);
        operands.set(piece, { from, to: text.length });
      }
    };
    add([lead, open, ...pieces]);
    const guard = this.#precedence.continuesLine?.test(text[lead.length] ?? "") ? this.#guard() : undefined;
    if (guard) {
      [text, operands] = ["", new Map()];
      add([lead, ";", open, ...pieces]);
    }
    const taken = this.#endFor(whole);
    const to = Math.max(taken, trailAt);
    text += this.#original.textOf({ from: end, to: taken }) + close;
    const code = { from: lead.length + Number(!!guard), to: text.length };
    text += this.#original.textOf({ from: taken, to }) + trail;
    return { text, to, code, taken, operands, spare: guard === "spare" ? lead.length : undefined };
  }

  /** Whether a semicolon must keep the statement before from going on into this one. */
  #guard(): "needed" | "spare" | undefined {
    if (!this.#started) return undefined;
    let previous = this.#started.previousSibling;
    while (previous?.isExtra) previous = previous.previousSibling;
    const original = this.#original;
    const [from, to] = [previous?.endIndex ?? 0, this.ungrouped.from];
    const { start } = original.rangeOf(to, to);
    if (from === 0 ? start !== to : original.hasCutBetween(from - 1, to + 1)) {
      // The statement before was cut from the excerpt, so only the file's text tells whether it ends in a semicolon.
      const before = original.source.latin1.slice(Math.max(0, start - NEAR), start).trimEnd();
      return before === "" || /(?:^|\n)(?:(?!\/\/).)*;$/.test(before) ? "spare" : "needed";
    }
    return previous && this.#precedence.isOpenEnded?.(previous) ? "needed" : undefined;
  }

  judge(attempt: Attempt, rendered: RenderedAttempt, start: number, trial: TrialParse): ParseVerdict {
    const placed = ({ from, to }: TextSpan): TextSpan => ({ from: start + from, to: start + to });
    const broken = [...rendered.operands].flatMap(([operand, span]) =>
      this.#isIntact(operand, attempt.wrapped.has(operand), placed(span), trial) ? [] : operand,
    );
    const code = placed(rendered.code);
    const upTo = (node: Node): TextSpan => {
      const end = Math.max(node.endIndex, rendered.taken);
      return { from: code.from, to: end > rendered.to ? trial.placeOf(end) : code.to + end - rendered.taken };
    };
    const around = nodeAt(trial.root, code);
    const error = isFaulty(around) ? "own" : around.parent?.hasError ? "near" : undefined;
    return { broken, error, isWhole: this.#isWhole(attempt, code, upTo, trial) };
  }

  #isWhole({ whole }: Attempt, code: TextSpan, upTo: (node: Node) => TextSpan, trial: TrialParse): boolean {
    const [node, statement] = [this.#node, this.#statement];
    if (!node) return true;
    if (whole === "semicolon") return isRun(trial.root, trial.text, code);
    if (whole) return this.#isGroup(trial.root, code, whole);
    const span = upTo(statement ?? node);
    if (span.from === span.to) return statement ? !!this.#started : !leavesGap(node, trial.text, span.from);
    if (!statement) {
      // One item of a list may become several, where they cannot be one value.
      const isSpliced = !this.#precedence.hasCommaValues && isItems(trial, span, node);
      return isSpliced || this.#isNode(span, node, trial);
    }
    const own = upTo(node);
    const now = nodeAt(trial.root, own);
    const isMisread = spans(now, own) && EXPRESSION_KIND.test(node.type) && this.#isMisread(now, node);
    return !isMisread && isRun(trial.root, trial.text, span);
  }

  #isIntact(operand: Operand, isWrapped: boolean, span: TextSpan, trial: TrialParse): boolean {
    if (isWrapped) return this.#isGroup(trial.root, span, this.#bracketsOf(operand));
    const origin = this.#originOf(operand);
    if (this.#isStatements(operand)) return span.from === span.to || isRun(trial.root, trial.text, span);
    if (operand.holds === "several" || span.from === span.to) return true;
    const isName = !operand.holds && origin.childCount === 0 && !NUMBER_KIND.test(origin.type);
    if (isName) return true;
    const now = nodeAt(trial.root, span);
    if (!operand.holds && BLOCK_KIND.test(now.type) && !BLOCK_KIND.test(origin.type)) return false;
    return this.#isNode(span, origin, trial);
  }

  #isGroup(root: Node, span: TextSpan, brackets: Brackets): boolean {
    const node = nodeAt(root, span);
    if (!spans(node, span) || node.hasError) return false;
    if (brackets === "braces") return BLOCK_KIND.test(node.type);
    return GROUP_KIND.test(node.type) || !!this.#precedence.isGroup?.(node);
  }

  #isNode(span: TextSpan, origin: Node, { root, text }: TrialParse): boolean {
    const node = nodeAt(root, span);
    // The grammar sees only tokens in a macro.
    if (node.type === "preproc_arg") return true;
    if ((spans(node, span) ? node.parent : node)?.type === "token_tree")
      return isOperand(RUST_RANKS, text, span) ?? true;
    const { ranks } = this.#precedence;
    const byRanks = ranks && isOperand(ranks, text, span);
    if (byRanks !== undefined) return byRanks;
    if (!spans(node, span)) return !!this.#precedence.holdsAsOne?.(node, span) || isInChain(node, span);
    // A bare `yield` or `break` has taken what follows for its operand.
    if (!node.isNamed && origin.isNamed) return false;
    return (!isFaulty(node) || isFaulty(origin)) && !this.#isMisread(node, origin);
  }

  /** A misreading that the original had too, like the `a?.b` of `a?.b.c`, is what its author meant, and does not count. */
  #isMisread(node: Node, origin: Node): boolean {
    const { parent } = node;
    const wasSo = (test: Misreading): boolean => !!origin.parent && test(origin, origin.parent, origin);
    return !!parent && this.#precedence.misreadings.some((test) => test(node, parent, origin) && !wasSo(test));
  }
}

/** Whether the code around a deleted node lacks an operand, which it may well take from the next line. */
function leavesGap({ type }: Node, text: string, at: number): boolean {
  if (!EXPRESSION_KIND.test(type) || type === "jsx_expression") return false;
  const isLastItem =
    /[,([{]\s*$/.test(text.slice(Math.max(0, at - NEAR), at)) && /^\s*[)\]}]/.test(text.slice(at, at + NEAR));
  return !isLastItem;
}

function isItems({ root, text }: TrialParse, span: TextSpan, origin: Node): boolean {
  const list = nodeAt(root, span);
  const first = childAt(list, span.from);
  const wasItem = [origin.parent, origin.parent?.parent].some((parent) => parent?.type === list.type);
  return wasItem && first?.nextSibling?.type === "," && isRun(root, text, span);
}

/** Finding a node takes a step for each level, so a sum of thousands of fixes would take the square of that. */
function checkDepth(root: Node, fixes: readonly UngroupedFix[]): void {
  for (let i = MAX_NESTING / 2; i < fixes.length; i += MAX_NESTING / 2) {
    const node = nodeAt(root, fixes[i]);
    let depth = 0;
    for (let outer: Node | null = root; outer && outer.id !== node.id; outer = outer.childWithDescendant(node))
      if (++depth > MAX_NESTING) throw new Overrun(TOO_MUCH_WORK);
  }
}

/** A stand-in for a byte that is not UTF-8, which the parser is shown as a letter. */
const STRAY = /[\udc80-\udcff]/gu;

/** The final text of each fix. They ascend and do not overlap. */
export function addBrackets(original: Excerpt, fixes: readonly UngroupedFix[]): GroupedFix[] {
  const { session } = original;
  const { grammar, page } = session.syntax;
  const precedence = precedenceOf(grammar);
  checkDepth(original.root, fixes);
  const states = fixes.map((ungrouped, i) => {
    const fix = new FixGrouper(ungrouped, original, precedence, fixes[i + 1]?.from ?? original.text.length);
    const attempts = fix.attempts();
    return { fix, attempts, step: attempts.next() };
  });
  const forParser = (text: string): string =>
    (page && text.includes("?>") ? page.codeOf(`<?${text}`).toString("latin1", 2) : text).replace(STRAY, "é");

  const tryAll = (): void => {
    let [text, done] = ["", 0];
    const placed = states.flatMap((state) => {
      const { fix, step } = state;
      if (typeof step.value === "string") return [];
      const rendered = fix.render(step.value);
      text += original.text.slice(done, fix.ungrouped.from);
      const start = text.length;
      text += forParser(rendered.text);
      done = rendered.to;
      return { state, rendered, start };
    });
    text += original.text.slice(done);
    const placeOf = (at: number): number => {
      const last = placed[countWhile(placed.length, (i) => placed[i].rendered.to <= at) - 1];
      return last.start + last.rendered.text.length + at - last.rendered.to;
    };
    const tree = session.parseTree(text);
    const trial = { root: tree.rootNode, text, placeOf };
    for (const { state, rendered, start } of placed) {
      const { fix, step, attempts } = state;
      if (!step.done) state.step = attempts.next(fix.judge(step.value, rendered, start, trial));
    }
    tree.delete();
  };
  const settle = (): void => {
    while (states.some(({ step }) => !step.done)) tryAll();
  };
  settle();
  for (const state of states.filter(({ fix }) => fix.isInDoubt)) {
    state.attempts = state.fix.attempts();
    state.step = state.attempts.next();
  }
  settle();
  return states.map(({ fix, step: { value } }) => {
    if (typeof value === "string") return { refusal: value };
    const { text, to, spare } = fix.render(value);
    return { text: spare === undefined ? text : text.slice(0, spare) + text.slice(spare + 1), to };
  });
}
