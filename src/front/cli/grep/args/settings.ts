// What the flags ask of the matcher, the searcher and the walk.
import { DowseError } from "../../../../base/errors.ts";
import type { Pattern } from "../../../../model/pattern.ts";
import type { SearcherOptions } from "../../../../ops/grep/sink.ts";
import type { TypeChange, WalkOptions } from "../../../../sources/walk.ts";
import type { OutputFormat } from "../print/options.ts";
import type { PathArgument } from "./inputs.ts";
import type { ParsedArgs } from "./parsed-args.ts";
import type { FlagName } from "./table.ts";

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

type GrepMode = OutputFormat | "files" | "type-list" | "generate";

export interface SortOrder {
  readonly by: "path" | "modified" | "accessed" | "created";
  readonly isReversed: boolean;
}

/** How binary files are treated. */
export interface BinaryOptions {
  /** At a NUL in a file that a walk found. One that was named is always searched to its end. */
  readonly atNul: "stop" | "report" | "ignore";
  readonly isMapped: boolean;
}

export function modeOf(args: ParsedArgs): GrepMode {
  let mode: GrepMode = "lines";
  for (const { name, isOn } of args.all(...MODES)) {
    if (isOn) mode = name as GrepMode;
    else if (mode === "json") mode = "lines";
  }
  if (mode === "count-matches" && args.has("invert-match")) return "count";
  return mode === "count" && args.has("only-matching") ? "count-matches" : mode;
}

export function patternOf(args: ParsedArgs, sources: readonly string[]): Pattern {
  const engine = args.last("engine", "pcre2", "auto-hybrid-regex");
  if (engine?.name === "pcre2" || engine?.value === "pcre2") {
    const flag = `${engine.spelling} ${engine.value}`.trim();
    const remedy = "drop it if the pattern has no look-around or backreference, or else use ripgrep";
    throw new DowseError("bad-argument", `${flag} is not supported, as dowse has no PCRE2; ${remedy}`);
  }
  const letterCase = args.last("case-sensitive", "ignore-case", "smart-case")?.name;
  const boundary = args.last("word-regexp", "line-regexp")?.name;
  return {
    sources,
    fixedStrings: args.has("fixed-strings"),
    case: letterCase === "ignore-case" ? "insensitive" : letterCase === "smart-case" ? "smart" : "sensitive",
    boundary: boundary && (boundary === "word-regexp" ? "word" : "line"),
    multiline: args.has("multiline"),
    dotAll: args.has("multiline") && args.has("multiline-dotall"),
    crlf: args.has("crlf"),
    nullData: args.has("null-data"),
    noUnicode: args.has("no-unicode", "no-pcre2-unicode"),
  };
}

export function contextOf(args: ParsedArgs): { before: number; after: number } {
  const both = args.number("context") ?? 0;
  return { before: args.number("before-context") ?? both, after: args.number("after-context") ?? both };
}

export function searchOptionsOf(args: ParsedArgs, countsLines: boolean): SearcherOptions {
  const { before, after } = contextOf(args);
  return {
    before,
    after,
    invert: args.has("invert-match"),
    passthru: args.has("passthru"),
    maxCount: args.number("max-count") ?? Number.POSITIVE_INFINITY,
    stopOnNonmatch: args.has("stop-on-nonmatch"),
    countsLines,
    encoding: encodingOf(args.text("encoding") ?? "auto"),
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

export function binaryOptionsOf(args: ParsedArgs, roots: readonly PathArgument[]): BinaryOptions {
  const flag = args.last("text", "binary")?.name;
  const areFewFiles = roots.length <= MAX_MAPPED_FILES && roots.every((root) => root.stats?.isFile());
  return {
    atNul: flag === "text" || args.has("null-data") ? "ignore" : flag === "binary" ? "report" : "stop",
    isMapped: (args.choice("mmap") ?? areFewFiles) && process.platform !== "darwin",
  };
}

export function typeChangesOf(args: ParsedArgs): TypeChange[] {
  return args
    .all("type", "type-not", "type-add", "type-clear")
    .map(({ name, value }) => ({ kind: TYPE_CHANGES[name as keyof typeof TYPE_CHANGES], value }));
}

export function walkOptionsOf(args: ParsedArgs, cwd: string): WalkOptions {
  const ignoreCase = args.has("glob-case-insensitive");
  return {
    cwd,
    hidden: args.has("hidden"),
    follow: args.has("follow"),
    maxDepth: args.number("max-depth"),
    maxFilesize: args.number("max-filesize"),
    oneFileSystem: args.has("one-file-system"),
    noIgnoreDot: args.has("no-ignore-dot"),
    noIgnoreVcs: args.has("no-ignore-vcs"),
    noIgnoreExclude: args.has("no-ignore-exclude"),
    noIgnoreGlobal: args.has("no-ignore-global"),
    noIgnoreParent: args.has("no-ignore-parent"),
    noIgnoreFiles: args.has("no-ignore-files"),
    noRequireGit: args.has("no-require-git"),
    ignoreFiles: args.texts("ignore-file"),
    ignoreFileCaseInsensitive: args.has("ignore-file-case-insensitive"),
    globs: [
      ...args.texts("glob").map((glob) => ({ glob, ignoreCase })),
      ...args.texts("iglob").map((glob) => ({ glob, ignoreCase: true })),
    ],
    types: typeChangesOf(args),
  };
}

/** Undefined for the order of the walk, which is by path. */
export function orderOf(args: ParsedArgs): SortOrder | undefined {
  const use = args.last("sort", "sortr", "sort-files");
  if (!use || use.name === "sort-files" || use.value === "none") return undefined;
  if (use.name === "sort" && use.value === "path") return undefined;
  return { by: use.value as SortOrder["by"], isReversed: use.name === "sortr" };
}

const NO_BINARY = "binary files are not stored";
const NO_FILES = "it reads stored text, not files";

/** Why each flag cannot work with `--all`, and the values with which it can. */
const REFUSED: Partial<Record<FlagName, readonly [reason: string, ...allowed: string[]]>> = {
  text: [NO_BINARY],
  binary: [NO_BINARY],
  "null-data": [NO_BINARY],
  "search-zip": [NO_BINARY],
  encoding: [NO_FILES, "auto"],
  pre: [NO_FILES, ""],
  follow: ["links are not stored"],
  "ignore-file": ["it applies no ignore files (--glob can leave files out)"],
  sort: ["only the time of the last change is stored", "none", "path", "modified"],
  sortr: ["only the time of the last change is stored", "none", "path", "modified"],
};

/** What the API of a server has no parameter for. */
const NOT_ON_SERVERS = ["files", "stats", "type-add", "type-clear", "max-depth", "max-filesize"] as const;

export function refuseWhatNeedsFiles(args: ParsedArgs): void {
  const unsent = args.has("server") && NOT_ON_SERVERS.map((name) => args.last(name)).find(Boolean);
  if (unsent) {
    const remedy = "choose files with --glob and --type, or list them with `dowse files`";
    throw new DowseError("bad-argument", `${unsent.spelling} does not work with --server; ${remedy}`);
  }
  for (const [name, [reason, ...allowed]] of Object.entries(REFUSED)) {
    const use = args.last(name as FlagName);
    if (!use || (allowed.length > 0 && allowed.includes(use.value))) continue;
    const flag = `${use.spelling} ${use.value ?? ""}`.trim();
    throw new DowseError(
      "bad-argument",
      `${flag} does not work with ${args.last("server")?.spelling ?? "--all"}, as ${reason}`,
    );
  }
}
