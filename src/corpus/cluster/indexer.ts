// An indexer makes an embedded index of each repository that it syncs, and uploads the segments that are new. So reading,
// parsing and merging are written once. All of it is a cache: an indexer that lacks it clones the repository again.

import { createHash, randomBytes } from "node:crypto";
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { DowseError } from "../../base/errors.ts";
import type { Pool } from "../../base/pool/pool.ts";
import type { CallOptions } from "../../model/corpus.ts";
import type { Ref } from "../../model/repositories.ts";
import { compactClone } from "../../sources/git/clone.ts";
import { DiskDirectory, storing } from "../../store/files/directory.ts";
import { tryLock } from "../../store/files/lock.ts";
import { NamedIndex } from "../../store/named/named-index.ts";
import type { RepositoryRows } from "../../store/named/repository-rows.ts";
import {
  type CatalogDocument,
  type ClusterCatalog,
  type Head,
  isWanted,
  type ListedDocument,
} from "../../store/opensearch/catalog/catalog.ts";
import { Lease, LeaseLost } from "../../store/opensearch/catalog/lease.ts";
import { sweep, sweepRemoved } from "../../store/opensearch/write/sweep.ts";
import { isOutdated, type StagedRepository, upload } from "../../store/opensearch/write/upload.ts";
import { OutlineIndex } from "../../store/outlines/outline-index.ts";
import { numbersFrom } from "../../store/segment/numbers.ts";
import { Lifecycle, Mutex } from "../lifecycle/lifecycle.ts";
import type { RepositoryRecord } from "../repositories/catalog.ts";
import { indexRepositories } from "../repositories/index-repositories.ts";
import {
  afterSync,
  type Fetcher,
  failureOf,
  type RepositorySyncOptions,
  type SyncedRepository,
  type SyncFailure,
  type SyncOptions,
} from "../sync/sync.ts";

export const cloneIn = (folder: string): string => join(folder, "clone");

/** Equal for rows that give the same answers, whichever machine made them. */
function fingerprintOf({ table, refs, refSets, refSetOf, commits, commitOf }: RepositoryRows): string {
  const { listing, kinds, hashes, partBounds, unread } = table;
  const hash = createHash("sha256").update(
    JSON.stringify([listing.paths, listing.omissions, unread, refs, refSets, commits]),
  );
  for (const column of [kinds, hashes, partBounds, refSetOf, commitOf]) hash.update(column);
  return hash.digest("base64url");
}

/** Lends the folder of one repository's clone and index, which one process uses at a time. */
async function inStagingFolder<T>(folders: string, tag: string, use: (folder: string) => Promise<T>): Promise<T> {
  // A process that stalls keeps its lock, so the next takes a spare folder.
  for (let name = tag; ; name = `${tag}-${randomBytes(4).toString("hex")}`) {
    const folder = join(folders, name);
    const unlock = await storing(folders, () => tryLock(join(folder, "lock")));
    if (!unlock) continue;
    try {
      return await use(folder);
    } finally {
      if (name !== tag) await rm(folder, { recursive: true, force: true });
      unlock();
    }
  }
}

/** Runs `work`, and once more on an emptied index if it meets damage. Nobody is told, as the index is only a cache. */
function withStagingIndex<T>(
  folder: string,
  pool: Pool,
  work: (named: NamedIndex, outlined: OutlineIndex) => Promise<T>,
): Promise<T> {
  const text = new Lifecycle(new NamedIndex(new DiskDirectory(join(folder, "text")), pool), {}, false);
  const outlines = text.derive(new OutlineIndex(new DiskDirectory(join(folder, "outlines")), "repository", pool), {});
  return text
    .healing({}, () => outlines.healing({}, () => work(text.store, outlines.store)))
    .finally(() => text.close(false));
}

/** Brings a staging index up to the clone or the directory. The snapshots are good until it is closed. */
async function stage(
  record: RepositoryRecord,
  named: NamedIndex,
  outlined: OutlineIndex,
  clone: string,
  options: SyncOptions,
): Promise<StagedRepository> {
  const indexing = { ...options, jobs: 1, isShared: true };
  const { problems } = await named.writing(options, (index) =>
    indexRepositories([record], index, () => clone, indexing),
  );
  for (const problem of problems.values()) throw new DowseError("storage", problem);
  const rows = named.load().get(record.id) as RepositoryRows;
  const text = named.show(rows.table);
  // As for a query, on threads that have their grammars loaded. Most repositories are too small for threads of their own.
  (await outlined.outlinesOf(text, numbersFrom(0, rows.table.kinds.length), options)).snapshot.release();
  await outlined.prune(text, options);
  const { snapshot: outlines } = await outlined.outlinesOf(text, undefined, options);
  // The store holds its current snapshot.
  outlines.release();
  return { rows, text, outlines };
}

const MAX_DEATHS = 3;

type Document = CatalogDocument<RepositoryRecord>;
type BuildOptions = RepositorySyncOptions & { readonly signal: AbortSignal };

interface BuiltHead {
  readonly head: Head;
  readonly refs: readonly Ref[] | undefined;
  /** Why it could not be fetched, if it was built from the clone as that was. */
  readonly failure?: SyncFailure;
}

/** Syncs single repositories under their leases. Wherever it is killed or stalls, the last head stays whole. */
export class Indexer {
  /** Where this machine's staging indexes are. */
  readonly folders: string;
  readonly #catalog: ClusterCatalog<RepositoryRecord>;
  readonly #pool: Pool;
  /** Indexing takes all cores and much memory. Fetching and uploading go on beside it. */
  readonly #mutex = new Mutex();

  constructor(catalog: ClusterCatalog<RepositoryRecord>, folders: string, pool: Pool) {
    this.#catalog = catalog;
    this.folders = folders;
    this.#pool = pool;
  }

  /** Undefined if another holds its lease or takes it over, or it is not `isDue` as it is now. */
  async sync(
    tag: string,
    isDue: (record: Document) => boolean,
    fetch: Fetcher,
    options: RepositorySyncOptions & { readonly isScheduled?: boolean },
  ): Promise<SyncedRepository | undefined> {
    const isToSync = (record: Document): boolean => !!record.known && !record.known.isUnreachable && isDue(record);
    const lease = await Lease.take(this.#catalog, tag, isToSync, options.signal);
    if (!lease) return undefined;
    const { known, head: old, wanted, deaths = 0 } = lease.record as Document & { known: RepositoryRecord };
    const tried = { triedAt: Date.now(), served: wanted?.token };
    const signal = options.signal ? AbortSignal.any([options.signal, lease.lost]) : lease.lost;
    let synced: SyncedRepository | undefined;
    try {
      // A repository so large that it kills its indexer must not go on to kill all the others.
      if (options.isScheduled && deaths >= MAX_DEATHS)
        throw new DowseError(
          "storage",
          `${deaths} indexers in a row ended while syncing it; check their logs and memory`,
        );
      const building = { ...options, signal, isUrgent: isWanted(lease.record) };
      const { head, refs, failure } = await this.#buildOrRenew(lease.record, known, fetch, building);
      await lease.release((now) => ({
        ...tried,
        head,
        ...(head === old && !known.problem && { revision: now.revision }),
        known: now.known?.isUnreachable ? now.known : afterSync({ ...(now.known as RepositoryRecord), refs }, failure),
      }));
      synced = { record: afterSync(known, failure), isChanged: head.fingerprint !== old?.fingerprint };
    } catch (error) {
      const failed = await this.#fail(lease, error, tried, options);
      if (!(error instanceof LeaseLost || lease.lost.aborted)) synced = { record: failed, isChanged: false };
    }
    await sweep(this.#catalog, tag, options.signal);
    return synced;
  }

  /** Deletes what removed repositories left in the cluster, and the unused staging indexes of all but those that `isKept`. */
  async tidy(isKept: (record: ListedDocument<RepositoryRecord>) => boolean, { signal }: CallOptions): Promise<void> {
    const records = await this.#catalog.records({ signal, withTimes: true });
    await sweepRemoved(this.#catalog, signal);
    const kept = new Set(records.filter(isKept).map(({ tag }) => tag));
    for (const name of await readdir(this.folders).catch(() => [])) {
      const unlock = kept.has(name) ? undefined : tryLock(join(this.folders, name, "lock"));
      if (unlock) await rm(join(this.folders, name), { recursive: true, force: true }).finally(unlock);
    }
  }

  /** A sync that was cancelled does not count as tried. */
  async #fail(
    lease: Lease<RepositoryRecord>,
    error: unknown,
    tried: Partial<Document>,
    { signal }: SyncOptions,
  ): Promise<RepositoryRecord> {
    let failure: SyncFailure | undefined;
    try {
      failure = failureOf(error, signal);
      return afterSync(lease.record.known as RepositoryRecord, failure);
    } finally {
      await lease.abandon(({ known }) =>
        failure && !known?.isUnreachable ? { ...tried, known: afterSync(known as RepositoryRecord, failure) } : {},
      );
    }
  }

  /** A head in an outdated format is built again from the clone, even if the remote cannot be fetched. */
  async #buildOrRenew(
    record: Document,
    known: RepositoryRecord,
    fetch: Fetcher,
    options: BuildOptions,
  ): Promise<BuiltHead> {
    let isFetched = false;
    const noting: Fetcher = async (...args) => {
      const refs = await fetch(...args);
      isFetched = true;
      return refs;
    };
    try {
      return await this.#build(record, known, noting, options);
    } catch (error) {
      const { head } = record;
      if (isFetched || !head || !isOutdated(head) || known.kind !== "git") throw error;
      const failure = failureOf(error, options.signal);
      const renewed = await this.#build(record, known, async () => head.refs, options).catch(() =>
        Promise.reject(error),
      );
      return { ...renewed, failure };
    }
  }

  #build(record: Document, known: RepositoryRecord, fetch: Fetcher, options: BuildOptions): Promise<BuiltHead> {
    const old = options.rebuild || isOutdated(record.head) ? undefined : record.head;
    return inStagingFolder(this.folders, record.tag, async (folder) => {
      const clone = cloneIn(folder);
      const refs = known.kind === "git" ? await fetch(known, clone, { ...options, unless: old?.refs }) : undefined;
      if (old && JSON.stringify(refs) === JSON.stringify(old.refs)) return { head: old, refs };
      const head = await withStagingIndex(folder, this.#pool, async (named, outlined) => {
        const staged = await this.#mutex.run(options, () => stage({ ...known, refs }, named, outlined, clone, options));
        const fingerprint = fingerprintOf(staged.rows);
        if (fingerprint === old?.fingerprint) return old;
        const owner = { repository: record.tag, epoch: record.epoch };
        return { ...(await upload(this.#catalog.cluster, owner, staged, old?.packs ?? {}, options)), fingerprint };
      });
      // A clone that cannot be compacted is only larger than it need be.
      if (refs && old) await compactClone(clone, options).catch(() => {});
      return { head, refs };
    });
  }
}
