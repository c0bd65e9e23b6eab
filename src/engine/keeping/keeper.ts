import type { ClusterSettings } from "../../model/cluster.ts";
import { DowseError } from "../../model/errors.ts";
import type { Pool } from "../../pool/pool.ts";
import { Home } from "../home.ts";
import type { Known } from "../repositories/catalog.ts";
import { LazyStore } from "../repositories/lazy-store.ts";
import { DirectoryWatches } from "./directory-watches.ts";
import type { OnState, Routine } from "./routine.ts";
import { SharedRoutine } from "./shared-routine.ts";
import { SoleRoutine } from "./sole-routine.ts";

/** Service managers wait 30 seconds or more before they kill. */
const GRACE_MS = 20_000;

/** What is to be kept fresh, and how often it is synced, or 0 for never. Plain data, for any thread. */
export interface Duty {
  readonly home: string;
  readonly cluster: ClusterSettings | undefined;
  readonly everyMs: number;
}

/** One repository is the same whether it is reached by https, by ssh or in a browser. */
const placeOf = (url: string): string =>
  url
    .toLowerCase()
    .replace(/^(?:[a-z+]+:\/\/(?:[^/@]*@)?([^/:]*)(?::\d+)?\/|(?:[^/@]*@)?([^/:]+):\/?)/, "$1$2/")
    .replace(/(\/?\.git)?\/*$/, "");

/** Keeps the named repositories fresh: on a schedule, after a push, and when a directory changes. */
export class Keeper {
  readonly #store: LazyStore;
  readonly #routine: Routine;
  readonly #watches: DirectoryWatches | undefined;
  readonly #closing = new AbortController();
  #catalog: readonly Known[] = [];

  constructor({ home: path, cluster, everyMs }: Duty, pool: Pool, onState: OnState) {
    const home = new Home(path);
    this.#store = new LazyStore(home, cluster, pool);
    this.#routine = new (cluster ? SharedRoutine : SoleRoutine)(this.#store, everyMs, this.#closing.signal, onState);
    if (cluster && everyMs === 0) return;
    this.#watches = new DirectoryWatches(
      home,
      () => this.#readCatalog(),
      (known) => this.#routine.request([known]),
    );
  }

  /** Syncs the repositories that have any of these addresses. They only choose among those that are known. */
  async pushed(urls: readonly string[]): Promise<void> {
    const places = new Set(urls.map(placeOf));
    const isMeant = ({ kind, location, web }: Known): boolean =>
      kind === "git" && (web ? [location, web.webUrl] : [location]).some((url) => places.has(placeOf(url)));
    this.#routine.request((await this.#readCatalog()).filter(isMeant));
  }

  /** Lets the sync under way go on for a while. The index is safe wherever it stops. */
  async close(): Promise<void> {
    this.#watches?.close();
    const timer = setTimeout(() => this.#closing.abort(), GRACE_MS);
    await this.#routine.finish();
    clearTimeout(timer);
    await this.#store.close();
  }

  /** The last good one, if it cannot be read. Every sync and query reports that. */
  async #readCatalog(): Promise<readonly Known[]> {
    try {
      this.#catalog = await (await this.#store.get()).catalog({});
    } catch (error) {
      if (!(error instanceof DowseError)) throw error;
    }
    return this.#catalog;
  }
}
