import { existsSync } from "node:fs";
import { cp } from "node:fs/promises";
import type { ClusterCatalog } from "../../cluster/catalog/catalog.ts";
import { storing } from "../../index/files/storage-error.ts";
import type { Home } from "../home.ts";
import type { Known } from "../repositories/catalog.ts";
import type { Fetcher } from "../repositories/fetching.ts";
import { resultOf, type SyncOptions, type SyncResult } from "../repositories/sync.ts";
import type { Indexer } from "./indexer.ts";

/**
 * Indexes the repositories that were unreachable already when they were moved to the cluster. Nothing can be fetched of
 * them, but the embedded installation on this machine still has their clones. Gives the failures.
 */
export async function salvage(
  home: Home,
  catalog: ClusterCatalog<Known>,
  indexer: Indexer,
  options: SyncOptions,
): Promise<SyncResult[]> {
  const failures: SyncResult[] = [];
  for (const { tag, known, head } of await catalog.records(options)) {
    const { id, isUnreachable, refs } = known;
    if (head || !isUnreachable || !refs || !existsSync(home.cloneOf(id))) continue;
    const copy: Fetcher = async (_, gitDir) => {
      await storing(gitDir, () => cp(home.cloneOf(id), gitDir, { recursive: true }));
      return refs;
    };
    const synced = await indexer.sync(tag, (record) => !record.head, copy, options);
    if (synced && !synced.isChanged) failures.push(resultOf(synced.known, known, false));
  }
  return failures;
}
