// The languages in which patterns can be matched: their grammars, and how a pattern and a file are read in each.

import { DowseError } from "../../base/errors.ts";
import { languageNamed, languageOf } from "../../model/languages.ts";
import type { Dialect, Lexis } from "../dialect.ts";
import { c, cpp as cppDialect, SHOWS_CPP } from "../languages/c.ts";
import { csharp } from "../languages/csharp.ts";
import { go } from "../languages/go.ts";
import { java } from "../languages/java.ts";
import { rust } from "../languages/rust.ts";
import { anyOf, C_COMMENT, DOUBLE_QUOTED, SINGLE_QUOTED } from "../languages/tokens.ts";
import { lex } from "../lexer.ts";
import type { StatementSyntax } from "./run/statements.ts";

// The comments and strings of languages whose definitions are found without a lexer.

export const PYTHON_LEXIS: Lexis = {
  comment: /#[^\r\n]*/,
  string: anyOf(
    /"""(?:[^"\\]+|\\[\s\S]|"(?!""))*(?:""")?/,
    /'{3}(?:[^'\\]+|\\[\s\S]|'(?!''))*(?:'{3})?/,
    DOUBLE_QUOTED,
    SINGLE_QUOTED,
  ),
};

/** A slash opens a regular expression where no operand stands before it. */
const REGEX =
  /\/(?<=(?:[-+*%<>(,=:[&|?{};]|\W!|\b(?:return|typeof|case))\s{0,256}\/)(?:[^/\\[\r\n]|\\.|\[(?:[^\]\\\r\n]|\\.)*\])+\//;

/** Not for JSX, whose text may hold anything. */
const TYPESCRIPT_LEXIS: Lexis = {
  comment: C_COMMENT,
  string: anyOf(DOUBLE_QUOTED, SINGLE_QUOTED, REGEX),
  templates: [{ open: /`/, marks: /\\[\s\S]|(?<hole>\$\{)|(?<close>`)/g }],
};

// The grammar that reads PHP's patterns knows only code, and would take a page's text and scripts for that.

const OPEN_TAG = /<\?(?!xml)/g;
/** A closing tag, and what can hold one without ending the code. A line comment cannot. */
const IN_CODE = anyOf(
  /\?>/,
  /\/\*[\s\S]*?(?:\*\/|$)/,
  /(?:\/\/|#(?!\[))(?:[^\r\n?]+|\?(?!>))*/,
  /'[^'\\]*(?:\\[\s\S][^'\\]*)*'/,
  /"[^"\\]*(?:\\[\s\S][^"\\]*)*"/,
  /<<<[ \t]*["']?(?<label>\w+)["']?(?=\r?\n)[\s\S]*?(?:\n[ \t]*\k<label>\b|$)/,
);
const TOKEN = new RegExp(IN_CODE.source, "g");

function endOfCode(text: string, from: number): number {
  TOKEN.lastIndex = from;
  for (let token = TOKEN.exec(text); token; token = TOKEN.exec(text)) if (token[0] === "?>") return TOKEN.lastIndex;
  return text.length;
}

/** A file with spaces for what lies outside its tags. The text has a character for each byte. */
export function phpCodeOf(text: string): Buffer {
  let code = "";
  while (code.length < text.length) {
    OPEN_TAG.lastIndex = code.length;
    const start = OPEN_TAG.exec(text)?.index ?? text.length;
    code += text.slice(code.length, start).replace(/[^\n]/g, " ") + text.slice(start, endOfCode(text, start));
  }
  return Buffer.from(code, "latin1");
}

/** What stands for `$` while a pattern is parsed, as most grammars allow none in a name. These are ast-grep's. */
export const SIGILS = ["$", "µ", "𐀀"] as const;
export type Sigil = (typeof SIGILS)[number];

export interface PatternSyntax {
  readonly grammar: string;
  readonly sigil: Sigil;
  /** For a pattern that does not parse with the first. */
  readonly otherSigil?: Sigil;
  /** Where a pattern is tried, in this order, with `…` for it. */
  readonly contexts: readonly string[];
  /** Which unnamed tokens are always spelt as a pattern spells them. Some grammars give many spellings one kind. */
  readonly fixedTokens?: RegExp;
  /** Set if its statements can be told apart without parsing. */
  readonly statements?: StatementSyntax;
  /** Set if its code lies within other text: the grammar of a whole file, and a file with that text blanked. */
  readonly page?: { readonly grammar: string; codeOf(latin1: string): Buffer };
}

const KEYWORD = /^[a-z]+$/;
/** Closing brackets and semicolons are left out, as the parser supplies those that are missing. */
const KEYWORD_OR_OPERATOR = /^(?:[a-z]+|[-+*/%=<>!&|^~.,:?(]+)$/;

const plain = (grammar: string, sigil: Sigil, ...contexts: string[]): PatternSyntax => ({
  grammar,
  sigil,
  contexts,
  fixedTokens: KEYWORD_OR_OPERATOR,
});
const loose = (grammar: string, sigil: Sigil): PatternSyntax => ({
  ...plain(grammar, sigil, "…"),
  fixedTokens: KEYWORD,
});

const cut = (
  syntax: PatternSyntax,
  { lexis }: Pick<Dialect, "lexis">,
  ends: Omit<StatementSyntax, "lexis"> = {},
): PatternSyntax => ({
  ...syntax,
  statements: lexis && { lexis, ...ends },
});

const AS_IN_C = { hasDeclarators: true, hasPreprocessor: true };
const IN_C = ["void f(){return …;}", "…", "void f(){…}", "…;"];
const IN_CLASS = ["class C{void f(){return …;}}", "…", "class C{…}", "class C{void f(){…;}}"];
const IN_SCRIPT = ["…", "class C{…}", "({…})"];
const IN_TYPESCRIPT = [...IN_SCRIPT, "type T=…;"];

const cpp = cut(plain("cpp", "𐀀", ...IN_C, "class C{…};"), cppDialect, AS_IN_C);
const kotlin = loose("kotlin", "µ");
const python = cut(
  plain("python", "µ", "…", "{…}", "…\ndef f(): pass", "try: pass\n…"),
  { lexis: PYTHON_LEXIS },
  { areIndented: true },
);

/** By the names of GitHub Linguist. */
const SYNTAXES: Readonly<Record<string, PatternSyntax>> = {
  C: cut(plain("c", "𐀀", ...IN_C), cppDialect, AS_IN_C),
  "C#": cut(plain("csharp", "µ", ...IN_CLASS), csharp, { hasPreprocessor: true }),
  "C++": cpp,
  Cuda: cpp,
  Go: cut(plain("go", "µ", "func _(){…\n}", "…", "var _ …\n"), go, { endAtLines: true }),
  "Gradle Kotlin DSL": kotlin,
  Java: cut(plain("java", "$", ...IN_CLASS), java),
  JavaScript: plain("javascript", "$", ...IN_SCRIPT),
  Kotlin: kotlin,
  // Its keywords come in any case, and only a variable can be assigned to.
  PHP: {
    grammar: "php_only",
    sigil: "µ",
    otherSigil: "$",
    contexts: ["…;", "…", "class C{…}"],
    page: { grammar: "php", codeOf: phpCodeOf },
  },
  Python: python,
  Ruby: loose("ruby", "µ"),
  Rust: cut(plain("rust", "µ", "…", "fn f(){…}", "type T=…;"), rust),
  Scala: loose("scala", "$"),
  Shell: loose("bash", "$"),
  Starlark: python,
  Swift: loose("swift", "µ"),
  TSX: plain("tsx", "$", ...IN_TYPESCRIPT),
  TypeScript: cut(plain("typescript", "$", ...IN_TYPESCRIPT), { lexis: TYPESCRIPT_LEXIS }),
};

export const syntaxOf = (language: string | null): PatternSyntax | undefined => SYNTAXES[language ?? ""];

/** The language with this name, alias or extension, which must have a grammar. */
export function parsedLanguageNamed(name: string): string {
  const language = languageNamed(name);
  if (language && syntaxOf(language)) return language;
  const fault = language ? `there is no grammar for ${language}` : `there is no language named ${name}`;
  throw new DowseError("bad-argument", `${fault}; choose one of ${Object.keys(SYNTAXES).join(", ")}`);
}

// A `.h` file may be C or C++.

export const isHeader = (path: string): boolean => path.endsWith(".h") || path.endsWith(".H");

const showsCpp = (text: Buffer): boolean => SHOWS_CPP.test(text.toString("latin1"));

/** The languages that a file may be in, the likelier first. */
export function languagesOf(path: string, text: Buffer): (string | null)[] {
  if (!isHeader(path)) return [languageOf(path)];
  // Few headers of C show it even in a comment, so few are lexed.
  return showsCpp(text) && c.lexis && showsCpp(lex(text, c.lexis)) ? ["C++", "C"] : ["C", "C++"];
}
