import { setImmediate } from "node:timers/promises";
import { reasonOf } from "../../model/errors.ts";
import type { Listing } from "../../model/listing.ts";
import { comparePaths, indexOfPath, isWithin, rangeOfPath } from "../../text/paths.ts";
import { type Entry, type EntryKind, isGone, joinPath, readEntries, splitPath, statsAt } from "../entries.ts";
import type { OnProblem } from "../options.ts";
import { compileFilters, DirectoryRules } from "../rules/directory-rules.ts";
import { RuleFiles } from "../rules/ignore-file.ts";
import { IgnoreReader, RULE_NAMES, readAnchoredRules } from "../rules/ignore-stack.ts";
import type { Part } from "./splice.ts";
import { trustedCtime } from "./stamps.ts";
import type { Tracked } from "./tracked.ts";

/** Hears of what a scan depends on, before the scan reads it. Paths are relative to the root, but for rule files. */
export interface ScanObserver {
  /** All that is at or below this path is about to be read again. */
  onPart(path: string): void;
  onDirectory(path: string): void;
  /** A file that rules may come from, and whose changes no watch on a listed directory reports. */
  onRuleFile(absolute: string): void;
  /** A file that can also be written through another path. */
  onHardLink(path: string, inode: number): void;
}

/** A directory whose entries are listed. Without rules the default walk passes it over, and only tracked files count. */
interface Place {
  readonly path: string;
  readonly rules: DirectoryRules | undefined;
}

const ENTRIES_PER_TURN = 2048;

/** Reads parts of a tree for one update of its listing. */
export class Scanner {
  readonly #root: string;
  readonly #tracked: Tracked;
  readonly #onIgnoreProblem: OnProblem;
  readonly #observer: ScanObserver | undefined;

  readonly #places = new Map<string, Place | undefined>();
  #entriesSeen = 0;
  /** No later than any stat that follows it. */
  #now = Date.now();

  constructor(root: string, tracked: Tracked, onIgnoreProblem: OnProblem, observer?: ScanObserver) {
    this.#root = root;
    this.#tracked = tracked;
    this.#onIgnoreProblem = onIgnoreProblem;
    this.#observer = observer;
  }

  /** Sorted parts that do not overlap, cover these paths, and fit into the listing. */
  async scan(paths: readonly string[], listing: Listing): Promise<Part[]> {
    const parts: Part[] = [];
    const starts = paths.includes("") ? [""] : paths.map((path) => this.#widen(path, listing));
    for (const path of starts.sort(comparePaths)) {
      const last = parts.at(-1)?.path;
      if (last === undefined || !isWithin(path, last)) parts.push(await this.#scanPart(path));
    }
    return parts;
  }

  #top(): Place {
    const place = this.#places.get("") ?? { path: "", rules: this.#readRootRules() };
    this.#places.set("", place);
    return place;
  }

  #readRootRules(): DirectoryRules {
    const root = this.#root;
    const observer = this.#observer;
    const onIgnoreProblem = this.#onIgnoreProblem;
    const options = { cwd: root };
    const anchored = readAnchoredRules(options, new RuleFiles((path) => observer?.onRuleFile(path)), onIgnoreProblem);
    const files = new RuleFiles((path) => observer && !isPlainRuleFile(root, path) && observer.onRuleFile(path));
    const reader = new IgnoreReader(options, anchored, files, onIgnoreProblem);
    return DirectoryRules.at({ absolute: root, shown: "" }, compileFilters(options), reader);
  }

  /** The path, or the topmost directory above it that is not what the listing says it is. */
  #widen(path: string, listing: Listing): string {
    if (listing.directories.length === 0) return "";
    let place = this.#top();
    for (let slash = path.indexOf("/"); slash >= 0; slash = path.indexOf("/", slash + 1)) {
      const dir = path.slice(0, slash);
      if (!this.#places.has(dir)) this.#places.set(dir, this.#placeAsListed(place, dir, listing));
      const below = this.#places.get(dir);
      if (!below) return dir;
      place = below;
    }
    return path;
  }

  #placeAsListed(parent: Place, path: string, listing: Listing): Place | undefined {
    const [, name] = splitPath(path);
    if (listing.omissions.some((omission) => omission.path === path) || !this.#isDirectory(path)) return undefined;
    if (parent.rules?.admits(name, true)) {
      return indexOfPath(listing.directories, path) >= 0 ? { path, rules: parent.rules.enter(name) } : undefined;
    }
    // Only a listed file below it shows that the directory was read before.
    const wasRead = holdsBelow(listing.paths, path) && indexOfPath(listing.directories, path) < 0;
    return wasRead && holdsBelow(this.#tracked.paths, path) ? { path, rules: undefined } : undefined;
  }

  #isDirectory(path: string): boolean {
    try {
      return statsAt(`${this.#root}/${path}`)?.isDirectory() ?? false;
    } catch {
      return false;
    }
  }

  async #scanPart(path: string): Promise<Part> {
    const part: Part = { path, paths: [], stamps: [], trackedOnly: [], directories: [], skipped: [], omissions: [] };
    this.#observer?.onPart(path);
    const first = this.#begin(part);
    const stack = first ? [first] : [];
    do {
      if (++this.#entriesSeen % ENTRIES_PER_TURN === 0) {
        await setImmediate();
        this.#now = Date.now();
      }
      const top = stack.at(-1);
      if (!top || top.next === top.entries.length) stack.pop();
      else {
        const entry = top.entries[top.next++];
        const below = this.#visit(part, top.place, entry.name, entry);
        if (below) stack.push(below);
      }
    } while (stack.length > 0);
    return part;
  }

  #begin(part: Part): Frame | undefined {
    const [dir, name] = splitPath(part.path);
    try {
      if (part.path === "") return this.#open(part, "", () => this.#readRootRules());
      const stats = statsAt(`${this.#root}/${part.path}`);
      return stats && this.#visit(part, this.#places.get(dir) ?? this.#top(), name, stats);
    } catch (error) {
      return omit(part, part.path, error);
    }
  }

  /** Lists one entry, and gives the directory to go on with if it is one. */
  #visit(part: Part, { path: dir, rules }: Place, name: string, kind: EntryKind): Frame | undefined {
    const path = joinPath(dir, name);
    const isDirectory = kind.isDirectory();
    const isAdmitted = (isDirectory || kind.isFile()) && rules?.admits(name, isDirectory);
    if (rules && !isAdmitted) part.skipped.push(path);
    if (path === ".git" && this.#tracked.failure) part.omissions.push({ path, reason: this.#tracked.failure });
    try {
      if (isDirectory && isAdmitted) return this.#open(part, path, (entries) => rules?.enter(name, entries));
      if (isDirectory)
        return holdsBelow(this.#tracked.paths, path) ? this.#open(part, path, () => undefined) : undefined;
      if (isAdmitted || indexOfPath(this.#tracked.paths, path) >= 0) this.#stamp(part, path, !isAdmitted);
      return undefined;
    } catch (error) {
      return omit(part, path, error);
    }
  }

  #open(part: Part, path: string, rulesFor: (entries: Entry[]) => DirectoryRules | undefined): Frame {
    this.#observer?.onDirectory(path);
    const entries = readEntries(`${this.#root}/${path}`);
    const rules = rulesFor(entries);
    if (rules) part.directories.push(path);
    return { place: { path, rules }, entries, next: 0 };
  }

  #stamp(part: Part, path: string, isTrackedOnly: boolean): void {
    const absolute = `${this.#root}/${path}`;
    let stats = statsAt(absolute);
    if (this.#observer && stats?.isFile() && stats.nlink > 1) {
      this.#observer.onHardLink(path, stats.ino);
      // A write may have come before the watch.
      stats = statsAt(absolute);
    }
    if (!stats?.isFile()) return;
    part.paths.push(path);
    part.stamps.push(stats.size, stats.mtimeMs, trustedCtime(stats, this.#now), stats.ino);
    part.trackedOnly.push(isTrackedOnly ? 1 : 0);
  }
}

interface Frame {
  readonly place: Place;
  readonly entries: readonly Entry[];
  next: number;
}

function omit(part: Part, path: string, error: unknown): undefined {
  if (!isGone(error)) part.omissions.push({ path, reason: reasonOf(error) });
}

/** Whether a file that a walk consults is an entry of a listed directory, and is known by no other name. */
function isPlainRuleFile(root: string, path: string): boolean {
  if (!path.startsWith(`${root}/`) || !RULE_NAMES.includes(splitPath(path)[1])) return false;
  try {
    const stats = statsAt(path);
    return !stats || stats.isDirectory() || (stats.isFile() && stats.nlink === 1);
  } catch {
    return false;
  }
}

function holdsBelow(paths: readonly string[], dir: string): boolean {
  const { start, end } = rangeOfPath(paths, dir);
  return end > start && paths[end - 1] !== dir;
}
