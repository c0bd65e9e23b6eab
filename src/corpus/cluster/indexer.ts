import { DowseError } from "../../base/errors.ts";
import type { Pool } from "../../base/pool/pool.ts";
import type { CallOptions } from "../../model/corpus.ts";
import type { Ref } from "../../model/repositories.ts";
import { compactClone } from "../../sources/git/clone.ts";
import type { ClusterCatalog, ListedDocument } from "../../store/opensearch/catalog/catalog.ts";
import { Lease, LeaseLost } from "../../store/opensearch/catalog/lease.ts";
import { type CatalogDocument, type Head, isWanted } from "../../store/opensearch/catalog/record.ts";
import { sweep, sweepRemoved } from "../../store/opensearch/write/sweep.ts";
import { isOutdated, upload } from "../../store/opensearch/write/upload.ts";
import { Mutex } from "../lifecycle/mutex.ts";
import type { RepositoryRecord } from "../repositories/catalog.ts";
import {
  afterSync,
  type Fetcher,
  failureOf,
  type RepositorySyncOptions,
  type SyncedRepository,
  type SyncFailure,
  type SyncOptions,
} from "../sync/sync.ts";
import { fingerprintOf, StagingIndex } from "./staging-index.ts";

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

  /** Deletes what removed repositories left in the cluster, and the staging indexes of all but those that `isKept`. */
  async tidy(isKept: (record: ListedDocument<RepositoryRecord>) => boolean, { signal }: CallOptions): Promise<void> {
    const records = await this.#catalog.records({ signal, withTimes: true });
    await sweepRemoved(this.#catalog, signal);
    await StagingIndex.tidy(this.folders, new Set(records.filter(isKept).map(({ tag }) => tag)));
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

  async #build(record: Document, known: RepositoryRecord, fetch: Fetcher, options: BuildOptions): Promise<BuiltHead> {
    const old = options.rebuild || isOutdated(record.head) ? undefined : record.head;
    const staging = await StagingIndex.open(this.folders, record.tag, this.#pool);
    try {
      const refs =
        known.kind === "git" ? await fetch(known, staging.clone, { ...options, unless: old?.refs }) : undefined;
      if (old && JSON.stringify(refs) === JSON.stringify(old.refs)) return { head: old, refs };
      const head = await staging.healing(async () => {
        const indexed = await this.#mutex.run(options, () => staging.index({ ...known, refs }, options));
        const fingerprint = fingerprintOf(indexed.rows);
        if (fingerprint === old?.fingerprint) return old;
        const owner = { repository: record.tag, epoch: record.epoch };
        return { ...(await upload(this.#catalog.cluster, owner, indexed, old?.packs ?? {}, options)), fingerprint };
      });
      // A clone that cannot be compacted is only larger than it need be.
      if (refs && old) await compactClone(staging.clone, options).catch(() => {});
      return { head, refs };
    } finally {
      await staging.close();
    }
  }
}
