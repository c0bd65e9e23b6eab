import { createHash, randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { hostname } from "node:os";
import type { CallOptions } from "../../model/corpus.ts";
import type { ClusterCatalog, ListedDocument } from "../../store/opensearch/catalog/catalog.ts";
import { type CatalogDocument, isWanted, tagOf } from "../../store/opensearch/catalog/catalog.ts";
import { IndexerGroup, isLeased } from "../../store/opensearch/catalog/lease.ts";
import type { RepositoryRecord } from "../repositories/catalog.ts";
import type { ListEntry } from "../repositories/list.ts";
import type { DueRepository, SyncSchedule } from "../repositories/store.ts";
import type { Fetcher, RepositorySyncOptions, SyncedRepository } from "../sync/sync.ts";
import type { Indexer } from "./indexer.ts";

/** Any indexer may take a repository that its own has left waiting for a whole interval, and at least this long. */
const MIN_OVERDUE_MS = 5 * 60_000;

type Document = CatalogDocument<RepositoryRecord>;

function dueAt(record: Document, everyMs: number): number {
  if (record.known?.isUnreachable) return Number.POSITIVE_INFINITY;
  const planned = record.triedAt === undefined ? 0 : record.triedAt + everyMs;
  return record.wanted && isWanted(record) ? Math.min(record.wanted.at, planned, Date.now()) : planned;
}

/** One indexer's part of a cluster's schedule, which lies in the repositories' records. */
export class ClusterSchedule implements SyncSchedule {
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
    this.#group = new IndexerGroup(
      catalog.cluster,
      createHash("sha256").update(`${hostname()} ${indexer.folders}`).digest().readInt32LE(),
    );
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
    return this.#changeAll(
      repositories.filter(({ syncedAt, problem }) => syncedAt || problem),
      { triedAt: undefined },
    );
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
