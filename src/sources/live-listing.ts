import { dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { DowseError } from "../base/errors.ts";
import { pathInside } from "../base/platform.ts";
import type { Listing } from "../model/listing.ts";
import { encodingProblemOf } from "../text/decode.ts";
import { RuleFiles, realDirectory } from "./entries.ts";
import { Scanner } from "./listing/scanner.ts";
import { EMPTY_LISTING, splice } from "./listing/splice.ts";
import { PolledFiles } from "./listing/stamps.ts";
import { differingPaths, readTracked, type TrackedFiles } from "./listing/tracked.ts";
import type { WalkProblem } from "./options.ts";
import { TreeWatcher } from "./watch/tree-watcher.ts";

const SLOW_GIT_MS = 3000;

interface LiveListingOptions {
  /** Follows the tree by its events. `barrierDir` is for short-lived files, and may serve many trees. */
  readonly watch?: { readonly barrierDir: string };
  readonly onWarning?: (message: string) => void;
  /** Hears what an update is waiting for, if that takes long. */
  readonly onBlocked?: (message: string) => void;
  /** Takes the files listed before for those that git tracks. Only ripgrep's choice of files is then sure to be right. */
  readonly withoutGit?: boolean;
}

/** The files of a tree as they are now. */
export class LiveListing {
  /** Called for each event, so that work can start ahead of the next query. Not every event changes the listing. */
  onChange?: () => void;

  readonly #root: string;
  readonly #wantsWatcher: boolean;
  readonly #onBlocked: LiveListingOptions["onBlocked"];
  #listing: Listing;
  #tracked: TrackedFiles | undefined;
  #treeWatcher: TreeWatcher | undefined;
  #isClosed = false;
  /** The ignore files that a scan found fault with. */
  readonly #suspects = new Set<string>();
  #lastUpdate: Promise<unknown> = Promise.resolve();
  /** Updates that have not begun, by directory. One that has begun may miss a later caller's writes. */
  readonly #waiting = new Map<string, Promise<Listing>>();

  /** `root` is a real, absolute path. */
  constructor(root: string, previous: Listing | undefined, options: LiveListingOptions = {}) {
    const { watch, onWarning, onBlocked, withoutGit } = options;

    this.#root = root;
    this.#listing = previous ?? EMPTY_LISTING;
    if (withoutGit) this.#tracked = { paths: this.#listing.paths, sources: new PolledFiles() };
    this.#onBlocked = onBlocked;
    this.#wantsWatcher = watch !== undefined;
    // Only inotify is known to order events as the barrier needs.
    if (!watch || process.platform !== "linux") return;
    this.#treeWatcher = new TreeWatcher(root, watch.barrierDir, {
      onChange: () => this.onChange?.(),
      onFailure: (reason) => {
        this.#treeWatcher = undefined;
        onWarning?.(`cannot watch ${root}, so each query checks its files: ${reason}`);
      },
    });
  }

  get watcher(): "none" | "watching" | "rescanning" {
    if (!this.#wantsWatcher || this.#isClosed) return "none";
    return this.#treeWatcher ? "watching" : "rescanning";
  }

  /**
   * A listing that holds every write that finished before this call, at least in the directory `under`. It is the
   * object of the last call if nothing changed, and shares the lists that did not.
   */
  current(under = ""): Promise<Listing> {
    const dir = this.#treeWatcher ? "" : under.replace(/\/$/, "");
    const update =
      this.#waiting.get(dir) ??
      this.#lastUpdate.then(() => {
        this.#waiting.delete(dir);
        return this.#update(dir);
      });
    this.#waiting.set(dir, update);
    this.#lastUpdate = update.catch(() => this.distrustEvents());
    return update;
  }

  /** The ignore files that concern a directory, and are now saved in an encoding in which they have no effect. */
  misencodedAround(under: string): WalkProblem[] {
    const dir = join(this.#root, under);
    const holds = (outer: string, inner: string): boolean => pathInside(outer, inner) !== undefined;
    return [...this.#suspects].flatMap((path): WalkProblem[] => {
      if (holds(this.#root, path) && !holds(dir, path) && !holds(dirname(path), dir)) return [];
      const reason = encodingProblemOf(new RuleFiles().read(path)?.toString() ?? "");
      if (!reason) this.#suspects.delete(path);
      return reason ? [{ kind: "ignore-file", path, reason }] : [];
    });
  }

  /** Makes the next update compare every file, which also shows the changes that cause no event. */
  distrustEvents(): void {
    this.#treeWatcher?.revisit("");
  }

  close(): void {
    this.#isClosed = true;
    this.#treeWatcher?.close();
    this.#treeWatcher = undefined;
  }

  #askGit(): Promise<TrackedFiles> {
    const notice = `waiting for git to list the files of ${this.#root}`;
    const timer = setTimeout(() => this.#onBlocked?.(notice), SLOW_GIT_MS);
    return readTracked(this.#root).finally(() => clearTimeout(timer));
  }

  async #update(under: string): Promise<Listing> {
    if (this.#isClosed) throw new DowseError("closed", `the listing of ${this.#root} is closed`);
    const watcher = this.#treeWatcher;
    let paths = watcher ? await watcher.takeChanges() : [under];
    realDirectory(this.#root);
    const before = this.#tracked;
    // What kept git from answering may pass without a change to any file.
    const isCurrent = before && !before.failure && !before.sources.haveChanged();
    const tracked = isCurrent ? before : await this.#askGit();
    this.#tracked = tracked;
    if (before && tracked !== before && watcher) paths = paths.concat(differingPaths(before.paths, tracked.paths));
    const affectsAll = (key: "failure" | "absentIgnores") => before && !isDeepStrictEqual(before[key], tracked[key]);
    if (affectsAll("failure") || affectsAll("absentIgnores")) paths.push("");
    // A failure is an omission of `.git`, which must be up to date whichever directory is asked for.
    if (tracked.failure !== this.#listing.omissions.find(({ path }) => path === ".git")?.reason) paths.push(".git");
    while (paths.length > 0) {
      const scanner = new Scanner(this.#root, tracked, ({ path }) => this.#suspects.add(path), watcher);
      const parts = await scanner.scan(paths, this.#listing);
      this.#listing = splice(this.#listing, parts);
      paths = watcher?.finish(parts, this.#listing) ?? [];
    }
    return this.#listing;
  }
}
