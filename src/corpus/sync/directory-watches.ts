import { DowseError } from "../../base/errors.ts";
import type { Home } from "../home.ts";
import type { RepositoryRecord } from "../repositories/catalog.ts";
import { DirectoryWatch } from "./directory-watch.ts";

/** How often directories that another process added are taken up, and those without events are compared. */
const SURVEY_MS = 10_000;

/** Watches the named repositories that are directories of this machine. */
export class DirectoryWatches {
  readonly #home: Home;
  readonly #catalog: () => Promise<readonly RepositoryRecord[]>;
  readonly #onChange: (repository: RepositoryRecord) => void;
  readonly #surveys = setInterval(() => this.#survey(), SURVEY_MS);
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
    void this.#survey();
  }

  close(): void {
    this.#isClosed = true;
    clearInterval(this.#surveys);
    for (const watch of this.#watches.values()) watch.close();
  }

  async #survey(): Promise<void> {
    const directories = (await this.#catalog()).filter(
      ({ kind, isUnreachable }) => kind === "directory" && !isUnreachable,
    );
    if (this.#isClosed) return;
    this.#directories = new Map(directories.map((known) => [known.id, known]));
    for (const [id, watch] of this.#watches) {
      if (this.#directories.has(id)) continue;
      watch.close();
      this.#watches.delete(id);
    }
    for (const directory of directories) void this.#watchOf(directory)?.check();
  }

  #watchOf({ id, location }: RepositoryRecord): DirectoryWatch | undefined {
    const onChange = (): void => {
      const known = this.#directories.get(id);
      if (known) this.#onChange(known);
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
