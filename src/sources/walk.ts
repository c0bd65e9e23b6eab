import { isAbsolute, resolve } from "node:path";
import { reasonOf } from "../base/errors.ts";
import type { Listing } from "../model/listing.ts";
import { readEntries, realPath, splitPath } from "./entries.ts";
import type { OnProblem, WalkOptions } from "./options.ts";
import {
  compileFilters,
  type DirectoryLocation,
  DirectoryRules,
  type NameFilters,
  seenFrom,
} from "./rules/directory-rules.ts";

import { RuleFiles } from "./rules/ignore-file.ts";
import { type AnchoredRules, IgnoreReader, readAnchoredRules } from "./rules/ignore-stack.ts";
import { filesAmong, missingBelow, rowFilter, type Selection, skippedBelow, Visits } from "./selection.ts";
import { firstVisit, Traversal } from "./traversal.ts";

export type { WalkOptions } from "./options.ts";
export { listTypes, type TypeChange } from "./rules/file-types.ts";

const RULE_SWITCHES = [
  "noIgnoreDot",
  "noIgnoreVcs",
  "noIgnoreExclude",
  "noIgnoreGlobal",
  "noIgnoreParent",
  "noRequireGit",
  "ignoreFileCaseInsensitive",
] as const;

/** Chooses files as ripgrep does, for one search. */
export class FileSelector {
  readonly #options: WalkOptions;
  readonly #filters: NameFilters;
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
      const rules = DirectoryRules.at(start, this.#filters, this.#reader(onProblem));
      return new Traversal(start, this.#options, onProblem).files(firstVisit(rules), readEntries(start.absolute));
    } catch (error) {
      onProblem({ kind: "entry", path, reason: reasonOf(error) });
      return [];
    }
  }

  /** The same answer from a fresh listing, in which `path` is the directory `prefix`, with or without a final slash. */
  select(path: string, listing: Listing, prefix: string, onProblem: OnProblem): Selection {
    const options = this.#options;
    const filters = this.#filters;
    if (options.maxDepth === 0) return { admits: () => false, remainder: [] };
    const top = prefix.replace(/\/$/, "");
    const start = this.#locate(path);
    const reader = this.#reader(onProblem);
    const traversal = new Traversal(start, options, onProblem);
    const byAllRules = () => new Visits(top, DirectoryRules.at(start, filters, reader), traversal);
    const walkFrom = (entries: string[]) => (entries.length > 0 ? filesAmong(entries, byAllRules()) : []);
    const missing = missingBelow(listing, top);
    if (!this.#ignoresAsListed(reader.anchored, start, top)) {
      const visits = byAllRules();
      const remainder = filesAmong(skippedBelow(listing, top).concat(missing), visits);
      return { admits: rowFilter(listing, visits, options.maxFilesize), remainder };
    }
    // The listing has applied the ignore files and hidden what they leave hidden, so its rows need only the filters.
    const byFilters = new Visits(top, DirectoryRules.at(start, { ...filters, hidden: true }), traversal);
    return {
      admits: this.#narrows() ? rowFilter(listing, byFilters, options.maxFilesize) : undefined,
      remainder: walkFrom(this.#reconsidered(listing, top, byFilters).concat(missing)),
    };
  }

  #locate(path: string): DirectoryLocation {
    // Not `resolve`, which would drop a `..` without regard to the link before it.
    const absolute = realPath(isAbsolute(path) ? path : `${this.#options.cwd}/${path}`);
    return { absolute, shown: path === "" || path.endsWith("/") ? path : `${path}/` };
  }

  #reader(onProblem: OnProblem): IgnoreReader {
    const files = new RuleFiles();
    this.#anchored ??= readAnchoredRules(this.#options, files, onProblem);
    return new IgnoreReader(this.#options, this.#anchored, files, onProblem);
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

  /** The skipped entries that these options might bring back. */
  #reconsidered(listing: Listing, top: string, byFilters: Visits): string[] {
    if (this.#options.hidden || this.#options.follow) return skippedBelow(listing, top);
    if (!this.#filters.globsSelect && !this.#filters.types) return [];
    return skippedBelow(listing, top).filter((path) => {
      const [dir, name] = splitPath(path);
      const rules = byFilters.to(dir)?.rules;
      return rules?.judge(name, false) === "include" || rules?.judge(name, true) === "include";
    });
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
