import { existsSync, readdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import type { Pool } from "../../base/pool/pool.ts";
import type { CallOptions, HeldCorpus } from "../../model/corpus.ts";
import type { Ref } from "../../model/repositories.ts";
import { compactClone } from "../../sources/git/clone.ts";
import { storing } from "../../store/files/directory.ts";
import { tryLock, waitForLock } from "../../store/files/lock.ts";
import type { NamedIndex } from "../../store/named/named-index.ts";
import type { Home } from "../home.ts";
import { Mutex } from "../lifecycle/lifecycle.ts";
import type { HeldSnapshots } from "../lifecycle/outline-source.ts";
import { byId, catalogReader, type RepositoryRecord, writeCatalog } from "../repositories/catalog.ts";
import { indexRepositories } from "../repositories/index-repositories.ts";
import type { CatalogRevision, NamedRows, NamedStore, SyncActivity, SyncSchedule } from "../repositories/store.ts";
import { countsOf, definitionsOf, type IndexStatus, sizesOf } from "../status.ts";
import {
  afterSync,
  type Fetcher,
  failureOf,
  type RepositorySyncOptions,
  type SyncedRepository,
  type SyncFailure,
} from "../sync/sync.ts";
import { namedCorpus } from "../sync/sync-status.ts";
import { FileDocuments } from "../user-files/documents.ts";
import { EmbeddedSchedule } from "./embedded-schedule.ts";
import { NamedRowSource } from "./named-rows.ts";

/** A fetched repository waits at most this long for other fetches, to share their segments and their commit. */
const GATHER_MS = 1000;
const POLL_MS = 5;

/** Its new refs, or why it could not be fetched. A directory has neither. */
interface FetchOutcome {
  readonly refs?: readonly Ref[];
  readonly failure?: SyncFailure;
}

/** Repositories that are published together, by id. */
interface Batch {
  readonly fetched: Map<string, FetchOutcome>;
  isUrgent: boolean;
  published?: Promise<Map<string, SyncedRepository>>;
}

const namesIn = (folder: string): string[] => (existsSync(folder) ? readdirSync(folder) : []);

function lock(path: string, task: string, { signal, onNotice }: CallOptions): Promise<() => void> {
  const onWait = (): void => onNotice?.(`waiting for another dowse, which is ${task}`);
  return storing(path, () => waitForLock(path, { signal, onWait }));
}

/** The named repositories in DOWSE_HOME: one index for all, which one process writes at a time. Any may fetch meanwhile. */
export class EmbeddedStore implements NamedStore {
  readonly documents: FileDocuments;
  readonly listingCache: string;
  readonly schedule: SyncSchedule = new EmbeddedSchedule(this, () => this.#rows.unload());
  readonly #home: Home;

  readonly #rows: NamedRowSource;
  readonly #readCatalog: () => readonly RepositoryRecord[];

  readonly #catalogMutex = new Mutex();
  /** By their callers' signal, so that an abort ends nobody else's. */
  readonly #batches = new Map<AbortSignal | undefined, Batch>();
  #fetching = 0;

  constructor(home: Home, pool: Pool, isLongLived: boolean) {
    this.documents = new FileDocuments(home.path);
    this.listingCache = home.listings;
    this.#home = home;

    this.#rows = new NamedRowSource(home, pool, isLongLived);
    this.#readCatalog = catalogReader(home.repositories);
  }

  async catalog(): Promise<readonly RepositoryRecord[]> {
    return this.#readCatalog();
  }

  async open(options: CallOptions): Promise<HeldSnapshots & NamedRows & HeldCorpus> {
    return namedCorpus(this, await this.#rows.open(options));
  }

  async status(options: CallOptions): Promise<IndexStatus> {
    const corpus = await this.open(options);
    const { kinds, omissions } = corpus.snapshot.rows;
    const definitions = await definitionsOf(corpus).finally(() => corpus.release());
    const repositories = {
      count: corpus.repositories.length,
      ...countsOf(kinds, corpus.listing),
      omissions,
      definitions,
    };
    return { ...sizesOf(this.#home.namedIndex, this.#home), repositories };
  }

  cloneOf({ id }: RepositoryRecord): string {
    return this.#home.cloneOf(id);
  }

  async listing<T>(key: string, options: CallOptions, list: (signal?: AbortSignal) => Promise<T>): Promise<T> {
    const unlock = await lock(this.#home.listingLockOf(key), `listing ${key}`, options);
    return list(options.signal).finally(unlock);
  }

  /** The catalog has a lock of its own, so that a repository leaves the answers while another is being indexed. */
  revise<T extends CatalogRevision>(
    decide: (catalog: readonly RepositoryRecord[]) => Promise<T>,
    options: CallOptions,
  ): Promise<T> {
    const { catalogLock, repositories } = this.#home;
    return this.#catalogMutex.run({ signal: options.signal }, async () => {
      const unlock = await lock(catalogLock, "changing the catalog", options);
      try {
        const records = this.#readCatalog();
        const revision = await decide(records);
        const revised = [...revision.catalog.values()];
        if (JSON.stringify(revised) !== JSON.stringify(records))
          await storing(repositories.path, () => writeCatalog(repositories, revised));
        return revision;
      } finally {
        unlock();
      }
    });
  }

  async sync(id: string, fetch: Fetcher, options: RepositorySyncOptions): Promise<SyncedRepository | undefined> {
    const clone = this.#home.cloneOf(id);
    const unlock = await this.#lockClone(basename(clone));
    if (!unlock) return undefined;
    try {
      const record = this.#readCatalog().find((one) => one.id === id);
      if (!record || record.isUnreachable) return undefined;
      const fetched = record.kind === "git" ? await this.#fetch(record, fetch, options) : {};
      options.onQueued?.();
      const synced = await this.#enqueue(id, fetched, options);
      // A clone that cannot be compacted is only larger than it need be.
      if (synced?.isChanged && record.refs?.length) await compactClone(clone, options).catch(() => {});
      return synced;
    } finally {
      unlock();
    }
  }

  async activity(): Promise<(repository: RepositoryRecord) => SyncActivity | undefined> {
    const starts = new Map<string, number | undefined>();
    for (const name of namesIn(this.#home.cloneLocks)) {
      // A lock that can be taken is one that a killed process left.
      const unlock = await this.#lockClone(name);
      if (unlock) unlock();
      else starts.set(name, statSync(join(this.#home.cloneLocks, name), { throwIfNoEntry: false })?.mtimeMs);
    }
    return (record) => (starts.size > 0 ? { startedAt: starts.get(basename(this.cloneOf(record))) } : undefined);
  }

  rebuild(options: CallOptions): Promise<void> {
    return this.#rows.rebuild(options);
  }

  async tidy(options: CallOptions & { readonly definitions?: boolean }): Promise<void> {
    await this.#rows.writing(options, (index) => this.#sweep(index, options));
    if (options.definitions !== false) await this.#rows.completeOutlines(options);
  }

  async forget(isUnwanted: (record: RepositoryRecord) => boolean, options: CallOptions): Promise<string[]> {
    const { names } = await this.revise(
      async (all) => ({
        catalog: byId(all.filter((record) => !isUnwanted(record))),
        names: all.filter(isUnwanted).map(({ name }) => name),
      }),
      options,
    );
    await this.#rows.writing(options, (index) => this.#sweep(index, options));
    await this.#rows.pruneOutlines(options);
    return names;
  }

  close(): Promise<void> {
    return this.#rows.close();
  }

  /** The lock's file exists only while it is held, and its time says since when. Undefined if another holds it. */
  #lockClone(name: string): Promise<(() => void) | undefined> {
    const path = join(this.#home.cloneLocks, name);
    return storing(path, () => {
      const unlock = tryLock(path);
      if (!unlock) return undefined;
      utimesSync(path, new Date(), new Date());
      return () => {
        rmSync(path, { force: true });
        unlock();
      };
    });
  }

  async #fetch(record: RepositoryRecord, fetch: Fetcher, options: RepositorySyncOptions): Promise<FetchOutcome> {
    this.#fetching++;
    try {
      return { refs: await fetch(record, this.cloneOf(record), options) };
    } catch (error) {
      return { failure: failureOf(error, options.signal) };
    } finally {
      this.#fetching--;
    }
  }

  /** Adds a repository to the batch that is published next. */
  async #enqueue(
    id: string,
    fetched: FetchOutcome,
    options: RepositorySyncOptions,
  ): Promise<SyncedRepository | undefined> {
    const { signal } = options;
    const batch: Batch = this.#batches.get(signal) ?? { fetched: new Map(), isUrgent: false };
    this.#batches.set(signal, batch);
    batch.fetched.set(id, fetched);
    batch.isUrgent ||= !!options.isUrgent;
    const seal = (): unknown => this.#batches.get(signal) === batch && this.#batches.delete(signal);
    const gatherAndPublish = async (): Promise<Map<string, SyncedRepository>> => {
      const deadline = performance.now() + GATHER_MS;
      do await setTimeout(POLL_MS);
      while (this.#fetching > 0 && !batch.isUrgent && performance.now() < deadline);
      return this.#rows.writing(options, (index, exclusive) => {
        seal();
        return this.#publish(batch.fetched, index, { ...options, ...exclusive });
      });
    };
    batch.published ??= gatherAndPublish().finally(seal);
    return (await batch.published).get(id);
  }

  async #publish(
    fetched: ReadonlyMap<string, FetchOutcome>,
    index: NamedIndex,
    options: RepositorySyncOptions,
  ): Promise<Map<string, SyncedRepository>> {
    const catalog = this.#readCatalog().map((one) => ({ ...one, refs: fetched.get(one.id)?.refs ?? one.refs }));
    const indexed = new Set(index.ids);
    // One that could not be fetched is indexed too, as its clone stands, and so is any that the index has lost.
    const due = catalog.filter(
      ({ id, syncedAt, isUnreachable }) => !isUnreachable && (fetched.has(id) || (syncedAt && !indexed.has(id))),
    );
    const { changed, problems } = await indexRepositories(due, index, (id) => this.#home.cloneOf(id), options);
    const synced = new Map<string, SyncedRepository>();
    const attempted = new Set(due.map(({ id }) => id));
    // The catalog may have been revised meanwhile.
    const updated = (record: RepositoryRecord): RepositoryRecord => {
      const { id, isUnreachable } = record;
      const own = fetched.get(id);
      if (!own || isUnreachable || !attempted.has(id)) return record;
      const now = afterSync({ ...record, refs: own.refs ?? record.refs }, own.failure ?? { problem: problems.get(id) });
      synced.set(id, { record: now, isChanged: changed.has(id) });
      return now;
    };
    await this.revise(async (all) => ({ catalog: byId(all.map(updated)) }), {});
    return synced;
  }

  /** Deletes the rows and the clones that the catalog does not name, also those that a killed run left. */
  async #sweep(index: NamedIndex, options: CallOptions): Promise<void> {
    const ids = new Set(this.#readCatalog().map(({ id }) => id));
    const stale = index.ids.filter((id) => !ids.has(id));
    if (stale.length > 0) await index.update(options, async () => new Map(stale.map((id) => [id, undefined])));
    const folder = dirname(this.#home.cloneOf(""));
    const wanted = new Set(Array.from(ids, (id) => basename(this.#home.cloneOf(id))));
    for (const name of namesIn(folder).filter((one) => !wanted.has(one))) {
      // A clone is made as NAME.new, under the lock of NAME.
      const unlock = await this.#lockClone(basename(name, ".new"));
      if (unlock) await rm(join(folder, name), { recursive: true, force: true }).finally(unlock);
    }
  }
}
