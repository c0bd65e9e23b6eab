// An indexer makes an embedded index of each repository that it syncs, and uploads the segments that are new. So reading,
// parsing and merging are written once. All of it is a cache: an indexer that lacks it clones the repository again.

import { createHash, randomBytes } from "node:crypto";
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { DowseError } from "../../base/errors.ts";
import type { Pool } from "../../base/pool/pool.ts";
import { DiskDirectory, storing } from "../../store/files/directory.ts";
import { tryLock } from "../../store/files/lock.ts";
import { NamedIndex } from "../../store/named/named-index.ts";
import type { RepositoryRows } from "../../store/named/repository-rows.ts";
import type { StagedRepository } from "../../store/opensearch/write/upload.ts";
import { OutlineIndex } from "../../store/outlines/outline-index.ts";
import { numbersFrom } from "../../store/segment/numbers.ts";
import { Lifecycle } from "../lifecycle/lifecycle.ts";
import type { RepositoryRecord } from "../repositories/catalog.ts";
import { indexRepositories } from "../repositories/rows/index-repositories.ts";
import type { SyncOptions } from "../sync/sync.ts";

export const cloneIn = (folder: string): string => join(folder, "clone");

/** Equal for rows that give the same answers, whichever machine made them. */
export function fingerprintOf({ table, refs, refSets, refSetOf, commits, commitOf }: RepositoryRows): string {
  const { listing, kinds, hashes, partBounds, unread } = table;
  const hash = createHash("sha256").update(
    JSON.stringify([listing.paths, listing.omissions, unread, refs, refSets, commits]),
  );
  for (const column of [kinds, hashes, partBounds, refSetOf, commitOf]) hash.update(column);
  return hash.digest("base64url");
}

/** One repository's clone and index on this machine, which one process uses at a time. */
export class StagingIndex {
  readonly clone: string;
  readonly #folder: string;
  readonly #text: Lifecycle<NamedIndex>;
  readonly #outlines: Lifecycle<OutlineIndex>;
  readonly #unlock: () => void;
  readonly #isSpare: boolean;

  /** A process that stalls keeps its lock, so the next takes a spare folder. */
  static open(folders: string, tag: string, pool: Pool): Promise<StagingIndex> {
    return storing(folders, () => {
      for (let name = tag; ; name = `${tag}-${randomBytes(4).toString("hex")}`) {
        const unlock = tryLock(join(folders, name, "lock"));
        if (unlock) return new StagingIndex(join(folders, name), pool, unlock, name !== tag);
      }
    });
  }

  /** Deletes those that are not in use, except those with these tags. */
  static async tidy(folders: string, keptTags: ReadonlySet<string>): Promise<void> {
    for (const name of await readdir(folders).catch(() => [])) {
      const unlock = keptTags.has(name) ? undefined : tryLock(join(folders, name, "lock"));
      if (unlock) await rm(join(folders, name), { recursive: true, force: true }).finally(unlock);
    }
  }

  private constructor(folder: string, pool: Pool, unlock: () => void, isSpare: boolean) {
    this.clone = cloneIn(folder);
    this.#folder = folder;
    const [text, outlines] = ["text", "outlines"].map((name) => new DiskDirectory(join(folder, name)));
    this.#text = new Lifecycle(new NamedIndex(text, pool), {}, false);
    this.#outlines = this.#text.derive(new OutlineIndex(outlines, "repository", pool), {});
    this.#unlock = unlock;
    this.#isSpare = isSpare;
  }

  /** Runs `work`, and once more on an emptied index if it meets damage. Nobody is told, as the index is only a cache. */
  healing<T>(work: () => Promise<T>): Promise<T> {
    return this.#text.healing({}, () => this.#outlines.healing({}, work));
  }

  /** Brings the index up to the clone or the directory. The snapshots are good until the next call or `close`. */
  async index(record: RepositoryRecord, options: SyncOptions): Promise<StagedRepository> {
    const [named, outlined] = [this.#text.store, this.#outlines.store];
    const indexing = { ...options, jobs: 1, isShared: true, cloneOf: () => this.clone };
    const { problems } = await named.writing(options, (index) => indexRepositories([record], index, indexing));
    for (const problem of problems.values()) throw new DowseError("storage", problem);
    const rows = named.load().get(record.id) as RepositoryRows;
    const text = named.show(rows.table);
    // As for a query, on threads that have their grammars loaded. Most repositories are too small for threads of their own.
    (await outlined.outlinesOf(text, numbersFrom(0, rows.table.kinds.length), options)).snapshot.release();
    await outlined.prune(text, options);
    const { snapshot: outlines } = await outlined.outlinesOf(text, undefined, options);
    // The store holds its current snapshot.
    outlines.release();
    return { rows, text, outlines };
  }

  async close(): Promise<void> {
    await this.#text.close(false);
    if (this.#isSpare) await rm(this.#folder, { recursive: true, force: true });
    this.#unlock();
  }
}
