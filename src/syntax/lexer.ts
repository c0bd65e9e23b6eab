// Comments and strings, for languages in which they can be told without parsing.
import type { Lexis, Template } from "./dialect.ts";
import type { Ranges } from "./ranges.ts";

const SPACE = 32;
const QUOTE = 34;

/** Of strings in the holes of strings. Deeper holes count as text. */
const MAX_NESTING = 32;

/** Group 1 is a comment, and each of the next groups the opening of a template. The rest are plain strings. */
interface Tokens {
  readonly inCode: RegExp;
  /** Also brackets, to find the end of the hole. */
  readonly inHole: RegExp;
}

const tokensByLexis = new Map<Lexis, Tokens>();

function tokensOf(lexis: Lexis): Tokens {
  let tokens = tokensByLexis.get(lexis);
  if (!tokens) {
    const groups = [lexis.comment, ...(lexis.templates ?? []).map(({ open }) => open)].map(
      ({ source }) => `(${source})`,
    );
    const source = groups.concat(lexis.string?.source ?? []).join("|");
    tokens = { inCode: new RegExp(source, "g"), inHole: new RegExp(`${source}|[{}()]`, "g") };
    tokensByLexis.set(lexis, tokens);
  }
  return tokens;
}

/** Adds a text's comments and strings to `ranges`. Returns the masked code: a copy in which comments are spaces, and strings are spaces between double quotes. */
export function lex(text: Buffer, lexis: Lexis, ranges: Ranges, source = text.toString("latin1")): Buffer {
  const lexer = new Lexer(source, lexis, ranges);
  const { inCode } = lexer.tokens;
  const code = Buffer.from(text);
  for (let token = lexer.find(inCode, 0); token; ) {
    const start = token.index;
    const end = lexer.read(token, 0);
    blank(code, start, end);
    if (token[1] === undefined && end - start > 1) code[start] = code[end - 1] = QUOTE;
    token = lexer.find(inCode, end);
  }
  return code;
}

export function blank(code: Uint8Array, start: number, end: number): void {
  // Buffer's own `fill` spends longer on its arguments than on a short range.
  Uint8Array.prototype.fill.call(code, SPACE, start, end);
}

class Lexer {
  readonly tokens: Tokens;
  readonly #source: string;
  readonly #lexis: Lexis;
  readonly #ranges: Ranges;

  constructor(source: string, lexis: Lexis, ranges: Ranges) {
    this.tokens = tokensOf(lexis);
    this.#source = source;
    this.#lexis = lexis;
    this.#ranges = ranges;
  }

  find(pattern: RegExp, from: number): RegExpExecArray | null {
    pattern.lastIndex = from;
    return pattern.exec(this.#source);
  }

  /** Records the comment or string that starts with a token, and returns its end. */
  read(token: RegExpExecArray, nesting: number): number {
    const start = token.index;
    let end = start + token[0].length;
    if (token[1] !== undefined) {
      if (this.#lexis.commentsNest && token[1].startsWith("/*")) end = this.#endOfNestedComment(start);
      this.#ranges.add("comment", start, end);
      return end;
    }
    const template = this.#lexis.templates?.find((_, i) => token[2 + i] !== undefined);
    if (template) return this.#readTemplate(template, start, end, nesting);
    this.#ranges.add("string", start, end);
    return end;
  }

  #readTemplate({ marks }: Template, start: number, inside: number, nesting: number): number {
    let textStart = start;
    let end = this.#source.length;
    for (let mark = this.find(marks, inside); mark; ) {
      let next = mark.index + mark[0].length;
      const { close, hole, variable } = mark.groups ?? {};
      if (close !== undefined) {
        end = next;
        break;
      }
      if ((hole ?? variable) && nesting < MAX_NESTING) {
        this.#ranges.add("string", textStart, mark.index);
        if (hole) next = this.#readHole(next, nesting + 1);
        textStart = next;
      }
      mark = this.find(marks, next);
    }
    this.#ranges.add("string", textStart, end);
    return end;
  }

  #readHole(inside: number, nesting: number): number {
    const { inHole } = this.tokens;
    let depth = 1;
    for (let token = this.find(inHole, inside); token; ) {
      let next = token.index + 1;
      if (token[0] === "{" || token[0] === "(") depth++;
      else if (token[0] !== "}" && token[0] !== ")") next = this.read(token, nesting);
      else if (--depth === 0) return next;
      token = this.find(inHole, next);
    }
    return this.#source.length;
  }

  #endOfNestedComment(start: number): number {
    let depth = 0;
    for (let mark = this.find(COMMENT_MARKS, start); mark; mark = this.find(COMMENT_MARKS, mark.index + 2)) {
      depth += mark[0] === "/*" ? 1 : -1;
      if (depth === 0) return mark.index + 2;
    }
    return this.#source.length;
  }
}

const COMMENT_MARKS = /\/\*|\*\//g;
