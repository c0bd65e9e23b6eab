import { existsSync, readdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { collectGarbage } from "../../base/pool/garbage.ts";
import type { Pool } from "../../base/pool/pool.ts";
import type { CallOptions, HeldCorpus } from "../../model/corpus.ts";
import type { Ref } from "../../model/repositories.ts";
import { compactClone } from "../../sources/git/clone.ts";
import { tryLock, waitForLock } from "../../store/files/lock.ts";
import { storing } from "../../store/files/storage-error.ts";
import type { NamedWriter } from "../../store/named/named-index.ts";
import type { Home } from "../home.ts";
import { Mutex } from "../lifecycle/mutex.ts";
import { type IndexStatus, namedStatusOf } from "../status.ts";
import { FileDocuments } from "../user-files/documents.ts";
import { byId, catalogReader, type RepositoryRecord, writeCatalog } from "./catalog.ts";
import type { Fetcher } from "./fetching.ts";
import { indexRepositories, problemOf } from "./indexing.ts";
import { LocalSchedule } from "./local-schedule.ts";
import { NamedView } from "./named-view.ts";
import type { Activity, NamedStore, Revision, Schedule } from "./store.ts";
import { afterSync, DEFAULT_JOBS, type RepositorySyncOptions, type Synced } from "./sync.ts";
import { namedCorpus } from "./sync-status.ts";

/** A fetched repository waits at most so long for other fetches, to share their segments and their commit. */
const GATHER_MS = 1000;
const POLL_MS = 5;

/** Its new refs, or why it could not be fetched. A directory has neither. */
interface Fetched {
  readonly refs?: readonly Ref[];
  readonly problem?: string;
}

/** Repositories that are published together, by id. */
interface Batch {
  readonly fetched: Map<string, Fetched>;
  isUrgent: boolean;
  published?: Promise<Map<string, Synced>>;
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
  readonly schedule: Schedule = new LocalSchedule(this, () => this.#rest());
  readonly #home: Home;
  readonly #view: NamedView;
  readonly #readCatalog: () => readonly RepositoryRecord[];
  /** Within this process, writers come in order. */
  readonly #mutex = new Mutex();
  readonly #catalogMutex = new Mutex();
  /** By their callers' signal, so that an abort ends nobody else's. */
  readonly #batches = new Map<AbortSignal | undefined, Batch>();
  #fetching = 0;

  constructor(home: Home, pool: Pool, storesLater: boolean) {
    this.documents = new FileDocuments(home.path);
    this.listingCache = home.listings;
    this.#home = home;
    this.#view = new NamedView(home, pool, storesLater);
    this.#readCatalog = catalogReader(home.repositories);
  }

  async catalog(): Promise<readonly RepositoryRecord[]> {
    return this.#readCatalog();
  }

  async view(options: CallOptions): Promise<HeldCorpus> {
    return namedCorpus(this, await this.#view.view(options));
  }

  async status(options: CallOptions): Promise<IndexStatus> {
    const corpus = await this.view(options);
    return namedStatusOf(corpus, this.#home).finally(() => corpus.release());
  }

  cloneOf({ id }: RepositoryRecord): string {
    return this.#home.cloneOf(id);
  }

  async listing<T>(key: string, options: CallOptions, list: (signal?: AbortSignal) => Promise<T>): Promise<T> {
    const unlock = await lock(this.#home.listingLockOf(key), `listing ${key}`, options);
    return list(options.signal).finally(unlock);
  }

  /** The catalog has a lock of its own, so that a repository leaves the answers while another is being indexed. */
  revise<T extends Revision>(
    decide: (catalog: readonly RepositoryRecord[]) => Promise<T>,
    options: CallOptions,
  ): Promise<T> {
    const { catalogLock, repositories } = this.#home;
    return this.#catalogMutex.run({ signal: options.signal }, async () => {
      const unlock = await lock(catalogLock, "changing the catalog", options);
      try {
        const known = this.#readCatalog();
        const revision = await decide(known);
        const revised = [...revision.catalog.values()];
        if (JSON.stringify(revised) !== JSON.stringify(known))
          await storing(repositories.path, () => writeCatalog(repositories, revised));
        return revision;
      } finally {
        unlock();
      }
    });
  }

  async sync(id: string, fetch: Fetcher, options: RepositorySyncOptions): Promise<Synced | undefined> {
    const clone = this.#home.cloneOf(id);
    const unlock = await this.#lockClone(basename(clone));
    if (!unlock) return undefined;
    try {
      const known = this.#readCatalog().find((one) => one.id === id);
      if (!known || known.isUnreachable) return undefined;
      const fetched = known.kind === "git" ? await this.#fetch(known, fetch, options) : {};
      options.onQueued?.();
      const synced = await this.#enqueue(id, fetched, options);
      // A clone that cannot be compacted is only larger than it need be.
      if (synced?.isChanged && known.refs?.length) await compactClone(clone, options).catch(() => {});
      return synced;
    } finally {
      unlock();
    }
  }

  async activity(): Promise<(repository: RepositoryRecord) => Activity | undefined> {
    const starts = new Map<string, number | undefined>();
    for (const name of namesIn(this.#home.cloneLocks)) {
      // A lock that can be taken is one that a killed process left.
      const unlock = await this.#lockClone(name);
      if (unlock) unlock();
      else starts.set(name, statSync(join(this.#home.cloneLocks, name), { throwIfNoEntry: false })?.mtimeMs);
    }
    return (known) => (starts.size > 0 ? { startedAt: starts.get(basename(this.cloneOf(known))) } : undefined);
  }

  rebuild(options: CallOptions): Promise<void> {
    return this.#mutex.run(options, (turn) => this.#view.rebuild(turn));
  }

  async tidy(options: CallOptions & { readonly definitions?: boolean }): Promise<void> {
    await this.#writing(options, (writer) => this.#sweep(writer));
    if (options.definitions !== false) await this.#view.completeOutlines(options);
  }

  async forget(isUnwanted: (known: RepositoryRecord) => boolean, options: CallOptions): Promise<string[]> {
    const { names } = await this.revise(
      async (all) => ({
        catalog: byId(all.filter((known) => !isUnwanted(known))),
        names: all.filter(isUnwanted).map(({ name }) => name),
      }),
      options,
    );
    await this.#writing(options, (writer) => this.#sweep(writer));
    await this.#view.pruneOutlines(options);
    return names;
  }

  close(): Promise<void> {
    return this.#view.close();
  }

  #writing<T>(options: CallOptions, write: (writer: NamedWriter, turn: CallOptions) => Promise<T>): Promise<T> {
    return this.#mutex.run(options, (turn) => this.#view.writing(turn, (writer) => write(writer, turn)));
  }

  #rest(): Promise<void> {
    return this.#mutex.run({}, async () => {
      await this.#view.unload();
      collectGarbage();
    });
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

  async #fetch(known: RepositoryRecord, fetch: Fetcher, options: RepositorySyncOptions): Promise<Fetched> {
    this.#fetching++;
    try {
      return { refs: await fetch(known, this.cloneOf(known), options) };
    } catch (error) {
      return { problem: problemOf(error, options.signal) };
    } finally {
      this.#fetching--;
    }
  }

  /** Adds a repository to the batch that is published next. */
  async #enqueue(id: string, fetched: Fetched, options: RepositorySyncOptions): Promise<Synced | undefined> {
    const { signal } = options;
    const batch: Batch = this.#batches.get(signal) ?? { fetched: new Map(), isUrgent: false };
    this.#batches.set(signal, batch);
    batch.fetched.set(id, fetched);
    batch.isUrgent ||= !!options.isUrgent;
    const seal = (): unknown => this.#batches.get(signal) === batch && this.#batches.delete(signal);
    const gatherAndPublish = async (): Promise<Map<string, Synced>> => {
      const deadline = performance.now() + GATHER_MS;
      do await setTimeout(POLL_MS);
      while (this.#fetching > 0 && !batch.isUrgent && performance.now() < deadline);
      return this.#writing(options, (writer, turn) => {
        seal();
        return this.#publish(batch.fetched, writer, { ...options, ...turn });
      });
    };
    batch.published ??= gatherAndPublish().finally(seal);
    return (await batch.published).get(id);
  }

  async #publish(
    fetched: ReadonlyMap<string, Fetched>,
    writer: NamedWriter,
    options: RepositorySyncOptions,
  ): Promise<Map<string, Synced>> {
    const catalog = this.#readCatalog().map((one) => ({ ...one, refs: fetched.get(one.id)?.refs ?? one.refs }));
    const indexed = new Set(writer.ids);
    // One that could not be fetched is indexed too, as its clone stands, and so is any that the index has lost.
    const due = catalog.filter(
      ({ id, syncedAt, isUnreachable }) => !isUnreachable && (fetched.has(id) || (syncedAt && !indexed.has(id))),
    );
    const indexing = {
      ...options,
      jobs: options.jobs ?? DEFAULT_JOBS,
      cloneOf: (one: RepositoryRecord) => this.cloneOf(one),
    };
    const { changed, problems } = await indexRepositories(due, writer, indexing);
    const synced = new Map<string, Synced>();
    const attempted = new Set(due.map(({ id }) => id));
    // The catalog may have been revised meanwhile.
    const updated = (known: RepositoryRecord): RepositoryRecord => {
      const { id, isUnreachable } = known;
      const own = fetched.get(id);
      if (!own || isUnreachable || !attempted.has(id)) return known;
      const now = afterSync({ ...known, refs: own.refs ?? known.refs }, own.problem ?? problems.get(id));
      synced.set(id, { known: now, isChanged: changed.has(id) });
      return now;
    };
    await this.revise(async (all) => ({ catalog: byId(all.map(updated)) }), {});
    return synced;
  }

  /** Deletes the rows and the clones that the catalog does not name, also those that a killed run left. */
  async #sweep(writer: NamedWriter): Promise<void> {
    const ids = new Set(this.#readCatalog().map(({ id }) => id));
    const stale = writer.ids.filter((id) => !ids.has(id));
    if (stale.length > 0) await writer.update(async () => async () => new Map(stale.map((id) => [id, undefined])));
    const folder = dirname(this.#home.cloneOf(""));
    const wanted = new Set(Array.from(ids, (id) => basename(this.#home.cloneOf(id))));
    for (const name of namesIn(folder).filter((one) => !wanted.has(one))) {
      // A clone is made as NAME.new, under the lock of NAME.
      const unlock = await this.#lockClone(basename(name, ".new"));
      if (unlock) await rm(join(folder, name), { recursive: true, force: true }).finally(unlock);
    }
  }
}
