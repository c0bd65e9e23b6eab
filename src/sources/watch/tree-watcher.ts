// Watching libraries cannot tell when all earlier events have arrived, and miss files in directories that were just made.
import { basename } from "node:path";
import { errnoOf, reasonOf } from "../../base/errors.ts";
import { type Listing, STAMP_WIDTH } from "../../model/listing.ts";
import { isGone, joinPath, splitPath, statsAt } from "../entries.ts";
import type { ListingPart } from "../listing/splice.ts";
import { PolledFiles } from "../listing/stamps.ts";
import { RULE_NAMES } from "../rules/directory-rules.ts";
import { Audit } from "./audit.ts";
import {
  canSpareWatches,
  countClosedWatches,
  onLoss,
  passBarrier,
  reportsAllWrites,
  type WatchHandle,
  watchIfSpare,
  watchPath,
} from "./inotify.ts";

/** Beyond this many changed paths, reading the whole tree is no slower. */
const MAX_CHANGES = 20_000;
const [CTIME, INODE] = [2, 3];
const UNREADABLE: readonly (string | undefined)[] = ["EACCES", "ELOOP", "ENAMETOOLONG"];

/** A watched directory or file. */
interface Watch {
  handle?: WatchHandle;
  readonly children: Map<string, Watch>;
}

export interface WatcherEvents {
  onChange(): void;
  /** Events cannot be relied on for this tree. The watcher has closed. */
  onFailure(reason: string): void;
}

/** Knows which paths of a tree must be read again. It watches what scans read. Paths are relative to the root. */
export class TreeWatcher {
  readonly #root: string;
  readonly #barrierDir: string;
  readonly #events: WatcherEvents;
  readonly #audit: Audit;
  readonly #stopListening = onLoss(() => this.#notice(""));
  readonly #top: Watch = { children: new Map() };
  /** Handles of a part that is being read again. Closing one before its successor is open would queue an event. */
  #replaced: WatchHandle[] = [];
  /** How many handles were opened since those were last closed. */
  #opened = 0;
  #changed = new Set([""]);
  #ruleFiles = new PolledFiles();
  #rootIdentity = "";
  /** The files with several names that this update has stamped, with their inodes. */
  readonly #hardLinks = new Map<string, number>();
  /** The inodes whose listed paths this update has all found. */
  readonly #tracedInodes = new Set<number>();
  #isClosed = false;

  constructor(root: string, barrierDir: string, events: WatcherEvents) {
    this.#root = root;
    this.#barrierDir = barrierDir;
    this.#events = events;
    this.#audit = new Audit(root, (path) => this.#notice(path));
  }

  /** The paths that may have changed between the last call and this one. */
  async takeChanges(): Promise<string[]> {
    if (!this.#changed.has("")) await this.#audit.catchUp();
    const isComplete = await passBarrier(this.#barrierDir).catch((error) => this.#fail(error));
    // Nothing reports that a directory above the root was moved.
    const stats = statsAt(this.#root);
    const identity = `${stats?.dev} ${stats?.ino} ${stats?.birthtimeMs}`;
    const isWhole =
      !isComplete || this.#changed.has("") || identity !== this.#rootIdentity || this.#ruleFiles.haveChanged();

    const paths = isWhole ? [""] : [...this.#changed];
    if (isWhole) {
      this.#ruleFiles = new PolledFiles();
      this.#audit.restart();
    }
    this.#rootIdentity = identity;
    this.#changed = new Set();
    this.#tracedInodes.clear();
    this.#hardLinks.clear();
    return paths;
  }

  /** Has the next call give this path. */
  revisit(path: string): void {
    if (this.#changed.size < MAX_CHANGES) this.#changed.add(path);
    else this.#changed = new Set([""]);
  }

  /** Ends an update. Gives the listed files that turn out to share their content with a path that was just read. */
  finish(parts: readonly ListingPart[], listing: Listing): string[] {
    const { paths, stamps } = listing;
    this.#watchFiles(parts.flatMap((part) => part.paths));
    this.#closeReplaced();
    this.#audit.follow(listing);
    for (const part of parts) {
      part.paths.forEach((path, row) => {
        if (Number.isNaN(part.stamps[row * STAMP_WIDTH + CTIME])) this.revisit(path);
      });
    }
    const inodes = new Set([...this.#hardLinks.values()].filter((inode) => !this.#tracedInodes.has(inode)));
    for (const inode of inodes) this.#tracedInodes.add(inode);
    if (inodes.size === 0) return [];
    return paths.filter((path, row) => inodes.has(stamps[row * STAMP_WIDTH + INODE]) && !this.#hardLinks.has(path));
  }

  close(): void {
    this.#isClosed = true;
    this.#stopListening();
    this.#audit.close();
    this.onPart("");
    this.#closeReplaced();
  }

  /** All that is at or below this path is about to be read again. */
  onPart(path: string): void {
    const [dir, name] = splitPath(path);
    const siblings = this.#watchAt(dir).children;
    const stack = [path === "" ? this.#top : siblings.get(name)];
    siblings.delete(name);
    for (let watch = stack.pop(); watch; watch = stack.pop()) {
      if (watch.handle) this.#replaced.push(watch.handle);
      watch.handle = undefined;
      for (const child of watch.children.values()) stack.push(child);
      watch.children.clear();
    }
  }

  onDirectory(path: string): void {
    if (this.#isClosed) return;
    const absolute = `${this.#root}/${path}`;
    try {
      if (!reportsAllWrites(absolute)) throw new Error("its file system does not report every change");
      this.#open(path, (name) => this.#onEvent(path, name));
    } catch (error) {
      // The scan fails on this directory too, and its parent reports when that changes.
      if (path === "" || !(isGone(error) || UNREADABLE.includes(errnoOf(error)))) this.#fail(error);
    }
  }

  /** A file that rules may come from, and whose changes no watch on a listed directory reports. */
  onRuleFile(absolute: string): void {
    this.#ruleFiles.add(absolute);
  }

  /** A write through another of its paths is reported to no directory of this tree, so the file itself is watched. */
  onHardLink(path: string, inode: number): void {
    if (this.#isClosed) return;
    this.#hardLinks.set(path, inode);
    try {
      this.#open(path, () => this.#notice(path));
    } catch (error) {
      if (!isGone(error) && !UNREADABLE.includes(errnoOf(error))) this.#fail(error);
    }
  }

  /** Only a file's own watch hears that it gets another name. Files that go without are left to the audit. */
  #watchFiles(paths: readonly string[]): void {
    if (this.#isClosed || !canSpareWatches(paths.length - this.#replaced.length)) return;
    for (const path of paths) {
      const watch = this.#watchAt(path);
      if (watch.handle) continue;
      watch.handle = watchIfSpare(`${this.#root}/${path}`, () => this.#notice(path));
      if (watch.handle) this.#opened++;
    }
  }

  #open(path: string, onEvent: (name: string) => void): void {
    this.#watchAt(path).handle = watchPath(path ? `${this.#root}/${path}` : this.#root, onEvent);
    this.#opened++;
  }

  #closeReplaced(): void {
    countClosedWatches(this.#replaced.length - this.#opened);
    for (const handle of this.#replaced.splice(0)) handle.close();
    this.#opened = 0;
  }

  #watchAt(path: string): Watch {
    let watch = this.#top;
    for (const name of path === "" ? [] : path.split("/")) {
      const child = watch.children.get(name) ?? { children: new Map() };
      watch.children.set(name, child);
      watch = child;
    }
    return watch;
  }

  #onEvent(dir: string, name: string): void {
    // No parent is watched that would report the root's own removal.
    const mayBeRoot = dir === "" && name === basename(this.#root);
    this.#notice(mayBeRoot || name === "" || RULE_NAMES.includes(name) ? dir : joinPath(dir, name));
  }

  #notice(path: string): void {
    this.revisit(path);
    this.#events.onChange();
  }

  #fail(error: unknown): void {
    if (this.#isClosed) return;
    this.close();
    const isOutOfWatches = errnoOf(error) === "ENOSPC" && Object(error).syscall === "watch";
    this.#events.onFailure(isOutOfWatches ? "no watches are left; raise fs.inotify.max_user_watches" : reasonOf(error));
  }
}
