// What the flags ask of the matcher, the searcher and the walk.
import { DowseError } from "../../../../base/errors.ts";
import type { Pattern } from "../../../../model/pattern.ts";
import type { SearchOptions } from "../../../../ops/grep/sink.ts";
import type { TypeChange, WalkOptions } from "../../../../sources/walk.ts";
import type { Format } from "../print/options.ts";
import type { Given } from "./given.ts";
import type { Root } from "./inputs.ts";

const MODES = [
  "json",
  "count",
  "count-matches",
  "files-with-matches",
  "files-without-match",
  "files",
  "type-list",
  "generate",
] as const;
const TYPE_CHANGES = { type: "select", "type-not": "negate", "type-add": "add", "type-clear": "clear" } as const;
/** ripgrep maps files into memory when it is given at most this many, and no directory. */
const MAX_MAPPED_FILES = 10;

export type Mode = Format | "files" | "type-list" | "generate";

export interface Order {
  readonly by: "path" | "modified" | "accessed" | "created";
  readonly isReversed: boolean;
}

/** What becomes of binary files. */
export interface BinaryOptions {
  /** At a NUL in a file that a walk found. One that was named is always searched to its end. */
  readonly atNul: "stop" | "report" | "ignore";
  readonly isMapped: boolean;
}

export function modeOf(given: Given): Mode {
  let mode: Mode = "lines";
  for (const { name, isOn } of given.all(...MODES)) {
    if (isOn) mode = name as Mode;
    else if (mode === "json") mode = "lines";
  }
  if (mode === "count-matches" && given.has("invert-match")) return "count";
  return mode === "count" && given.has("only-matching") ? "count-matches" : mode;
}

export function patternOf(given: Given, sources: readonly string[]): Pattern {
  const engine = given.last("engine", "pcre2", "auto-hybrid-regex");
  if (engine?.name === "pcre2" || engine?.value === "pcre2") {
    const flag = `${engine.spelling} ${engine.value}`.trim();
    const remedy = "drop it if the pattern has no look-around or backreference, or else use ripgrep";
    throw new DowseError("bad-argument", `${flag} is not supported, as dowse has no PCRE2; ${remedy}`);
  }
  const letterCase = given.last("case-sensitive", "ignore-case", "smart-case")?.name;
  const boundary = given.last("word-regexp", "line-regexp")?.name;
  return {
    sources,
    fixedStrings: given.has("fixed-strings"),
    case: letterCase === "ignore-case" ? "insensitive" : letterCase === "smart-case" ? "smart" : "sensitive",
    boundary: boundary && (boundary === "word-regexp" ? "word" : "line"),
    multiline: given.has("multiline"),
    dotAll: given.has("multiline") && given.has("multiline-dotall"),
    crlf: given.has("crlf"),
    nullData: given.has("null-data"),
    noUnicode: given.has("no-unicode", "no-pcre2-unicode"),
  };
}

export function contextOf(given: Given): { before: number; after: number } {
  const both = given.number("context") ?? 0;
  return { before: given.number("before-context") ?? both, after: given.number("after-context") ?? both };
}

export function searchOptionsOf(given: Given, countsLines: boolean): SearchOptions {
  const { before, after } = contextOf(given);
  return {
    before,
    after,
    invert: given.has("invert-match"),
    passthru: given.has("passthru"),
    maxCount: given.number("max-count") ?? Number.POSITIVE_INFINITY,
    stopOnNonmatch: given.has("stop-on-nonmatch"),
    countsLines,
    encoding: encodingOf(given.text("encoding") ?? "auto"),
  };
}

function encodingOf(label: string): string {
  if (label === "auto" || label === "none") return label;
  try {
    return new TextDecoder(label).encoding;
  } catch (cause) {
    const remedy = "use a label such as utf-16le, latin1, gbk or shift_jis";
    throw new DowseError("bad-argument", `unknown encoding "${label}"; ${remedy}`, { cause });
  }
}

export function binaryOptionsOf(given: Given, roots: readonly Root[]): BinaryOptions {
  const flag = given.last("text", "binary")?.name;
  const areFewFiles = roots.length <= MAX_MAPPED_FILES && roots.every((root) => root.stats?.isFile());
  return {
    atNul: flag === "text" || given.has("null-data") ? "ignore" : flag === "binary" ? "report" : "stop",
    isMapped: (given.choice("mmap") ?? areFewFiles) && process.platform !== "darwin",
  };
}

export function typeChangesOf(given: Given): TypeChange[] {
  return given
    .all("type", "type-not", "type-add", "type-clear")
    .map(({ name, value }) => ({ kind: TYPE_CHANGES[name as keyof typeof TYPE_CHANGES], value }));
}

export function walkOptionsOf(given: Given, cwd: string): WalkOptions {
  const ignoreCase = given.has("glob-case-insensitive");
  return {
    cwd,
    hidden: given.has("hidden"),
    follow: given.has("follow"),
    maxDepth: given.number("max-depth"),
    maxFilesize: given.number("max-filesize"),
    oneFileSystem: given.has("one-file-system"),
    noIgnoreDot: given.has("no-ignore-dot"),
    noIgnoreVcs: given.has("no-ignore-vcs"),
    noIgnoreExclude: given.has("no-ignore-exclude"),
    noIgnoreGlobal: given.has("no-ignore-global"),
    noIgnoreParent: given.has("no-ignore-parent"),
    noIgnoreFiles: given.has("no-ignore-files"),
    noRequireGit: given.has("no-require-git"),
    ignoreFiles: given.texts("ignore-file"),
    ignoreFileCaseInsensitive: given.has("ignore-file-case-insensitive"),
    globs: [
      ...given.texts("glob").map((glob) => ({ glob, ignoreCase })),
      ...given.texts("iglob").map((glob) => ({ glob, ignoreCase: true })),
    ],
    types: typeChangesOf(given),
  };
}

/** Undefined for the order of the walk, which is by path. */
export function orderOf(given: Given): Order | undefined {
  const use = given.last("sort", "sortr", "sort-files");
  if (!use || use.name === "sort-files" || use.value === "none") return undefined;
  if (use.name === "sort" && use.value === "path") return undefined;
  return { by: use.value as Order["by"], isReversed: use.name === "sortr" };
}
