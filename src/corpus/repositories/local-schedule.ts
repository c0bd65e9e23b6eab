import type { CallOptions } from "../../model/corpus.ts";
import type { RepositoryRecord } from "./catalog.ts";
import type { Fetcher } from "./fetching.ts";
import type { Due, NamedStore, Schedule } from "./store.ts";
import type { RepositorySyncOptions, Synced } from "./sync.ts";

/** The store is tidied once no sync has ended for a moment, and during a long round now and then. */
const QUIET_MS = 500;
const LONGEST_UNTIDY_MS = 60_000;
/** The rows of all repositories stay open for so long, in case another sync follows. */
const REST_MS = 5000;

/** For the embedded index. It is kept in memory, and all repositories are due at the start and then together. */
export class LocalSchedule implements Schedule {
  nextAt: number | undefined;
  readonly #store: NamedStore;
  readonly #rest: () => Promise<void>;
  /** Whether each is urgent, by id. */
  readonly #due = new Map<string, boolean>();
  #lastSyncAt: number | undefined;
  #untidySince: number | undefined;

  /** `rest` frees the store's memory. */
  constructor(store: NamedStore, rest: () => Promise<void>) {
    this.#store = store;
    this.#rest = rest;
  }

  isHere(): boolean {
    return true;
  }

  async due(everyMs: number, options: CallOptions): Promise<Due[]> {
    const catalog = (await this.#store.catalog(options)).filter(({ isUnreachable }) => !isUnreachable);
    if (everyMs > 0 && Date.now() >= (this.nextAt ?? 0)) {
      this.nextAt = Date.now() + everyMs;
      await this.expire(catalog);
    }
    return catalog.flatMap((known) => (this.#due.has(known.id) ? { known, isUrgent: !!this.#due.get(known.id) } : []));
  }

  async sync(
    { id }: RepositoryRecord,
    _: number,
    fetch: Fetcher,
    options: RepositorySyncOptions,
  ): Promise<Synced | undefined> {
    const wasUrgent = this.#due.get(id);
    if (!this.#due.delete(id)) return undefined;
    try {
      const synced = await this.#store.sync(id, fetch, { ...options, isUrgent: wasUrgent });
      if (synced) {
        this.#lastSyncAt = Date.now();
        this.#untidySince ??= this.#lastSyncAt;
      } else this.#due.set(id, !!(wasUrgent || this.#due.get(id)));
      return synced;
    } catch (error) {
      // A push is tried again. The others wait for the next round, as a full disk would have them all fetched over and over.
      if (wasUrgent) this.#due.set(id, true);
      throw error;
    }
  }

  async want(repositories: readonly RepositoryRecord[]): Promise<void> {
    for (const { id } of repositories) this.#due.set(id, true);
  }

  async expire(repositories: readonly RepositoryRecord[]): Promise<void> {
    for (const { id } of repositories) if (!this.#due.has(id)) this.#due.set(id, false);
  }

  async upkeep(_: number, options: CallOptions): Promise<void> {
    if (this.#lastSyncAt === undefined) return;
    const quietMs = Date.now() - this.#lastSyncAt;
    if (this.#untidySince !== undefined) {
      if (quietMs < QUIET_MS && Date.now() - this.#untidySince < LONGEST_UNTIDY_MS) return;
      this.#untidySince = undefined;
      await this.#store.tidy(options);
    } else if (quietMs >= REST_MS) {
      this.#lastSyncAt = undefined;
      await this.#rest();
    }
  }
}
