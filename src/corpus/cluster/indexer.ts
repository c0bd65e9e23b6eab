import { DowseError } from "../../base/errors.ts";
import type { Pool } from "../../base/pool/pool.ts";
import type { Ref } from "../../model/repositories.ts";
import { compactClone } from "../../sources/git/clone.ts";
import type { ClusterCatalog } from "../../store/opensearch/catalog/catalog.ts";
import { Lease, LeaseLost } from "../../store/opensearch/catalog/lease.ts";
import { type CatalogDocument, type Head, isWanted } from "../../store/opensearch/catalog/record.ts";
import { sweep } from "../../store/opensearch/write/sweep.ts";
import { isOutdated, upload } from "../../store/opensearch/write/upload.ts";
import { Mutex } from "../lifecycle/mutex.ts";
import type { RepositoryRecord } from "../repositories/catalog.ts";
import type { Fetcher } from "../repositories/fetching.ts";
import { problemOf } from "../repositories/indexing.ts";
import { afterSync, type RepositorySyncOptions, type Synced, type SyncOptions } from "../repositories/sync.ts";
import { fingerprintOf, StagingIndex } from "./staging-index.ts";

const MOST_DEATHS = 3;

type Record = CatalogDocument<RepositoryRecord>;
type BuildOptions = RepositorySyncOptions & { readonly signal: AbortSignal };

interface Built {
  readonly head: Head;
  readonly refs: readonly Ref[] | undefined;
  /** Why it could not be fetched, if it was built from the clone as that was. */
  readonly problem?: string;
}

/** Syncs single repositories under their leases. Wherever it is killed or stalls, the last head stays whole. */
export class Indexer {
  readonly #catalog: ClusterCatalog<RepositoryRecord>;
  readonly #folders: string;
  readonly #pool: Pool;
  /** Indexing takes all cores and much memory. Fetching and uploading go on beside it. */
  readonly #mutex = new Mutex();

  constructor(catalog: ClusterCatalog<RepositoryRecord>, folders: string, pool: Pool) {
    this.#catalog = catalog;
    this.#folders = folders;
    this.#pool = pool;
  }

  /** Undefined if another holds its lease or takes it over, or it is not `isDue` as it is now. */
  async sync(
    tag: string,
    isDue: (record: Record) => boolean,
    fetch: Fetcher,
    options: RepositorySyncOptions & { readonly isScheduled?: boolean },
  ): Promise<Synced | undefined> {
    const isToSync = (record: Record): boolean => !!record.known && !record.known.isUnreachable && isDue(record);
    const lease = await Lease.take(this.#catalog, tag, isToSync, options.signal);
    if (!lease) return undefined;
    const { known, head: old, wanted, deaths = 0 } = lease.record as Record & { known: RepositoryRecord };
    const tried = { triedAt: Date.now(), served: wanted?.token };
    const signal = options.signal ? AbortSignal.any([options.signal, lease.lost]) : lease.lost;
    let synced: Synced | undefined;
    try {
      // A repository that ends its indexer, by its size, must not pass from one to the next until all are down.
      if (options.isScheduled && deaths >= MOST_DEATHS)
        throw new DowseError(
          "storage",
          `${deaths} indexers in a row ended while syncing it; check their logs and memory`,
        );
      const building = { ...options, signal, isUrgent: isWanted(lease.record) };
      const { head, refs, problem } = await this.#buildOrRenew(lease.record, known, fetch, building);
      await lease.release((now) => ({
        ...tried,
        head,
        ...(head === old && !known.problem && { revision: now.revision }),
        known: now.known?.isUnreachable ? now.known : afterSync({ ...(now.known as RepositoryRecord), refs }, problem),
      }));
      synced = { known: afterSync(known, problem), isChanged: head.fingerprint !== old?.fingerprint };
    } catch (error) {
      const failed = await this.#fail(lease, error, tried, options);
      if (!(error instanceof LeaseLost || lease.lost.aborted)) synced = { known: failed, isChanged: false };
    }
    await sweep(this.#catalog, tag, options.signal);
    return synced;
  }

  /** A sync that was called off has not been tried. */
  async #fail(
    lease: Lease<RepositoryRecord>,
    error: unknown,
    tried: Partial<Record>,
    { signal }: SyncOptions,
  ): Promise<RepositoryRecord> {
    let problem: string | undefined;
    try {
      problem = problemOf(error, signal);
      return afterSync(lease.record.known as RepositoryRecord, problem);
    } finally {
      await lease.abandon(({ known }) =>
        problem && !known?.isUnreachable ? { ...tried, known: afterSync(known as RepositoryRecord, problem) } : {},
      );
    }
  }

  /** An outdated head must not wait for its remote to come back. */
  async #buildOrRenew(record: Record, known: RepositoryRecord, fetch: Fetcher, options: BuildOptions): Promise<Built> {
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
      const problem = problemOf(error, options.signal);
      const renewed = await this.#build(record, known, async () => head.refs, options).catch(() =>
        Promise.reject(error),
      );
      return { ...renewed, problem };
    }
  }

  async #build(record: Record, known: RepositoryRecord, fetch: Fetcher, options: BuildOptions): Promise<Built> {
    const old = options.rebuild || isOutdated(record.head) ? undefined : record.head;
    const workshop = await StagingIndex.open(this.#folders, record.tag, this.#pool);
    try {
      const refs =
        known.kind === "git" ? await fetch(known, workshop.clone, { ...options, unless: old?.refs }) : undefined;
      if (old && JSON.stringify(refs) === JSON.stringify(old.refs)) return { head: old, refs };
      const head = await workshop.healing(async () => {
        const indexed = await this.#mutex.run(options, () => workshop.index({ ...known, refs }, options));
        const fingerprint = fingerprintOf(indexed.rows);
        if (fingerprint === old?.fingerprint) return old;
        const owner = { repository: record.tag, epoch: record.epoch };
        return { ...(await upload(this.#catalog.cluster, owner, indexed, old?.packs ?? {}, options)), fingerprint };
      });
      // A clone that cannot be compacted is only larger than it need be.
      if (refs && old) await compactClone(workshop.clone, options).catch(() => {});
      return { head, refs };
    } finally {
      await workshop.close();
    }
  }
}
