import type { FlagTable } from "../../../../model/flags.ts";
import { serverFlag } from "../../command.ts";

const ORDERS = ["none", "path", "modified", "accessed", "created"] as const;

/** ripgrep 15's flags, and `all`, `branch` and `server`. */
export const flags = {
  // What to look for
  regexp: {
    short: "e",
    value: "PATTERN",
    repeats: true,
    help: "A pattern; with this or --file, every positional argument is a path",
  },
  file: { short: "f", value: "FILE", repeats: true, help: "Read patterns from FILE, one a line; - is standard input" },
  "fixed-strings": { short: "F", negation: "no-fixed-strings", help: "Take patterns as text, not as regexes" },
  "case-sensitive": { short: "s", help: "Match case exactly (the default)" },
  "ignore-case": { short: "i", help: "Match in any case" },
  "smart-case": { short: "S", help: "Match in any case unless the pattern has a capital" },
  "word-regexp": { short: "w", help: "Match whole words only" },
  "line-regexp": { short: "x", help: "Match whole lines only" },
  "invert-match": { short: "v", negation: "no-invert-match", help: "Select the lines that do not match" },
  "max-count": { short: "m", value: "NUM", help: "Stop each file after NUM matching lines" },
  "stop-on-nonmatch": { help: "Stop each file at the first other line after a matching one" },
  multiline: { short: "U", negation: "no-multiline", help: "Let a match span lines" },
  "multiline-dotall": { negation: "no-multiline-dotall", help: "With --multiline, let . match a line end" },
  crlf: { negation: "no-crlf", help: "Take CRLF as a line end too" },
  "null-data": { help: "Take NUL as the line end" },
  "no-unicode": { negation: "unicode", help: "Match bytes, with ASCII classes" },
  "no-pcre2-unicode": { negation: "pcre2-unicode", help: "The same as --no-unicode" },
  engine: {
    value: "ENGINE",
    choices: ["default", "pcre2", "auto"],
    help: "The regex engine; auto is the default one, and pcre2 is refused",
  },
  "auto-hybrid-regex": { negation: "no-auto-hybrid-regex", help: "The same as --engine auto" },
  pcre2: { short: "P", negation: "no-pcre2", help: "Refused: dowse has no PCRE2" },

  // How files are read
  text: { short: "a", negation: "no-text", help: "Search binary files as if they were text" },
  binary: { negation: "no-binary", help: "Search binary files, and say which ones match" },
  encoding: {
    short: "E",
    value: "ENCODING",
    negation: "no-encoding",
    help: "Decode files from ENCODING; auto goes by byte order marks, none decodes nothing",
  },
  "search-zip": {
    short: "z",
    negation: "no-search-zip",
    help: "Search compressed files, through gzip, xz and the like",
  },
  pre: { value: "COMMAND", negation: "no-pre", help: "Search what COMMAND prints for each file" },
  "pre-glob": { value: "GLOB", repeats: true, help: "Run --pre only on files that match GLOB" },
  mmap: { negation: "no-mmap", help: "Look for binary data as ripgrep does in a memory map" },

  // Which files
  all: { help: "Search the named repositories; a PATH is then ORG, ORG/NAME or ORG/NAME/DIR" },
  branch: {
    value: "GLOB",
    repeats: true,
    help: "With --all, search these branches and tags; HEAD is each default branch",
  },
  server: serverFlag,
  glob: {
    short: "g",
    value: "GLOB",
    repeats: true,
    help: "Search only files that match GLOB, or with !GLOB leave them out",
  },
  iglob: { value: "GLOB", repeats: true, help: "As --glob, in any case" },
  "glob-case-insensitive": { negation: "no-glob-case-insensitive", help: "Match every --glob in any case" },
  type: { short: "t", value: "TYPE", repeats: true, help: "Search only files of this type" },
  "type-not": { short: "T", value: "TYPE", repeats: true, help: "Leave out files of this type" },
  "type-add": {
    value: "TYPESPEC",
    repeats: true,
    help: "Define or extend a type, as NAME:GLOB or NAME:include:TYPE,TYPE",
  },
  "type-clear": { value: "TYPE", repeats: true, help: "Forget the globs of a type" },
  hidden: { short: ".", negation: "no-hidden", help: "Search hidden files and directories too" },
  follow: { short: "L", negation: "no-follow", help: "Follow symbolic links" },
  unrestricted: { short: "u", repeats: true, help: "Once --no-ignore, twice also --hidden, three times also --binary" },
  "max-depth": { short: "d", value: "NUM", alias: "maxdepth", help: "Go at most NUM directories deep" },
  "max-filesize": { value: "SIZE", help: "Leave out larger files; SIZE may end in K, M or G" },
  "one-file-system": { negation: "no-one-file-system", help: "Stay on the file system of each path" },
  "ignore-file": { value: "FILE", repeats: true, help: "Apply the ignore rules in FILE too" },
  "ignore-file-case-insensitive": {
    negation: "no-ignore-file-case-insensitive",
    help: "Match ignore rules in any case",
  },
  "no-ignore": { negation: "ignore", help: "Apply no ignore files but those of --ignore-file" },
  "no-ignore-dot": { negation: "ignore-dot", help: "Do not apply .ignore and .rgignore" },
  "no-ignore-exclude": { negation: "ignore-exclude", help: "Do not apply .git/info/exclude" },
  "no-ignore-files": { negation: "ignore-files", help: "Do not apply --ignore-file" },
  "no-ignore-global": { negation: "ignore-global", help: "Do not apply git's global ignore file" },
  "no-ignore-parent": { negation: "ignore-parent", help: "Do not apply the ignore files of parent directories" },
  "no-ignore-vcs": { negation: "ignore-vcs", help: "Do not apply any of git's ignore files" },
  "no-require-git": { negation: "require-git", help: "Apply .gitignore outside git repositories too" },

  // What is printed
  count: { short: "c", help: "Print each file's number of matching lines" },
  "count-matches": { help: "Print each file's number of matches" },
  "include-zero": { negation: "no-include-zero", help: "Print counts of zero too" },
  "files-with-matches": { short: "l", help: "Print the paths of files with a match" },
  "files-without-match": { help: "Print the paths of files without a match" },
  json: { negation: "no-json", help: "Print JSON Lines" },
  quiet: { short: "q", help: "Print nothing, and stop at the first match" },
  files: { help: "Print the files that would be searched" },
  "type-list": { help: "Print the file types and their globs" },
  stats: { negation: "no-stats", help: "Print totals at the end" },
  "after-context": { short: "A", value: "NUM", help: "Print NUM lines after each match" },
  "before-context": { short: "B", value: "NUM", help: "Print NUM lines before each match" },
  context: { short: "C", value: "NUM", help: "Print NUM lines before and after each match" },
  passthru: { alias: "passthrough", help: "Print every line, matching or not" },
  "only-matching": { short: "o", help: "Print each match alone" },
  replace: {
    short: "r",
    value: "TEXT",
    help: "Print TEXT for each match, with $1 or $name for groups; no file changes",
  },
  vimgrep: { help: "Print a line for each match, with its line and column" },
  sort: { value: "ORDER", choices: ORDERS, help: "Sort files, ascending; none gives path order too" },
  sortr: { value: "ORDER", choices: ORDERS, help: "Sort files, descending" },
  "sort-files": { negation: "no-sort-files", help: "The same as --sort path" },

  // How it is printed
  "line-number": { short: "n", help: "Print line numbers (the default on a terminal)" },
  "no-line-number": { short: "N", help: "Print no line numbers" },
  column: { negation: "no-column", help: "Print the column of each line's first match, in bytes" },
  "byte-offset": { short: "b", negation: "no-byte-offset", help: "Print the offset of each line in its file" },
  "with-filename": { short: "H", help: "Print paths, even for one file" },
  "no-filename": { short: "I", help: "Print no paths" },
  heading: { negation: "no-heading", help: "Print each path once, above its lines (the default on a terminal)" },
  pretty: { short: "p", help: "The same as --color always --heading --line-number" },
  null: { short: "0", help: "Print a NUL after each path" },
  trim: { negation: "no-trim", help: "Drop white space at the start of lines" },
  "max-columns": { short: "M", value: "NUM", help: "Leave out lines of more than NUM bytes" },
  "max-columns-preview": { negation: "no-max-columns-preview", help: "Print the start of lines that are too long" },
  color: { value: "WHEN", choices: ["never", "auto", "always", "ansi"], help: "When to use colour" },
  colors: { value: "SPEC", repeats: true, help: "Change a colour, as in match:fg:blue or path:style:bold" },
  "hyperlink-format": {
    value: "FORMAT",
    help: "Make paths links: default, vscode, kitty, or a form such as file://{host}{path}",
  },
  "hostname-bin": { value: "COMMAND", help: "The program that prints the {host} of links" },
  "path-separator": { value: "SEPARATOR", help: "The byte that is printed for / in paths" },
  "context-separator": {
    value: "SEPARATOR",
    negation: "no-context-separator",
    help: "The line between groups of context",
  },
  "field-match-separator": { value: "SEPARATOR", help: "What follows the path and numbers of a matching line" },
  "field-context-separator": { value: "SEPARATOR", help: "What follows the path and numbers of a context line" },

  // Messages
  "no-messages": { negation: "messages", help: "Say nothing of files that cannot be read" },
  "no-ignore-messages": { negation: "ignore-messages", help: "Say nothing of faulty ignore files" },
  debug: { help: "Say for each directory whether an index served it" },
  trace: { help: "The same as --debug" },
  "no-config": { help: "Do not read the file that RIPGREP_CONFIG_PATH names" },
  help: { short: "h", help: "Print this help" },
  version: { short: "V", help: "Print the version" },
  "pcre2-version": { help: "Say that there is no PCRE2, and exit with 1" },
  generate: {
    value: "KIND",
    choices: ["man", "complete-bash", "complete-zsh", "complete-fish", "complete-powershell"],
    help: "Refused: use dowse completions",
  },

  // These only tune ripgrep
  threads: { short: "j", value: "NUM", help: "Accepted; dowse uses all cores" },
  "line-buffered": { negation: "no-line-buffered", help: "Accepted; output is never held back for more input" },
  "block-buffered": { negation: "no-block-buffered", help: "Accepted; output is written in blocks anyway" },
  "regex-size-limit": { value: "SIZE", help: "Accepted; dowse has its own limit" },
  "dfa-size-limit": { value: "SIZE", help: "Accepted; dowse has its own limit" },
} as const satisfies FlagTable;

export type FlagName = keyof typeof flags;
