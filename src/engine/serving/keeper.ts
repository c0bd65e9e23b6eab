import { DowseError, reasonOf } from "../../model/errors.ts";
import type { Pool } from "../../pool/pool.ts";
import { Home } from "../home.ts";
import { type Known, readCatalog } from "../repositories/catalog.ts";
import { openRepositories } from "../repositories/repositories.ts";
import type { SyncResult } from "../repositories/sync.ts";
import { DirectoryWatch } from "./directory-watch.ts";

/** How often directories that another process added are taken up, and those without events are compared. */
const SURVEY_MS = 10_000;
/** Each sync asks its host for a listing, so this many repositories are synced sooner with all the rest. */
const MAX_SINGLE_SYNCS = 16;
const ALL = undefined;

export interface SyncState {
  readonly isRunning: boolean;
  /** As ISO 8601 times. */
  readonly lastAt?: string;
  readonly nextAt?: string;
  /** Those that no later sync has cured. */
  readonly errors: readonly { readonly name: string; readonly reason: string }[];
}

/** One repository is the same whether it is reached by https, by ssh or in a browser. */
const placeOf = (url: string): string =>
  url
    .toLowerCase()
    .replace(/^(?:[a-z+]+:\/\/(?:[^/@]*@)?([^/:]*)(?::\d+)?\/|(?:[^/@]*@)?([^/:]+):\/?)/, "$1$2/")
    .replace(/(\/?\.git)?\/*$/, "");

/** Keeps the named repositories fresh, one sync at a time. What is asked for during one is joined for the next. */
export class Keeper {
  readonly #home: Home;
  readonly #named: ReturnType<typeof openRepositories>;
  readonly #everyMs: number;
  readonly #onState: (state: SyncState, results: readonly SyncResult[]) => void;
  readonly #closing = new AbortController();
  /** By repository id. */
  readonly #watches = new Map<string, DirectoryWatch>();
  readonly #surveys = setInterval(() => this.#survey(), SURVEY_MS);
  readonly #due = new Set<string | typeof ALL>();
  readonly #errors = new Map<string, string>();
  #catalog: readonly Known[] = [];
  #isClosing = false;
  #schedule: NodeJS.Timeout | undefined;
  #running: Promise<void> | undefined;
  #times: Pick<SyncState, "lastAt" | "nextAt"> = {};

  /** With `everyMs` 0 there is no schedule. Otherwise all are synced now, and so long after each time. */
  constructor(
    home: string,
    everyMs: number,
    pool: Pool,
    onState: (state: SyncState, results: readonly SyncResult[]) => void,
  ) {
    this.#home = new Home(home);
    this.#named = openRepositories(this.#home, pool);
    this.#everyMs = everyMs;
    this.#onState = onState;
    this.#survey();
    if (everyMs > 0) this.#request(ALL);
  }

  /** Syncs the repositories that have any of these addresses. They only choose among those that are known. */
  pushed(urls: readonly string[]): void {
    const places = new Set(urls.map(placeOf));
    for (const { kind, name, location, web } of this.#readCatalog()) {
      const own = web ? [location, web.webUrl] : [location];
      if (kind === "git" && own.some((url) => places.has(placeOf(url)))) this.#request(name);
    }
  }

  /** Lets the sync under way go on for at most `graceMs`. The index is safe wherever it stops. */
  async close(graceMs: number): Promise<void> {
    clearInterval(this.#surveys);
    for (const watch of this.#watches.values()) watch.close();
    this.#isClosing = true;
    const timer = setTimeout(() => this.#closing.abort(), graceMs);
    await this.#running;
    clearTimeout(timer);
    clearTimeout(this.#schedule);
    await this.#named.view.close();
  }

  /** The last good one, if it cannot be read. Every sync and query reports that. */
  #readCatalog(): readonly Known[] {
    try {
      this.#catalog = readCatalog(this.#home.repositories);
    } catch (error) {
      if (!(error instanceof DowseError)) throw error;
    }
    return this.#catalog;
  }

  #survey(): void {
    const directories = this.#readCatalog().filter(({ kind, isUnreachable }) => kind === "directory" && !isUnreachable);
    const ids = new Set(directories.map(({ id }) => id));
    for (const [id, watch] of this.#watches) {
      if (ids.has(id)) continue;
      watch.close();
      this.#watches.delete(id);
    }
    for (const directory of directories) void this.#watchOf(directory)?.check();
  }

  #watchOf({ id, location }: Known): DirectoryWatch | undefined {
    const onChange = (): void => {
      for (const known of this.#catalog) if (known.id === id) this.#request(known.name);
    };
    try {
      if (!this.#watches.has(id)) this.#watches.set(id, new DirectoryWatch(location, this.#home, onChange));
    } catch (error) {
      // It is gone, which a scheduled sync reports.
      if (!(error instanceof DowseError)) throw error;
    }
    return this.#watches.get(id);
  }

  #request(name: string | typeof ALL): void {
    if (this.#isClosing) return;
    this.#due.add(name);
    this.#running ??= this.#drain();
  }

  async #drain(): Promise<void> {
    do {
      const name = this.#due.has(ALL) || this.#due.size > MAX_SINGLE_SYNCS ? ALL : [...this.#due][0];
      if (name === ALL) this.#due.clear();
      else this.#due.delete(name);
      this.#tell(true, []);
      this.#record(name, await this.#sync(name));
    } while (this.#due.size > 0 && !this.#isClosing);
    this.#running = undefined;
  }

  #sync(name: string | typeof ALL): Promise<SyncResult[]> {
    const { signal } = this.#closing;
    return this.#named.repositories
      .sync(name, { signal })
      .catch((error: unknown) =>
        signal.aborted ? [] : [{ name: name ?? "all repositories", outcome: "failed", reason: reasonOf(error) }],
      );
  }

  #record(synced: string | typeof ALL, results: readonly SyncResult[]): void {
    this.#times = { ...this.#times, lastAt: new Date().toISOString() };
    if (synced === ALL) this.#errors.clear();
    for (const { name, reason } of results) {
      if (reason) this.#errors.set(name, reason);
      else this.#errors.delete(name);
    }
    if (synced === ALL && this.#everyMs > 0) {
      clearTimeout(this.#schedule);
      this.#schedule = setTimeout(() => this.#request(ALL), this.#everyMs);
      this.#times = { ...this.#times, nextAt: new Date(Date.now() + this.#everyMs).toISOString() };
    }
    this.#tell(false, results);
  }

  #tell(isRunning: boolean, results: readonly SyncResult[]): void {
    const errors = Array.from(this.#errors, ([name, reason]) => ({ name, reason }));
    this.#onState({ isRunning, ...this.#times, errors }, results);
  }
}
