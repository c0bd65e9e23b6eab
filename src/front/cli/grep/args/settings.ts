// What the flags ask of the matcher, the searcher, the walk and the printer.

import { spawnSync } from "node:child_process";
import { hostname } from "node:os";
import { DowseError } from "../../../../base/errors.ts";
import { programPath } from "../../../../base/platform.ts";
import { newJobId } from "../../../../base/pool/task.ts";
import type { Dowse } from "../../../../engine/dowse.ts";
import type { Pattern } from "../../../../model/pattern.ts";
import type { SearcherOptions } from "../../../../ops/grep/sink.ts";
import { Submatches } from "../../../../ops/grep/submatches.ts";
import type { WalkOptions } from "../../../../sources/options.ts";
import type { TypeChange } from "../../../../sources/rules/file-types.ts";
import { FileSelector } from "../../../../sources/walk.ts";
import type { Io } from "../../command.ts";
import { type LinkFormat, NO_COLORS, type OutputFormat, type PrintOptions, paletteOf } from "../print/options.ts";
import { linkFormatOf } from "../print/path-label.ts";
import { converterOf } from "../run/converters.ts";
import { Messages } from "../run/messages.ts";
import type { GrepTargets, SortOrder } from "../run/roots.ts";
import type { ScannerOptions } from "../run/scanner.ts";
import { type ParsedArgs, type PathArgument, STDIN } from "./parsed-args.ts";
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

export function modeOf(args: ParsedArgs): GrepMode {
  let mode: GrepMode = "lines";
  for (const { name, isOn } of args.all(...MODES)) {
    if (isOn) mode = name as GrepMode;
    else if (mode === "json") mode = "lines";
  }
  if (mode === "count-matches" && args.has("invert-match")) return "count";
  return mode === "count" && args.has("only-matching") ? "count-matches" : mode;
}

function patternOf(args: ParsedArgs, sources: readonly string[]): Pattern {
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

function contextOf(args: ParsedArgs): { before: number; after: number } {
  const both = args.number("context") ?? 0;
  return { before: args.number("before-context") ?? both, after: args.number("after-context") ?? both };
}

function searchOptionsOf(args: ParsedArgs, { lineNumber, format }: PrintOptions): SearcherOptions {
  const { before, after } = contextOf(args);
  return {
    before,
    after,
    invert: args.has("invert-match"),
    passthru: args.has("passthru"),
    maxCount: args.number("max-count") ?? Number.POSITIVE_INFINITY,
    stopOnNonmatch: args.has("stop-on-nonmatch"),
    countsLines: lineNumber && (format === "lines" || format === "json"),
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

/** Undefined if no line could be selected. */
export function scannerOptionsOf(
  args: ParsedArgs,
  sources: string[],
  targets: GrepTargets,
  print: PrintOptions,
): ScannerOptions | undefined {
  const { io, roots } = targets;
  const search = searchOptionsOf(args, print);
  const pattern = patternOf(args, sources);
  const converter = converterOf(args);
  // Other programs must run with the caller's limits, umask and terminal.
  if (converter) io.leaveToCaller?.();
  if (search.maxCount === 0 || (sources.length === 0 && !search.invert)) return undefined;
  const flag = args.last("text", "binary")?.name;
  const atNul = flag === "text" || args.has("null-data") ? "ignore" : flag === "binary" ? "report" : "stop";
  const areFewFiles = roots.length <= MAX_MAPPED_FILES && roots.every((root) => root.stats?.isFile());
  const isMapped = (args.choice("mmap") ?? areFewFiles) && process.platform !== "darwin";
  const job = { id: newJobId(), pattern, search, print, outputFile: io.stdout.file };
  return { ...targets, job, submatches: new Submatches(pattern), binary: { atNul, isMapped }, converter };
}

export function grepTargetsOf(args: ParsedArgs, roots: PathArgument[], io: Io, dowse: Dowse): GrepTargets {
  const walk = walkOptionsOf(args, io.cwd);
  const named = args.has("all") ? { ...walk, branches: args.texts("branch") } : undefined;
  const selector = new FileSelector(walk);
  const messages = new Messages(args, io.stderr);
  return { roots, selector, named, server: args.text("server"), order: orderOf(args), messages, io, dowse };
}

export function typeChangesOf(args: ParsedArgs): TypeChange[] {
  return args
    .all("type", "type-not", "type-add", "type-clear")
    .map(({ name, value }) => ({ kind: TYPE_CHANGES[name as keyof typeof TYPE_CHANGES], value }));
}

function walkOptionsOf(args: ParsedArgs, cwd: string): WalkOptions {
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
function orderOf(args: ParsedArgs): SortOrder | undefined {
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

// What the flags, the terminal and the paths ask of the printer.

const ESCAPES: Record<string, string> = { "0": "\0", "\\": "\\", n: "\n", r: "\r", t: "\t" };

export function printOptionsOf(
  args: ParsedArgs,
  format: OutputFormat,
  roots: readonly PathArgument[],
  io: Io,
): PrintOptions {
  const { isTerminal } = io.stdout;
  const perMatch = args.has("vimgrep");
  const column = args.choice("column") ?? perMatch;
  const heading = !perMatch && (args.choice("heading") ?? isTerminal);
  const isOneFile = !args.has("all") && roots.length === 1 && !roots[0].stats?.isDirectory();
  const numbering = args.last("line-number", "no-line-number");
  const naming = args.last("with-filename", "no-filename");
  const isNumberedAnyway =
    format === "json" || column || perMatch || (isTerminal && !(isOneFile && roots[0].path === STDIN));
  const groupSeparator =
    args.choice("context-separator") === false ? undefined : unescaped(args.text("context-separator") ?? "--");
  const { before, after } = contextOf(args);
  // Not spread: that gives each result a shape of its own, and the printer would be compiled anew for each query.
  const { palette, link } = decorationOf(args, io);
  return {
    palette,
    link,
    format,
    quiet: args.has("quiet"),
    keepsStats: format === "json" || args.has("stats"),
    includeZero: args.has("include-zero"),
    cwd: io.cwd,
    withPath: naming ? naming.name === "with-filename" : perMatch || !isOneFile,
    heading,
    lineNumber: numbering ? numbering.name === "line-number" : isNumberedAnyway,
    column,
    byteOffset: args.has("byte-offset"),
    onlyMatching: args.has("only-matching"),
    perMatch,
    replacement: args.text("replace"),
    trim: args.has("trim"),
    maxColumns: args.number("max-columns") || Number.POSITIVE_INFINITY,
    previewsLongLines: args.has("max-columns-preview"),
    isInverted: args.has("invert-match"),
    nullAfterPath: args.has("null"),
    pathSeparator: pathSeparatorOf(args.text("path-separator") ?? ""),
    matchSeparator: unescaped(args.text("field-match-separator") ?? ":"),
    contextSeparator: unescaped(args.text("field-context-separator") ?? "-"),
    groupSeparator,
    fileSeparator: heading ? unescaped("") : before + after > 0 ? groupSeparator : undefined,
  };
}

function decorationOf(args: ParsedArgs, io: Io): Pick<PrintOptions, "palette" | "link"> {
  const when = args.text("color") ?? "auto";
  const { TERM, NO_COLOR } = io.env;
  const isCapable = TERM === undefined ? process.platform === "win32" : TERM !== "dumb";
  const canColor = io.stdout.isTerminal && isCapable && NO_COLOR === undefined;
  const isColored = when === "auto" ? canColor : when !== "never";
  const specs = args.texts("colors");
  // Both are read even where they do not show, so that a mistake is an error in a pipe too.
  const palette = isColored || specs.length > 0 ? paletteOf(specs) : NO_COLORS;
  const link = args.has("all") ? undefined : linkOf(args, io);
  return isColored ? { palette, link } : { palette: NO_COLORS, link: undefined };
}

function linkOf(args: ParsedArgs, { cwd, env }: Io): LinkFormat | undefined {
  const program = args.text("hostname-bin");
  const ask = (name: string): string | undefined =>
    spawnSync(programPath(name, env), { cwd, env, encoding: "utf8", windowsHide: true }).stdout?.trim();
  return linkFormatOf(args.text("hyperlink-format") ?? "", {
    host: () => (program && ask(program)) || hostname(),
    wslprefix: () => (env.WSL_DISTRO_NAME ? `wsl$/${env.WSL_DISTRO_NAME}` : ""),
  });
}

function pathSeparatorOf(text: string): number | undefined {
  const bytes = unescaped(text);
  if (bytes.length > 1) throw new DowseError("bad-argument", `--path-separator takes one byte, not "${text}"`);
  return bytes.at(0);
}

/** The bytes of a separator, in which `\t`, `\n`, `\r`, `\0`, `\\` and `\xFF` are escapes. */
function unescaped(text: string): Uint8Array {
  const bytes = Buffer.from(text)
    .toString("latin1")
    .replace(/\\(?:x([\da-fA-F]{2})|([0\\nrt]))/g, (_, hex?: string, char = "") =>
      hex ? String.fromCharCode(Number.parseInt(hex, 16)) : ESCAPES[char],
    );
  // Not a slice of Node's shared pool, all of which would be copied to a worker.
  return new Uint8Array(Buffer.from(bytes, "latin1"));
}
