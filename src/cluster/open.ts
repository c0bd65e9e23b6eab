import type { ClusterSettings } from "../model/cluster.ts";
import { ClusterCatalog } from "./catalog/catalog.ts";
import { unpublished } from "./catalog/lease.ts";
import { Cluster } from "./connection/cluster.ts";
import { createIndexes, missingIndexes } from "./connection/setup.ts";

/** Heads that outlived their packs would find nothing, and say nothing. Without them, answers name what they lack. */
async function dropHeads(cluster: Cluster): Promise<void> {
  const catalog = new ClusterCatalog<{ readonly id: string }>(cluster);
  await catalog.changeAll((await catalog.records()).map(({ tag }) => [tag, unpublished<{ readonly id: string }>]));
}

/** Connects, and creates the indexes that are missing: on first use, or after a restore of the two small ones. */
export async function openCluster(settings: ClusterSettings): Promise<Cluster> {
  const cluster = new Cluster(settings);
  try {
    const missing = await missingIndexes(cluster);
    const ofPacks = missing.filter((name) => name === "words" || name === "blobs");
    if (ofPacks.length > 0 && !missing.includes("repositories")) await dropHeads(cluster);
    // In this order, a process that starts meanwhile takes nothing for lost.
    await createIndexes(cluster, ofPacks);
    await createIndexes(
      cluster,
      missing.filter((name) => name === "state" || name === "repositories"),
    );
    return cluster;
  } catch (error) {
    await cluster.close();
    throw error;
  }
}
