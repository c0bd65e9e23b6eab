import { DowseError } from "../../base/errors.ts";
import { runDirectoryOf } from "../../base/home.ts";
import type { Listing } from "../../model/listing.ts";
import { realDirectory } from "../../sources/entries.ts";
import { LiveListing } from "../../sources/live-listing.ts";
import type { Home } from "../home.ts";
import type { RepositoryRecord } from "../repositories/catalog.ts";

/** How long the events of one save or checkout are gathered. */
const GATHER_MS = 200;

/** How often directories that another process added are taken up, and those without events are compared. */
const REFRESH_MS = 10_000;

interface DirectoryWatch {
  readonly live: LiveListing;
  record: RepositoryRecord;
  seen?: Listing;
  timer?: NodeJS.Timeout;
}

/** Calls back when the files of a named directory on this machine have changed, and once when it first knows them. */
export class DirectoryWatches {
  readonly #home: Home;
  readonly #catalog: () => Promise<readonly RepositoryRecord[]>;
  readonly #onChange: (repository: RepositoryRecord) => void;
  readonly #refreshTimer = setInterval(() => this.#refresh(), REFRESH_MS);
  /** By repository id. */
  readonly #watches = new Map<string, DirectoryWatch>();
  #isClosed = false;

  /** If `catalog` fails with a `DowseError`, the same directories stay watched. Every sync and query reports that error. */
  constructor(
    home: Home,
    catalog: () => Promise<readonly RepositoryRecord[]>,
    onChange: (repository: RepositoryRecord) => void,
  ) {
    this.#home = home;
    this.#catalog = catalog;
    this.#onChange = onChange;
    void this.#refresh();
  }

  close(): void {
    this.#isClosed = true;
    clearInterval(this.#refreshTimer);
    this.#keepOnly([]);
  }

  async #refresh(): Promise<void> {
    const catalog = await this.#catalog().catch((error: unknown) => {
      if (!(error instanceof DowseError)) throw error;
      return Array.from(this.#watches.values(), ({ record }) => record);
    });
    if (this.#isClosed) return;
    const directories = catalog.filter(({ kind, isUnreachable }) => kind === "directory" && !isUnreachable);
    this.#keepOnly(directories);
    for (const record of directories) {
      const watch = this.#watches.get(record.id) ?? this.#open(record);
      if (watch) void this.#check(Object.assign(watch, { record }));
    }
  }

  #keepOnly(directories: readonly RepositoryRecord[]): void {
    const ids = new Set(directories.map(({ id }) => id));
    for (const [id, { live, timer }] of this.#watches) {
      if (ids.has(id)) continue;
      clearTimeout(timer);
      live.close();
      this.#watches.delete(id);
    }
  }

  #open(record: RepositoryRecord): DirectoryWatch | undefined {
    try {
      const root = realDirectory(record.location);
      // Where the home lies in the directory, each sync is an event that would start the next at once.
      const events = this.#home.isListedIn(root) ? undefined : { barrierDir: runDirectoryOf(this.#home.path) };
      const watch: DirectoryWatch = { live: new LiveListing(root, undefined, { watch: events }), record };
      watch.live.onChange = () => {
        watch.timer ??= setTimeout(() => this.#check(watch), GATHER_MS);
      };
      this.#watches.set(record.id, watch);
    } catch (error) {
      // It is gone, which a scheduled sync reports, or is another machine's.
      if (!(error instanceof DowseError)) throw error;
    }
    return this.#watches.get(record.id);
  }

  /** Without events this compares every file. A directory that cannot be listed is for a sync to report. */
  async #check(watch: DirectoryWatch): Promise<void> {
    clearTimeout(watch.timer);
    watch.timer = undefined;
    const listing = await watch.live.current().catch(() => undefined);
    if (listing === watch.seen || this.#watches.get(watch.record.id) !== watch) return;
    watch.seen = listing;
    this.#onChange(watch.record);
  }
}
