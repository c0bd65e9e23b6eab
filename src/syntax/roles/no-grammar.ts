// What can be told of code without knowing its language: the usual quotes, and where markup holds scripts.
import { memoized } from "../../base/memoized.ts";
import type { Lexis, StringTemplate } from "../dialect.ts";
import { anyOf, CHARACTER, regex } from "../languages/tokens.ts";
import type { ByteRange } from "../structural/types.ts";
import type { Occurrence, WordRole } from "./rules.ts";

/** Only the marks that always start a comment. A comment is changed as code is, so one that is missed does no harm. */
const COMMENT = /(?<=(?:^|\n)[ \t]{0,200})(?:\/\/|--|[#;%]+(?=\s))[^\r\n]*|(?<!\S)\/\*[\s*][\s\S]*?(?:\*\/|$)/;
const HEREDOC = /<<[-~]?["']?(?<tag>[A-Z]\w*)[^\n]*\n[\s\S]*?(?:\b\k<tag>\b|$)/;
const BRACKETED = /\([^)]{0,4000}\)|\[[^\]]{0,4000}\]|\{[^}]{0,4000}\}|\/(?:[^/\\\n]|\\.){0,500}\//;
/** The strings and regexes that a language writes without quotes. */
const OWN_STRINGS: Readonly<Record<string, RegExp>> = {
  Elixir: regex("")`~[a-zA-Z](?:${BRACKETED})`,
  Lua: /\[(?<level>=*)\[[\s\S]*?(?:\]\k<level>\]|$)/,
  Perl: regex("")`(?:(?<![\w$@%&>])(?:q[qwr]?|[ms]|tr)|[=!]~ ?(?=\/))(?:${BRACKETED})`,
};
/** Its quote opens no name such as Haskell's `x'`, and is closed on its line. */
const APOSTROPHE = /(?<![\w'])'(?=(?:[^'\\\r\n]|\\.){0,500}')/;
/** In these an apostrophe quotes a symbol or marks a type. */
const LONE_APOSTROPHES = /Lisp|^(?:Clojure|Scheme|Racket|OCaml|F#|Haskell|Standard ML|(?:System)?Verilog|VHDL|Ada)$/;

const interpolated = (open: RegExp, close: RegExp): StringTemplate => ({
  open,
  marks: regex("g")`\\[\s\S]|(?<close>${close})|(?<hole>[$#]\{|\$\()|(?<variable>\$[A-Za-z_]\w*)`,
});

/** Two readings of a language's strings: that a line ends those in `"`, and that it does not. */
export const unparsedLexes = memoized((language: string): Lexis[] => {
  const hasApostrophes = !LONE_APOSTROPHES.test(language);
  const interpolatesThem = language === "Dart";
  const strings = [HEREDOC, CHARACTER];
  if (language in OWN_STRINGS) strings.push(OWN_STRINGS[language]);
  if (hasApostrophes) strings.push(regex("")`${APOSTROPHE}(?:[^'\\]|\\.)*'`);
  return [/"|(?=[\r\n])/, /"/].map((close) => ({
    comment: COMMENT,
    string: anyOf(...strings),
    templates: [
      interpolated(/"""/, /"""/),
      interpolated(/'''/, /'''/),
      interpolated(/"/, close),
      ...(interpolatesThem ? [interpolated(APOSTROPHE, /'/)] : []),
    ],
  }));
}, new Map());

const STYLE_SHEETS = /^(?:CSS|SCSS|Sass|Less|Stylus|PostCSS)$/;
const COMPONENTS = /^(?:Vue|Svelte|Astro)$/;

/** Outside its scripts markup is data, but for the components that it uses, their props, and a style sheet's variables. */
export function roleInMarkup({ language, word, before, after }: Occurrence): WordRole {
  if (STYLE_SHEETS.test(language ?? ""))
    return /(?:\$|(?<![\w-])--|@(?:mixin|include|function)\s+)$/.test(before) ||
      (language === "Less" && before.endsWith("@"))
      ? "code"
      : "data";
  if (language === "Blade") return before.endsWith("$") ? "code" : "data";
  if (!COMPONENTS.test(language ?? "")) return "data";
  const isComponent = /<\/?$/.test(before) && /^[A-Z].*[a-z]/.test(word);
  const isProp =
    /(?:\s|\s:|\s(?:bind|v-bind|v-model):)$/.test(before) && /^[a-z]+[A-Z]/.test(word) && after.startsWith("=");
  return isComponent || isProp ? "code" : "data";
}

export interface EmbeddedCode extends ByteRange {
  readonly language: string;
}

const BRACED = [1, 2, 3, 4, 5].reduce((inner) => regex("")`[^{}]*(?:\{${inner}\}[^{}]*)*`, /[^{}]*/);
const HOLE = /[\s\S]{0,4000}?/;

/** Each form has one group, the code. A style has none, and so hides its braces. */
const SCRIPT =
  /<script\b(?![^>]{0,500}\btype=["']?(?:application\/(?:ld\+)?json|importmap|text\/(?:x-)?template))[^>]{0,500}>([\s\S]*?)(?:<\/script|$)/;
const STYLE = /<style\b[\s\S]*?(?:<\/style|$)/;
const IN_TEMPLATES = anyOf(
  regex("")`\{\{(${HOLE})\}\}`,
  regex("")`\{%(${HOLE})%\}`,
  regex("")`<%(${HOLE})%>`,
  regex("")`<\?(?:php|=)(${HOLE})\?>`,
  /\s(?:(?:[:@#*]|v-)[\w:.[\]-]{0,100}|on[a-z]{1,30}|\[\(?[\w.-]{1,100}\)?\]|\([\w.]{1,100}\))="([^"]*)"/,
);
const IN_BRACES = regex("")`\{(?:[#:@/]\w+)?(${BRACED})\}`;
const FRONT_MATTER = /^---\r?\n([\s\S]*?)\n---/;

const FORMS = regex("gd")`${SCRIPT}|${STYLE}|${IN_TEMPLATES}`;
const FORMS_BY_LANGUAGE: Readonly<Record<string, RegExp>> = {
  Svelte: regex("gd")`${SCRIPT}|${STYLE}|${IN_BRACES}`,
  Astro: regex("gd")`${SCRIPT}|${STYLE}|${FRONT_MATTER}|${IN_BRACES}`,
};

/** The scripts and the expressions in markup, ascending. */
export function* embeddedCodeOf(language: string, source: string): Generator<EmbeddedCode> {
  if (STYLE_SHEETS.test(language) || /^(?:Jupyter|TeX|BibTeX|Roff|Rich|PostScript)/.test(language)) return;
  const isScript = COMPONENTS.test(language);
  for (const { indices } of source.matchAll(FORMS_BY_LANGUAGE[language] ?? FORMS)) {
    const group = indices?.findIndex((range, i) => i > 0 && range) ?? -1;
    const [start, end] = indices?.[group] ?? [];
    if (start === undefined || end === undefined) continue;
    // The language of a template's expressions is seldom one with a grammar.
    yield { start, end, language: group === 1 || isScript ? "TypeScript" : "template" };
  }
}
