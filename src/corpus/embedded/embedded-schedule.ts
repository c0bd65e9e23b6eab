import type { CallOptions } from "../../model/corpus.ts";
import type { RepositoryRecord } from "../repositories/catalog.ts";
import type { DueRepository, NamedStore, SyncSchedule } from "../repositories/store.ts";
import type { Fetcher, RepositorySyncOptions, SyncedRepository } from "../sync/sync.ts";

/** The store is tidied once no sync has ended for a moment, and during a long round now and then. */
const QUIET_MS = 500;
const MAX_UNTIDY_MS = 60_000;
/** The rows of all repositories stay open for this long, in case another sync follows. */
const UNLOAD_MS = 5000;

/** The schedule of the embedded store. It is kept in memory, and all repositories are due at the start and then together. */
export class EmbeddedSchedule implements SyncSchedule {
  nextAt: number | undefined;
  readonly #store: NamedStore;
  readonly #unload: () => Promise<void>;
  /** Whether each is urgent, by id. */
  readonly #due = new Map<string, boolean>();
  #lastSyncAt: number | undefined;
  #untidySince: number | undefined;

  /** `unload` frees the store's memory. */
  constructor(store: NamedStore, unload: () => Promise<void>) {
    this.#store = store;
    this.#unload = unload;
  }

  isHere(): boolean {
    return true;
  }

  async due(everyMs: number, options: CallOptions): Promise<DueRepository[]> {
    const catalog = (await this.#store.catalog(options)).filter(({ isUnreachable }) => !isUnreachable);
    if (everyMs > 0 && Date.now() >= (this.nextAt ?? 0)) {
      this.nextAt = Date.now() + everyMs;
      await this.expire(catalog);
    }
    return catalog.flatMap((record) =>
      this.#due.has(record.id) ? { record, isUrgent: !!this.#due.get(record.id) } : [],
    );
  }

  async sync(
    { id }: RepositoryRecord,
    _: number,
    fetch: Fetcher,
    options: RepositorySyncOptions,
  ): Promise<SyncedRepository | undefined> {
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
      if (quietMs < QUIET_MS && Date.now() - this.#untidySince < MAX_UNTIDY_MS) return;
      this.#untidySince = undefined;
      await this.#store.tidy(options);
    } else if (quietMs >= UNLOAD_MS) {
      this.#lastSyncAt = undefined;
      await this.#unload();
    }
  }
}
