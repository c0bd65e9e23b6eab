import type { Pool } from "../../base/pool/pool.ts";
import type { CallOptions } from "../../model/corpus.ts";
import type { Ref } from "../../model/repositories.ts";
import { readListed, readManifest, releaseAll } from "../commit/manifest.ts";
import { SegmentStore } from "../commit/segment-store.ts";
import type { Directory } from "../files/directory.ts";
import type { RowTable } from "../row-table.ts";
import { isLegacyTable } from "../row-table.ts";
import { SegmentSnapshot } from "../snapshot/segment-snapshot.ts";
import { ReadingList } from "./reading-list.ts";
import { type RepositoryRows, readRefs, readRepositoryRows, storableRepository } from "./repository-rows.ts";

/** What a sync may do to the index while it holds the lock. Repositories are known by their ids. */
export interface NamedWriter {
  readonly ids: readonly string[];
  /** The refs that a repository's rows are up to date with. */
  refsOf(id: string): readonly Ref[] | undefined;
  rowsOf(id: string): RepositoryRows | undefined;
  /**
   * Has `plan` say what to read, reads that, and commits the rows that the function it returns then gives.
   * Undefined for rows takes a repository out.
   */
  update(
    plan: (reading: ReadingList) => Promise<() => Promise<Map<string, RepositoryRows | undefined>>>,
  ): Promise<void>;
}

/** The rows of all named repositories, in one index whose segments span them. Each change is committed at once. */
export class NamedIndex extends SegmentStore {
  readonly #pool: Pool;
  /** By the name of their file, which is never used for other rows. */
  #rows = new Map<string, RepositoryRows>();

  constructor(directory: Directory, pool: Pool) {
    super(directory, "the named repositories");
    this.#pool = pool;
  }

  /** The rows of each repository. Only what changed since the last call is read. */
  load(): Map<string, RepositoryRows> {
    return this.readLatest(({ repositories }) => {
      this.#rows = new Map(repositories.map(({ rows }) => [rows, this.#read(rows)]));
      return new Map(repositories.map(({ key, rows }) => [key, this.#read(rows)]));
    });
  }

  /** Publishes a table that was made of the rows that `load` just gave. */
  show(table: RowTable): SegmentSnapshot {
    const snapshot = new SegmentSnapshot(table, this.segments, this.#pool);
    this.publish(snapshot);
    return snapshot;
  }

  /** Runs `write` once no other process is writing. */
  writing<T>(options: CallOptions, write: (writer: NamedWriter) => Promise<T>): Promise<T> {
    const { directory } = this;
    const rowsFiles = (): Map<string, string> =>
      new Map(readManifest(directory).repositories.map(({ key, rows }) => [key, rows]));
    return this.locked(options, () => {
      let files = rowsFiles();
      const from = <Value>(id: string, read: (name: string) => Value): Value | undefined =>
        files.has(id) ? read(files.get(id) as string) : undefined;
      return write({
        ids: [...files.keys()],
        refsOf: (id) =>
          from(id, (name) => readListed(directory, name, (file) => (isLegacyTable(file) ? [] : readRefs(file)))),
        rowsOf: (id) => from(id, (name) => this.#read(name)),
        update: async (plan) => {
          const changed = await this.#update(plan, options);
          if (changed.size === 0) return;
          files = rowsFiles();
          this.#rows = new Map(
            [...files].flatMap(([id, name]) => {
              const rows = changed.get(id) ?? this.#rows.get(name);
              return rows ? [[name, rows]] : [];
            }),
          );
        },
      });
    });
  }

  override unload(): void {
    super.unload();
    this.#rows.clear();
  }

  #read(name: string): RepositoryRows {
    return this.#rows.get(name) ?? readListed(this.directory, name, readRepositoryRows);
  }

  async #update(
    plan: Parameters<NamedWriter["update"]>[0],
    options: CallOptions,
  ): Promise<Map<string, RepositoryRows | undefined>> {
    const held = this.readLatest(() => this.segments).map((segment) => segment.hold());
    try {
      const reading = new ReadingList([...held]);
      const finish = await plan(reading);
      held.push(...(await reading.read(this.directory, options)));
      const changed = await finish();
      const changes = new Map(Array.from(changed, ([id, rows]) => [id, rows && storableRepository(rows)]));
      if (changes.size > 0) await this.commitRows(changes, held, options.signal);
      return changed;
    } finally {
      releaseAll(held);
    }
  }
}
