// What is done to the stored indexes as a whole: listing, checking and removing them.
import { existsSync, readdirSync, statSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { DiskDirectory } from "../index/files/directory.ts";
import { storing } from "../index/files/storage-error.ts";
import { readRowTable } from "../index/row-table.ts";
import { readCommitted, readListed, readManifest } from "../index/store/manifest.ts";
import { type IndexSummary, summaryOf } from "../index/store/summary.ts";
import { TreeIndex } from "../index/store/tree-index.ts";
import { verify } from "../index/store/verify.ts";
import { isDamage } from "../model/errors.ts";
import type { CallOptions } from "../model/view.ts";
import type { Pool } from "../pool/pool.ts";
import { nativePath } from "../text/paths.ts";
import type { Home } from "./home.ts";
import type { Trees } from "./trees.ts";

const UNUSED_DAYS = 60;
const DAY_MS = 86_400_000;

export interface TreeStatus extends IndexSummary {
  /** When its rows were last stored, as an ISO 8601 time. */
  readonly indexedAt: string;
  /** "watching": followed by events. "rescanning": open, but events cannot be had or trusted. "none": not open here. */
  readonly watcher: "watching" | "rescanning" | "none";
}

export interface IndexStatus {
  readonly directory: string;
  /** Its size on disk. */
  readonly bytes: number;
  /** More than one if they are work trees of one git repository. */
  readonly trees: readonly TreeStatus[];
  /** What is wrong with it, if anything was found. */
  readonly damage?: string;
}

function sizeOf({ path }: DiskDirectory): number {
  const sizes = readdirSync(path).map((name) => statSync(join(path, name), { throwIfNoEntry: false })?.size ?? 0);
  return sizes.reduce((sum, size) => sum + size, 0);
}

/** Undefined if its manifest is damaged or of another version. */
function rootsIn(directory: DiskDirectory): string[] | undefined {
  try {
    return readManifest(directory).repositories.map(({ key }) => key);
  } catch (error) {
    if (isDamage(error)) return undefined;
    throw error;
  }
}

export class Upkeep {
  readonly #home: Home;
  readonly #trees: Trees;
  readonly #pool: Pool;

  constructor(home: Home, trees: Trees, pool: Pool) {
    this.#home = home;
    this.#trees = trees;
    this.#pool = pool;
  }

  status(): Promise<IndexStatus[]> {
    return storing(this.#home.path, () =>
      this.#home
        .indexes()
        .map((directory) => this.#statusOf(directory))
        .filter(({ trees, damage }) => trees.length > 0 || damage)
        .sort((a, b) => (a.trees[0]?.root ?? "").localeCompare(b.trees[0]?.root ?? "")),
    );
  }

  /** A damaged index is emptied, so that the next use of its trees rebuilds it. */
  async check(options: CallOptions): Promise<IndexStatus[]> {
    const checked: IndexStatus[] = [];
    for (const status of await this.status()) {
      const directory = new DiskDirectory(status.directory);
      try {
        await storing(directory.path, () => verify(directory, this.#pool, options.signal));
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
    const index = new TreeIndex(directory, root, this.#pool);
    try {
      await index.remove(options);
    } catch (error) {
      if (!isDamage(error)) throw error;
      return await this.#delete(directory, options);
    } finally {
      index.close();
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
          const isUnused = !this.#trees.open.has(root) && isOld(this.#home.lastUsed(root) ?? changedAt);
          if (!isGone && !isUnused) continue;
          await this.remove(root, directory, options);
          options.onNotice?.(
            `removed the index of ${root}, which ${isGone ? "is gone" : `was not used for ${UNUSED_DAYS} days`}`,
          );
        }
      }
    });
  }

  #statusOf(directory: DiskDirectory): IndexStatus {
    const status = { directory: directory.path, bytes: sizeOf(directory) };
    try {
      const trees = readCommitted(directory, ({ repositories }) =>
        repositories.map(({ key, rows, committedAt }) => ({
          ...summaryOf(key, readListed(directory, rows, readRowTable)),
          indexedAt: new Date(committedAt).toISOString(),
          watcher: this.#trees.open.get(key)?.watcher ?? "none",
        })),
      );
      return { ...status, trees };
    } catch (error) {
      if (!isDamage(error)) throw error;
      return { ...status, trees: [], damage: error.message };
    }
  }

  /** Deletes a whole index, unless under its lock it turns out to be wanted after all. */
  async #delete(directory: DiskDirectory, { signal }: CallOptions, isUnwanted = (): boolean => true): Promise<void> {
    for (const [root, tree] of this.#trees.open) {
      if (tree.indexPath === directory.path && isUnwanted()) await this.#trees.close(root, false);
    }
    const remove = async (): Promise<void> => {
      if (isUnwanted()) await rm(directory.path, { recursive: true, force: true });
    };
    await storing(directory.path, () => directory.exclusively(remove, { signal }));
  }
}
