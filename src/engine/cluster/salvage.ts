import { existsSync } from "node:fs";
import { cp } from "node:fs/promises";
import type { ClusterCatalog } from "../../cluster/catalog/catalog.ts";
import { isOutdated } from "../../cluster/write/upload.ts";
import { storing } from "../../index/files/storage-error.ts";
import type { Home } from "../home.ts";
import type { Known } from "../repositories/catalog.ts";
import type { Fetcher } from "../repositories/fetching.ts";
import { resultOf, type SyncOptions, type SyncResult } from "../repositories/sync.ts";
import type { Indexer } from "./indexer.ts";

/**
 * Indexes the unreachable repositories that have no head, as after a move to the cluster, or an outdated one. Nothing can be
 * fetched of them, but this machine may have their clones, as an indexer or in its embedded installation. Gives the failures.
 */
export async function salvage(
  home: Home,
  catalog: ClusterCatalog<Known>,
  indexer: Indexer,
  cloneOf: (known: Known) => string,
  options: SyncOptions,
): Promise<SyncResult[]> {
  const failures: SyncResult[] = [];
  for (const { tag, known, head } of await catalog.records(options)) {
    const { id, isUnreachable, refs } = known;
    if (!isUnreachable || !refs || !isOutdated(head)) continue;
    const hasClone = head && existsSync(cloneOf(known));
    if (!hasClone && !existsSync(home.cloneOf(id))) continue;
    const copy: Fetcher = async (_, gitDir) => {
      if (!hasClone) await storing(gitDir, () => cp(home.cloneOf(id), gitDir, { recursive: true }));
      return refs;
    };
    const synced = await indexer.sync(tag, (record) => isOutdated(record.head), copy, options);
    if (synced?.known.problem) failures.push(resultOf(synced.known, known, false));
  }
  return failures;
}
