import { DowseError } from "../../base/errors.ts";
import { languageNamed } from "../../model/languages.ts";
import type { Dialect } from "../dialect.ts";
import { cpp as cppDialect } from "../languages/c.ts";
import { csharp } from "../languages/csharp.ts";
import { go } from "../languages/go.ts";
import { java } from "../languages/java.ts";
import { rust } from "../languages/rust.ts";
import type { Statements } from "./cuts.ts";
import { phpCodeOf } from "./php-code.ts";
import { PYTHON_LEXIS, TYPESCRIPT_LEXIS } from "./statements/lexis.ts";

/** What stands for `$` while a pattern is parsed, as most grammars allow none in a name. These are ast-grep's. */
export const SIGILS = ["$", "µ", "𐀀"] as const;
export type Sigil = (typeof SIGILS)[number];

export interface Syntax {
  readonly grammar: string;
  readonly sigil: Sigil;
  /** For a pattern that does not parse with the first. */
  readonly otherSigil?: Sigil;
  /** Where a pattern is tried, in this order, with `…` for it. */
  readonly contexts: readonly string[];
  /** Which unnamed tokens are always spelt as a pattern spells them. Some grammars give many spellings one kind. */
  readonly fixedTokens?: RegExp;
  /** Set if its statements can be told apart without parsing. */
  readonly statements?: Statements;
  /** Set if its code lies within other text: the grammar of a whole file, and a file with that text blanked. */
  readonly page?: { readonly grammar: string; codeOf(latin1: string): Buffer };
}

const KEYWORD = /^[a-z]+$/;
/** Closing brackets and semicolons are left out, as the parser supplies those that are missing. */
const KEYWORD_OR_OPERATOR = /^(?:[a-z]+|[-+*/%=<>!&|^~.,:?(]+)$/;

const plain = (grammar: string, sigil: Sigil, ...contexts: string[]): Syntax => ({
  grammar,
  sigil,
  contexts,
  fixedTokens: KEYWORD_OR_OPERATOR,
});
const loose = (grammar: string, sigil: Sigil): Syntax => ({
  ...plain(grammar, sigil, "…"),
  fixedTokens: KEYWORD,
});

const cut = (syntax: Syntax, { lexis }: Pick<Dialect, "lexis">, ends: Omit<Statements, "lexis"> = {}): Syntax => ({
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
const SYNTAXES: Readonly<Record<string, Syntax>> = {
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

export const syntaxOf = (language: string | null): Syntax | undefined => SYNTAXES[language ?? ""];

/** The language with this name, alias or extension, which must have a grammar. */
export function parsedLanguageNamed(name: string): string {
  const language = languageNamed(name);
  if (language && syntaxOf(language)) return language;
  const fault = language ? `there is no grammar for ${language}` : `there is no language named ${name}`;
  throw new DowseError("bad-argument", `${fault}; choose one of ${Object.keys(SYNTAXES).join(", ")}`);
}
