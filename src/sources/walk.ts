import { isAbsolute, resolve } from "node:path";
import { reasonOf } from "../base/errors.ts";
import { type Listing, STAMP_WIDTH } from "../model/listing.ts";
import { indexOfPath, rangeOfPath } from "../text/paths.ts";
import { RuleFiles, readEntries, realPath, splitPath } from "./entries.ts";
import type { OnProblem, WalkOptions } from "./options.ts";
import type { IgnoreSources } from "./rules/directory-rules.ts";
import {
  type AnchoredRules,
  compileFilters,
  type DirectoryLocation,
  DirectoryRules,
  readAnchoredRules,
  seenFrom,
  type WalkRules,
} from "./rules/directory-rules.ts";
import { Traversal } from "./traversal.ts";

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
