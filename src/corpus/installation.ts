// Opens what is kept in DOWSE_HOME or else in a cluster: only the shared documents, or the whole store of named repositories.

import type { Pool } from "../base/pool/pool.ts";
import type { ClusterSettings } from "../model/cluster.ts";
import type { Documents } from "../model/documents.ts";
import type { ClusterCatalog } from "../store/opensearch/catalog/catalog.ts";
import type { Cluster } from "../store/opensearch/connection/cluster.ts";
import { Home } from "./home.ts";
import { catalogReader, type RepositoryRecord } from "./repositories/catalog.ts";
import type { NamedStore } from "./repositories/store.ts";
import { FileDocuments } from "./user-files/documents.ts";

/** What all commands and servers of one team share. */
export interface Installation {
  readonly documents: Documents;
  /** The named repositories as they are now. The same array until one of them changes. */
  catalog(): Promise<readonly RepositoryRecord[]>;
  /** Both are set if it is kept in a cluster. */
  readonly cluster?: Cluster;
  readonly clusterCatalog?: ClusterCatalog<RepositoryRecord>;
  close(): Promise<void>;
}

export async function openInstallation(home: string, settings: ClusterSettings | undefined): Promise<Installation> {
  if (!settings) {
    const readCatalog = catalogReader(new Home(home).repositories);
    return { documents: new FileDocuments(home), catalog: async () => readCatalog(), async close() {} };
  }
  // The client takes long to load, so nothing of it is imported until here.
  const { openCluster } = await import("../store/opensearch/open.ts");
  const { ClusterCatalog } = await import("../store/opensearch/catalog/catalog.ts");
  const { ClusterDocuments } = await import("../store/opensearch/documents.ts");
  const cluster = await openCluster(settings);
  const clusterCatalog = new ClusterCatalog<RepositoryRecord>(cluster);
  return {
    documents: new ClusterDocuments(cluster),
    catalog: () => clusterCatalog.current(),
    cluster,
    clusterCatalog,
    close: () => cluster.close(),
  };
}

export async function withInstallation<T>(
  home: string,
  cluster: ClusterSettings | undefined,
  use: (installation: Installation) => Promise<T>,
): Promise<T> {
  const installation = await openInstallation(home, cluster);
  return use(installation).finally(() => installation.close());
}

/** Opens the store of the named repositories when it is first needed, and again after that has failed. */
export class LazyStore {
  readonly home: Home;
  readonly cluster: ClusterSettings | undefined;
  readonly #open: () => Promise<NamedStore>;
  #store: Promise<NamedStore> | undefined;

  /** In a process that `isLongLived`, no query waits to store the outlines that it parsed: a sync may hold their lock for minutes. */
  constructor(home: Home, cluster: ClusterSettings | undefined, pool: Pool, isLongLived = false) {
    this.home = home;
    this.cluster = cluster;
    this.#open = async () =>
      cluster
        ? (await import("./cluster/cluster-store.ts")).ClusterStore.open(home, cluster, pool)
        : new (await import("./embedded/embedded-store.ts")).EmbeddedStore(home, pool, isLongLived);
  }

  get(): Promise<NamedStore> {
    this.#store ??= this.#open().catch((error: unknown) => {
      this.#store = undefined;
      throw error;
    });
    return this.#store;
  }

  async close(): Promise<void> {
    await (await this.#store?.catch(() => {}))?.close();
  }
}
