import { DowseError } from "../../base/errors.ts";
import type { ClusterSettings } from "../../model/cluster.ts";
import { ClusterCatalog } from "./catalog/catalog.ts";
import { unpublished } from "./catalog/lease.ts";
import type { ErrorCause } from "./connection/client.ts";
import { Cluster, type SendOptions } from "./connection/cluster.ts";
import { definitionsOf, type IndexName, SCHEMA_VERSION } from "./connection/schema.ts";

const INDEX_NAMES: readonly IndexName[] = ["state", "repositories", "words", "blobs"];

/** The version behind each alias that exists. An operator may have put an index of any name there, to have more shards. */
async function versionsOf(cluster: Cluster): Promise<Map<string, number | undefined>> {
  type Found = Record<string, { aliases?: object; mappings?: { _meta?: { version?: number } } }>;
  const params = {
    index: cluster.aliasOf("*"),
    expand_wildcards: "all",
    filter_path: "*.aliases,*.mappings._meta",
  } as const;
  const found = await cluster.send<Found>((client) => client.indices.get(params));
  if (typeof found !== "object")
    throw new DowseError("storage", `${cluster.address} is not OpenSearch; check DOWSE_OPENSEARCH_URL`);
  return new Map(
    Object.values(found).flatMap(({ aliases = {}, mappings }) =>
      Object.keys(aliases).map((alias) => [alias, mappings?._meta?.version]),
    ),
  );
}

/** A cluster that balances copies across its zones takes only a multiple of their number, and refuses any other as invalid. */
const REPLICAS_TRIED = [1, 2, 3, 4];

async function create(cluster: Cluster, name: IndexName, shards: number): Promise<void> {
  const alias = cluster.aliasOf(name);
  let refusal: ErrorCause | undefined;
  for (const replicas of REPLICAS_TRIED) {
    const { settings, mappings } = definitionsOf(shards, replicas)[name];
    const body = { settings, mappings: { ...mappings, _meta: { version: SCHEMA_VERSION } }, aliases: { [alias]: {} } };
    const { error } = await cluster.send<{ error?: ErrorCause }>(
      (client) => client.indices.create({ index: `${alias}-v${SCHEMA_VERSION}`, body }, { ignore: [400] }),
      { retryAs: "writing" },
    );
    // Another process may have come first.
    if (!error || error.type === "resource_already_exists_exception") return;
    refusal ??= error;
  }
  const remedy = "check that it is OpenSearch 3, or choose another DOWSE_OPENSEARCH_PREFIX";
  throw new DowseError("storage", `cannot create ${alias} at ${cluster.address}: ${refusal?.reason}; ${remedy}`);
}

/** Refuses the indexes of a later dowse. */
async function missingIndexes(cluster: Cluster): Promise<IndexName[]> {
  const versions = await versionsOf(cluster);
  const later = INDEX_NAMES.map((name) => cluster.aliasOf(name)).find(
    (alias) => Number(versions.get(alias)) > SCHEMA_VERSION,
  );
  if (later) throw new DowseError("storage", `a later dowse wrote ${later} at ${cluster.address}; upgrade dowse`);
  return INDEX_NAMES.filter((name) => !versions.has(cluster.aliasOf(name)));
}

async function createIndexes(cluster: Cluster, names: readonly IndexName[]): Promise<void> {
  if (names.length === 0) return;
  const health = await cluster.send<{ number_of_data_nodes: number }>((client) => client.cluster.health());
  await Promise.all(names.map((name) => create(cluster, name, cluster.settings.shards ?? health.number_of_data_nodes)));
}

/** The size of all indexes on disk, without their replicas. */
export async function storedBytes(cluster: Cluster, options: SendOptions): Promise<number> {
  if (!(await cluster.hasIndexes())) return 0;
  type Stats = { _all: { primaries: { store?: { size_in_bytes: number } } } };
  const params = { index: INDEX_NAMES.map((name) => cluster.aliasOf(name)), metric: "store" } as const;
  const stats = await cluster.send<Stats>((client) => client.indices.stats(params), options);
  return stats._all.primaries.store?.size_in_bytes ?? 0;
}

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
  const ofUserData = missing.filter((name) => name === "state" || name === "repositories");
  if (ofPacks.length > 0 && !missing.includes("repositories")) await dropHeads(cluster);
  // In this order, a process that starts meanwhile takes nothing for lost.
  await createIndexes(cluster, ofPacks);
  await createIndexes(cluster, ofUserData);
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
