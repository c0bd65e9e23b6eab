import { setImmediate } from "node:timers/promises";
import { reasonOf, tryOr } from "../../base/errors.ts";
import type { Listing } from "../../model/listing.ts";
import { comparePaths, filenameOf, indexOfPath, isWithin, rangeOfPath } from "../../text/paths.ts";
import {
  type DirectoryEntry,
  type EntryKind,
  isGone,
  joinPath,
  RuleFiles,
  readEntries,
  splitPath,
  statsAt,
} from "../entries.ts";
import type { OnProblem } from "../options.ts";
import { compileFilters, DirectoryRules, RULE_NAMES, readAnchoredRules } from "../rules/directory-rules.ts";
import { type Admission, IndexRules } from "../rules/index-rules.ts";
import { hasVcsLayout, IS_VCS_DATA, isVcsName, vcsDirectoryAround } from "../vcs.ts";
import type { TreeWatcher } from "../watch/tree-watcher.ts";
import { emptyPart, type ListingPart } from "./splice.ts";
import { trustedCtime } from "./stamps.ts";
import type { TrackedFiles } from "./tracked.ts";

/** A directory whose entries are read. */
interface ScannedDirectory {
  readonly path: string;
  /** Undefined if it is hidden or ignored, so that only tracked files count. */
  readonly rules: IndexRules | undefined;
  /** Those of ripgrep's default walk, if the directory is one of the listing's `directories`. */
  readonly walk: DirectoryRules | undefined;
}

const ENTRIES_PER_YIELD = 2048;

/** Reads parts of a tree for one update of its listing. A watcher hears of all that the scan depends on before it is read. */
export class Scanner {
  readonly #root: string;
  readonly #tracked: TrackedFiles;
  readonly #onIgnoreProblem: OnProblem;
  readonly #watcher: TreeWatcher | undefined;

  readonly #directories = new Map<string, ScannedDirectory | undefined>();
  #entriesSeen = 0;
  /** No later than any stat that follows it. */
  #now = Date.now();

  constructor(root: string, tracked: TrackedFiles, onIgnoreProblem: OnProblem, watcher?: TreeWatcher) {
    this.#root = root;
    this.#tracked = tracked;
    this.#onIgnoreProblem = onIgnoreProblem;
    this.#watcher = watcher;
  }

  /** Sorted parts that do not overlap, cover these paths, and fit into the listing. */
  async scan(paths: readonly string[], listing: Listing): Promise<ListingPart[]> {
    const parts: ListingPart[] = [];
    const starts = paths.includes("") ? [""] : paths.map((path) => this.#widen(path, listing));
    for (const path of starts.sort(comparePaths)) {
      const last = parts.at(-1)?.path;
      if (last === undefined || !isWithin(path, last)) parts.push(await this.#scanPart(path));
    }
    return parts;
  }

  #top(): ScannedDirectory {
    const directory = this.#directories.get("") ?? this.#readRoot();
    this.#directories.set("", directory);
    return directory;
  }

  #readRoot(): ScannedDirectory {
    const [root, watcher, onProblem] = [this.#root, this.#watcher, this.#onIgnoreProblem];
    const { absentIgnores } = this.#tracked;
    const options = { cwd: root };
    const anchored = readAnchoredRules({
      options,
      files: new RuleFiles((path) => watcher?.onRuleFile(path)),
      onProblem,
    });
    const files = new RuleFiles((path) => watcher && !isPlainRuleFile(root, path) && watcher.onRuleFile(path));
    const ignores = { options, files, onProblem, ...anchored };
    return {
      path: "",
      rules: vcsDirectoryAround(root) ? undefined : IndexRules.at(root, { files, onProblem, absentIgnores }),
      walk: DirectoryRules.at({ absolute: root, shown: "" }, { ...compileFilters(options), ignores }),
    };
  }

  /** The path, or the topmost directory above it that is not what the listing says it is. */
  #widen(path: string, listing: Listing): string {
    if (listing.directories.length === 0) return "";
    let directory = this.#top();
    if (!directory.rules || listing.omissions[0]?.path === "") return "";
    for (let slash = path.indexOf("/"); slash >= 0; slash = path.indexOf("/", slash + 1)) {
      const dir = path.slice(0, slash);
      if (!this.#directories.has(dir)) this.#directories.set(dir, this.#directoryAsListed(directory, dir, listing));
      const below = this.#directories.get(dir);
      if (!below) return dir;
      directory = below;
    }
    return path;
  }

  #directoryAsListed(parent: ScannedDirectory, path: string, listing: Listing): ScannedDirectory | undefined {
    const [name, absolute] = [filenameOf(path), `${this.#root}/${path}`];
    if (listing.omissions.some((omission) => omission.path === path)) return undefined;
    if (!tryOr(false, () => statsAt(absolute)?.isDirectory()) || isVcsName(name) || hasVcsLayout(absolute))
      return undefined;
    const rules = parent.rules?.admits(name, true) && parent.rules.enter(name);
    const isListed = indexOfPath(listing.directories, path) >= 0;
    if (rules && parent.walk?.admits(name, true))
      return isListed ? { path, rules, walk: parent.walk.enter(name) } : undefined;
    // Only a listed file below it shows that the directory was read before.
    const wasRead = holdsBelow(listing.paths, path) && !isListed;
    return wasRead && (rules || holdsBelow(this.#tracked.paths, path)) ? { path, rules, walk: undefined } : undefined;
  }

  async #scanPart(path: string): Promise<ListingPart> {
    const part = emptyPart(path);
    this.#watcher?.onPart(path);
    const first = this.#begin(part);
    const stack = first ? [first] : [];
    do {
      if (++this.#entriesSeen % ENTRIES_PER_YIELD === 0) {
        await setImmediate();
        this.#now = Date.now();
      }
      const top = stack.at(-1);
      if (!top || top.next === top.entries.length) stack.pop();
      else {
        const entry = top.entries[top.next++];
        const below = this.#visit(part, top.directory, entry.name, entry);
        if (below) stack.push(below);
      }
    } while (stack.length > 0);
    return part;
  }

  #begin(part: ListingPart): Frame | undefined {
    const [dir, name] = splitPath(part.path);
    try {
      if (part.path === "") return this.#openRoot(part);
      const stats = statsAt(`${this.#root}/${part.path}`);
      return stats && this.#visit(part, this.#directories.get(dir) ?? this.#top(), name, stats);
    } catch (error) {
      return omit(part, part.path, error);
    }
  }

  #openRoot(part: ListingPart): Frame {
    const entries = this.#read("");
    const directory = this.#readRoot();
    part.directories.push("");
    if (!directory.rules) part.omissions.push({ path: "", reason: `it ${IS_VCS_DATA}` });
    return { directory, entries, next: 0 };
  }

  /** Lists one entry, and gives the directory to go on with if it is one. */
  #visit(part: ListingPart, parent: ScannedDirectory, name: string, kind: EntryKind): Frame | undefined {
    const path = joinPath(parent.path, name);
    const isDirectory = kind.isDirectory();
    const isRegular = isDirectory || kind.isFile();
    const admission = isRegular ? parent.rules?.admits(name, isDirectory) : undefined;
    const isWalked = isRegular && (parent.walk?.admits(name, isDirectory) ?? false);
    if (parent.walk && !isWalked) part.skipped.push(path);
    if (path === ".git" && this.#tracked.failure) part.omissions.push({ path, reason: this.#tracked.failure });
    try {
      if (isDirectory) return this.#enter(part, parent, name, admission, isWalked);
      const isTracked = admission !== "shared" && !isVcsName(name) && indexOfPath(this.#tracked.paths, path) >= 0;
      if (admission || isTracked) this.#stamp(part, path, !isWalked, admission === "local" && !isTracked);
      else if (isWalked) part.unlisted.push(path);
      return undefined;
    } catch (error) {
      if (admission === "local" && !isGone(error)) part.localOnly.push(path);
      return omit(part, path, error);
    }
  }

  #enter(
    part: ListingPart,
    parent: ScannedDirectory,
    name: string,
    admission: Admission | undefined,
    isWalked: boolean,
  ): Frame | undefined {
    const path = joinPath(parent.path, name);
    const isWanted = admission || (!isVcsName(name) && holdsBelow(this.#tracked.paths, path));
    const entries = isWanted ? this.#read(path) : undefined;
    const isRead = entries !== undefined && !hasVcsLayout(`${this.#root}/${path}`, entries);
    const rules = isRead && admission ? parent.rules?.enter(name, entries) : undefined;
    const walk = rules && isWalked ? parent.walk?.enter(name, entries) : undefined;
    if (isWalked) (walk ? part.directories : part.unlisted).push(path);
    return isRead ? { directory: { path, rules, walk }, entries, next: 0 } : undefined;
  }

  #read(path: string): DirectoryEntry[] {
    this.#watcher?.onDirectory(path);
    return readEntries(`${this.#root}/${path}`);
  }

  #stamp(part: ListingPart, path: string, isSkippedByWalk: boolean, isLocalOnly: boolean): void {
    const absolute = `${this.#root}/${path}`;
    let stats = statsAt(absolute);
    if (this.#watcher && stats?.isFile() && stats.nlink > 1) {
      this.#watcher.onHardLink(path, stats.ino);
      // A write may have come before the watch.
      stats = statsAt(absolute);
    }
    if (!stats?.isFile()) return;
    part.paths.push(path);
    part.stamps.push(stats.size, stats.mtimeMs, trustedCtime(stats, this.#now), stats.ino);
    part.skippedByWalk.push(isSkippedByWalk ? 1 : 0);
    if (isLocalOnly) part.localOnly.push(path);
  }
}

interface Frame {
  readonly directory: ScannedDirectory;
  readonly entries: readonly DirectoryEntry[];
  next: number;
}

function omit(part: ListingPart, path: string, error: unknown): undefined {
  if (!isGone(error)) part.omissions.push({ path, reason: reasonOf(error) });
}

/** Whether a file that a walk consults is an entry of a listed directory, and is known by no other name. */
function isPlainRuleFile(root: string, path: string): boolean {
  if (!path.startsWith(`${root}/`) || !RULE_NAMES.includes(splitPath(path)[1])) return false;
  return tryOr(false, () => {
    const stats = statsAt(path);
    return !stats || stats.isDirectory() || (stats.isFile() && stats.nlink === 1);
  });
}

function holdsBelow(paths: readonly string[], dir: string): boolean {
  const { start, end } = rangeOfPath(paths, dir);
  return end > start && paths[end - 1] !== dir;
}
