import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Pool } from "../../base/pool/pool.ts";
import type { ClusterSettings } from "../../model/cluster.ts";
import type { CallOptions, HeldCorpus } from "../../model/corpus.ts";
import { NO_ROWS } from "../../model/repository-filter.ts";
import {
  type CatalogDocument,
  ClusterCatalog,
  type DocumentUpdate,
  isWanted,
  type ListedDocument,
  tagOf,
} from "../../store/opensearch/catalog/catalog.ts";
import { aliveIndexers, IndexerGroup, isLeased, Lease, removed } from "../../store/opensearch/catalog/lease.ts";
import type { Cluster } from "../../store/opensearch/connection/cluster.ts";
import { ClusterDocuments } from "../../store/opensearch/documents.ts";
import { openCluster, storedBytes } from "../../store/opensearch/open.ts";
import { sweep } from "../../store/opensearch/write/sweep.ts";
import type { Home } from "../home.ts";
import type { RepositoryRecord } from "../repositories/catalog.ts";
import type { ListEntry } from "../repositories/list-entries.ts";
import type {
  CatalogRevision,
  CorpusOptions,
  DueRepository,
  NamedStore,
  SyncActivity,
  SyncSchedule,
} from "../repositories/store.ts";
import type { IndexStatus } from "../status.ts";
import type { Fetcher, RepositorySyncOptions, SyncedRepository } from "../sync/sync.ts";
import { namedCorpus } from "../sync/sync-status.ts";
import { ClusterRowSource } from "./cluster-rows.ts";
import { cloneIn, Indexer } from "./indexer.ts";

/** Any indexer may take a repository that its own has left waiting for a whole interval, and at least this long. */
const MIN_OVERDUE_MS = 5 * 60_000;

type Document = CatalogDocument<RepositoryRecord>;

function dueAt(record: Document, everyMs: number): number {
  if (record.known?.isUnreachable) return Number.POSITIVE_INFINITY;
  const planned = record.triedAt === undefined ? 0 : record.triedAt + everyMs;
  return record.wanted && isWanted(record) ? Math.min(record.wanted.at, planned, Date.now()) : planned;
}

/** One indexer's part of a cluster's schedule, which lies in the repositories' records. */
class ClusterSchedule implements SyncSchedule {
  readonly #catalog: ClusterCatalog<RepositoryRecord>;
  readonly #indexer: Indexer;
  readonly #group: IndexerGroup;
  /** The tags that were this indexer's and due at the last look. */
  #due = new Set<string>();
  #tidiedAt = Date.now();

  constructor(catalog: ClusterCatalog<RepositoryRecord>, indexer: Indexer) {
    this.#catalog = catalog;
    this.#indexer = indexer;
    // The indexer's id stays the same after a restart, so that it gets the repositories whose clones it has.
    const id = createHash("sha256").update(`${hostname()} ${indexer.folders}`).digest().readInt32LE();
    this.#group = new IndexerGroup(catalog.cluster, id);
  }

  isHere(entry: ListEntry): boolean {
    return !("path" in entry) || existsSync(entry.path);
  }

  async due(everyMs: number, options: CallOptions): Promise<DueRepository[]> {
    await this.#group.join();
    const due = (await this.#catalog.records({ ...options, withTimes: true }))
      .filter((record) => dueAt(record, everyMs) <= Date.now() && !isLeased(record) && this.#isOwn(record, everyMs))
      .sort((a, b) => dueAt(a, everyMs) - dueAt(b, everyMs));
    this.#due = new Set(due.map(({ tag }) => tag));
    return due.map((record) => ({ record: record.known, isUrgent: isWanted(record) }));
  }

  async sync(
    { id }: RepositoryRecord,
    everyMs: number,
    fetch: Fetcher,
    options: RepositorySyncOptions,
  ): Promise<SyncedRepository | undefined> {
    // While it waited, it may have fallen to an indexer that has joined.
    if (!this.#due.has(tagOf(id))) return undefined;
    const isDue = (record: Document): boolean => dueAt(record, everyMs) <= Date.now();
    return this.#indexer.sync(tagOf(id), isDue, fetch, { ...options, isScheduled: true });
  }

  want(repositories: readonly RepositoryRecord[]): Promise<void> {
    return this.#changeAll(repositories, { wanted: { token: randomUUID(), at: Date.now() } });
  }

  /** One that was never synced or tried is due already. */
  expire(repositories: readonly RepositoryRecord[]): Promise<void> {
    const tried = repositories.filter(({ syncedAt, problem }) => syncedAt || problem);
    return this.#changeAll(tried, { triedAt: undefined });
  }

  async upkeep(everyMs: number, options: CallOptions): Promise<void> {
    if (Date.now() <= this.#tidiedAt + Math.max(everyMs, MIN_OVERDUE_MS)) return;
    await this.#indexer.tidy(({ tag, known }) => known.kind === "directory" || this.#group.isOwn(tag), options);
    this.#tidiedAt = Date.now();
  }

  leave(): Promise<void> {
    return this.#group.leave();
  }

  #changeAll(repositories: readonly RepositoryRecord[], changes: Partial<Document>): Promise<void> {
    return this.#catalog.changeAll(repositories.map(({ id }) => [tagOf(id), ({ known }) => known && changes]));
  }

  #isOwn(record: ListedDocument<RepositoryRecord>, everyMs: number): boolean {
    if (record.known.kind === "directory") return existsSync(record.known.location);
    const isOverdue =
      record.triedAt !== undefined && dueAt(record, everyMs) + Math.max(everyMs, MIN_OVERDUE_MS) < Date.now();
    return isOverdue || this.#group.isOwn(record.tag);
  }
}

const POLL_MS = 200;
const NOTICEABLE_POLLS = 10;

type Catalog = ClusterCatalog<RepositoryRecord>;

/** A record without the fields that indexers write, which a listing must not overwrite. */
function describedOf(known: RepositoryRecord | undefined): unknown {
  const { refs, syncedAt, problem, awaitsListing, ...described } = known ?? {};
  return JSON.parse(JSON.stringify({ ...described, problem: known?.isUnreachable && problem }));
}

/** Changes a description only if nobody else has since, as a process that stalled may have lost the lease. */
function redescribed(before: RepositoryRecord | undefined, now: RepositoryRecord): DocumentUpdate<RepositoryRecord> {
  return ({ known }) => {
    if (!isDeepStrictEqual(describedOf(known), describedOf(before))) return undefined;
    const problem = now.isUnreachable || known?.isUnreachable ? now.problem : known?.problem;
    return {
      known: { ...now, refs: known?.refs, syncedAt: known?.syncedAt, problem, awaitsListing: known?.awaitsListing },
    };
  };
}

/** Runs `work` under the lease for listing a source, or else under the one for all names, which must not clash. Each is a record of its own. */
async function underLease<T>(
  catalog: Catalog,
  source: string | undefined,
  { signal, onNotice }: CallOptions,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  for (let polls = 0; ; polls++) {
    const lease = await Lease.take(catalog, tagOf(source ? `listing ${source}` : ""), () => true, signal);
    if (lease) {
      try {
        return await work(signal ? AbortSignal.any([signal, lease.lost]) : lease.lost);
      } finally {
        // The next in line takes it when it has run out.
        await lease.release(() => ({}), "reading").catch(() => {});
      }
    }
    if (polls === NOTICEABLE_POLLS)
      onNotice?.(`waiting for another dowse, which is listing ${source ?? "the repositories"}`);
    await setTimeout(POLL_MS);
  }
}

/** Removes repositories with all their text, and gives their names. */
export function unlist(
  catalog: Catalog,
  isUnwanted: (record: RepositoryRecord) => boolean,
  options: CallOptions,
): Promise<string[]> {
  return underLease(catalog, undefined, options, async (signal) => {
    const unwanted = (await catalog.current({ signal })).filter(isUnwanted);
    await catalog.changeAll(
      unwanted.map(({ id }) => [tagOf(id), removed<RepositoryRecord>]),
      { signal },
    );
    for (const { id } of unwanted) await sweep(catalog, tagOf(id), signal);
    return unwanted.map(({ name }) => name);
  });
}

/** The named repositories in OpenSearch, which any number of machines read and sync. */
export class ClusterStore implements NamedStore {
  readonly place: string;
  readonly documents: ClusterDocuments;
  readonly listingCache: string;
  readonly schedule: ClusterSchedule;
  readonly #catalog: ClusterCatalog<RepositoryRecord>;
  readonly #rows: ClusterRowSource;
  readonly #indexer: Indexer;

  static async open(home: Home, settings: ClusterSettings, pool: Pool): Promise<ClusterStore> {
    return new ClusterStore(home, await openCluster(settings), pool);
  }

  private constructor(home: Home, cluster: Cluster, pool: Pool) {
    this.place = `${cluster.aliasOf("*")} at ${cluster.address}`;
    this.documents = new ClusterDocuments(cluster);
    this.listingCache = home.listings;
    this.#catalog = new ClusterCatalog(cluster);
    this.#rows = new ClusterRowSource(this.#catalog);
    this.#indexer = new Indexer(this.#catalog, home.stagingOf(cluster.aliasOf("repositories")), pool);
    this.schedule = new ClusterSchedule(this.#catalog, this.#indexer);
  }

  catalog({ signal }: CallOptions): Promise<readonly RepositoryRecord[]> {
    return this.#catalog.current({ signal, withTimes: true });
  }

  async open(options: CorpusOptions): Promise<HeldCorpus> {
    return namedCorpus(this, await this.#rows.open(options));
  }

  async status(options: CallOptions): Promise<IndexStatus> {
    const { cluster } = this.#catalog;
    const { repositories, listing } = await this.open({ ...options, repositoryFilter: () => NO_ROWS });
    const totals = (await this.#catalog.records(options)).flatMap(({ known, head }) =>
      head && !known.isUnreachable ? head.totals : [],
    );
    const sumOf = (name: "rows" | "bytes"): number => totals.reduce((sum, one) => sum + one[name], 0);
    const facts = { files: sumOf("rows"), bytes: sumOf("bytes"), indexers: (await aliveIndexers(cluster)).length };
    return {
      directory: cluster.address,
      bytes: await storedBytes(cluster, options),
      definitionBytes: 0,
      trees: [],
      cluster: { repositories: repositories.length, ...facts, omissions: listing.omissions },
    };
  }

  cloneOf({ id }: RepositoryRecord): string {
    return cloneIn(join(this.#indexer.folders, tagOf(id)));
  }

  listing<T>(key: string, options: CallOptions, list: (signal: AbortSignal) => Promise<T>): Promise<T> {
    return underLease(this.#catalog, key, options, list);
  }

  revise<T extends CatalogRevision>(
    decide: (catalog: readonly RepositoryRecord[]) => Promise<T>,
    options: CallOptions,
  ): Promise<T> {
    const catalog = this.#catalog;
    return underLease(catalog, undefined, options, async (signal) => {
      // Whoever had the lease before may have been killed before its refresh.
      await catalog.cluster.refresh("repositories", { signal });
      const records = await catalog.current({ signal, withTimes: true });
      const [revision, before] = [await decide(records), new Map(records.map((one) => [one.id, one]))];
      const changes = [...revision.catalog].flatMap(([id, now]): [string, DocumentUpdate<RepositoryRecord>][] => {
        const last = before.get(id);
        return isDeepStrictEqual(describedOf(last), describedOf(now)) ? [] : [[tagOf(id), redescribed(last, now)]];
      });
      await catalog.changeAll(changes, { signal });
      return revision;
    });
  }

  sync(id: string, fetch: Fetcher, options: RepositorySyncOptions): Promise<SyncedRepository | undefined> {
    return this.#indexer.sync(tagOf(id), () => true, fetch, options);
  }

  async activity({ signal }: CallOptions): Promise<(repository: RepositoryRecord) => SyncActivity | undefined> {
    const activities = new Map<string, SyncActivity>();
    for (const record of await this.#catalog.records({ signal, withTimes: true })) {
      if (isLeased(record)) activities.set(record.known.id, { startedAt: record.lease?.since });
      else if (isWanted(record)) activities.set(record.known.id, { requestedAt: record.wanted?.at });
    }
    return ({ id }) => activities.get(id);
  }

  async forget(isUnwanted: (record: RepositoryRecord) => boolean, options: CallOptions): Promise<string[]> {
    const names = await unlist(this.#catalog, isUnwanted, options);
    await this.tidy(options);
    return names;
  }

  async close(): Promise<void> {
    await this.schedule.leave();
    await this.#catalog.cluster.close();
  }

  tidy(options: CallOptions): Promise<void> {
    return this.#indexer.tidy(() => true, options);
  }
}
