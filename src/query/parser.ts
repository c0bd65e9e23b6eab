// Cuts a query into tokens, in which whatever does not parse as syntax is text, and parses those by this grammar:
//
//   either = all { "OR" all }
//   all    = unit { ["AND"] unit }
//   unit   = ["NOT"] ["-"] (atom | "(" either ")")

import { DowseError } from "../base/errors.ts";
import { languageNamed, languageNames } from "../model/languages.ts";
import { EditDistance } from "../text/edit-distance.ts";
import {
  CHOICES,
  type Choice,
  type Condition,
  type Filter,
  NAME_FIELDS,
  type NameField,
  type NamePattern,
  type Query,
  type QuerySettings,
  type Term,
} from "./query.ts";

type Field = NameField | keyof typeof CHOICES | "lang" | "content" | "sym" | "regex";

/** A term, or a filter if it has a field. */
interface Atom {
  readonly kind: "atom";
  readonly field: Field | undefined;
  readonly form: "bare" | "phrase" | "regex";
  /** Without its quotes or slashes. */
  readonly text: string;
}

/** With the range of the query that it was read from. */
type QueryToken = (Atom | { readonly kind: "(" | ")" | "-" }) & { readonly start: number; readonly end: number };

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

const isOperatorWord = (token: QueryToken): token is QueryToken & Atom =>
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

export const QUERY_LIMITS = { characters: 4096, terms: 128, nesting: 32 } as const;

export function tooLarge(what: keyof typeof QUERY_LIMITS): DowseError {
  const unit = what === "nesting" ? "levels of parentheses" : what;
  return new DowseError("bad-query", `a query may have at most ${QUERY_LIMITS[what]} ${unit}; search for a part of it`);
}

export function combine(kind: "and" | "or", parts: readonly (Condition | undefined)[]): Condition | undefined {
  const of = parts.flatMap((part) => (part?.kind === kind ? part.of : (part ?? [])));
  return of.length > 1 ? { kind, of } : of[0];
}

class Parser {
  readonly settings: Record<string, string> = {};
  /** The tokens that are no part of the query's text. */
  readonly #syntax = new Set<QueryToken>();
  readonly #source: string;
  readonly #tokens: readonly QueryToken[];
  #at = 0;

  constructor(source: string) {
    this.#source = source;
    this.#tokens = tokensOf(source);
    if (this.#tokens.filter(({ kind }) => kind === "atom").length > QUERY_LIMITS.terms) throw tooLarge("terms");
  }

  either(depth: number): Condition | undefined {
    if (depth > QUERY_LIMITS.nesting) throw tooLarge("nesting");
    const parts = [this.#all(depth)];
    while (this.#take("OR")) parts.push(this.#all(depth));
    return combine("or", parts);
  }

  text(): string {
    let text = "";
    this.#tokens.forEach((token, i) => {
      if (this.#syntax.has(token)) return;
      text += this.#source.slice(i > 0 ? this.#tokens[i - 1].end : 0, token.end);
    });
    return text.trim().replace(/\s*\n\s*/g, " ");
  }

  #all(depth: number): Condition | undefined {
    const parts: (Condition | undefined)[] = [];
    while (this.#startsUnit(this.#at) && !(parts.length > 0 && this.#isOperator("OR"))) {
      if (parts.length > 0) this.#take("AND");
      parts.push(this.#unit(depth));
    }
    return combine("and", parts);
  }

  #unit(depth: number): Condition | undefined {
    const first = this.#at;
    const followsTerm = this.#tokens.slice(0, first).some(({ kind }) => kind === "atom");
    const hasNot = followsTerm && this.#take("NOT");
    const hasMinus = this.#tokens[this.#at].kind === "-";
    if (hasMinus) this.#at++;
    const operand = this.#operand(depth, hasNot !== hasMinus);
    if (hasNot === hasMinus) return operand;
    for (const token of this.#tokens.slice(first, this.#at)) this.#syntax.add(token);
    return operand && { kind: "not", of: operand };
  }

  #operand(depth: number, isExcluded: boolean): Condition | undefined {
    const token = this.#tokens[this.#at++];
    if (token.kind !== "atom") {
      const group = this.either(depth + 1);
      this.#at++;
      return group;
    }
    const { field } = token;
    if (field || token.form === "regex") this.#syntax.add(token);
    if (!isExcluded && (field === "case" || field === "type" || field === "in")) {
      this.settings[field] = token.text;
      return undefined;
    }
    return leafOf(token, this.#source.slice(token.start, token.end));
  }

  #startsUnit(at: number): boolean {
    return at < this.#tokens.length && this.#tokens[at].kind !== ")";
  }

  /** An operator needs something after it, or it is text. */
  #isOperator(word: string): boolean {
    if (!this.#startsUnit(this.#at + 1)) return false;
    const token = this.#tokens[this.#at];
    return isOperatorWord(token) && token.text === word;
  }

  #take(word: string): boolean {
    const isThere = this.#isOperator(word);
    if (isThere) this.#at++;
    return isThere;
  }
}

/** Fails only for an unknown language or a query past the limits. Regexes are checked when they are compiled. */
export function parseQuery(source: string): Query {
  if (source.length > QUERY_LIMITS.characters) throw tooLarge("characters");
  const parser = new Parser(source.toWellFormed());
  const condition = parser.either(0) ?? { kind: "and", of: [] };
  return { condition, settings: parser.settings as QuerySettings, text: parser.text() };
}

function unknownLanguage(name: string, typed: string): DowseError {
  const distance = new EditDistance(name.toLowerCase(), name.length < 5 ? 1 : 2);
  const near = [...languageNames().keys()]
    .map((known) => ({ known, edits: distance.to(known) ?? Number.POSITIVE_INFINITY }))
    .reduce((best, other) => (other.edits < best.edits ? other : best));
  const hint = Number.isFinite(near.edits)
    ? `did you mean lang:${near.known}?`
    : `name one as GitHub does, such as lang:python, or put ${typed} in quotes to search for that text`;
  return new DowseError("bad-query", `unknown language "${name}"; ${hint}`);
}

function namePattern({ form, text }: Atom): NamePattern {
  if (form === "bare") return { form: /[*?]/.test(text) ? "glob" : "substring", text };
  return { form: form === "phrase" ? "whole" : form, text };
}

/** What an atom that is no setting asks of a file. */
function leafOf(atom: Atom, typed: string): Term | Filter {
  const { field, form, text } = atom;
  switch (field) {
    case undefined:
    case "content":
      return { kind: "term", form, text, isContentOnly: field === "content" };
    case "sym":
      return { kind: "term", form, text, isContentOnly: true, isSymbol: true };
    case "regex":
      return { kind: "term", form: "regex", text, isContentOnly: false };
    case "lang": {
      const value = languageNamed(text);
      if (!value) throw unknownLanguage(text, typed);
      return { kind: "filter", typed, field, value };
    }
    case "is":
      return { kind: "filter", typed, field, value: text as Choice<"is"> };
    case "case":
    case "type":
    case "in":
      // A setting that is excluded, as in `-type:file`, means nothing, and so is text.
      return { kind: "term", form: "bare", text: typed, isContentOnly: false };
    default:
      return { kind: "filter", typed, field, value: namePattern(atom) };
  }
}
