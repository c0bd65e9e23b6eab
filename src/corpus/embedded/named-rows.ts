import { statSync } from "node:fs";
import { join } from "node:path";
import { DowseError } from "../../base/errors.ts";
import { collectGarbage } from "../../base/pool/garbage.ts";
import type { Pool } from "../../base/pool/pool.ts";
import type { CallOptions } from "../../model/corpus.ts";
import { storing } from "../../store/files/directory.ts";
import { type JoinedRows, joinRows } from "../../store/named/joined-rows.ts";
import { NamedIndex } from "../../store/named/named-index.ts";
import { rowsOfRefs } from "../../store/named/repository-rows.ts";
import type { Home } from "../home.ts";
import type { HealingSnapshot, Repair } from "../lifecycle/healing-snapshot.ts";
import { Lifecycle, Mutex } from "../lifecycle/lifecycle.ts";
import { type HeldSnapshots, OutlineSource } from "../lifecycle/outline-source.ts";
import { aboutOf, absenceOf, CATALOG, type RepositoryRecord, readCatalog, shownRefs } from "../repositories/catalog.ts";
import { indexRepositories } from "../repositories/index-repositories.ts";
import type { NamedRows } from "../repositories/store.ts";

function stampOf(directory: { readonly path: string }, name: string): string {
  const file = statSync(join(directory.path, name), { throwIfNoEntry: false });
  return `${file?.ino} ${file?.size} ${file?.ctimeMs}`;
}

/** Tells whether the files that a corpus was read from have been replaced. */
const fileStampsOf = ({ repositories, namedIndex }: Home): Record<"catalog" | "manifest", string> => ({
  catalog: stampOf(repositories, CATALOG),
  manifest: stampOf(namedIndex, "manifest"),
});

/** It changes whenever any process has changed the named repositories or stored their outlines. */
export const namedStampOf = (home: Home): string =>
  JSON.stringify([fileStampsOf(home), stampOf(home.outlinesOf(home.namedIndex), "manifest")]);

/** What the current snapshot was joined from. */
interface Joined extends JoinedRows {
  readonly catalog: readonly RepositoryRecord[];
  readonly stamps: ReturnType<typeof fileStampsOf>;
  /** Whether the index is empty, though a repository was synced. */
  readonly isMissing: boolean;
}

const withoutTimes = (catalog: readonly RepositoryRecord[]): string =>
  JSON.stringify(catalog.map((record) => ({ ...record, syncedAt: !!record.syncedAt })));

/** The source of the named repositories' rows: their clones and directories as the last sync left them, in any process. */
export class NamedRowSource {
  readonly #home: Home;
  readonly #index: NamedIndex;
  readonly #lifecycle: Lifecycle;
  readonly #outlines: OutlineSource;
  /** Within this process, writers come in order. */
  readonly #writers = new Mutex();
  #joined: Joined | undefined;

  constructor(home: Home, pool: Pool, isLongLived: boolean) {
    this.#home = home;
    this.#index = new NamedIndex(home.namedIndex, pool);
    this.#lifecycle = new Lifecycle(this.#index, { restore: (options) => this.#indexAll(options) }, isLongLived);
    this.#outlines = new OutlineSource(this.#lifecycle, home.outlinesOf(home.namedIndex), pool);
  }

  async open(options: CallOptions): Promise<HeldSnapshots & NamedRows> {
    const { text, scope, named, catalog } = await this.#hold(options);
    return { ...this.#outlines.join(text, options), ...named, scope, catalog };
  }

  /** Parses all files that have no outline. */
  async completeOutlines(options: CallOptions): Promise<void> {
    await this.#outlines.complete((await this.#hold(options)).text, options);
  }

  /** Drops the outlines that no file needs any more. */
  async pruneOutlines(options: CallOptions): Promise<void> {
    await this.#outlines.prune((await this.#hold(options)).text, options);
  }

  /** Runs `write` under the index's lock, and again after a rebuild if it meets damage. Queries do not wait for it. */
  writing<T>(options: CallOptions, write: (index: NamedIndex, exclusive: CallOptions) => Promise<T>): Promise<T> {
    return this.#writers.run(options, (exclusive) =>
      this.#lifecycle.healing(exclusive, () => this.#index.writing(exclusive, (index) => write(index, exclusive))),
    );
  }

  /** Empties the index, and indexes the clones and directories as they are. */
  rebuild(options: CallOptions): Promise<void> {
    return this.#writers.run(options, async (exclusive) => {
      await this.#index.discard(undefined, exclusive);
      await this.#indexAll(exclusive);
    });
  }

  /** Frees its memory until the next use. */
  unload(): Promise<void> {
    return this.#writers.run({}, async () => {
      // A server reads the index all the time.
      if (!this.#lifecycle.isLongLived) await this.#lifecycle.unload(true);
      if (!this.#index.snapshot) this.#joined = undefined;
      collectGarbage();
    });
  }

  close(): Promise<void> {
    return this.#lifecycle.close(true);
  }

  async #indexAll(options: CallOptions): Promise<void> {
    const cloneOf = (id: string): string => this.#home.cloneOf(id);
    await this.#index.writing(options, (index) => indexRepositories(this.#reachable(), index, cloneOf, options));
  }

  #hold(options: CallOptions): Promise<Joined & { readonly text: HealingSnapshot }> {
    return this.#lifecycle.update(options, (exclusive) =>
      storing(this.#index.directory.path, async () => {
        const last = this.#joined;
        let joined = this.#refresh();
        if (joined !== last && joined.isMissing) {
          exclusive.onNotice?.(`rebuilding the index of ${this.#index.name}, because it is missing`);
          await this.#indexAll(exclusive);
          joined = this.#refresh();
        }
        return {
          ...joined,
          text: this.#lifecycle.hold(this.#lifecycle.holdCurrent(), options, this.#repairFor(options)),
        };
      }),
    );
  }

  #repairFor(options: CallOptions): Repair {
    return async (damaged, fault) => {
      const snapshot = await this.#lifecycle.repair(fault, options, async () => {
        if (!this.#index.snapshot) this.#refresh();
        return this.#lifecycle.holdCurrent();
      });
      if (snapshot.rows.paths.join("\0") === damaged.rows.paths.join("\0")) return snapshot;
      snapshot.release();
      throw new DowseError(
        "damaged-index",
        "the repositories changed while their index was rebuilt; run the command again",
      );
    };
  }

  #reachable(): RepositoryRecord[] {
    return readCatalog(this.#home.repositories).filter(({ isUnreachable }) => !isUnreachable);
  }

  /** Brings the snapshot up to the catalog and the manifest. */
  #refresh(): Joined {
    const stamps = fileStampsOf(this.#home);
    const last = this.#index.snapshot && this.#joined?.stamps.manifest === stamps.manifest ? this.#joined : undefined;
    if (last?.stamps.catalog === stamps.catalog) return last;
    const catalog = this.#reachable();
    // A round of syncs that finds no change writes the catalog often, and joining costs time for every file.
    const isSame = last && withoutTimes(last.catalog) === withoutTimes(catalog);
    this.#joined = { ...(isSame ? last : this.#join(catalog)), catalog, stamps };
    return this.#joined;
  }

  #join(catalog: readonly RepositoryRecord[]): Omit<Joined, "catalog" | "stamps"> {
    const rowsById = this.#index.load();
    const members = catalog.flatMap((record) => {
      const stored = rowsById.get(record.id);
      if (!stored) return [];
      const refs = shownRefs(record, stored.refs);
      return {
        about: aboutOf(record),
        rows: refs.length < stored.refs.length ? rowsOfRefs(stored, refs).rows : stored,
      };
    });
    const absent = catalog.filter(({ id }) => !rowsById.has(id));
    const absentees = absent.map((record) => ({ about: aboutOf(record), reason: absenceOf(record) }));
    const joined = joinRows(members, absentees, this.#joined);
    this.#index.show(joined.table);
    return { ...joined, isMissing: rowsById.size === 0 && absent.some(({ syncedAt }) => syncedAt) };
  }
}
