import { runDirectoryOf } from "../../base/home.ts";
import type { Listing } from "../../model/listing.ts";
import { realDirectory } from "../../sources/entries.ts";
import { LiveListing } from "../../sources/live-listing.ts";
import type { Home } from "../home.ts";

/** How long the events of one save or checkout are gathered. */
const GATHER_MS = 200;

/** Calls back when the files of a named directory have changed, and once when it first knows them. */
export class DirectoryWatch {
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
