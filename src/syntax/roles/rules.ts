// Where a word is not what its surroundings suggest: the `n` of "\n" is no text, and the `name` of Rust's "{name}" is code.

import type { Node, Tree } from "web-tree-sitter";
import { memoized } from "../../base/memoized.ts";
import { depthChangeOf } from "../lexer.ts";

export type WordRole =
  | "code"
  | "comment"
  | "string"
  | "data"
  | "prose"
  /** A keyword, an escape, a string's prefix or the like, whose spelling the language fixes. */
  | "syntax"
  /** No name of its own, but a part of a longer one, a subtraction, or the letter of `\n` or `%s`. */
  | "none";

/** A whole word of a text. Its strings have a character for each byte. */
export interface Occurrence {
  readonly language: string | null;
  /** The whole text. */
  readonly source: string;
  readonly start: number;
  readonly end: number;
  readonly word: string;
  /** The end of what stands before it on its line, and the next few characters. */
  readonly before: string;
  readonly after: string;
  readonly opensString?: boolean;
  readonly endsString?: boolean;
  /** The smallest node that holds it, if the text was parsed. */
  readonly leaf?: Node;
  /** The text with its comments and strings blanked, if it was lexed. */
  readonly code?: Buffer;
}

/** Returns the right role where the given one is wrong. */
type RoleRule = (occurrence: Occurrence, role: WordRole) => WordRole | false | undefined;

const HYPHENATED = new Set(
  `Clojure,CMake,COBOL,Common Lisp,CSS,Dockerfile,Emacs Lisp,Fennel,fish,HCL,Janet,Just,Less,Makefile,Nix,Nushell,PostCSS,PowerShell,Racket,Raku,Sass,Scheme,SCSS,Shell,Stylus,Tcl,XSLT`.split(
    ",",
  ),
);

export const hasHyphensInNames = (language: string | null): boolean => HYPHENATED.has(language ?? "");

const hyphens: RoleRule = ({ language, word, before, after }, role) => {
  if (role === "code" && !hasHyphensInNames(language)) return word.includes("-") && "none";
  // `parse-config-file` is another name, as `parse_config_file` is. `count-1` is a subtraction.
  const isJoined =
    /[\w\x80-\xff]-$/.test(before) || (word.includes("-") ? /^-[\w\x80-\xff]/ : /^-[A-Za-z_\x80-\xff]/).test(after);
  // A comment's `Content-Type` speaks of a string, which stays.
  return isJoined ? "none" : role === "comment" && word.includes("-") && !hasHyphensInNames(language) && "prose";
};

const endsInEscape = (text: string): boolean => text.endsWith("\\") && (/\\+$/.exec(text)?.[0].length ?? 0) % 2 === 1;

const withinText: RoleRule = ({ word, before, after }, role) => {
  if (role === "code") return undefined;
  if (/[A-Za-z]'$/.test(before) && /^(?:[stdm]|re|ve|ll)$/.test(word)) return "none";
  const isQuoted = role === "string" || role === "data";
  const isEscape = endsInEscape(before) && (word.length === 1 || (isQuoted && /^[a-z]/.test(word)));
  const isFormat =
    (word.length <= 3 && /%(?:\(\w+\)|\[\d+\])?[-+#\d.*]*$/.test(before)) ||
    (word.length === 1 && /\{\w*[!:][^\s{}]*$/.test(before) && after.startsWith("}"));
  if ((isEscape || isFormat) && word.length === 1) return "none";
  if (isEscape || isFormat || (before.endsWith("&") && after.startsWith(";"))) return "syntax";
  if (role !== "comment") return undefined;
  if (before.startsWith("#!/") || (/(?:^|[\s*{])@$/.test(before) && /^[a-z]/.test(word))) return "syntax";
  if (/:\/\/\S*$/.test(before)) return "prose";
  // A string in an example that is run, in a type's `import("./a")`, or in the C above Go's `import "C"`.
  return /(?:[([{=]|[,=:] |#include |^\s*(?='))["'][^"'\s]*$/.test(before) && "string";
};

/** As in `b"…"`, `r#"…"#` and `/…/g`. */
const stringAffixes: RoleRule = ({ word, before, after, opensString, endsString }) =>
  ((opensString && word.length <= 3 && /^#*["']/.test(after)) ||
    (endsString && before.endsWith("/") && /^[dgimosuvxy]+$/.test(word))) &&
  "syntax";

/** The types of nodes that are spelt by the language, though they are named. */
const FIXED =
  /^(?:true|false|null|nil|none|undefined|this|self|super|crate|iota|import|primitive_type|type_conversion|format_specifier|heredoc_(?:beginning|start|end)|\w+_(?:modifier|specifier))$/;

const keywords: RoleRule = ({ leaf, word }, role) =>
  leaf &&
  (FIXED.test(leaf.type) || (role === "code" && !leaf.isNamed && leaf.type.toLowerCase() === word.toLowerCase())) &&
  "syntax";

const preprocessor: RoleRule = ({ before }, role) =>
  role === "code" &&
  (/^\s*#\s*$/.test(before) ? "syntax" : /^\s*#\s*(?:include|import)\s*<[^>]*$/.test(before) && "string");

/** As in `1.f`. */
const numberSuffix: RoleRule = ({ word, before }, role) =>
  role === "code" && word.length === 1 && /(?<![\w.])\d+\.$/.test(before) && "syntax";

/** As in `$"{day:d}"`. */
const csharpFormat: RoleRule = ({ before, after }, role) =>
  role === "code" && /\$@?".*\{[^{}()]+:[^{}()]*$/.test(before) && /^[^{()]*(?:\}|$)/.test(after) && "syntax";

/** How far back a rule looks for the call or the comment that a word is in. */
const LOOKBACK_BYTES = 4096;
const EXAMPLE_OUTPUT = /\/\/ ?(?:unordered )?output:.*(?:\r?\n[ \t]*\/\/.*)*$/i;

/** Comments that tools read: those that name files, tags and commands, and what an example must print. */
const goDirectives: RoleRule = ({ before, source, start }, role) =>
  role === "comment" &&
  (/^\s*\/\/(?:go:(?!linkname )| ?\+build )/.test(before) ||
    EXAMPLE_OUTPUT.test(source.slice(Math.max(0, start - LOOKBACK_BYTES), start))) &&
  "string";

/** As in `std::result::Result`. */
const standardLibrary: RoleRule = ({ before }, role) =>
  role === "code" && /(?<![\w:])(?:::)?std(?:::\w+)*::$/.test(before) && "syntax";

const pythonComments: RoleRule = ({ leaf, before, after }, role) => {
  if (role === "comment") return /#\s*$/.test(before) && after.startsWith(":") && "syntax";
  // A docstring is Python's doc comment, and its examples run.
  return (
    role === "string" &&
    leaf?.parent?.type === "string" &&
    leaf.parent.parent?.type === "expression_statement" &&
    leaf.parent.parent.childCount === 1 &&
    "comment"
  );
};

/** `<label>` and `aria-label` are HTML's words, which JSX passes on as strings. */
const jsx: RoleRule = ({ leaf, word, before }, role) => {
  if (role !== "code" || !leaf) return undefined;
  if (leaf.type.endsWith("identifier") && leaf.text.includes("-")) return leaf.text === word ? "string" : "none";
  return /<\/?$/.test(before) && /^[a-z]/.test(word) && leaf.parent?.type.startsWith("jsx_") && "string";
};

/** Such a word in a command is more likely a program's, as `node` and `install` are, than the name that is renamed. */
const isPlain = (word: string): boolean => /^(?:[A-Z]?[a-z\d]+|[A-Z\d]+)$/.test(word);

const functionsOf = memoized((tree: Tree): Set<string | undefined> => {
  const definitions = tree.rootNode.descendantsOfType("function_definition");
  return new Set(definitions.map((node) => node?.childForFieldName("name")?.text));
});

/** An argument is a string without quotes, unless its command takes the name of a variable or a function. So is a program. */
const shellArguments: RoleRule = ({ leaf, word, before }, role) => {
  if (role !== "code" || leaf?.type !== "word") return undefined;
  if (leaf.parent?.type === "command_name" && isPlain(word) && !functionsOf(leaf.tree).has(word)) return "string";
  const namesCode =
    /^(?:command_name|function_definition|subscript)$/.test(leaf.parent?.type ?? "") ||
    /(?:^|[\s;|&(])(?:read|trap|getopts|mapfile|readarray|let|printf -v|complete)\s[^;|&<>]*$/.test(before);
  return !(namesCode && leaf.text === word) && "string";
};

const BEFORE_VARIABLE =
  /(?:\$\{?|\$\(call |^\s*(?:export|override|define|ifn?def|ARG|ENV)\s+|\b(?:(?:un)?set|option|foreach|function|macro|(?:else)?if)\s*\((?:NOT )?)$/;

/** A build file is mostly commands and paths without quotes, which are strings. */
const buildWords: RoleRule = ({ word, before, after, source, end }, role) => {
  if (role !== "code" || BEFORE_VARIABLE.test(before) || (before.endsWith("$(") && /^[):]/.test(after)))
    return undefined;
  if (/^\s*$/.test(before) && /^[ \t]*[:?+!]*=/.test(source.slice(end, end + 80))) return undefined;
  const isPath = /[/.]$/.test(before) || /^(?:\/|\.\w)/.test(after);
  return (isPath || isPlain(word) || before.split(/["']/).length % 2 === 0) && "string";
};

const FORMATTING_MACRO =
  /(?:(?:format|print|write|panic|assert|unreachable|todo|unimplemented|error|warn|info|debug|trace|log|bail|anyhow|ensure|eyre)\w*!|#\[(?:error|display))\s*$/;

/** Rust's formatting macros take the variable that `{name}` or `{:width$}` names. */
const rustFormat: RoleRule = ({ before, after, start, code }, role) => {
  const isHole = /(?<!\{)(?:\{\{)*\{$/.test(before)
    ? /^[:}]/.test(after)
    : /\{[^{}]*:[^{}]*$/.test(before) && after.startsWith("$");
  if (role !== "string" || !isHole || !code) return undefined;
  let [at, depth, commas] = [start, 0, 0];
  while (depth >= 0 && --at >= Math.max(0, start - LOOKBACK_BYTES)) {
    const char = String.fromCharCode(code[at]);
    depth -= depthChangeOf(char);
    if (char === "," && depth === 0) commas++;
  }
  const [macro] = FORMATTING_MACRO.exec(code.toString("latin1", Math.max(0, at - 32), at)) ?? [];
  return macro !== undefined && !(/^assert_(?:eq|ne)/.test(macro) && commas < 2) && "code";
};

const IN_C = [preprocessor, numberSuffix];

/** By Linguist's names. Each rule sees the role that those before it gave. */
const RULES: Readonly<Record<string, readonly RoleRule[]>> = {
  C: IN_C,
  "C#": [preprocessor, csharpFormat],
  "C++": [...IN_C, standardLibrary],
  CMake: [buildWords],
  Cuda: [...IN_C, standardLibrary],
  Dockerfile: [buildWords],
  Go: [goDirectives],
  Java: [numberSuffix],
  JavaScript: [jsx],
  Makefile: [buildWords],
  "Objective-C": IN_C,
  "Objective-C++": IN_C,
  Python: [pythonComments],
  Rust: [rustFormat, standardLibrary],
  Shell: [shellArguments],
  Starlark: [pythonComments],
  TSX: [jsx],
};

/** The role of an occurrence, given the one that its surroundings suggest. */
export function refinedRole(occurrence: Occurrence, suggested: WordRole): WordRole {
  let role = suggested;
  for (const rule of [...(RULES[occurrence.language ?? ""] ?? []), keywords, stringAffixes, withinText, hyphens]) {
    role = rule(occurrence, role) || role;
    if (role === "syntax" || role === "none") break;
  }
  return role;
}
