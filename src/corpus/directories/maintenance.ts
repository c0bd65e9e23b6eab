// What is done to the stored indexes as a whole: listing, checking and removing them.

import { existsSync, statSync } from "node:fs";
import { rmdir } from "node:fs/promises";
import { isDamage } from "../../base/errors.ts";
import type { Pool } from "../../base/pool/pool.ts";
import type { CallOptions } from "../../model/corpus.ts";
import { readManifest } from "../../store/commit/manifest.ts";
import { TreeIndex } from "../../store/commit/tree-index.ts";
import { verifyIndex } from "../../store/commit/verify.ts";
import { DiskDirectory, LOCK_FILE, storing } from "../../store/files/directory.ts";
import { OutlineIndex } from "../../store/outlines/outline-index.ts";
import { comparePaths, nativePath } from "../../text/paths.ts";
import type { Home } from "../home.ts";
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

export class IndexMaintenance {
  readonly #home: Home;
  readonly #trees: Trees;
  readonly #pool: Pool;

  constructor(home: Home, trees: Trees, pool: Pool) {
    this.#home = home;
    this.#trees = trees;
    this.#pool = pool;
  }

  status(): Promise<IndexStatus[]> {
    return storing(this.#home.path, async () => {
      const indexes: IndexStatus[] = [];
      for (const directory of this.#home.indexes()) indexes.push(await this.#statusOf(directory));
      return indexes
        .filter(({ trees, damage }) => trees.length > 0 || damage)
        .sort((a, b) => comparePaths(a.trees[0]?.root ?? "", b.trees[0]?.root ?? ""));
    });
  }

  /** A damaged index is emptied, so that the next use of its trees rebuilds it. */
  async check(indexes: readonly IndexStatus[], options: CallOptions): Promise<IndexStatus[]> {
    const checked: IndexStatus[] = [];
    for (const status of indexes) {
      const directory = new DiskDirectory(status.directory);
      try {
        await storing(directory.path, async () => {
          await verifyIndex(directory, "text", this.#pool, options.signal);
          await verifyIndex(this.#home.outlinesOf(directory), "outlines", this.#pool, options.signal);
        });
        checked.push(status);
      } catch (error) {
        if (!isDamage(error)) throw error;
        await this.#delete(directory, options);
        checked.push({ ...status, damage: error.message });
      }
    }
    return checked;
  }

  async remove(root: string, directory: DiskDirectory, options: CallOptions): Promise<void> {
    await this.#trees.close(root, false);
    await storing(this.#home.path, () => this.#home.unmark(root));
    try {
      await this.#withStores(directory, root, async (...stores) => {
        for (const store of stores) await store.remove(root, options);
      });
    } catch (error) {
      if (!isDamage(error)) throw error;
      return await this.#delete(directory, options);
    }
    await this.#delete(directory, options, () => rootsIn(directory)?.length === 0);
  }

  /** Removes the indexes of trees that are gone or long unused. */
  removeStale(options: CallOptions): Promise<void> {
    return storing(this.#home.path, async () => {
      const isOld = (time: number): boolean => Date.now() - time > UNUSED_DAYS * DAY_MS;
      for (const directory of this.#home.indexes()) {
        const roots = rootsIn(directory) ?? [];
        const changedAt = statSync(directory.path).mtimeMs;
        if (roots.length === 0 && isOld(changedAt)) await this.#delete(directory, options);
        for (const root of roots) {
          const isGone = !existsSync(nativePath(`${root}/`));
          const isUnused = !this.#trees.byRoot.has(root) && isOld(this.#home.lastUsed(root) ?? changedAt);
          if (!isGone && !isUnused) continue;
          await this.remove(root, directory, options);
          options.onNotice?.(
            `removed the index of ${root}, which ${isGone ? "is gone" : `was not used for ${UNUSED_DAYS} days`}`,
          );
        }
      }
    });
  }

  /** Opens a tree's stores without a life cycle, so that nothing is repaired and it does not count as a use. */
  #withStores(
    directory: DiskDirectory,
    root: string,
    use: (text: TreeIndex, outlines: OutlineIndex) => Promise<void>,
  ): Promise<void> {
    const text = new TreeIndex(directory, root, this.#pool);
    const outlines = new OutlineIndex(this.#home.outlinesOf(directory), root, this.#pool);
    return use(text, outlines).finally(() => {
      outlines.close();
      text.close();
    });
  }

  async #statusOf(directory: DiskDirectory): Promise<IndexStatus> {
    const sizes = sizesOf(directory, this.#home);
    const trees: TreeStatus[] = [];
    try {
      for (const { key: root, committedAt } of readManifest(directory).repositories) {
        await this.#withStores(directory, root, async (text, outlineIndex) => {
          await text.load();
          const { snapshot } = text;
          if (!snapshot) return;
          const outlines = await outlineIndex.outlinesOf(snapshot, undefined, {});
          const index = { snapshot, listing: snapshot.table.listing, outlines: async () => outlines };
          trees.push({
            ...summaryOf(root, snapshot.table),
            indexedAt: new Date(committedAt).toISOString(),
            watcher: this.#trees.byRoot.get(root)?.watcher ?? "none",
            definitions: await definitionsOf(directoryCorpus(index, "", "")).finally(() => outlines.snapshot.release()),
          });
        });
      }
      return { ...sizes, trees };
    } catch (error) {
      if (!isDamage(error)) throw error;
      return { ...sizes, damage: error.message };
    }
  }

  /** Deletes a whole index, unless under its lock it turns out to be wanted after all. */
  async #delete(directory: DiskDirectory, { signal, onNotice }: CallOptions, isUnwanted = () => true): Promise<void> {
    for (const [root, tree] of this.#trees.byRoot) {
      if (tree.indexPath === directory.path && isUnwanted()) await this.#trees.close(root, false);
    }
    for (const target of [this.#home.outlinesOf(directory), directory]) {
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
}
