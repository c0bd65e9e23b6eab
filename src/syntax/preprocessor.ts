import { blank } from "./lexer.ts";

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
export function blankDirectives(code: Buffer, source: string): void {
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
