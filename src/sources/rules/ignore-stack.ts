import { readFileSync } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { reasonOf } from "../../base/errors.ts";
import { nativePath } from "../../text/paths.ts";
import type { IgnoreOptions, OnProblem } from "../options.ts";
import { gitLinkOf, globalExcludesPath, sharedDirOf } from "../work-tree.ts";
import type { GlobState, GlobVerdict } from "./glob-set.ts";
import { parseIgnoreFile, type RuleFiles } from "./ignore-file.ts";

/** The entries of a directory that change the rules for all that is below it. */
export const RULE_NAMES: readonly string[] = [".rgignore", ".ignore", ".gitignore", ".git", ".jj"];

/** Kinds of ignore file, strongest first. Within a kind the nearest file wins. */
const [RGIGNORE, IGNORE, GITIGNORE, EXCLUDE] = [0, 1, 2, 3];

interface Layer {
  readonly kind: number;
  readonly state: GlobState;
}

/** The ignore files of one directory and those above it. */
export interface IgnoreStack {
  /** Strongest first. */
  readonly layers: readonly Layer[];
  /** Whether git's ignore files count here. */
  readonly usesGit: boolean;
}

/** Rules that are anchored at the working directory. */
export interface AnchoredRules {
  /** The user's global excludes. */
  readonly global: GlobState | undefined;
  /** The files of `--ignore-file`, strongest first. */
  readonly named: readonly GlobState[];
}

/** Reads the ignore files that one walk meets. */
export class IgnoreReader {
  readonly anchored: AnchoredRules;
  private readonly options: IgnoreOptions;
  private readonly files: RuleFiles;
  private readonly onProblem: OnProblem;

  constructor(options: IgnoreOptions, anchored: AnchoredRules, files: RuleFiles, onProblem: OnProblem) {
    this.options = options;
    this.anchored = anchored;
    this.files = files;
    this.onProblem = onProblem;
  }

  /** What the parents of a real, absolute path say about its entries. */
  above(dir: string): IgnoreStack {
    const parent = dirname(dir);
    if (parent === dir) return { layers: [], usesGit: Boolean(this.options.noRequireGit) };
    const { noIgnoreParent } = this.options;
    const stack = this.add(this.above(parent), parent, noIgnoreParent ? [".git", ".jj"] : RULE_NAMES);
    const name = dir.slice(parent.endsWith(sep) ? parent.length : parent.length + 1);
    return noIgnoreParent ? { layers: [], usesGit: stack.usesGit } : descend(stack, name);
  }

  /** Adds a directory's own files. `names` are those of `RULE_NAMES` that it may hold. */
  add(stack: IgnoreStack, dir: string, names: readonly string[]): IgnoreStack {
    if (names.length === 0) return stack;
    const { noIgnoreDot, noIgnoreVcs, noIgnoreExclude, noRequireGit } = this.options;
    const exists = (name: string) => names.includes(name) && this.files.stat(`${dir}/${name}`) !== undefined;
    const isRepository = !noIgnoreVcs && !noRequireGit && (exists(".git") || exists(".jj"));
    const usesGit = stack.usesGit || isRepository;
    const layers: Layer[] = [];
    const include = (kind: number, name: string, path = `${dir}/${name}`) => {
      const state = names.includes(name) && load(path, this.options, this.files, this.onProblem);
      if (state) layers.push({ kind, state });
    };
    if (!noIgnoreDot) {
      include(RGIGNORE, ".rgignore");
      include(IGNORE, ".ignore");
    }
    if (!noIgnoreVcs && usesGit) {
      include(GITIGNORE, ".gitignore");
      if (!noIgnoreExclude && exists(".git")) include(EXCLUDE, ".git", this.excludePath(dir));
    }
    // A repository is not subject to the git files of the one around it.
    layers.push(...stack.layers.filter(({ kind }) => !isRepository || kind < GITIGNORE));
    return { layers: layers.sort((a, b) => a.kind - b.kind), usesGit };
  }

  /** ripgrep follows a `.git` file only to a linked work tree's repository, and only while it requires git. */
  private excludePath(dir: string): string {
    const link = this.options.noRequireGit ? undefined : gitLinkOf(this.files, dir);
    const shared = link && sharedDirOf(this.files, resolve(this.options.cwd, link));
    return `${shared || `${dir}/.git`}/info/exclude`;
  }
}

function load(path: string, options: IgnoreOptions, files: RuleFiles, onProblem: OnProblem): GlobState | undefined {
  const bytes = files.read(path);
  const report = (reason: string) => onProblem({ kind: "ignore-file", path, reason });
  return bytes && parseIgnoreFile(bytes, { ignoreCase: options.ignoreFileCaseInsensitive }, report);
}

export function readAnchoredRules(options: IgnoreOptions, files: RuleFiles, onProblem: OnProblem): AnchoredRules {
  const usesGlobal = !options.noIgnoreVcs && !options.noIgnoreGlobal;
  const global = usesGlobal ? load(globalExcludesPath(files, options.cwd), options, files, onProblem) : undefined;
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
export function descend({ layers, usesGit }: IgnoreStack, name: string): IgnoreStack {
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
