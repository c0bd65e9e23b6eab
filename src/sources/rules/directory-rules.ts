import { readFileSync } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { reasonOf } from "../../base/errors.ts";
import { withSlashes } from "../../base/platform.ts";
import { nativePath } from "../../text/paths.ts";
import type { DirectoryEntry, RuleFiles } from "../entries.ts";
import { parseIgnoreFile, parseRule } from "../glob.ts";
import type { IgnoreOptions, OnProblem, WalkOptions } from "../options.ts";
import { gitLinkOf, globalExcludesPath, sharedDirOf } from "../work-tree.ts";
import { compileTypes } from "./file-types.ts";
import { compileRules, type GlobRule, type GlobState, type GlobVerdict } from "./glob-set.ts";

/** The entries of a directory that change the rules for all that is below it. */
export const RULE_NAMES: readonly string[] = [".rgignore", ".ignore", ".gitignore", ".git", ".jj"];

/** Kinds of ignore file, strongest first. Within a kind the nearest file wins. */
const [RGIGNORE, IGNORE, GITIGNORE, EXCLUDE] = [0, 1, 2, 3];

interface Layer {
  readonly kind: number;
  readonly state: GlobState;
}

/** The ignore files of one directory and those above it. */
interface IgnoreStack {
  /** Strongest first. */
  readonly layers: readonly Layer[];
  /** Whether git's ignore files count here. */
  readonly usesGit: boolean;
}

/** What a walk needs in order to read the ignore files that it meets. */
export interface IgnoreSources {
  readonly options: IgnoreOptions;
  readonly files: RuleFiles;
  readonly onProblem: OnProblem;
}

/** Rules that are anchored at the working directory. */
export interface AnchoredRules {
  /** The user's global excludes. */
  readonly global: GlobState | undefined;
  /** The files of `--ignore-file`, strongest first. */
  readonly named: readonly GlobState[];
}

/** What the parents of a real, absolute path say about its entries. */
function stackAbove(dir: string, sources: IgnoreSources): IgnoreStack {
  const { noIgnoreParent, noRequireGit = false } = sources.options;
  const parent = dirname(dir);
  if (parent === dir) return { layers: [], usesGit: noRequireGit };
  const stack = withFilesOf(
    stackAbove(parent, sources),
    parent,
    noIgnoreParent ? [".git", ".jj"] : RULE_NAMES,
    sources,
  );
  const name = dir.slice(parent.endsWith(sep) ? parent.length : parent.length + 1);
  return noIgnoreParent ? { layers: [], usesGit: stack.usesGit } : descend(stack, name);
}

/** Adds a directory's own files. `names` are those of `RULE_NAMES` that it may hold. */
function withFilesOf(stack: IgnoreStack, dir: string, names: readonly string[], sources: IgnoreSources): IgnoreStack {
  if (names.length === 0) return stack;
  const { noIgnoreDot, noIgnoreVcs, noIgnoreExclude, noRequireGit } = sources.options;
  const exists = (name: string) => names.includes(name) && sources.files.stat(`${dir}/${name}`) !== undefined;
  const isRepository = !noIgnoreVcs && !noRequireGit && (exists(".git") || exists(".jj"));
  const usesGit = stack.usesGit || isRepository;
  const layers: Layer[] = [];
  const include = (kind: number, name: string, path = `${dir}/${name}`) => {
    const state = names.includes(name) && load(path, sources);
    if (state) layers.push({ kind, state });
  };
  if (!noIgnoreDot) {
    include(RGIGNORE, ".rgignore");
    include(IGNORE, ".ignore");
  }
  if (!noIgnoreVcs && usesGit) {
    include(GITIGNORE, ".gitignore");
    if (!noIgnoreExclude && exists(".git")) include(EXCLUDE, ".git", excludePathOf(dir, sources));
  }
  // A repository is not subject to the git files of the one around it.
  layers.push(...stack.layers.filter(({ kind }) => !isRepository || kind < GITIGNORE));
  return { layers: layers.sort((a, b) => a.kind - b.kind), usesGit };
}

/** ripgrep follows a `.git` file only to a linked work tree's repository, and only while it requires git. */
function excludePathOf(dir: string, { options, files }: IgnoreSources): string {
  const link = options.noRequireGit ? undefined : gitLinkOf(files, dir);
  const shared = link && sharedDirOf(files, resolve(options.cwd, link));
  return `${shared || `${dir}/.git`}/info/exclude`;
}

function load(path: string, { options, files, onProblem }: IgnoreSources): GlobState | undefined {
  const bytes = files.read(path);
  const report = (reason: string) => onProblem({ kind: "ignore-file", path, reason });
  return bytes && parseIgnoreFile(bytes, { ignoreCase: options.ignoreFileCaseInsensitive }, report);
}

export function readAnchoredRules(sources: IgnoreSources): AnchoredRules {
  const { options, files, onProblem } = sources;
  const usesGlobal = !options.noIgnoreVcs && !options.noIgnoreGlobal;
  const global = usesGlobal ? load(globalExcludesPath(files, options.cwd), sources) : undefined;
  return { global, named: readNamed(options, onProblem) };
}

/** As in ripgrep, files that are given by name always heed case. */
function readNamed(options: IgnoreOptions, onProblem: OnProblem): GlobState[] {
  const paths = options.noIgnoreFiles ? [] : (options.ignoreFiles ?? []);
  const states = paths.flatMap((path) => {
    const report = (reason: string) => onProblem({ kind: "ignore-file", path, reason });
    try {
      return parseIgnoreFile(readFileSync(nativePath(resolve(options.cwd, path))), {}, report) ?? [];
    } catch (error) {
      report(reasonOf(error));
      return [];
    }
  });
  return states.reverse();
}

/** The same files as they apply inside a subdirectory. */
function descend({ layers, usesGit }: IgnoreStack, name: string): IgnoreStack {
  const below = layers.map(({ kind, state }) => ({ kind, state: state.after(name).after("/") }));
  return { layers: below.filter(({ state }) => state.isAlive), usesGit };
}

/** The verdict of the first set of rules that has one. */
export function firstVerdict(
  states: readonly GlobState[],
  name: string,
  isDirectory: boolean,
): GlobVerdict | undefined {
  for (const state of states) {
    const verdict = state.judge(name, isDirectory);
    if (verdict) return verdict;
  }
  return undefined;
}

/** What holds for a whole walk. */
export interface WalkRules {
  readonly cwd: string;
  readonly hidden: boolean;
  readonly globs: GlobState | undefined;
  /** With a glob that selects, a file that no glob matches is left out. */
  readonly globsSelect: boolean;
  readonly types: GlobState | undefined;
  /** Without these, ignore files play no part. */
  readonly ignores?: IgnoreSources & AnchoredRules;
}

export function compileFilters({ cwd, hidden = false, globs = [], types = [] }: WalkOptions): WalkRules {
  // A glob is a line of an ignore file with the opposite meaning.
  const rules = globs
    .flatMap(({ glob, ignoreCase }) => parseRule(glob, { ignoreCase }) ?? [])
    .map((rule): GlobRule => ({ ...rule, verdict: rule.verdict === "include" ? "exclude" : "include" }));
  return {
    cwd,
    hidden,
    globs: rules.length > 0 ? compileRules(rules) : undefined,
    globsSelect: rules.some((rule) => rule.verdict === "include"),
    types: compileTypes(types),
  };
}

/** A directory, by its absolute path and as it is shown. */
export interface DirectoryLocation {
  readonly absolute: string;
  /** What ripgrep prints before its entries: the path as typed and what follows it, with a final slash. */
  readonly shown: string;
}

/** A shown path as rules that are anchored at the working directory see it. */
export function seenFrom(cwd: string, shown: string): string {
  const path = shown.replace(/^(\.\/){1,2}/, "");
  return path.startsWith(withSlashes(cwd)) ? path.slice(cwd.length).replace(/^\//, "") : path;
}

/** Decides which entries of one directory ripgrep takes. */
export class DirectoryRules {
  readonly location: DirectoryLocation;
  readonly #walk: WalkRules;
  readonly #stack: IgnoreStack | undefined;
  readonly #ignores: GlobState[];
  readonly #globs: GlobState | undefined;

  /** The rules where a walk starts. The location's absolute path must be real. */
  static at(location: DirectoryLocation, walk: WalkRules): DirectoryRules {
    return new DirectoryRules(location, walk, walk.ignores && stackAbove(location.absolute, walk.ignores), RULE_NAMES);
  }

  private constructor(
    location: DirectoryLocation,
    walk: WalkRules,
    above: IgnoreStack | undefined,
    names: readonly string[],
  ) {
    const { cwd, globs, ignores } = walk;
    const anchored = (state: GlobState) => state.after(seenFrom(cwd, location.shown));
    this.location = location;
    this.#walk = walk;
    this.#stack = above && ignores && withFilesOf(above, location.absolute, names, ignores);
    this.#ignores = this.#stack?.layers.map(({ state }) => state) ?? [];
    if (ignores?.global && this.#stack?.usesGit) this.#ignores.push(anchored(ignores.global));
    if (ignores) this.#ignores.push(...ignores.named.map(anchored));
    this.#globs = globs && anchored(globs);
  }

  /** The rules of a subdirectory. Its entries, if they are at hand, spare looking for ignore files. */
  enter(name: string, entries?: readonly DirectoryEntry[]): DirectoryRules {
    const location = { absolute: `${this.location.absolute}/${name}`, shown: `${this.location.shown}${name}/` };
    return new DirectoryRules(location, this.#walk, this.#stack && descend(this.#stack, name), ruleNamesAmong(entries));
  }

  admits(name: string, isDirectory: boolean): boolean {
    const verdict = this.judge(name, isDirectory);
    return verdict ? verdict === "include" : this.#walk.hidden || !isHidden(name);
  }

  /** What a rule says about an entry, if any does. */
  judge(name: string, isDirectory: boolean): GlobVerdict | undefined {
    const byGlob = this.#globs?.judge(name, isDirectory);
    if (byGlob) return byGlob;
    if (this.#walk.globsSelect && !isDirectory) return "exclude";
    const byFile = firstVerdict(this.#ignores, name, isDirectory);
    if (byFile === "exclude" || isDirectory) return byFile;
    return this.#walk.types?.judge(hasName(name) ? name : "", false) ?? byFile;
  }
}

/** ripgrep takes whatever ends in a dot for `.` or `..`, which is neither hidden nor of any type. */
const hasName = (name: string): boolean => !name.endsWith(".");
export const isHidden = (name: string): boolean => name[0] === "." && hasName(name);

/** Those of `RULE_NAMES` that a directory may hold: all, if its entries are not at hand. */
export function ruleNamesAmong(entries: readonly DirectoryEntry[] | undefined): readonly string[] {
  if (!entries) return RULE_NAMES;
  const names: string[] = [];
  for (const { name } of entries) if (name[0] === "." && RULE_NAMES.includes(name)) names.push(name);
  return names;
}
