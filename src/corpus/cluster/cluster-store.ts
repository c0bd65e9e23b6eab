import { join } from "node:path";
import type { Pool } from "../../base/pool/pool.ts";
import type { ClusterSettings } from "../../model/cluster.ts";
import type { CallOptions, HeldCorpus } from "../../model/corpus.ts";
import { NO_ROWS } from "../../model/repository-filter.ts";
import { ClusterCatalog } from "../../store/opensearch/catalog/catalog.ts";
import { aliveIndexers } from "../../store/opensearch/catalog/indexer-group.ts";
import { isLeased } from "../../store/opensearch/catalog/lease.ts";
import { isWanted, tagOf } from "../../store/opensearch/catalog/record.ts";
import type { Cluster } from "../../store/opensearch/connection/cluster.ts";
import { ClusterDocuments } from "../../store/opensearch/documents.ts";
import { openCluster, storedBytes } from "../../store/opensearch/open.ts";
import type { Home } from "../home.ts";
import type { RepositoryRecord } from "../repositories/catalog.ts";
import type { CatalogRevision, CorpusOptions, NamedStore, SyncActivity } from "../repositories/store.ts";
import type { IndexStatus } from "../status.ts";
import type { Fetcher, RepositorySyncOptions, SyncedRepository } from "../sync/sync.ts";
import { namedCorpus } from "../sync/sync-status.ts";
import { revise, underLease, unlist } from "./catalog-edits.ts";
import { ClusterRowSource } from "./cluster-rows.ts";
import { ClusterSchedule } from "./cluster-schedule.ts";
import { Indexer } from "./indexer.ts";
import { cloneIn } from "./staging-index.ts";

/** The named repositories in OpenSearch, which any number of machines read and sync. */
class ClusterStore implements NamedStore {
  readonly place: string;
  readonly documents: ClusterDocuments;
  readonly listingCache: string;
  readonly schedule: ClusterSchedule;
  readonly #catalog: ClusterCatalog<RepositoryRecord>;
  readonly #rows: ClusterRowSource;
  readonly #indexer: Indexer;

  constructor(home: Home, cluster: Cluster, pool: Pool) {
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
    return revise(this.#catalog, decide, options);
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

export async function openClusterStore(home: Home, settings: ClusterSettings, pool: Pool): Promise<NamedStore> {
  return new ClusterStore(home, await openCluster(settings), pool);
}
