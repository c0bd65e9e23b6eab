//   either = all { "OR" all }
//   all    = unit { ["AND"] unit }
//   unit   = ["NOT"] ["-"] (atom | "(" either ")")
import { DowseError } from "../base/errors.ts";
import { languageNamed, languageNames } from "../model/languages.ts";
import { EditDistance } from "../text/edit-distance.ts";
import type { Choice, Condition, Filter, NamePattern, Query, QuerySettings, Term } from "./query.ts";
import { type Atom, isOperatorWord, type QueryToken, tokensOf } from "./tokens.ts";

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
