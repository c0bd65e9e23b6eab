import type { ClusterSettings } from "../../model/cluster.ts";
import { ClusterCatalog } from "./catalog/catalog.ts";
import { unpublished } from "./catalog/lease.ts";
import { Cluster } from "./connection/cluster.ts";
import { createIndexes, INDEX_NAMES, missingIndexes } from "./connection/setup.ts";

/** A head whose packs are gone would silently find nothing. Without a head, a repository is reported as not indexed. */
async function dropHeads(cluster: Cluster): Promise<void> {
  // The catalog is there, and reading it must not start this again.
  cluster.setUpLater(undefined);
  const catalog = new ClusterCatalog<{ readonly id: string }>(cluster);
  await catalog.changeAll((await catalog.records()).map(({ tag }) => [tag, unpublished<{ readonly id: string }>]));
}

/** Creates the indexes that are missing, as after a restore of the two small ones. If all are, only for a write. */
async function setUp(cluster: Cluster, isForWrite: boolean): Promise<boolean> {
  const missing = await missingIndexes(cluster);
  if (missing.length === INDEX_NAMES.length && !isForWrite) return false;
  const ofPacks = missing.filter((name) => name === "words" || name === "blobs");
  if (ofPacks.length > 0 && !missing.includes("repositories")) await dropHeads(cluster);
  // In this order, a process that starts meanwhile takes nothing for lost.
  await createIndexes(cluster, ofPacks);
  await createIndexes(
    cluster,
    missing.filter((name) => name === "state" || name === "repositories"),
  );
  return true;
}

/** Connects. A prefix that has no indexes reads as empty, and gets them with the first write: it may be mistyped. */
export async function openCluster(settings: ClusterSettings): Promise<Cluster> {
  const cluster = new Cluster(settings);
  try {
    if (!(await setUp(cluster, false))) cluster.setUpLater((isForWrite) => setUp(cluster, isForWrite));
    return cluster;
  } catch (error) {
    await cluster.close();
    throw error;
  }
}
