// Which files are indexed. git's ignore files are read as git reads them, and `.rgignore` and `.ignore` overrule them.
// `DirectoryRules` makes ripgrep's choice, which only `grep` follows.

import { basename, dirname } from "node:path";
import { encodingProblemOf } from "../../text/decode.ts";
import { type DirectoryEntry, statsAt } from "../entries.ts";
import { parseIgnoreFile } from "../glob.ts";
import { isVcsName } from "../vcs.ts";
import { workTreeAt } from "../work-tree.ts";
import { firstVerdict, type IgnoreSources, isHidden, RULE_NAMES, ruleNamesAmong } from "./directory-rules.ts";
import { readIgnoreSettings } from "./git-config.ts";
import { parseGitIgnore } from "./git-patterns.ts";
import type { GlobState } from "./glob-set.ts";

/** A "local" entry is one that git ignores and an `.ignore` brings back. Its user may search it, but it is never served. */
export type Admission = "shared" | "local";

interface RuleSources extends Omit<IgnoreSources, "options"> {
  /** By directory, the text of a `.gitignore` that counts though it is not checked out. */
  readonly absentIgnores?: ReadonlyMap<string, Buffer>;
}

/** The rules that reach a directory. Each list has the strongest first. */
interface Layers {
  readonly rgignore: readonly GlobState[];
  readonly ignore: readonly GlobState[];
  /** Undefined outside a repository, where git's files do not count. */
  readonly git: readonly GlobState[] | undefined;
  readonly ignoreCase: boolean;
}

const NO_LAYERS: Layers = { rgignore: [], ignore: [], git: undefined, ignoreCase: false };

/** Decides which entries of one directory are indexed. Files that git tracks are indexed besides. */
export class IndexRules {
  readonly #dir: string;
  readonly #sources: RuleSources;
  readonly #layers: Layers;
  /** Whether git ignores the directory, and so all that is below it. */
  readonly #isIgnored: boolean;

  /** The rules of a real, absolute directory that was asked for, and so counts even if it is ignored. */
  static at(dir: string, sources: RuleSources): IndexRules {
    const parent = dirname(dir);
    const above = parent === dir ? NO_LAYERS : descend(IndexRules.at(parent, sources).#layers, basename(dir));
    return new IndexRules(dir, sources, withOwnFiles(above, dir, RULE_NAMES, sources), false);
  }

  private constructor(dir: string, sources: RuleSources, layers: Layers, isIgnored: boolean) {
    this.#dir = dir;
    this.#sources = sources;
    this.#layers = layers;
    this.#isIgnored = isIgnored;
  }

  /** The rules of a subdirectory that is admitted. Its entries, if they are at hand, spare looking for ignore files. */
  enter(name: string, entries?: readonly DirectoryEntry[]): IndexRules {
    const dir = `${this.#dir}/${name}`;
    const layers = withOwnFiles(descend(this.#layers, name), dir, ruleNamesAmong(entries), this.#sources);
    return new IndexRules(dir, this.#sources, layers, this.admits(name, true) === "local");
  }

  admits(name: string, isDirectory: boolean): Admission | undefined {
    if (isVcsName(name)) return undefined;
    const { rgignore, ignore, git } = this.#layers;
    const byGit = git && firstVerdict(git, name, isDirectory);
    const verdict = firstVerdict(rgignore, name, isDirectory) ?? firstVerdict(ignore, name, isDirectory) ?? byGit;
    if (verdict ? verdict === "exclude" : isHidden(name)) return undefined;
    return this.#isIgnored || byGit === "exclude" ? "local" : "shared";
  }
}

function descend({ rgignore, ignore, git, ignoreCase }: Layers, name: string): Layers {
  const below = (states: readonly GlobState[]): GlobState[] =>
    states.map((state) => state.after(`${name}/`)).filter((state) => state.isAlive);
  return { rgignore: below(rgignore), ignore: below(ignore), git: git && below(git), ignoreCase };
}

/** Adds a directory's own files. `names` are those of `RULE_NAMES` that it may hold. */
function withOwnFiles(above: Layers, dir: string, names: readonly string[], sources: RuleSources): Layers {
  const absent = sources.absentIgnores?.get(dir);
  if (names.length === 0 && !absent) return above;
  const { files } = sources;
  const has = (name: string): boolean => names.includes(name) && files.stat(`${dir}/${name}`) !== undefined;
  const ripgrepFile = (name: string): GlobState[] => {
    const bytes = has(name) && files.read(`${dir}/${name}`);
    // The walk that `grep` follows reports bad lines.
    const state = bytes && parseIgnoreFile(bytes, { readsAnyBytes: true }, () => {});
    return state ? [state] : [];
  };
  let { git, ignoreCase } = above;
  const repository = has(".git") || has(".jj") ? workTreeAt(dir, files) : undefined;
  // A repository is not subject to the one around it, but to git a stray `.git` is no repository.
  if (repository && (!git || files.stat(`${repository.commonDir}/objects`))) {
    const settings = readIgnoreSettings(files, repository);
    ignoreCase = settings.ignoreCase;
    const paths = [`${repository.commonDir}/info/exclude`, settings.excludesFile];
    git = paths.flatMap((path) => (path ? gitFile(path, ignoreCase, sources) : []));
  }
  if (git && has(".gitignore")) {
    const own = gitFile(`${dir}/.gitignore`, ignoreCase, sources);
    // git does not follow a link here. What it excludes is surely meant, but it must bring nothing back.
    git = statsAt(`${dir}/.gitignore`)?.isSymbolicLink() ? [...git, ...own] : [...own, ...git];
  } else if (git && absent) {
    const own = parseGitIgnore(absent, ignoreCase);
    if (own) git = [own, ...git];
  }
  return {
    rgignore: [...ripgrepFile(".rgignore"), ...above.rgignore],
    ignore: [...ripgrepFile(".ignore"), ...above.ignore],
    git,
    ignoreCase,
  };
}

function gitFile(path: string, ignoreCase: boolean, { files, onProblem }: RuleSources): GlobState[] {
  const bytes = files.read(path);
  const reason = bytes && encodingProblemOf(bytes.toString());
  if (reason) onProblem({ kind: "ignore-file", path, reason });
  const state = bytes && parseGitIgnore(bytes, ignoreCase);
  return state ? [state] : [];
}
