import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import type { ClusterSettings } from "../../model/cluster.ts";
import type { RepositoryInfo } from "../../model/repositories.ts";
import { Home } from "../home.ts";
import type { LazyStore } from "../repositories/lazy-store.ts";
import { keyOf } from "../repositories/list/entries.ts";
import { readList } from "../repositories/list/list-file.ts";
import type { NamedStore } from "../repositories/store.ts";
import { DirectoryWatches } from "./directory-watches.ts";
import { makePrivate } from "./fetch.ts";
import { type HostEvent, targetsOf } from "./host-events.ts";
import { type OnState, SyncScheduler } from "./scheduler.ts";
import { requestListings, syncStatusOf } from "./sync-status.ts";

/** Service managers wait 30 seconds or more before they kill. */
const GRACE_MS = 20_000;
/** A host may announce a change a moment before its listing shows it. */
const SETTLE_MS = 1000;

/** What is to be kept fresh, and how often it is synced, or 0 for never.  */
interface SyncConfig {
  readonly home: string;
  readonly cluster?: ClusterSettings;
  readonly everyMs: number;
}

/** Counts for metrics. They name no repository. */
export interface SyncFigures {
  readonly states: Partial<Record<RepositoryInfo["state"], number>>;
  readonly errors: number;
  readonly longestRunningMs: number;
}

/** Keeps the named repositories fresh: on a schedule, after a host's event, and when a directory changes. */
export class SyncService {
  readonly #store: LazyStore;
  readonly #scheduler: SyncScheduler | undefined;
  readonly #watches: DirectoryWatches | undefined;
  readonly #closing = new AbortController();
  readonly #requests = new Set<Promise<unknown>>();

  /** The store stays the caller's to close. */
  constructor({ home: path, cluster, everyMs }: SyncConfig, store: LazyStore, onState: OnState) {
    const home = new Home(path);
    this.#store = store;
    // Such a server of a cluster only leaves requests for the indexers.
    if (cluster && everyMs === 0) return;
    setMaxListeners(0, this.#closing.signal);
    this.#scheduler = new SyncScheduler(this.#store, everyMs, this.#closing.signal, onState);
    this.#watches = new DirectoryWatches(
      home,
      async () => (await this.#store.get()).catalog({}),
      // The scheduler reports a store that cannot be reached.
      (record) => this.#request((store) => store.schedule.want([record])).catch(() => {}),
    );
  }

  /** Has the repositories fetched and the sources listed that an event is about, and tells whether there are any. */
  notify(event: HostEvent): Promise<boolean> {
    return this.#request(async (store) => {
      // While the list has a mistake, pushes are still noted for later.
      const list = readList(store.documents);
      const entries = await list.catch(() => undefined);
      const { pushed, madePrivate, sources } = targetsOf(event, await store.catalog({}), entries ?? []);
      if (madePrivate.length > 0) await makePrivate(store, madePrivate, { signal: this.#closing.signal });
      await store.schedule.want(pushed);
      if (sources.length > 0) {
        this.#scheduler?.wake();
        await sleep(SETTLE_MS);
        await requestListings(store.documents, sources.map(keyOf));
      }
      if (pushed.length === 0) await list;
      return pushed.length + sources.length > 0;
    });
  }

  async figures(): Promise<SyncFigures> {
    const { catalog, of, errors } = await syncStatusOf(await this.#store.get(), {});
    const [states, now]: [SyncFigures["states"], number] = [{}, Date.now()];
    let earliest = now;
    for (const { state, syncingSince } of catalog.map(of)) {
      states[state] = (states[state] ?? 0) + 1;
      if (syncingSince) earliest = Math.min(earliest, Date.parse(syncingSince));
    }
    return { states, errors: errors.length, longestRunningMs: now - earliest };
  }

  /** Lets the syncs under way go on for a while. The index is safe wherever they stop. */
  async close(): Promise<void> {
    this.#watches?.close();
    const timer = setTimeout(() => this.#closing.abort(), GRACE_MS);
    await Promise.allSettled([this.#scheduler?.finish(), ...this.#requests]);
    clearTimeout(timer);
  }

  async #request<T>(leave: (store: NamedStore) => Promise<T>): Promise<T> {
    const request = this.#store.get().then(leave);
    this.#requests.add(request);
    try {
      return await request;
    } finally {
      this.#requests.delete(request);
      this.#scheduler?.wake();
    }
  }
}
