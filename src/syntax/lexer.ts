// Comments and strings, for languages in which they can be told without parsing.
import { memoized } from "../base/memoized.ts";
import type { Analysis, Region } from "../model/definitions.ts";
import type { Lexis, StringTemplate } from "./dialect.ts";

const SPACE = 32;
const QUOTE = 34;

/** How deeply strings may nest in the holes of strings. Deeper holes count as text. */
const MAX_NESTING = 32;

/** Group 1 is a comment, and each of the next groups the opening of a template. The rest are plain strings. */
interface Tokens {
  readonly inCode: RegExp;
  /** Also brackets, to find the end of the hole. */
  readonly inHole: RegExp;
}

const tokensOf = memoized(({ comment, templates = [], string }: Lexis): Tokens => {
  const groups = [comment, ...templates.map(({ open }) => open)].map(({ source }) => `(${source})`);
  const source = groups.concat(string?.source ?? []).join("|");
  return { inCode: new RegExp(source, "g"), inHole: new RegExp(`${source}|[{}()]`, "g") };
});

/** Adds a text's comments and strings to `ranges`. Returns the masked code: a copy in which comments are spaces, and strings are spaces between double quotes. */
export function lex(
  text: Buffer,
  lexis: Lexis,
  ranges = new RegionCollector(),
  source = text.toString("latin1"),
): Buffer {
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

/** How a token changes the depth of brackets: 1 if it opens one, -1 if it closes one, and else 0. */
export const depthChangeOf = (token: string): number => Number("([{".includes(token)) - Number(")]}".includes(token));

export function blank(code: Uint8Array, start: number, end: number): void {
  // Buffer's own `fill` spends longer on its arguments than on a short range.
  Uint8Array.prototype.fill.call(code, SPACE, start, end);
}

class Lexer {
  readonly tokens: Tokens;
  readonly #source: string;
  readonly #lexis: Lexis;
  readonly #ranges: RegionCollector;

  constructor(source: string, lexis: Lexis, ranges: RegionCollector) {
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

  #readTemplate({ marks }: StringTemplate, start: number, inside: number, nesting: number): number {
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

/** Flattens regions, which may nest and are added in the order of their starts, into disjoint ranges. */
export class RegionCollector {
  readonly #pairs = { comment: [] as number[], string: [] as number[] };
  readonly #open: { readonly region: Region; readonly end: number }[] = [];
  /** Everything before this offset is in `#pairs`. */
  #done = 0;

  add(region: Region, start: number, end: number): void {
    this.#advance(start);
    this.#open.push({ region, end });
  }

  finish(): Pick<Analysis, "comments" | "strings"> {
    this.#advance(Number.POSITIVE_INFINITY);
    return { comments: new Uint32Array(this.#pairs.comment), strings: new Uint32Array(this.#pairs.string) };
  }

  #advance(to: number): void {
    for (let inner = this.#open.at(-1); inner; inner = this.#open.at(-1)) {
      const end = Math.min(inner.end, to);
      if (end > this.#done) {
        if (inner.region !== "code") this.#pairs[inner.region].push(this.#done, end);
        this.#done = end;
      }
      if (inner.end > to) return;
      this.#open.pop();
    }
    this.#done = to;
  }
}

/** Node keeps a longer string outside V8's heap, where malloc holds on to its memory long after it is freed. */
const PIECE_BYTES = 1 << 19;

/** A string with a character for each byte, so that a regex can search the bytes. */
export function latin1Of(bytes: Buffer): string {
  const pieces: string[] = [];
  for (let at = 0; at < bytes.length; at += PIECE_BYTES) pieces.push(bytes.toString("latin1", at, at + PIECE_BYTES));
  return pieces.join("");
}
