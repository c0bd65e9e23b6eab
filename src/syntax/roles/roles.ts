// Tells what each occurrence of a word is in its file: a name in code, or a part of a comment, a string, data or prose.

import type { Language } from "web-tree-sitter";
import { hasType, languageNamed, languageOf } from "../../model/languages.ts";
import { countWhile } from "../../text/binary-search.ts";
import type { Dialect } from "../dialect.ts";
import { DIALECTS, dialectOfLanguage } from "../dialects.ts";
import { latin1Of, lex, RegionCollector } from "../lexer.ts";
import { MAX_PARSED_CHARACTERS, type ParseFailure, tooLarge } from "../limits.ts";
import { type Regions, regionAt } from "../outline-text.ts";
import { type Parse, withParser } from "../parser.ts";
import { parserInput } from "../parser-input.ts";
import type { ByteRange } from "../structural/types.ts";
import { readRegions } from "../tree.ts";
import { embeddedCodeOf, roleInMarkup, unparsedLexes } from "./no-grammar.ts";
import { type Occurrence, refinedRole, type WordRole } from "./rules.ts";

/** How much of its line on either side a rule sees of an occurrence. */
const CONTEXT_BYTES = 256;
const SHEBANG = /^#!\s*\S*\/(?:env\s+(?:-\S+\s+)*)?([a-z]+)/;
const INTERPRETERS: Readonly<Record<string, string>> = { node: "js", deno: "ts", bun: "ts", dash: "sh", ksh: "sh" };

/** Why the roles in a text cannot be told. */
export class UnknownRolesError extends Error {}

/** A file's language by its name, or else by the interpreter in its first line. */
export function languageOfScript(path: string, text: Buffer): string | null {
  const [, program] = SHEBANG.exec(text.toString("latin1", 0, CONTEXT_BYTES)) ?? [];
  return languageOf(path) ?? (program ? (languageNamed(INTERPRETERS[program] ?? program) ?? null) : null);
}

/** The role of each of some whole words, which ascend. Throws `UnknownRolesError`. */
export async function rolesOf(language: string | null, text: Buffer, words: readonly ByteRange[]): Promise<WordRole[]> {
  const source = latin1Of(text);
  const id = dialectOfLanguage(language);
  // The names in SQL are those of stored columns, which no rewrite of the source changes.
  if (id !== undefined && language !== "SQL") return rolesInDialect(DIALECTS[id], language, text, source, words);
  const all = (role: WordRole): WordRole[] =>
    words.map((word) => refinedRole(occurrenceAt(source, word, language), role));
  if (language === null || hasType(language, "prose")) return all(language ? "prose" : "data");
  if (hasType(language, "data")) return all("data");
  if (hasType(language, "markup")) return rolesInMarkup(language, text, source, words);
  const readings = unparsedLexes(language).map((lexis) => {
    const ranges = new RegionCollector();
    lex(text, lexis, ranges, source);
    return ranges.finish();
  });
  // A wrong guess then leaves a name, which is listed, and never changes a string.
  const likeliest = (start: number) => readings.find((regions) => regionAt(regions, start) === "string") ?? readings[0];
  return words.map((word) => roleIn(likeliest(word.start), occurrenceAt(source, word, language)));
}

async function rolesInMarkup(language: string, text: Buffer, source: string, words: readonly ByteRange[]) {
  const roles = words.map((word) => {
    const occurrence = occurrenceAt(source, word, language);
    return refinedRole(occurrence, roleInMarkup(occurrence));
  });
  const firstFrom = (offset: number): number => countWhile(words.length, (i) => words[i].start < offset);
  for (const { start, end, language: inner } of embeddedCodeOf(language, source)) {
    const first = firstFrom(start);
    const inside = words.slice(first, firstFrom(end));
    const own = inside.map((word) => ({ start: word.start - start, end: word.end - start }));
    if (own.length === 0) continue;
    for (const [i, role] of (await rolesOf(inner, text.subarray(start, end), own)).entries()) roles[first + i] = role;
  }
  return roles;
}

async function rolesInDialect(
  { lexis, grammar }: Dialect,
  language: string | null,
  text: Buffer,
  source: string,
  words: readonly ByteRange[],
): Promise<WordRole[]> {
  const ranges = new RegionCollector();
  const code = lexis && lex(text, lexis, ranges, source);

  const read = (leafAt?: (word: ByteRange) => Occurrence["leaf"]): WordRole[] => {
    const regions = ranges.finish();
    return words.map((word) =>
      roleIn(regions, { ...occurrenceAt(source, word, language), code, leaf: leafAt?.(word) }),
    );
  };
  if (!grammar) return read();
  const spellings = new Set(words.map(({ start, end }) => source.slice(start, end)));
  const readParsed = (parse: Parse, of: Language): WordRole[] | ParseFailure => {
    // A lexer finds the strings far sooner. Only a tree knows where a word such as Kotlin's `data` is a keyword.
    if (lexis && ![...spellings].some((word) => isToken(of, word))) return read();
    const input = parserInput(text, undefined);
    if (!input) return tooLarge(MAX_PARSED_CHARACTERS);
    const tree = parse(input.text);
    if (!lexis) readRegions(tree, grammar, input, ranges);
    const indexOf = (offset: number): number => countWhile(input.text.length, (i) => input.offsetOf(i) < offset);
    return read(({ start, end }) => tree.rootNode.descendantForIndex(indexOf(start), indexOf(end)) ?? undefined);
  };
  const { name } = grammar.variant?.when.test(source) ? grammar.variant : grammar;
  const roles = await withParser(name, readParsed, (failure) => failure);
  if (Array.isArray(roles)) return roles;
  if (lexis) return read();
  throw new UnknownRolesError(roles.reason);
}

const isToken = (language: Language, word: string): boolean =>
  [false, true].some((isNamed) => language.idForNodeType(word, isNamed));

function roleIn(regions: Regions, occurrence: Occurrence): WordRole {
  const { start, end } = occurrence;
  const [before, own, after] = [start - 1, start, end].map((offset) => regionAt(regions, offset));
  const [opensString, endsString] = [before !== "string" && after === "string", own === "string" && after !== "string"];
  return refinedRole({ ...occurrence, opensString, endsString }, own);
}

function occurrenceAt(source: string, { start, end }: ByteRange, language: string | null): Occurrence {
  const before = source.slice(Math.max(0, start - CONTEXT_BYTES), start);
  return {
    language,
    source,
    start,
    end,
    word: source.slice(start, end),
    before: before.slice(before.lastIndexOf("\n") + 1),
    after: source.slice(end, end + 8),
  };
}
