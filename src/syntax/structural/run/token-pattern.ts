// Where a pattern may match in code that has no tree: its tokens in their order, with balanced text for its metavariables.
import { depthChangeOf } from "../../lexer.ts";
import { literalOf, type RequiredText } from "../compile/required-text.ts";
import type { TextSpan } from "../fix/template.ts";

/** Stand for `$A` and `$$$A` among tokens. */
const [ONE, MANY] = ["\0one", "\0many"];

const TOKEN = /\s*("(?:[^"\\\n]|\\.){0,500}"|'(?:[^'\\\n]|\\.){0,500}'|[\w\x80-\uffff]+|\S)/y;
const METAVARIABLE = /(\${1,3}[A-Z_][A-Z_\d]*|\${3})/;
const WORD = /^[\w\x80-\uffff]/;
/** A place that takes more steps than this to decide counts as a match. */
const MAX_STEPS = 1000;
/** What makes a name a member of something else, or a definition. */
const NO_USE = /(?:(?<!\.)\.|::|->|\$|\b(?:fn|function|def|func|fun|sub)\s+)$/;

export interface TokenPattern {
  readonly tokens: readonly string[];
  /** The token that is looked for: the first word, if there is one. */
  readonly anchor: number;
}

function tokenAt(text: string, at: number): [token: string, end: number] {
  TOKEN.lastIndex = at;
  return [TOKEN.exec(text)?.[1] ?? "", TOKEN.lastIndex];
}

export const tokensIn = (text: string): string[] =>
  Array.from(text.matchAll(new RegExp(TOKEN, "gy")), ([, token]) => token);

function tokensOf(pattern: string): string[] {
  // A metavariable in a string stands for any string.
  const parts = pattern.replace(/(["'])\${1,3}[A-Z_][A-Z_\d]*\1/g, "$$_").split(METAVARIABLE);
  const tokens = parts.flatMap((part, i) => {
    if (i % 2 === 1) return part.startsWith("$$$") ? MANY : ONE;
    return tokensIn(part);
  });
  // Beside a list that may be empty, a comma is optional.
  return tokens.filter(
    (token, i) => token !== ";" && !(token === "," && [tokens[i - 1], tokens[i + 1]].includes(MANY)),
  );
}

/** Undefined for a pattern that is all metavariables. */
export function tokenPatternOf(pattern: string): TokenPattern | undefined {
  const tokens = tokensOf(pattern);
  const anchor = [WORD, /^[^\0]/].map((test) => tokens.findIndex((token) => test.test(token))).find((at) => at >= 0);
  return anchor === undefined ? undefined : { tokens, anchor };
}

export const hasWords = ({ tokens, anchor }: TokenPattern): boolean => WORD.test(tokens[anchor]);

/** Whether some code fits a pattern only if a `$A` takes several tokens, which within a macro it cannot. */
export const needsLongerCapture = ({ tokens }: TokenPattern, code: string): boolean =>
  tokens.includes(ONE) && tokensIn(code).length > tokens.length;

export const requiredTextOf = ({ tokens }: TokenPattern): RequiredText => ({
  kind: "sequence",
  of: tokens.filter((token) => token[0] !== "\0").map((token) => literalOf(token, /^\w+$/.test(token))),
});

/** Where the tokens from the anchor on end, if they are at `start`. */
function endOf({ tokens, anchor }: TokenPattern, text: string, start: number): number | undefined {
  let steps = MAX_STEPS;
  function from(i: number, at: number): number | undefined {
    const wanted = tokens[i];
    if (wanted === undefined || steps-- < 0) return at;
    if (wanted !== ONE && wanted !== MANY) {
      const [token, end] = tokenAt(text, at);
      if (token === wanted) return from(i + 1, end);
      return token === ";" || (token === "," && /[)\]}]/.test(wanted)) ? from(i, end) : undefined;
    }
    for (let [depth, end] = [0, at]; steps-- >= 0; ) {
      const rest = depth === 0 && (end > at || wanted === MANY) ? from(i + 1, end) : undefined;
      if (rest !== undefined) return rest;
      const [token, next] = tokenAt(text, end);
      if (token === "" || (depth === 0 && wanted === ONE && (token === "," || token === ";"))) return undefined;
      depth += depthChangeOf(token);
      if (depth < 0) return undefined;
      end = next;
    }
    return at;
  }
  return from(anchor, start);
}

/** Where the tokens before the anchor start, back to a metavariable, if they end at `end`. */
function startOf({ tokens, anchor }: TokenPattern, text: string, end: number): number | undefined {
  let at = end;
  for (let i = anchor - 1; i >= 0 && tokens[i][0] !== "\0"; i--) {
    while (text[at - 1] <= " ") at--;
    if (!text.endsWith(tokens[i], at)) return undefined;
    at -= tokens[i].length;
  }
  return at;
}

/** The places where a pattern fits, ascending. Each starts at its anchor. */
export function* spansMatching(pattern: TokenPattern, text: string): Generator<TextSpan> {
  const token = pattern.tokens[pattern.anchor];
  const isWord = hasWords(pattern);
  for (let at = text.indexOf(token); at >= 0; at = text.indexOf(token, at + token.length)) {
    if (isWord && WORD.test(text[at - 1] ?? "")) continue;
    const isOpening = isWord && pattern.anchor === 0 && pattern.tokens.length > 1;
    if (isOpening && NO_USE.test(text.slice(Math.max(0, at - 16), at))) continue;
    const to = startOf(pattern, text, at) === undefined ? undefined : endOf(pattern, text, at);
    if (to !== undefined) yield { from: at, to };
  }
}
