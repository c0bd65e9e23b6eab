import type { Pool } from "../../base/pool/pool.ts";
import type { CallOptions } from "../../model/corpus.ts";
import type { Ref } from "../../model/repositories.ts";
import { type Manifest, readListed, readManifest, releaseAll } from "../commit/manifest.ts";
import { SegmentStore } from "../commit/segment-store.ts";
import type { Directory } from "../files/directory.ts";
import type { RowTable } from "../row-table.ts";
import { SegmentSnapshot } from "../snapshot/segment-snapshot.ts";
import { ReadingList } from "./reading-list.ts";
import { type RepositoryRows, readRefs, readRepositoryRows, storableRepository } from "./repository-rows.ts";

/**
 * The rows of all named repositories, by their ids, in one index whose segments span them. Each change is committed at once.
 * `ids`, `refsOf`, `rowsOf` and `update` are for use within `writing`.
 */
export class NamedIndex extends SegmentStore {
  readonly #pool: Pool;
  /** By id, the file of each repository's rows. */
  #files = new Map<string, string>();
  /** By the name of their file, which is never used for other rows. */
  readonly #rows = new Map<string, RepositoryRows>();

  constructor(directory: Directory, pool: Pool) {
    super(directory, "the named repositories");
    this.#pool = pool;
  }

  /** The rows of each repository. Only what changed since the last call is read. */
  load(): Map<string, RepositoryRows> {
    return this.readLatest((manifest) => {
      this.#follow(manifest);
      return this.#cache(new Map(this.ids.map((id) => [id, this.rowsOf(id) as RepositoryRows])));
    });
  }

  /** Publishes a table that was made of the rows that `load` just gave. */
  show(table: RowTable): SegmentSnapshot {
    const snapshot = new SegmentSnapshot(table, this.segments, this.#pool);
    this.publish(snapshot);
    return snapshot;
  }

  /** Runs `write` once no other process is writing. */
  writing<T>(options: CallOptions, write: (index: NamedIndex) => Promise<T>): Promise<T> {
    return this.locked(options, () => {
      this.#follow(readManifest(this.directory));
      return write(this);
    });
  }

  get ids(): string[] {
    return [...this.#files.keys()];
  }

  /** The refs that a repository's rows are up to date with. */
  refsOf(id: string): readonly Ref[] | undefined {
    const file = this.#files.get(id);
    return file ? readListed(this.directory, file, readRefs) : undefined;
  }

  rowsOf(id: string): RepositoryRows | undefined {
    const file = this.#files.get(id);
    return file ? (this.#rows.get(file) ?? readListed(this.directory, file, readRepositoryRows)) : undefined;
  }

  /** Commits the rows that `make` gives, whose files it has the list read. Undefined for rows takes a repository out. */
  async update(
    options: CallOptions,
    make: (reading: ReadingList) => Promise<Map<string, RepositoryRows | undefined>>,
  ): Promise<void> {
    const reading = this.readLatest(() => new ReadingList(this.directory, this.segments));
    try {
      const changed = await make(reading);
      if (changed.size === 0) return;
      const changes = new Map(Array.from(changed, ([id, rows]) => [id, rows && storableRepository(rows)]));
      await this.commitRows(changes, reading.segments, options.signal);
      this.#cache(changed);
    } finally {
      releaseAll(reading.segments);
    }
  }

  override unload(): void {
    super.unload();
    this.#rows.clear();
  }

  protected override onCommit(manifest: Manifest): void {
    this.#follow(manifest);
  }

  #follow({ repositories }: Manifest): void {
    this.#files = new Map(repositories.map(({ key, rows }) => [key, rows]));
    const live = new Set(this.#files.values());
    for (const file of this.#rows.keys()) if (!live.has(file)) this.#rows.delete(file);
  }

  #cache<Rows extends RepositoryRows | undefined>(rowsById: Map<string, Rows>): Map<string, Rows> {
    for (const [id, rows] of rowsById) if (rows) this.#rows.set(this.#files.get(id) as string, rows);
    return rowsById;
  }
}
