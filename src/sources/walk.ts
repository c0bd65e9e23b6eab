import { type BigIntStats, statSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { reasonOf } from "../base/errors.ts";
import { type Listing, STAMP_WIDTH } from "../model/listing.ts";
import { comparePaths, indexOfPath, nativePath, rangeOfPath } from "../text/paths.ts";
import {
  type DirectoryEntry,
  type EntryKind,
  RuleFiles,
  readEntries,
  realPath,
  splitPath,
  statsAt,
} from "./entries.ts";
import type { OnProblem, WalkOptions } from "./options.ts";
import {
  type AnchoredRules,
  compileFilters,
  type DirectoryLocation,
  DirectoryRules,
  type IgnoreSources,
  readAnchoredRules,
  seenFrom,
  type WalkRules,
} from "./rules/directory-rules.ts";

/** A directory that a walk has entered. */
interface Visit {
  readonly rules: DirectoryRules;
  readonly parent: Visit | undefined;
  /** Its path from where the walk started, with a final slash unless it is empty. */
  readonly prefix: string;
  readonly depth: number;
}

function visitBelow(parent: Visit, name: string, entries?: readonly DirectoryEntry[]): Visit {
  const rules = parent.rules.enter(name, entries);
  return { rules, parent, prefix: `${parent.prefix}${name}/`, depth: parent.depth + 1 };
}

const pathIn = ({ rules }: Visit, name: string): string => `${rules.location.absolute}/${name}`;
const statOf = (path: string): BigIntStats => statSync(nativePath(path), { bigint: true });

function followLink(visit: Visit, name: string): EntryKind {
  const target = statOf(pathIn(visit, name));
  for (let above = target.isDirectory() ? visit : undefined; above; above = above.parent) {
    const { absolute, shown } = above.rules.location;
    const { dev, ino } = statOf(absolute);
    if (dev === target.dev && ino === target.ino)
      throw new Error(`file system loop: it leads back to ${shown || "./"}`);
  }
  return target;
}

/** A walk within the limits of depth, size, links and file systems. It reads directories, or judges paths that are known. */
export class Traversal {
  readonly #start: Visit;
  readonly #options: WalkOptions;
  readonly #onProblem: OnProblem;
  readonly #device: bigint | undefined;
  /** By known path. Undefined for a directory that it does not enter. */
  readonly #visits = new Map<string, Visit | undefined>();

  /** It starts with these rules, at the directory whose known path is `top`. */
  constructor(top: string, rules: DirectoryRules, options: WalkOptions, onProblem: OnProblem) {
    this.#start = { rules, parent: undefined, prefix: "", depth: 0 };
    this.#options = options;
    this.#onProblem = onProblem;
    this.#visits.set(top, this.#start);
    if (options.oneFileSystem) this.#device = statOf(rules.location.absolute).dev;
  }

  /** The files that are searched among these entries of a directory, and below them. */
  *files(entries: readonly DirectoryEntry[], start = this.#start): Generator<string> {
    const { follow, maxFilesize } = this.#options;
    const stack = [{ visit: start, entries, next: 0 }];
    while (stack.length > 0) {
      const top = stack[stack.length - 1];
      if (top.next === top.entries.length) {
        stack.pop();
        continue;
      }
      const { visit } = top;
      const entry = top.entries[top.next++];
      const { name } = entry;
      try {
        const kind = follow && entry.isSymbolicLink() ? followLink(visit, name) : entry;
        if (kind.isFile() && visit.rules.admits(name, false)) {
          if (maxFilesize === undefined || statOf(pathIn(visit, name)).size <= maxFilesize) yield visit.prefix + name;
        } else if (kind.isDirectory() && this.#enters(visit, name)) {
          const below = readEntries(pathIn(visit, name));
          stack.push({ visit: visitBelow(visit, name, below), entries: below, next: 0 });
        }
      } catch (error) {
        this.#report(visit, name, error);
      }
    }
  }

  /** The same for entries of known directories. */
  *filesAmong(paths: readonly string[]): Generator<string> {
    for (const path of paths.toSorted(comparePaths)) {
      const [dir, name] = splitPath(path);
      const visit = this.#visitTo(dir);
      if (!visit) continue;
      try {
        const stats = statsAt(pathIn(visit, name));
        if (stats) yield* this.files([Object.assign(stats, { name })], visit);
      } catch (error) {
        this.#report(visit, name, error);
      }
    }
  }

  /** Whether it would take the file at a known path, whatever its size. */
  admits(path: string): boolean {
    const [dir, name] = splitPath(path);
    return this.#visitTo(dir)?.rules.admits(name, false) ?? false;
  }

  /** Whether a rule selects the entry at a known path, as a file or as a directory. */
  selects(path: string): boolean {
    const [dir, name] = splitPath(path);
    const rules = this.#visitTo(dir)?.rules;
    return rules?.judge(name, false) === "include" || rules?.judge(name, true) === "include";
  }

  #visitTo(dir: string): Visit | undefined {
    if (dir === "" || this.#visits.has(dir)) return this.#visits.get(dir);
    const [above, name] = splitPath(dir);
    const parent = this.#visitTo(above);
    this.#visits.set(dir, undefined);
    try {
      if (parent && this.#enters(parent, name)) this.#visits.set(dir, visitBelow(parent, name));
    } catch (error) {
      this.#report(parent as Visit, name, error);
    }
    return this.#visits.get(dir);
  }

  #enters(visit: Visit, name: string): boolean {
    if (visit.depth + 1 >= (this.#options.maxDepth ?? Infinity) || !visit.rules.admits(name, true)) return false;
    return this.#device === undefined || statOf(pathIn(visit, name)).dev === this.#device;
  }

  #report({ rules }: Visit, name: string, error: unknown): void {
    this.#onProblem({ kind: "entry", path: rules.location.shown + name, reason: reasonOf(error) });
  }
}

const RULE_SWITCHES = [
  "noIgnoreDot",
  "noIgnoreVcs",
  "noIgnoreExclude",
  "noIgnoreGlobal",
  "noIgnoreParent",
  "noRequireGit",
  "ignoreFileCaseInsensitive",
] as const;

export interface Selection {
  /** Whether the walk yields a row below the directory. Undefined when it yields each that is not `skippedByWalk`. */
  readonly admits: ((row: number) => boolean) | undefined;
  /** What else it yields, in order, relative to the directory. */
  readonly remainder: Iterable<string>;
}

function pathsBelow(paths: readonly string[], top: string): string[] {
  const { start, end } = rangeOfPath(paths, top);
  return paths.slice(start, end);
}

/** The entries below `top` that the default walk takes and the listing lacks. Trying one that failed again reports why. */
function missingBelow({ omissions, directories, skipped, unlisted }: Listing, top: string): string[] {
  const isWalked = (path: string): boolean =>
    path !== "" && indexOfPath(directories, splitPath(path)[0]) >= 0 && indexOfPath(skipped, path) < 0;
  const omitted = omissions.map(({ path }) => path);
  return [...new Set([...pathsBelow(omitted, top).filter(isWalked), ...pathsBelow(unlisted, top)])];
}

/** Chooses files as ripgrep does, for one search. */
export class FileSelector {
  readonly #options: WalkOptions;
  readonly #filters: WalkRules;
  #anchored: AnchoredRules | undefined;

  /** Throws a `DowseError` for a bad glob or an unknown type. */
  constructor(options: WalkOptions) {
    this.#options = options;
    this.#filters = compileFilters(options);
  }

  /** Whether other ignore files count than by default, or in another way. */
  get switchesRules(): boolean {
    return RULE_SWITCHES.some((name) => this.#options[name]);
  }

  /** What ripgrep searches below the directory `path`, as it was typed: in `comparePaths` order and relative to it. */
  walk(path: string, onProblem: OnProblem): Iterable<string> {
    if (this.#options.maxDepth === 0) return [];
    try {
      const start = this.#locate(path);
      const rules = DirectoryRules.at(start, { ...this.#filters, ignores: this.#ignores(onProblem) });
      return new Traversal("", rules, this.#options, onProblem).files(readEntries(start.absolute));
    } catch (error) {
      onProblem({ kind: "entry", path, reason: reasonOf(error) });
      return [];
    }
  }

  /**
   * The same answer from a fresh listing, which knows what the default walk takes and what it passes over. In it `path` is
   * the directory `prefix`, with or without a final slash.
   */
  select(path: string, listing: Listing, prefix: string, onProblem: OnProblem): Selection {
    const [options, filters] = [this.#options, this.#filters];
    const { maxDepth, maxFilesize = Infinity, hidden, follow } = options;
    if (maxDepth === 0) return { admits: () => false, remainder: [] };
    const [top, start, ignores] = [prefix.replace(/\/$/, ""), this.#locate(path), this.#ignores(onProblem)];
    const traversalBy = (rules: Partial<WalkRules>): Traversal =>
      new Traversal(top, DirectoryRules.at(start, { ...filters, ...rules }), options, onProblem);
    const rowFilterOf = (traversal: Traversal) => (row: number) =>
      !listing.skippedByWalk[row] &&
      listing.stamps[row * STAMP_WIDTH] <= maxFilesize &&
      traversal.admits(listing.paths[row]);
    const [skipped, missing] = [pathsBelow(listing.skipped, top), missingBelow(listing, top)];
    if (!this.#ignoresAsListed(ignores, start, top)) {
      const byAllRules = traversalBy({ ignores });
      return { admits: rowFilterOf(byAllRules), remainder: byAllRules.filesAmong(skipped.concat(missing)) };
    }
    // The listing has applied the ignore files and hidden what they leave hidden, so its rows need only the filters.
    const byFilters = traversalBy({ hidden: true });
    // These options may bring back some of the skipped entries.
    const selected = () =>
      filters.globsSelect || filters.types ? skipped.filter((one) => byFilters.selects(one)) : [];
    const entries = (hidden || follow ? skipped : selected()).concat(missing);
    return {
      admits: this.#narrows() ? rowFilterOf(byFilters) : undefined,
      remainder: entries.length > 0 ? traversalBy({ ignores }).filesAmong(entries) : [],
    };
  }

  #locate(path: string): DirectoryLocation {
    // Not `resolve`, which would drop a `..` without regard to the link before it.
    const absolute = realPath(isAbsolute(path) ? path : `${this.#options.cwd}/${path}`);
    return { absolute, shown: path === "" || path.endsWith("/") ? path : `${path}/` };
  }

  #ignores(onProblem: OnProblem): IgnoreSources & AnchoredRules {
    const sources = { options: this.#options, files: new RuleFiles(), onProblem };
    this.#anchored ??= readAnchoredRules(sources);
    return { ...sources, ...this.#anchored };
  }

  /** Whether ignore files say what they said to the listing, whose global excludes were anchored at its root. */
  #ignoresAsListed({ global, named }: AnchoredRules, start: DirectoryLocation, top: string): boolean {
    if (named.length > 0 || this.switchesRules) return false;
    return !global || global.after(seenFrom(this.#options.cwd, start.shown)).equals(global.after(top && `${top}/`));
  }

  #narrows(): boolean {
    const { maxDepth, maxFilesize, oneFileSystem } = this.#options;
    const hasLimit = maxDepth !== undefined || maxFilesize !== undefined;
    return Boolean(hasLimit || oneFileSystem || this.#filters.globs || this.#filters.types);
  }
}

/** Whether the files that ripgrep would search in a directory exceed this size. Stops as soon as they do. */
export function holdsMoreThan(dir: string, bytes: number): boolean {
  const files = new RuleFiles();
  let total = 0;
  for (const path of new FileSelector({ cwd: dir }).walk("", () => {})) {
    total += files.stat(resolve(dir, path))?.size ?? 0;
    if (total > bytes) return true;
  }
  return false;
}
