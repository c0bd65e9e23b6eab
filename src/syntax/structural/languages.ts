import { DowseError } from "../../model/errors.ts";
import { languageNamed } from "../../model/languages.ts";

/** What stands for `$` while a pattern is parsed, as most grammars allow none in a name. These are ast-grep's. */
export const SIGILS = ["$", "µ", "𐀀"] as const;

export interface Syntax {
  readonly grammar: string;
  readonly sigil: (typeof SIGILS)[number];
  /** Where a pattern is tried, in this order, with `…` for it. */
  readonly contexts: readonly string[];
  /** Which unnamed tokens are always spelt as a pattern spells them. Some grammars give many spellings one kind. */
  readonly fixedTokens?: RegExp;
}

const KEYWORD = /^[a-z]+$/;
/** Closing brackets and semicolons are left out, as the parser supplies those that are missing. */
const KEYWORD_OR_OPERATOR = /^(?:[a-z]+|[-+*/%=<>!&|^~.,:?(]+)$/;

const plain = (grammar: string, sigil: Syntax["sigil"], ...contexts: string[]): Syntax => ({
  grammar,
  sigil,
  contexts,
  fixedTokens: KEYWORD_OR_OPERATOR,
});
const loose = (grammar: string, sigil: Syntax["sigil"]): Syntax => ({
  ...plain(grammar, sigil, "…"),
  fixedTokens: KEYWORD,
});

const IN_C = ["void f(){return …;}", "…", "void f(){…}"];
const IN_CLASS = ["…", "class C{…}", "class C{void f(){…;}}", "class C{void f(){return …;}}"];
const IN_SCRIPT = ["…", "class C{…}", "({…})"];

const cpp = plain("cpp", "𐀀", ...IN_C, "class C{…};");
const kotlin = loose("kotlin", "µ");
const python = plain("python", "µ", "…", "{…}", "…\ndef f(): pass");

/** By the names of GitHub Linguist. */
const SYNTAXES: Readonly<Record<string, Syntax>> = {
  C: plain("c", "𐀀", ...IN_C),
  "C#": plain("csharp", "µ", ...IN_CLASS),
  "C++": cpp,
  Cuda: cpp,
  Go: plain("go", "µ", "func _(){…\n}", "…", "…\n", "var _ …\n"),
  "Gradle Kotlin DSL": kotlin,
  Java: plain("java", "$", ...IN_CLASS),
  JavaScript: plain("javascript", "$", ...IN_SCRIPT),
  Kotlin: kotlin,
  // Its keywords come in any case.
  PHP: { grammar: "php_only", sigil: "µ", contexts: ["…;", "…", "class C{…}"] },
  Python: python,
  Ruby: loose("ruby", "µ"),
  Rust: plain("rust", "µ", "…", "fn f(){…}", "type T=…;"),
  Scala: loose("scala", "$"),
  Shell: loose("bash", "$"),
  Starlark: python,
  Swift: loose("swift", "µ"),
  TSX: plain("tsx", "$", ...IN_SCRIPT),
  TypeScript: plain("typescript", "$", ...IN_SCRIPT),
};

export const syntaxOf = (language: string | null): Syntax | undefined => SYNTAXES[language ?? ""];

/** The language with this name, alias or extension, which must have a grammar. */
export function parsedLanguageNamed(name: string): string {
  const language = languageNamed(name);
  if (language && syntaxOf(language)) return language;
  const fault = language ? `there is no grammar for ${language}` : `there is no language named ${name}`;
  throw new DowseError("bad-argument", `${fault}; choose one of ${Object.keys(SYNTAXES).join(", ")}`);
}
