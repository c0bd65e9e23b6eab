// Code that a pattern cannot be matched in, though it holds the pattern's words: files without a grammar, code within
// other text, the bodies of macros, and what has syntax errors.

import type { Node } from "web-tree-sitter";
import { hasType, isProseOrData, languageOf } from "../../../model/languages.ts";
import { countWhile } from "../../../text/binary-search.ts";
import { withLines } from "../../lines.ts";
import { embeddedCodeOf } from "../../roles/no-grammar.ts";
import { languageOfScript } from "../../roles/roles.ts";
import { COMMENT_KINDS, isInString, type TextSpan } from "../fix/template.ts";
import { phpCodeOf, syntaxOf } from "../languages.ts";
import type { ByteRange, UnparsedLine } from "../types.ts";
import type { Excerpt } from "./excerpt.ts";
import { needsLongerCapture, spansMatching, tokenPatternOf } from "./token-pattern.ts";

const SCRIPTS = ["JavaScript", "TypeScript", "TSX"];

/** For languages that embed code of others (hosts), the embedded languages that have a grammar (guests). */
const GUESTS: readonly (readonly [hosts: RegExp, guests: readonly string[]])[] = [
  [/^(?:Vue|Svelte|Astro|Marko|Riot|Glimmer .S|QML|MDX|Markdown|HTML.*|EJS|Pug|Handlebars|Mustache)$/, SCRIPTS],
  [/^(?:Twig|Jinja|Liquid|Nunjucks|Smarty|Latte|Blade|PHP|Haml|Slim|Java Server Pages|ASP\.NET|.*\+ERB)$/, SCRIPTS],
  [/^(?:.*\+ERB|Haml|Slim)$/, ["Ruby"]],
  [/^(?:Blade|HTML\+PHP|Hack)$/, ["PHP"]],
  [/^(?:Jupyter Notebook|Cython|Mako|Sage|Snakemake)$/, ["Python"]],
  [/^(?:HTML\+Razor|ASP\.NET)$/, ["C#"]],
  [/^(?:Java Server Pages|AspectJ|JFlex)$/, ["Java"]],
  [/^(?:Objective-C(?:\+\+)?|Yacc|Bison|Lex|Ragel|SWIG)$/, ["C", "C++"]],
  [/^(?:Dockerfile|Makefile|Just)$/, ["Shell"]],
];

const guestsIn = (host: string | null): string[] =>
  GUESTS.flatMap(([hosts, guests]) => (hosts.test(host ?? "") ? guests : []));

export const isHost = (language: string | null): boolean => guestsIn(language).length > 0;

/** Whether a file of this language may hold code of the `asked` one, or else of any, that no grammar reads. */
export function mayHoldUnparsed(language: string | null, asked: string | undefined): boolean {
  if (language === null) return true;
  if (asked === undefined) return isHost(language) || !isProseOrData(language);
  return guestsIn(language).some((guest) => syntaxOf(guest) === syntaxOf(asked));
}

/** A pattern, and the language that it is for, if only one. */
export interface SoughtPattern {
  readonly pattern: string;
  readonly language: string | undefined;
}

/** A line that is a comment, or has one before the place, in the usual spellings. */
const AFTER_COMMENT = /^\s*(?:\/\/|\/?\*\s|\/\*|#+\s|--\s|;|<!--|<%#)(?!.*(?:\*\/|-->|%>))|\s\/\/\s/;

function lineBefore(text: string, at: number): string {
  const before = text.slice(Math.max(0, at - 300), at);
  return before.slice(before.lastIndexOf("\n") + 1);
}

const isInQuotes = (before: string): boolean => /"(?!.*[$#]?\{)/.test(before.replace(/'\\?"'|"(?:[^"\\]|\\.)*"/g, ""));

const blanked = (text: string): string => text.replace(/[^\n]/g, " ");

function keepingOnly(text: string, ranges: Iterable<ByteRange>): string {
  let kept = "";
  for (const { start, end } of ranges) kept += blanked(text.slice(kept.length, start)) + text.slice(start, end);
  return kept;
}

/** A notebook with blanks for all but its cells of code, and for JSON's quotes and escapes in those. */
function codeOfNotebook(text: string): string {
  let [key, isCode] = ["", true];
  return text.replace(/"([^"\\]*(?:\\.[^"\\]*)*)"(\s*:)?|[^"\n]+/g, (token, value?: string, colon?: string) => {
    if (value !== undefined && colon) key = value;
    else if (value !== undefined && key === "cell_type") isCode = value === "code";
    else if (value !== undefined && key === "source" && isCode)
      return ` ${value.replace(/\\(.)/g, (_, char: string) => (/[ntr]/.test(char) ? "  " : ` ${char}`))} `;
    return blanked(token);
  });
}

const FENCE_OR_SCRIPT = /^ *(`{3,}|~{3,})[\s\S]*?(?:^ *\1|$(?![\s\S]))|^<script\b[\s\S]*?(?:<\/script>|$(?![\s\S]))/gm;

/** A file with blanks for what is no code, where that can be told. */
function codeOf(language: string, text: string): string {
  if (language === "Jupyter Notebook") return codeOfNotebook(text);
  if (language === "HTML") return keepingOnly(text, embeddedCodeOf(language, text));
  if (language !== "PHP" && language !== "Markdown" && language !== "MDX") return text;
  if (language === "MDX")
    return text.replace(FENCE_OR_SCRIPT, (block, fence?: string) => (fence ? blanked(block) : block));
  if (!text.includes("<script")) return "";
  if (language === "Markdown") {
    const scripts = [...text.matchAll(FENCE_OR_SCRIPT)].filter(([, fence]) => !fence);
    const ranges = scripts.map(({ 0: { length }, index }) => ({ start: index, end: index + length }));
    return keepingOnly(text, ranges);
  }
  const php = phpCodeOf(text);
  const page = text.replace(/\S/g, (char, at: number) => (php[at] === 32 ? char : "_"));
  return keepingOnly(page, embeddedCodeOf("HTML", page));
}

/** The first of the places on each line. */
const byLine = (text: Buffer, places: readonly { start: number; reason: string }[]): UnparsedLine[] =>
  withLines(text, places).filter(({ line }, i, all) => line !== all[i - 1]?.line);

/** The language of a file whose name gives none: that of its interpreter, of its opening tag, or of a template's output. */
function guessedLanguage(path: string, text: Buffer): string | null {
  const opensPhp = text.toString("latin1", 0, 5) === "<?php";
  return languageOfScript(path, text) ?? (opensPhp ? "PHP" : languageOf(path.replace(/\.\w+$/, "")));
}

function reasonFor(language: string, isGuessed: boolean): string {
  if (isGuessed) return `it looks like ${language}, but its name does not say so`;
  return isHost(language) ? `code within ${language} is not parsed` : `there is no grammar for ${language}`;
}

/** The places in a file that is not parsed. With `isParsed`, those outside the code of its own language. */
export function unparsedInFile(
  path: string,
  bytes: Buffer,
  sought: readonly SoughtPattern[],
  isParsed: boolean,
): UnparsedLine[] {
  const named = languageOf(path);
  const language = named ?? guessedLanguage(path, bytes);
  if (language === null) return [];
  const isOwn = (asked: string | undefined): boolean =>
    !isParsed && !!syntaxOf(language) && (asked === undefined || syntaxOf(asked) === syntaxOf(language));
  const text = bytes.toString("latin1");
  let guestCode: string | undefined;
  const isMarkup = isHost(language) || hasType(language, "markup");
  const places = sought.flatMap(({ pattern, language: asked }) => {
    const tokens = tokenPatternOf(Buffer.from(pattern).toString("latin1"));
    if (!tokens || !(isOwn(asked) || mayHoldUnparsed(language, asked))) return [];
    guestCode ??= codeOf(language, text);
    const code = isOwn(asked) ? text : guestCode;
    const reason = isOwn(asked) && named ? `the pattern does not parse as ${language}` : reasonFor(language, !named);
    return [...spansMatching(tokens, code)].flatMap(({ from }) => {
      const before = lineBefore(code, from);
      return AFTER_COMMENT.test(before) || (!isMarkup && isInQuotes(before)) ? [] : { start: from, reason };
    });
  });
  return byLine(bytes, places);
}

/** The nodes whose text is only tokens to the grammar, by grammar. */
const MACRO_KINDS: Readonly<Record<string, string>> = { rust: "token_tree", c: "preproc_arg", cpp: "preproc_arg" };
const MACRO_CALL = /^[\w:]+!\s*[([{]/;

/** The spans that lie in no other, ascending. */
function outermost(spans: readonly TextSpan[]): TextSpan[] {
  const outer: TextSpan[] = [];
  for (const span of spans.toSorted((a, b) => a.from - b.from || b.to - a.to))
    if (span.to > (outer.at(-1)?.to ?? -1)) outer.push(span);
  return outer;
}

const spanOf = ({ startIndex, endIndex }: Node): TextSpan => ({ from: startIndex, to: endIndex });

function overlaps(outer: readonly TextSpan[], { from, to }: TextSpan): boolean {
  return outer[countWhile(outer.length, (i) => outer[i].to <= from)]?.from < to;
}

function isComment(root: Node, at: number): boolean {
  const leaf = root.descendantForIndex(at, at + 1);
  return [leaf, leaf?.parent].some((node) => COMMENT_KINDS.includes(node?.type ?? ""));
}

/** Whether a name is read as in `(!name)(x)`. */
function isMisreadCallee(root: Node, at: number): boolean {
  let node = root.descendantForIndex(at, at + 1);
  while (node?.parent && node.parent.endIndex === node.endIndex) node = node.parent;
  return node?.parent?.type === "call_expression" && /(?:unary|prefix|tive|binary)_expression$/.test(node.type);
}

/** The places in a parsed text that its tree has no nodes for. `matched` are the matches that it does have. */
export function unparsedInTree(
  excerpt: Excerpt,
  patterns: readonly string[],
  matched: readonly ByteRange[],
): UnparsedLine[] {
  const { root, text, source, session } = excerpt;
  const { grammar } = session.syntax;
  const kind = MACRO_KINDS[grammar];
  const macros = kind && /[!#]/.test(text) ? outermost(root.descendantsOfType(kind).map(spanOf)) : [];
  const errors = root.hasError ? outermost(root.descendantsOfType("ERROR").map(spanOf)) : [];
  const misreadsCalls = grammar === "kotlin" || grammar === "swift";
  if (macros.length + errors.length === 0 && !misreadsCalls) return [];
  const matches = outermost(matched.map(({ start, end }) => ({ from: start, to: end })));
  const ends = new Set(matched.map(({ start, end }) => `${start} ${end}`));
  const tokenPatterns = [...new Set(patterns)].map(tokenPatternOf).filter((tokens) => tokens !== undefined);
  const places = tokenPatterns.flatMap((tokens) =>
    [...spansMatching(tokens, text)].flatMap((place) => {
      const isInMacro = overlaps(macros, { from: place.from, to: place.from + 1 });
      const code = text.slice(place.from, place.to);
      const isMacroCall = grammar === "rust" && MACRO_CALL.test(code) && needsLongerCapture(tokens, code);
      const isMisread = misreadsCalls && text[place.to - 1] === ")" && isMisreadCallee(root, place.from);
      if (!isInMacro && !isMacroCall && !isMisread && !overlaps(errors, place)) return [];
      const { start, end } = excerpt.rangeOf(place.from, place.to);
      // A single name is a node even among a macro's tokens.
      if (isInMacro ? ends.has(`${start} ${end}`) : overlaps(matches, { from: start, to: start + 1 })) return [];
      if (isComment(root, place.from) || isInString(root, place.from)) return [];
      if (isInMacro && grammar !== "rust" && isInQuotes(lineBefore(text, place.from))) return [];
      const fault = isMisread ? "the grammar misreads a call after an operator" : "the code here does not parse";
      return { start, reason: isInMacro || isMacroCall ? "code within a macro is not parsed" : fault };
    }),
  );
  return byLine(source.bytes, places);
}
