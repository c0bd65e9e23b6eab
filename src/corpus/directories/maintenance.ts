// What is done to the stored indexes as a whole: listing, checking and removing them.

import { existsSync, statSync } from "node:fs";
import { rmdir } from "node:fs/promises";
import { isDamage } from "../../base/errors.ts";
import type { CallOptions } from "../../model/corpus.ts";
import { readManifest } from "../../store/commit/manifest.ts";
import { TreeIndex } from "../../store/commit/tree-index.ts";
import { verifyIndex } from "../../store/commit/verify.ts";
import { DiskDirectory, LOCK_FILE, storing } from "../../store/files/directory.ts";
import { OutlineIndex } from "../../store/outlines/outline-index.ts";
import { comparePaths, nativePath } from "../../text/paths.ts";
import { definitionsOf, type IndexStatus, sizesOf, summaryOf, type TreeStatus } from "../status.ts";
import { directoryCorpus } from "./directory-corpus.ts";
import type { Trees } from "./trees.ts";

const UNUSED_DAYS = 60;
const DAY_MS = 86_400_000;

/** Undefined if its manifest is damaged or of another version. */
function rootsIn(directory: DiskDirectory): string[] | undefined {
  try {
    return readManifest(directory).repositories.map(({ key }) => key);
  } catch (error) {
    if (isDamage(error)) return undefined;
    throw error;
  }
}

export function listIndexes(trees: Trees): Promise<IndexStatus[]> {
  return storing(trees.home.path, async () => {
    const indexes: IndexStatus[] = [];
    for (const directory of trees.home.indexes()) indexes.push(await statusOf(trees, directory));
    return indexes
      .filter((index) => index.trees.length > 0 || index.damage)
      .sort((a, b) => comparePaths(a.trees[0]?.root ?? "", b.trees[0]?.root ?? ""));
  });
}

/** A damaged index is emptied, so that the next use of its trees rebuilds it. */
export async function checkIndexes(
  trees: Trees,
  indexes: readonly IndexStatus[],
  options: CallOptions,
): Promise<IndexStatus[]> {
  const checked: IndexStatus[] = [];
  for (const status of indexes) {
    const directory = new DiskDirectory(status.directory);
    try {
      await storing(directory.path, async () => {
        await verifyIndex(directory, "text", trees.pool, options.signal);
        await verifyIndex(trees.home.outlinesOf(directory), "outlines", trees.pool, options.signal);
      });
      checked.push(status);
    } catch (error) {
      if (!isDamage(error)) throw error;
      await deleteIndex(trees, directory, options);
      checked.push({ ...status, damage: error.message });
    }
  }
  return checked;
}

export async function removeIndex(
  trees: Trees,
  root: string,
  directory: DiskDirectory,
  options: CallOptions,
): Promise<void> {
  await trees.close(root, false);
  await storing(trees.home.path, () => trees.home.unmark(root));
  try {
    await withStores(trees, directory, root, async (...stores) => {
      for (const store of stores) await store.remove(root, options);
    });
  } catch (error) {
    if (!isDamage(error)) throw error;
    return await deleteIndex(trees, directory, options);
  }
  await deleteIndex(trees, directory, options, () => rootsIn(directory)?.length === 0);
}

/** Removes the indexes of trees that are gone or long unused. */
export function removeStaleIndexes(trees: Trees, options: CallOptions): Promise<void> {
  return storing(trees.home.path, async () => {
    const isOld = (time: number): boolean => Date.now() - time > UNUSED_DAYS * DAY_MS;
    for (const directory of trees.home.indexes()) {
      const roots = rootsIn(directory) ?? [];
      const changedAt = statSync(directory.path).mtimeMs;
      if (roots.length === 0 && isOld(changedAt)) await deleteIndex(trees, directory, options);
      for (const root of roots) {
        const isGone = !existsSync(nativePath(`${root}/`));
        const isUnused = !trees.byRoot.has(root) && isOld(trees.home.lastUsed(root) ?? changedAt);
        if (!isGone && !isUnused) continue;
        await removeIndex(trees, root, directory, options);
        options.onNotice?.(
          `removed the index of ${root}, which ${isGone ? "is gone" : `was not used for ${UNUSED_DAYS} days`}`,
        );
      }
    }
  });
}

/** Opens a tree's stores without a life cycle, so that nothing is repaired and it does not count as a use. */
function withStores(
  trees: Trees,
  directory: DiskDirectory,
  root: string,
  use: (text: TreeIndex, outlines: OutlineIndex) => Promise<void>,
): Promise<void> {
  const text = new TreeIndex(directory, root, trees.pool);
  const outlines = new OutlineIndex(trees.home.outlinesOf(directory), root, trees.pool);
  return use(text, outlines).finally(() => {
    outlines.close();
    text.close();
  });
}

async function statusOf(trees: Trees, directory: DiskDirectory): Promise<IndexStatus> {
  const sizes = sizesOf(directory, trees.home);
  const statuses: TreeStatus[] = [];
  try {
    for (const { key: root, committedAt } of readManifest(directory).repositories) {
      await withStores(trees, directory, root, async (text, outlineIndex) => {
        await text.load();
        const { snapshot } = text;
        if (!snapshot) return;
        const outlines = await outlineIndex.outlinesOf(snapshot, undefined, {});
        const index = { snapshot, listing: snapshot.table.listing, outlines: async () => outlines };
        statuses.push({
          ...summaryOf(root, snapshot.table),
          indexedAt: new Date(committedAt).toISOString(),
          watcher: trees.byRoot.get(root)?.watcher ?? "none",
          definitions: await definitionsOf(directoryCorpus(index, "", "")).finally(() => outlines.snapshot.release()),
        });
      });
    }
    return { ...sizes, trees: statuses };
  } catch (error) {
    if (!isDamage(error)) throw error;
    return { ...sizes, damage: error.message };
  }
}

/** Deletes a whole index, unless under its lock it turns out to be wanted after all. */
async function deleteIndex(
  trees: Trees,
  directory: DiskDirectory,
  { signal, onNotice }: CallOptions,
  isUnwanted = () => true,
): Promise<void> {
  for (const [root, tree] of trees.byRoot) {
    if (tree.indexPath === directory.path && isUnwanted()) await trees.close(root, false);
  }
  for (const target of [trees.home.outlinesOf(directory), directory]) {
    const remove = async (): Promise<void> => {
      if (!isUnwanted()) return;
      for (const name of await target.list()) if (name !== LOCK_FILE) await target.remove(name);
      await target.remove(LOCK_FILE);
    };
    const onWait = (): void => onNotice?.(`waiting for another dowse that is writing to ${target.path}`);
    await storing(target.path, () => target.exclusively(remove, { signal, onWait }));
    // Windows keeps the lock's file until it is released. The directory stays if it is wanted, or has a new writer.
    await rmdir(target.path).catch(() => {});
  }
}
