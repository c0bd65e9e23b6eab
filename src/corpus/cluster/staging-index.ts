// An indexer makes an embedded index of each repository that it syncs, and uploads the segments that are new. So reading,
// parsing and merging are written once. All of it is a cache: an indexer that lacks it clones the repository again.
import { createHash, randomBytes } from "node:crypto";
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { DowseError, isDamage } from "../../base/errors.ts";
import type { Pool } from "../../base/pool/pool.ts";
import { DiskDirectory } from "../../store/files/directory.ts";
import { tryLock } from "../../store/files/lock.ts";
import { storing } from "../../store/files/storage-error.ts";
import { NamedIndex } from "../../store/named/named-index.ts";
import type { RepositoryRows } from "../../store/named/repository-rows.ts";
import type { Indexed } from "../../store/opensearch/write/upload.ts";
import { OutlineIndex } from "../../store/outlines/outline-index.ts";
import { numbersFrom } from "../../store/segment/numbers.ts";
import { SegmentSnapshot } from "../../store/snapshot/segment-snapshot.ts";
import type { RepositoryRecord } from "../repositories/catalog.ts";
import { indexRepositories } from "../repositories/indexing.ts";
import type { SyncOptions } from "../repositories/sync.ts";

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
  readonly #pool: Pool;
  readonly #unlock: () => void;
  readonly #isSpare: boolean;
  #releases: (() => void)[] = [];

  /** A process that stalls keeps its lock, so the next takes a spare folder. */
  static open(folders: string, tag: string, pool: Pool): Promise<StagingIndex> {
    return storing(folders, () => {
      for (let name = tag; ; name = `${tag}-${randomBytes(4).toString("hex")}`) {
        const unlock = tryLock(join(folders, name, "lock"));
        if (unlock) return new StagingIndex(join(folders, name), pool, unlock, name !== tag);
      }
    });
  }

  /** Deletes those that are not in use, but for the tags that `isKept`. */
  static async tidy(folders: string, isKept: (tag: string) => boolean): Promise<void> {
    for (const name of await readdir(folders).catch(() => [])) {
      const unlock = isKept(name) ? undefined : tryLock(join(folders, name, "lock"));
      if (unlock) await rm(join(folders, name), { recursive: true, force: true }).finally(unlock);
    }
  }

  private constructor(folder: string, pool: Pool, unlock: () => void, isSpare: boolean) {
    this.clone = cloneIn(folder);
    this.#folder = folder;
    this.#pool = pool;
    this.#unlock = unlock;
    this.#isSpare = isSpare;
  }

  /** Runs `work`, and once more on an empty index if it meets damage. */
  async healing<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (!isDamage(error)) throw error;
      this.#release();
      for (const name of ["text", "outlines"]) await rm(join(this.#folder, name), { recursive: true, force: true });
      return work();
    }
  }

  /** Brings the index up to the clone or the directory. What it gives is held until `close`. */
  async index(known: RepositoryRecord, options: SyncOptions): Promise<Indexed> {
    const [ofText, ofOutlines] = ["text", "outlines"].map((name) => new DiskDirectory(join(this.#folder, name)));
    const [named, outlined] = [new NamedIndex(ofText), new OutlineIndex(ofOutlines, "repository", this.#pool)];
    this.#releases.push(
      () => named.close(),
      () => outlined.close(),
    );
    const indexing = { ...options, jobs: 1, isShared: true, cloneOf: () => this.clone };
    const { problems } = await named.writing(false, options, (writer) => indexRepositories([known], writer, indexing));
    for (const problem of problems.values()) throw new DowseError("storage", problem);
    const loaded = named.load();
    const rows = loaded.rows.get(known.id) as RepositoryRows;
    const text = this.#held(new SegmentSnapshot(rows.table, loaded.segments, this.#pool));
    // As for a query, on threads that have their grammars loaded. Most repositories are too small for threads of their own.
    (await outlined.snapshot(text, numbersFrom(0, rows.table.kinds.length), options)).snapshot.release();
    await outlined.commit(text, options);
    return { rows, text, outlines: this.#held((await outlined.snapshot(text, undefined, options)).snapshot) };
  }

  async close(): Promise<void> {
    this.#release();
    if (this.#isSpare) await rm(this.#folder, { recursive: true, force: true });
    this.#unlock();
  }

  #held(snapshot: SegmentSnapshot): SegmentSnapshot {
    this.#releases.push(() => snapshot.release());
    return snapshot;
  }

  #release(): void {
    for (const release of this.#releases.splice(0)) release();
  }
}
