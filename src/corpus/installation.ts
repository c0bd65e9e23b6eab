import type { ClusterSettings } from "../model/cluster.ts";
import type { Documents } from "../model/documents.ts";
import type { ClusterCatalog } from "../store/opensearch/catalog/catalog.ts";
import type { Cluster } from "../store/opensearch/connection/cluster.ts";
import { Home } from "./home.ts";
import { catalogReader, type RepositoryRecord } from "./repositories/catalog.ts";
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
