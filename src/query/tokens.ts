// Cuts a query into tokens. Nothing here fails: whatever does not parse as syntax is text.
import { CHOICES, NAME_FIELDS, type NameField } from "./query.ts";

export type Field = NameField | keyof typeof CHOICES | "lang" | "content" | "sym" | "regex";

/** A term, or a filter if it has a field. */
export interface Atom {
  readonly kind: "atom";
  readonly field: Field | undefined;
  readonly form: "bare" | "phrase" | "regex";
  /** Without its quotes or slashes. */
  readonly text: string;
}

/** With the range of the query that it was read from. */
export type QueryToken = (Atom | { readonly kind: "(" | ")" | "-" }) & { readonly start: number; readonly end: number };

export const FIELDS = new Map<string, Field>([
  ...[...NAME_FIELDS, ...Object.keys(CHOICES), "lang", "content", "sym", "regex"].map(
    (name) => [name, name] as [string, Field],
  ),
  ["r", "repo"],
  ["user", "org"],
  ["file", "path"],
  ["f", "path"],
  ["language", "lang"],
  ["b", "branch"],
  ["symbol", "sym"],
  ["c", "content"],
]);

const OPERATOR = /^(?:AND|OR|NOT)$/;
const EXCLUSION = /^-[\p{L}"/(]/u;
/** A second colon makes a path in C++ or Rust: `path::PathBuf`. */
const PREFIX = /^([a-z]+):(?=[^\s:])/;
const PHRASE = /^"((?:[^"\\\n]|\\[^\n])+)"(\)*)(?!\S)/;
const REGEX = /^\/((?:[^/\\\n]|\\[^\n])+)\/(\)*)(?!\S)/;
/** What stands between two slashes in `a / b / c` and in a block comment. */
const NOT_REGEX = /^\s.*\s$|^\s$|^\*.*\s/;

export const isOperatorWord = (token: QueryToken): token is QueryToken & Atom =>
  token.kind === "atom" && !token.field && token.form === "bare" && OPERATOR.test(token.text);

function accepts(field: Field, value: string): boolean {
  return field in CHOICES ? CHOICES[field as keyof typeof CHOICES].some((choice) => choice === value) : value !== "";
}

/** One reading of a query, given the opening parentheses that are known to be text. */
class Scanner {
  readonly tokens: QueryToken[] = [];
  readonly #source: string;
  readonly #textual: Set<number>;
  /** The open parentheses: where each starts a group, or -1 for one that is attached to a word. */
  #open: number[] = [];
  #at = 0;

  constructor(source: string, textual: Set<number>) {
    this.#source = source;
    this.#textual = textual;
    while (this.#at < source.length) this.#step();
    for (const start of this.#open) if (start >= 0) textual.add(start);
  }

  #step(): void {
    const rest = this.#source.slice(this.#at);
    const group = this.#open.at(-1) ?? -1;
    const opensAt = (at: number): boolean => this.#source[at] === "(" && !this.#textual.has(at);
    if (/^\s/.test(rest)) {
      this.#at++;
    } else if (opensAt(this.#at)) {
      this.#open.push(this.#at);
      this.#push({ kind: "(" }, 1);
    } else if (group >= 0 && /^\)+(?!\S)/.test(rest)) {
      if (this.tokens.at(-1)?.kind === "(") this.#textual.add(group);
      this.#open.pop();
      this.#push({ kind: ")" }, 1);
    } else if (EXCLUSION.test(rest) && (rest[1] !== "(" || opensAt(this.#at + 1))) {
      this.#push({ kind: "-" }, 1);
    } else {
      this.#atom(rest);
    }
  }

  #push(token: Atom | { kind: "(" | ")" | "-" }, length: number): void {
    this.tokens.push({ ...token, start: this.#at, end: this.#at + length });
    this.#at += length;
  }

  #atom(rest: string): void {
    const [prefix = "", name = ""] = PREFIX.exec(rest) ?? [];
    const field = FIELDS.get(name);
    const skipped = field ? prefix.length : 0;
    const enclosed = this.#enclosed(rest.slice(skipped));
    if (enclosed && (!field || accepts(field, enclosed.text))) {
      this.#push({ kind: "atom", field, form: enclosed.form, text: enclosed.text }, skipped + enclosed.length);
      return;
    }
    const word = this.#bareWord(rest);
    const value = word.slice(skipped);
    const isFilter = field && accepts(field, value);
    this.#push(
      { kind: "atom", form: "bare", field: isFilter ? field : undefined, text: isFilter ? value : word },
      word.length,
    );
    // `foo(` was a term of its own, and is waiting for no partner.
    if (OPERATOR.test(word)) this.#open = this.#open.filter((start) => start >= 0);
  }

  /** The phrase or regex that starts here, if it ends where a token may end. */
  #enclosed(rest: string): { form: "phrase" | "regex"; text: string; length: number } | undefined {
    const phrase = PHRASE.exec(rest);
    const match = phrase ?? REGEX.exec(rest);
    if (!match) return undefined;
    const [, inner, closers] = match;
    if (closers && (this.#open.at(-1) ?? -1) < 0) return undefined;
    const length = inner.length + 2;
    if (phrase) return { form: "phrase", text: inner.replace(/\\(["\\])/g, "$1"), length };
    return NOT_REGEX.test(inner) ? undefined : { form: "regex", text: inner, length };
  }

  /** The text up to the next space, less the parentheses at its end that close groups. */
  #bareWord(rest: string): string {
    const word = rest.split(/\s/, 1)[0];
    for (let i = 0; i < word.length; i++) {
      if (word[i] === "(") this.#open.push(-1);
      if (word[i] !== ")") continue;
      const group = this.#open.at(-1) ?? -1;
      if (group >= 0 && /^\)+$/.test(word.slice(i))) return word.slice(0, i);
      // A parenthesis that closes inside a word, as in `(int)x`, did not open a group.
      if (group >= 0) this.#textual.add(group);
      this.#open.pop();
    }
    return word;
  }
}

export function tokensOf(source: string): QueryToken[] {
  const textual = new Set<number>();
  for (;;) {
    const known = textual.size;
    const { tokens } = new Scanner(source, textual);
    if (textual.size === known) return tokens;
  }
}
