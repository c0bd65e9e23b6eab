import type { ClusterSettings } from "../../model/cluster.ts";
import { Cluster } from "./cluster.ts";
import { setUp } from "./setup.ts";

/** Connects, and creates the indexes on first use. */
export async function openCluster(settings: ClusterSettings): Promise<Cluster> {
  const cluster = new Cluster(settings);
  try {
    await setUp(cluster, settings.shards);
    return cluster;
  } catch (error) {
    await cluster.close();
    throw error;
  }
}
