// Most of a file is function bodies and initializers, which define nothing that others can name. Blanking them makes
// parsing several times as fast, and spares the parser the macros in them.
import type { Skeleton } from "./dialect.ts";
import { blank, latin1Of } from "./lexer.ts";

/** How much of a statement is looked at to judge its block. */
const MAX_HEAD_BYTES = 2048;
/** How many blocks are entered for the sake of one nested definition. Each costs a look ahead to it. */
const MAX_NESTING = 16;

// A regular expression skips to the next of these several times as fast as a loop does.
const PUNCTUATION = /[{}()[\];]/g;
const BRACES = /[{}]/g;

/** Changes masked code in place. `masked` has a character for each of its bytes. */
export function reduceToSkeleton(code: Buffer, masked: string, skeleton: Skeleton): void {
  if (skeleton.hasPreprocessor) blankDirectives(code, masked);
  const source = skeleton.hasPreprocessor ? latin1Of(code) : masked;
  const endOfEmptied = blockEnder(source, skeleton.nested);
  let head = 0;
  let parentheses = 0;
  let isInBrackets = false;
  for (PUNCTUATION.lastIndex = 0; PUNCTUATION.test(source); ) {
    const after = PUNCTUATION.lastIndex;
    const mark = source[after - 1];
    if (mark === "{") {
      const isValue = parentheses > 0 && !skeleton.groupsInParentheses;
      const headStart = Math.max(head, after - MAX_HEAD_BYTES);
      if (isValue || !skeleton.opensScope.test(source.slice(headStart, after - 1).trimStart())) {
        const close = endOfEmptied(after);
        if (close === undefined) {
          [head, parentheses] = [after, 0];
          continue;
        }
        // A block that is never closed, as in a file that is being edited: the parser makes what it can of the rest.
        if (close < 0) return;
        blank(code, after, close);
        PUNCTUATION.lastIndex = close + 1;
      }
      if (!isValue) head = PUNCTUATION.lastIndex;
    } else if (mark === "(") {
      parentheses++;
    } else if (mark === ")") {
      parentheses = Math.max(0, parentheses - 1);
    } else if (mark === "[" || mark === "]") {
      isInBrackets = mark === "[";
    } else if (mark === "}" || !isInBrackets) {
      head = after;
      parentheses = 0;
    }
  }
}

/** For blocks in their order: where one closes, -1 if it never does, and undefined if a nested definition comes first. */
function blockEnder(source: string, nested: RegExp | undefined): (inside: number) => number | undefined {
  let [next, entered] = [nested ? -1 : source.length, 0];
  return (inside) => {
    if (nested && next < inside) {
      nested.lastIndex = inside;
      [next, entered] = [nested.exec(source)?.index ?? source.length, 0];
    }
    const limit = entered < MAX_NESTING ? next : source.length;
    const close = closingBrace(source, inside, limit);
    if (close >= 0 || limit === source.length) return close;
    entered++;
    return undefined;
  };
}

function closingBrace(source: string, inside: number, limit: number): number {
  let depth = 1;
  for (BRACES.lastIndex = inside; BRACES.test(source) && BRACES.lastIndex <= limit; ) {
    depth += source[BRACES.lastIndex - 1] === "{" ? 1 : -1;
    if (depth === 0) return BRACES.lastIndex - 1;
  }
  return -1;
}

const [BACKSLASH, CR, LOWER_E, LOWER_I] = Buffer.from("\\\rei");
const OPENING = [...Buffer.from("{(")];
const CLOSING = [...Buffer.from("})")];
const STATEMENT_ENDS = [...Buffer.from(";{},")];
const CONTINUATIONS = [...Buffer.from(";{=")];

/** A branch is judged by reading it, with all that it holds. In deeper conditionals every branch is kept unread. */
const MAX_JUDGED_DEPTH = 64;

/** An `#if` whose `#endif` is still to come. */
interface Conditional {
  /** Where the current branch began, or the first of those that are being dropped. */
  readonly start: number;
  readonly drops: "nothing" | "this branch" | "the rest";
}

/**
 * Blanks the directives of masked C code, so that the branches of a conditional follow each other as plain code. Where
 * a branch leaves a bracket or a statement open, the later ones would garble it and are blanked too. So is `#if 0`.
 * `source` is the same code as a string.
 */
function blankDirectives(code: Buffer, source: string): void {
  const open: Conditional[] = [];
  for (let start = source.indexOf("#"); start >= 0; ) {
    const end = endOfDirective(code, source, start);
    let word = start + 1;
    while (word < end && code[word] <= 32) word++;
    const mayBeConditional = code[word] === LOWER_I || code[word] === LOWER_E;
    blank(code, start, end);
    if (mayBeConditional) follow(source.slice(word, end), open, code, end);
    start = source.indexOf("#", end);
  }
}

/** Takes note of the directive that ends at `at`. */
function follow(directive: string, open: Conditional[], code: Buffer, at: number): void {
  if (directive.startsWith("if")) {
    open.push({ start: at, drops: /^if\s+0\s*$/.test(directive) ? "this branch" : "nothing" });
    return;
  }
  const isEnd = directive.startsWith("endif");
  const current = isEnd || /^el(?:se|if)/.test(directive) ? open.pop() : undefined;
  if (!current) return;
  if (current.drops === "the rest" && !isEnd) {
    open.push(current);
    return;
  }
  const isJudged = open.length < MAX_JUDGED_DEPTH;
  if (current.drops !== "nothing" && isJudged) blank(code, current.start, at);
  if (isEnd) return;
  const goesOn = !isJudged || current.drops === "this branch" || isWhole(code, current.start, at);
  open.push({ start: at, drops: goesOn ? "nothing" : "the rest" });
}

/** Whether a branch closes its brackets and ends its statement, and a new statement follows it. */
function isWhole(code: Buffer, start: number, end: number): boolean {
  let depth = 0;
  let last = STATEMENT_ENDS[0];
  for (let at = start; at < end; at++) {
    if (code[at] <= 32) continue;
    last = code[at];
    if (OPENING.includes(last)) depth++;
    else if (CLOSING.includes(last)) depth--;
  }
  let next = end;
  while (code[next] <= 32) next++;
  return depth === 0 && STATEMENT_ENDS.includes(last) && !CONTINUATIONS.includes(code[next]);
}

export function endOfDirective(code: Buffer, source: string, start: number): number {
  let end = source.indexOf("\n", start);
  while (end >= 0 && code[code[end - 1] === CR ? end - 2 : end - 1] === BACKSLASH) end = source.indexOf("\n", end + 1);
  return end < 0 ? source.length : end;
}
