// Regexes for the tokens that many languages have, and the means to combine them.
import type { StringTemplate } from "../dialect.ts";

export const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"));

/** A regular expression that others can be interpolated into. */
export const regex =
  (flags: string) =>
  (text: TemplateStringsArray, ...parts: RegExp[]): RegExp =>
    new RegExp(String.raw(text, ...parts.map(({ source }) => `(?:${source})`)), flags);

/** In patterns that see one character per byte. */
export const NAME = /[A-Za-z_$\x80-\xff][\w$\x80-\xff]*/;
const LINE_COMMENT = /\/\/[^\r\n]*/;
export const BLOCK_COMMENT = /\/\*[\s\S]*?(?:\*\/|$)/;
export const C_COMMENT = anyOf(LINE_COMMENT, BLOCK_COMMENT);
export const DOUBLE_QUOTED = /"[^"\\\r\n]*(?:\\(?:\r\n|[\s\S])[^"\\\r\n]*)*"?/;
export const SINGLE_QUOTED = /'[^'\\\r\n]*(?:\\.[^'\\\r\n]*)*'/;
export const TRIPLE_QUOTED = /"""(?:[^\\]|\\[\s\S])*?(?:"""|$)/;
/** With the lines that a backslash joins to it. Sticky. */
export const REST_OF_LINE = /[^\n]*(?:(?<=\\\r?)\n[^\n]*)*/y;

/** The strings of Kotlin and Groovy, with `$name` and `${code}`. */
const DOLLAR = /(?<hole>\$\{)|(?<variable>\$[A-Za-z_\x80-\xff][\w\x80-\xff]*)/;
export const dollarTemplate = (open: RegExp, close: RegExp, escapes = /(?!)/): StringTemplate => ({
  open,
  marks: regex("g")`${escapes}|(?<close>${close})|${DOLLAR}`,
});
export const ESCAPE = /\\[\s\S]/;
export const QUOTE_OR_LINE_END = /"|(?=[\r\n])/;
/** One character or escape, and so no apostrophe in prose. */
export const CHARACTER = /'(?:[^'\\\r\n\x80-\xff]|[\x80-\xff]{1,4}|\\.[\w{}]{0,9})'/;

/** What is between two parentheses, with more of them up to four deep. */
const LIST = [1, 2, 3, 4].reduce((inner) => regex("")`[^()]*(?:\(${inner}\)[^()]*)*`, /[^()]*/);
export const ARGUMENTS = regex("")`\(${LIST}\)`;

/** As noise: parameters, which define nothing and are much of a skeleton. `opening` ends with the parenthesis. */
export const listsAfter = (opening: RegExp): RegExp => regex("g")`(?<=\()(?<=${opening})(?!\))${LIST}(?=\))`;
