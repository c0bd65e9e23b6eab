import { DowseError } from "../../base/errors.ts";
import { runDirectoryOf } from "../../base/home.ts";
import type { Listing } from "../../model/listing.ts";
import { realDirectory } from "../../sources/entries.ts";
import { LiveListing } from "../../sources/live-listing.ts";
import type { Home } from "../home.ts";
import type { RepositoryRecord } from "../repositories/catalog.ts";

/** How long the events of one save or checkout are gathered. */
const GATHER_MS = 200;

/** Calls back when the files of a named directory have changed, and once when it first knows them. */
class DirectoryWatch {
  readonly #live: LiveListing;
  readonly #onChange: () => void;
  #seen: Listing | undefined;
  #timer: NodeJS.Timeout | undefined;

  constructor(path: string, home: Home, onChange: () => void) {
    const root = realDirectory(path);
    // Where the home lies in the directory, each sync is an event that would start the next at once.
    const watch = home.isListedIn(root) ? undefined : { barrierDir: runDirectoryOf(home.path) };
    this.#live = new LiveListing(root, undefined, { watch });
    this.#live.onChange = () => {
      this.#timer ??= setTimeout(() => this.check(), GATHER_MS);
    };
    this.#onChange = onChange;
  }

  /** Without events this compares every file. A directory that cannot be listed is for a sync to report. */
  async check(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const listing = await this.#live.current().catch(() => undefined);
    if (listing === this.#seen) return;
    this.#seen = listing;
    this.#onChange();
  }

  close(): void {
    clearTimeout(this.#timer);
    this.#live.close();
  }
}

/** How often directories that another process added are taken up, and those without events are compared. */
const REFRESH_MS = 10_000;

/** Watches the named repositories that are directories of this machine. */
export class DirectoryWatches {
  readonly #home: Home;
  readonly #catalog: () => Promise<readonly RepositoryRecord[]>;
  readonly #onChange: (repository: RepositoryRecord) => void;
  readonly #refreshTimer = setInterval(() => this.#refresh(), REFRESH_MS);
  /** By repository id. */
  readonly #watches = new Map<string, DirectoryWatch>();
  #directories = new Map<string, RepositoryRecord>();
  #isClosed = false;

  /** `catalog` must not fail. */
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
    for (const watch of this.#watches.values()) watch.close();
  }

  async #refresh(): Promise<void> {
    const directories = (await this.#catalog()).filter(
      ({ kind, isUnreachable }) => kind === "directory" && !isUnreachable,
    );
    if (this.#isClosed) return;
    this.#directories = new Map(directories.map((record) => [record.id, record]));
    for (const [id, watch] of this.#watches) {
      if (this.#directories.has(id)) continue;
      watch.close();
      this.#watches.delete(id);
    }
    for (const directory of directories) void this.#watchOf(directory)?.check();
  }

  #watchOf({ id, location }: RepositoryRecord): DirectoryWatch | undefined {
    const onChange = (): void => {
      const record = this.#directories.get(id);
      if (record) this.#onChange(record);
    };
    try {
      if (!this.#watches.has(id)) this.#watches.set(id, new DirectoryWatch(location, this.#home, onChange));
    } catch (error) {
      // It is gone, which a scheduled sync reports, or is another machine's.
      if (!(error instanceof DowseError)) throw error;
    }
    return this.#watches.get(id);
  }
}
