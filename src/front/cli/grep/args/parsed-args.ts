// The command line of `grep`, and what it refers to outside itself: the configuration file, pattern files and paths.
import { isUtf8 } from "node:buffer";
import { readFileSync, type Stats, statSync } from "node:fs";
import { DowseError, reasonOf } from "../../../../base/errors.ts";
import { withSlashes } from "../../../../base/platform.ts";
import type { Flag } from "../../../../model/flags.ts";
import { locate } from "../../../../ops/grep/files.ts";
import { decoderFor, encodingProblemOf } from "../../../../text/decode.ts";
import { nativePath } from "../../../../text/paths.ts";
import type { Io } from "../../command.ts";
import { type FlagUse, parseArguments, wholeNumber } from "../../flags/parse.ts";
import { type FlagName, flags } from "./table.ts";

type Use = FlagUse<FlagName>;

const IGNORE_SWITCHES = [
  "no-ignore-dot",
  "no-ignore-exclude",
  "no-ignore-global",
  "no-ignore-parent",
  "no-ignore-vcs",
] as const;
const UNRESTRICTED = [IGNORE_SWITCHES, ["hidden"], ["binary"]] as const;

/** Turning a flag on turns these off. */
const CANCELS: Partial<Record<FlagName, readonly FlagName[]>> = {
  crlf: ["null-data"],
  "null-data": ["crlf"],
  multiline: ["stop-on-nonmatch"],
  "stop-on-nonmatch": ["multiline"],
  "search-zip": ["pre"],
  pre: ["search-zip"],
  passthru: ["after-context", "before-context", "context"],
  "after-context": ["passthru"],
  "before-context": ["passthru"],
  context: ["passthru"],
};

const SIZE_UNITS: Record<string, number> = { "": 1, K: 2 ** 10, M: 2 ** 20, G: 2 ** 30 };

/** A command line of `grep`, with its shorthands spelled out. Of flags that contradict each other, the last counts. */
export class ParsedArgs {
  readonly positionals: string[] = [];
  readonly #uses: Use[] = [];

  constructor(argv: readonly string[]) {
    for (const use of parseArguments(argv, { flags })) {
      if (typeof use === "string") this.positionals.push(use);
      else this.#add(use);
    }
  }

  /** Every use of these flags, in order. */
  all(...names: FlagName[]): Use[] {
    return this.#uses.filter((use) => names.includes(use.name));
  }

  /** The last use of any of these flags, unless that is a negation. */
  last(...names: FlagName[]): Use | undefined {
    const use = this.#uses.findLast((each) => names.includes(each.name));
    return use?.isOn ? use : undefined;
  }

  has(...names: FlagName[]): boolean {
    return this.last(...names) !== undefined;
  }

  /** Undefined if neither the flag nor its negation was given. */
  choice(name: FlagName): boolean | undefined {
    return this.all(name).at(-1)?.isOn;
  }

  text(name: FlagName): string | undefined {
    return this.last(name)?.value;
  }

  texts(name: FlagName): string[] {
    return this.all(name).map((use) => use.value);
  }

  number(name: FlagName): number | undefined {
    const use = this.last(name);
    return use && numberOf(use);
  }

  #add(use: Use): void {
    const { name, isOn } = use;
    const imply = (names: readonly FlagName[], state: boolean, value = ""): void => {
      for (const other of names) this.#uses.push({ name: other, spelling: use.spelling, isOn: state, value });
    };
    // Even a value that a later one overrules must be valid.
    numberOf(use);
    if (name === "no-ignore") imply(IGNORE_SWITCHES, isOn);
    if (name === "server") imply(["all"], true);
    if (name === "pretty") imply(["color", "heading", "line-number"], true, "always");
    if (name === "unrestricted") {
      const step = UNRESTRICTED.at(this.all(name).length);
      if (!step) throw new DowseError("bad-argument", `${use.spelling} may be given at most three times`);
      imply(step, true);
    }
    if (isOn && !(name === "pre" && use.value === "")) imply(CANCELS[name] ?? [], false);
    this.#uses.push(use);
  }
}

/** The value of a flag that takes a number or a size. */
function numberOf({ name, spelling, value }: Use): number | undefined {
  const flag: Flag = flags[name];
  if (flag.value === "NUM") return wholeNumber(spelling, value);
  if (flag.value !== "SIZE") return undefined;
  const match = /^(\d+)([KMG]?)$/.exec(value);
  const size = match ? Number(match[1]) * SIZE_UNITS[match[2]] : Number.NaN;
  if (size < 2 ** 64) return size;
  throw new DowseError("bad-argument", `${spelling} takes a size such as 500, 40K, 2M or 1G, not "${value}"`);
}

export const STDIN = "-";
const MAX_CONFIGURED_ARGUMENTS = 250_000;
const NOT_UTF8 = "patterns must be UTF-8; write other bytes as in (?-u)\\xFF";

/** A path to search. The current directory, when no path was given, is "". */
export interface PathArgument {
  readonly path: string;
  /** Undefined for standard input, for a path with a problem, and for one in the named repositories. */
  readonly stats?: Stats;
  readonly problem?: string;
}

/** The arguments, after those of the configuration file. */
export async function readCommandLine(argv: readonly string[], io: Io): Promise<ParsedArgs> {
  const args = new ParsedArgs(argv);
  const path = io.env.RIPGREP_CONFIG_PATH;
  if (!path || args.has("no-config", "help", "version")) return args;
  let text: string;
  try {
    const bytes = readFileSync(nativePath(locate(io.cwd, path)));
    text = decoderFor(bytes)(bytes, true).toString();
    const problem = encodingProblemOf(text);
    if (problem) throw new Error(problem);
  } catch (error) {
    if (!args.has("no-messages")) await io.stderr.write(`dowse: RIPGREP_CONFIG_PATH: ${path}: ${reasonOf(error)}\n`);
    return args;
  }
  const lines = text.split("\n").map((line) => line.trim());
  const configured = lines.filter((line) => line !== "" && !line.startsWith("#"));
  if (configured.length > MAX_CONFIGURED_ARGUMENTS) {
    throw new DowseError(
      "bad-argument",
      `RIPGREP_CONFIG_PATH: ${path} has more than ${MAX_CONFIGURED_ARGUMENTS} arguments; shorten it, or pass --no-config`,
    );
  }
  return new ParsedArgs([...configured, ...argv]);
}

/** The patterns, and the positional arguments that are left as paths. */
export async function readPatterns(args: ParsedArgs, io: Io): Promise<{ sources: string[]; paths: string[] }> {
  const uses = args.all("regexp", "file");
  const typed = uses.length > 0 ? args.texts("regexp") : args.positionals.slice(0, 1);
  if (!typed.every((source) => source.isWellFormed())) throw new DowseError("bad-regex", NOT_UTF8);
  if (uses.length === 0) {
    const [source, ...paths] = args.positionals;
    if (source === undefined)
      throw new DowseError("bad-argument", "grep needs a pattern: dowse grep PATTERN [PATH...]");
    return { sources: [source], paths };
  }
  const fromStdin = args.texts("file").filter((path) => path === STDIN).length;
  if (fromStdin > 1 || (fromStdin > 0 && args.positionals.includes(STDIN))) {
    throw new DowseError("bad-argument", "standard input can be read only once; put the patterns in a file");
  }
  const lists: string[][] = [];
  for (const { name, value } of uses) lists.push(name === "regexp" ? [value] : await patternsIn(value, args, io));
  return { sources: [...new Set(lists.flat())], paths: args.positionals };
}

async function patternsIn(path: string, args: ParsedArgs, io: Io): Promise<string[]> {
  const pieces: Uint8Array[] = [];
  try {
    if (path === STDIN) for await (const piece of io.stdin()) pieces.push(Buffer.from(piece));
    else pieces.push(readFileSync(nativePath(locate(io.cwd, path))));
  } catch (error) {
    throw new DowseError("not-found", `${path}: ${reasonOf(error)}`, { cause: error });
  }
  const raw = Buffer.concat(pieces);
  const bytes = decoderFor(raw)(raw, true);
  if (!isUtf8(bytes)) {
    throw new DowseError("bad-regex", `${path}: ${NOT_UTF8}`);
  }
  const text = bytes.toString();
  const lines = text.split(/\r?\n/);
  if (lines.at(-1) === "") lines.pop();
  // ripgrep takes these as they are, and so does dowse, but they are seldom meant.
  const blank = lines.length > 1 && !args.has("line-regexp") ? lines.indexOf("") : -1;
  const warning =
    encodingProblemOf(text) ?? (blank >= 0 && `line ${blank + 1} is empty, and so matches every line; remove it`);
  if (warning && !args.has("no-messages", "text", "null-data")) await io.stderr.write(`dowse: ${path}: ${warning}\n`);
  return lines;
}

/** What to search: the paths, or else standard input if `mayReadStdin` and there is any, or else the current directory. */
export function rootsOf(args: ParsedArgs, paths: readonly string[], mayReadStdin: boolean, io: Io): PathArgument[] {
  if (args.has("all")) return (paths.length > 0 ? paths : [""]).map((path) => ({ path }));
  if (paths.length > 0)
    return paths.map((path) => (path === STDIN ? { path } : rootAt(withSlashes(path), locate(io.cwd, path))));
  return [mayReadStdin && io.isStdinReadable ? { path: STDIN } : rootAt("", io.cwd)];
}

function rootAt(path: string, absolute: string): PathArgument {
  try {
    return { path, stats: statSync(nativePath(absolute)) };
  } catch (error) {
    return { path, problem: reasonOf(error) };
  }
}
