import type { Pattern } from "../../model/pattern.ts";
import { codePoints, inRanges } from "../../text/words.ts";
import { CR, complement, intersection, LF, MAX_ASCII, MAX_CHAR, membersOf, NUL, setOf } from "../char-set.ts";
import {
  choice,
  type Expression,
  isUnit,
  type Leaf,
  type Look,
  mapLeaves,
  sequence,
  someLeaf,
  type Unit,
} from "../expression.ts";
import { fromHir, syntaxOf } from "../rust/library.ts";
import { badSyntax, lineEndInPattern, tooLong } from "./errors.ts";
import { type RegexFlags, type RegexToken, tokenize } from "./tokens.ts";
import { literalUnit, unitOf } from "./units.ts";

interface Parsed {
  readonly expression: Expression;
  /** By index, from group 0, the whole match. */
  readonly groupNames: readonly (string | undefined)[];
}

/** Private-use characters from here on stand for units while the library parses the rest. */
const FIRST_PLACEHOLDER = 0xf0000;
/** A class that needs no placeholder, as the library compiles it quickly. */
const SMALL_CLASS = /^\[[\w -/:-@]+\]$/;

/** The library would refuse longer patterns too, but only after a long time. The total does not limit plain words. */
const MAX_PATTERN_CHARACTERS = 250_000;
const MAX_PARSED_CHARACTERS = 1_000_000;

/** Smart case: whether the pattern spells out some character, and no capital. */
function isAllLowercase(tokens: readonly RegexToken[]): boolean {
  const chars = tokens.flatMap((token) => {
    if (token.kind === "other") return [];
    return token.kind === "literal" ? token.char : token.literals;
  });
  const isCapital = (char: number): boolean =>
    char <= MAX_ASCII ? char >= 0x41 && char <= 0x5a : /\p{Uppercase}/u.test(String.fromCodePoint(char));
  return chars.length > 0 && !chars.some(isCapital);
}

function flagsOf(pattern: Pattern, sources: readonly string[]): RegexFlags {
  const s = Boolean(pattern.multiline && pattern.dotAll);
  const flags = { i: pattern.case === "insensitive", m: true, s, u: !pattern.noUnicode, x: false, R: !!pattern.crlf };
  if (pattern.case !== "smart") return flags;
  const tokensOf = (source: string): RegexToken[] =>
    pattern.fixedStrings
      ? [{ kind: "class", text: source, flags, literals: codePoints(source) }]
      : tokenize(source, flags);
  return { ...flags, i: isAllLowercase(sources.flatMap(tokensOf)) };
}

function plainLeaf(token: RegexToken): Leaf | undefined {
  const { text, flags } = token;
  // `,|\n` is allowed within lines, because the library makes a class of it.
  if (token.kind === "literal") return token.char === LF || token.char === CR ? undefined : unitOf(token);
  if (token.kind === "class") return text === "." ? unitOf(token) : undefined;
  if (text === "^" || text === "$") return { kind: "line", at: text, crlf: flags.R };
  return text === "\\b" || text === "\\<" || text === "\\>" ? { kind: "word", at: text, unicode: flags.u } : undefined;
}

/** Patterns with no group, class or repetition need no parser. */
function parsePlain(sources: readonly string[], flags: RegexFlags): Expression | undefined {
  const branches: Leaf[][] = [];
  for (const source of sources) {
    branches.push([]);
    for (const token of tokenize(source, flags)) {
      const leaf = plainLeaf(token);
      if (leaf) branches[branches.length - 1].push(leaf);
      else if (token.text === "|") branches.push([]);
      else return undefined;
    }
  }
  return choice(branches.map(sequence));
}

function needsPlaceholder(token: Exclude<RegexToken, { kind: "other" }>): boolean {
  if (token.kind === "class") return !SMALL_CLASS.test(token.text);
  return token.char >= FIRST_PLACEHOLDER || (!token.flags.u && token.char > MAX_ASCII);
}

/** The library compiles whatever it parses. Placeholders keep large classes, and the raw bytes it refuses, from it. */
function parseWithLibrary(sources: readonly string[], flags: RegexFlags): Parsed {
  const units: Unit[] = [];
  const placeholders = new Map<string, number>();
  const joined = sources.map((source) => `(?:${source})`).join("|");
  if (joined.length > MAX_PARSED_CHARACTERS) throw tooLong("the regexes together have", MAX_PARSED_CHARACTERS);
  const parts = tokenize(joined, flags).map((token) => {
    if (token.kind === "other" || !needsPlaceholder(token)) return token.text;
    const key = Object.values(token.flags).join() + token.text;
    if (!placeholders.has(key)) placeholders.set(key, FIRST_PLACEHOLDER + units.push(unitOf(token)) - 1);
    return `(?u:${String.fromCodePoint(placeholders.get(key) as number)})`;
  });
  const prefix = `(?m${flags.i ? "i" : ""}${flags.R ? "R" : ""}${flags.u ? "" : "-u"})`;
  const { hir, groupNames } = syntaxOf(prefix + parts.join(""));
  const expression = mapLeaves(fromHir(hir), (leaf) => {
    if (!isUnit(leaf) || !(leaf.set[leaf.set.length - 1] >= FIRST_PLACEHOLDER)) return leaf;
    // The library joins alternatives of one character each into a class.
    const own = intersection(leaf.set, [0, FIRST_PLACEHOLDER - 1]);
    const held = membersOf(intersection(leaf.set, [FIRST_PLACEHOLDER, MAX_CHAR])).map(
      (c) => units[c - FIRST_PLACEHOLDER],
    );
    return choice(own.length > 0 ? [{ kind: "char", set: own }, ...held] : held);
  });
  return { expression, groupNames };
}

function parseSources(pattern: Pattern): Parsed {
  if (pattern.sources.some(({ length }) => length > MAX_PATTERN_CHARACTERS))
    throw tooLong("a pattern has", MAX_PATTERN_CHARACTERS);
  const sources = pattern.sources.map((source) => source.toWellFormed());
  const flags = flagsOf(pattern, sources);
  const plain = pattern.fixedStrings
    ? choice(sources.map((source) => sequence(codePoints(source).map((char) => literalUnit(char, flags)))))
    : parsePlain(sources, flags);
  if (plain) return { expression: plain, groupNames: [undefined] };
  try {
    return parseWithLibrary(sources, flags);
  } catch (error) {
    throw badSyntax(sources, error);
  }
}

function withoutLineEnds(expression: Expression, { nullData, crlf }: Pattern): Expression {
  const ends = nullData ? [NUL] : [LF, crlf ? CR : LF];
  const holdsEnd = (leaf: Leaf): boolean =>
    isUnit(leaf) && leaf.set[0] <= CR && ends.some((end) => inRanges(leaf.set, end));
  if (!someLeaf(expression, holdsEnd)) return expression;
  const rest = complement(setOf(ends), MAX_CHAR);
  return mapLeaves(expression, (leaf) => {
    if (!isUnit(leaf) || !holdsEnd(leaf)) return leaf;
    const set = intersection(leaf.set, rest);
    if (set.length === 0) throw lineEndInPattern(leaf.set[0]);
    return { kind: leaf.kind, set };
  });
}

function withBoundary(expression: Expression, { boundary, crlf = false, noUnicode }: Pattern): Expression {
  if (!boundary) return expression;
  const line = (at: "^" | "$"): Look => ({ kind: "line", at, crlf });
  const word = (side: "start" | "end"): Look => ({ kind: "word", at: `\\b{${side}-half}`, unicode: !noUnicode });
  return sequence(boundary === "line" ? [line("^"), expression, line("$")] : [word("start"), expression, word("end")]);
}

export function parse(pattern: Pattern): Parsed {
  const { expression, groupNames } = parseSources(pattern);
  const confined = pattern.multiline ? expression : withoutLineEnds(expression, pattern);
  return { expression: withBoundary(confined, pattern), groupNames };
}
