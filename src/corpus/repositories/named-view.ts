import { statSync } from "node:fs";
import { join } from "node:path";
import { DowseError, isDamage } from "../../base/errors.ts";
import type { Pool } from "../../base/pool/pool.ts";
import type { CallOptions } from "../../model/corpus.ts";
import { storing } from "../../store/files/storage-error.ts";
import { type JoinedRows, joinRows } from "../../store/named/joined-rows.ts";
import { NamedIndex, type NamedWriter } from "../../store/named/named-index.ts";
import { rowsOfRefs } from "../../store/named/repository-rows.ts";
import { SegmentSnapshot } from "../../store/snapshot/segment-snapshot.ts";
import type { Home } from "../home.ts";
import { HealingSnapshot, type Repair } from "../lifecycle/healing-snapshot.ts";
import { leaseOf } from "../lifecycle/lease.ts";
import { Mutex } from "../lifecycle/mutex.ts";
import { OutlineKeeper } from "../lifecycle/outline-keeper.ts";
import { aboutOf, absenceOf, CATALOG, type RepositoryRecord, readCatalog, shownRefs } from "./catalog.ts";
import { indexRepositories } from "./indexing.ts";
import type { NamedRows } from "./store.ts";
import { DEFAULT_JOBS } from "./sync.ts";

const STORE_AFTER_MS = 2000;

/** Of the files that a corpus was read from. */
interface Stamp {
  readonly catalog: string;
  readonly manifest: string;
}

const withoutTimes = (catalog: readonly RepositoryRecord[]): string =>
  JSON.stringify(catalog.map((known) => ({ ...known, syncedAt: !!known.syncedAt })));

interface Shown extends JoinedRows {
  readonly snapshot: SegmentSnapshot;
  readonly catalog: readonly RepositoryRecord[];
  readonly stamp: Stamp;
  /** Whether the index lacks a repository that was synced. */
  readonly isLacking: boolean;
}

/** The named repositories as their last sync left them, whichever process ran it. */
export class NamedView {
  readonly #home: Home;
  readonly #pool: Pool;
  readonly #index: NamedIndex;
  readonly #outlines: OutlineKeeper;
  readonly #turns = new Mutex();
  #shown: Shown | undefined;
  #storeTimer: NodeJS.Timeout | undefined;

  constructor(home: Home, pool: Pool, storesLater: boolean) {
    this.#home = home;
    this.#pool = pool;
    this.#index = new NamedIndex(home.namedIndex);
    const onUnfinished = storesLater ? () => this.#storeSoon() : undefined;
    this.#outlines = new OutlineKeeper(home.outlinesOf(home.namedIndex), "the named repositories", pool, onUnfinished);
  }

  async view(options: CallOptions): Promise<NamedRows> {
    const { snapshot, scope, named, catalog } = await this.#held(options);
    const lease = leaseOf(snapshot, this.#repairFor(options), this.#outlines, options);
    return { ...lease, ...named, scope, catalog };
  }

  /** Parses all files that have no outline. */
  async completeOutlines(options: CallOptions): Promise<void> {
    const text = new HealingSnapshot((await this.#held(options)).snapshot, this.#repairFor(options));
    await text.healing((current) => this.#outlines.complete(current, options)).finally(() => text.release());
  }

  /** Drops the outlines that no file needs any more. */
  async pruneOutlines(options: CallOptions): Promise<void> {
    const { snapshot } = await this.#held(options);
    await this.#outlines.prune(snapshot, options).finally(() => snapshot.release());
  }

  /** Runs `write` under the index's lock. If it meets damage, the index is emptied and it is run again. */
  async writing<T>(options: CallOptions, write: (writer: NamedWriter) => Promise<T>): Promise<T> {
    try {
      return await this.#index.writing(false, options, write);
    } catch (error) {
      if (!isDamage(error)) throw error;
      await this.#rebuild(error, options);
      return this.#index.writing(false, options, write);
    }
  }

  /** Indexes the clones and directories as they are, with `isAnew` into an emptied index. */
  async reindex(isAnew: boolean, options: CallOptions): Promise<void> {
    const indexing = {
      signal: options.signal,
      jobs: DEFAULT_JOBS,
      cloneOf: ({ id }: RepositoryRecord) => this.#home.cloneOf(id),
    };
    await this.#index.writing(isAnew, options, (writer) => indexRepositories(this.#reachable(), writer, indexing));
  }

  async close(): Promise<void> {
    clearTimeout(this.#storeTimer);
    await this.#outlines.close();
    this.#shown?.snapshot.release();
    this.#shown = undefined;
    this.#index.close();
  }

  #storeSoon(): void {
    const store = async (): Promise<void> => {
      const { snapshot } = await this.#held({});
      await this.#outlines.store(snapshot).finally(() => snapshot.release());
    };
    // Whatever fails here fails again for a query, which has someone to tell.
    this.#storeTimer ??= setTimeout(async () => {
      await store().catch(() => {});
      this.#storeTimer = undefined;
    }, STORE_AFTER_MS).unref();
  }

  #stamp(): Stamp {
    const files = [join(this.#home.repositories.path, CATALOG), join(this.#home.namedIndex.path, "manifest")];
    const stats = files.map((file) => statSync(file, { throwIfNoEntry: false }));
    const [catalog, manifest] = stats.map((file) => `${file?.ino} ${file?.size} ${file?.ctimeMs}`);
    return { catalog, manifest };
  }

  /** The caller must release its snapshot. */
  #held(options: CallOptions): Promise<Shown> {
    return this.#turns.take(options, (turn) =>
      storing(this.#home.namedIndex.path, async () => {
        try {
          const stamp = this.#stamp();
          const isStale = this.#shown?.stamp.catalog !== stamp.catalog || this.#shown.stamp.manifest !== stamp.manifest;
          if (isStale && this.#show(stamp).isLacking) await this.#rebuild(undefined, turn);
        } catch (error) {
          if (!isDamage(error)) throw error;
          await this.#rebuild(error, turn);
        }
        const shown = this.#shown as Shown;
        shown.snapshot.hold();
        return shown;
      }),
    );
  }

  #reachable(): RepositoryRecord[] {
    return readCatalog(this.#home.repositories).filter(({ isUnreachable }) => !isUnreachable);
  }

  #show(stamp: Stamp): Shown {
    const catalog = this.#reachable();
    // A round of syncs that finds no change writes the catalog often, and joining costs time for every file.
    if (this.#shown?.stamp.manifest === stamp.manifest && withoutTimes(this.#shown.catalog) === withoutTimes(catalog)) {
      this.#shown = { ...this.#shown, catalog, stamp };
      return this.#shown;
    }
    const { rows, segments } = this.#index.load();
    const members = catalog.flatMap((known) => {
      const stored = rows.get(known.id);
      if (!stored) return [];
      const refs = shownRefs(known, stored.refs);
      return [
        { about: aboutOf(known), rows: refs.length < stored.refs.length ? rowsOfRefs(stored, refs).rows : stored },
      ];
    });
    const absent = catalog.filter(({ id }) => !rows.has(id));
    const absentees = absent.map((known) => ({
      about: aboutOf(known),
      reason: absenceOf(known),
    }));
    const joined = joinRows(members, absentees, this.#shown);
    const snapshot = new SegmentSnapshot(joined.table, segments, this.#pool);
    this.#shown?.snapshot.release();
    this.#shown = {
      ...joined,
      snapshot,
      catalog,
      stamp,
      isLacking: rows.size === 0 && absent.some(({ syncedAt }) => syncedAt),
    };
    return this.#shown;
  }

  async #rebuild(fault: DowseError | undefined, options: CallOptions): Promise<void> {
    options.onNotice?.(`rebuilding the index of the named repositories, because ${fault?.message ?? "it is missing"}`);
    await this.reindex(fault !== undefined, options);
    this.#show(this.#stamp());
  }

  #repairFor(options: CallOptions): Repair {
    return (damaged, fault) =>
      this.#turns.take(options, async (turn) => {
        if (damaged.segments.some((segment) => this.#shown?.snapshot.segments.includes(segment)))
          await this.#rebuild(fault, turn);
        const { snapshot } = this.#shown as Shown;
        if (snapshot.rows.paths.join("\0") === damaged.rows.paths.join("\0")) return snapshot.hold();
        throw new DowseError(
          "damaged-index",
          "the repositories changed while their index was rebuilt; run the command again",
        );
      });
  }
}
