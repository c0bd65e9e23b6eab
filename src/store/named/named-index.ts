import type { CallOptions } from "../../model/corpus.ts";
import type { Ref } from "../../model/repositories.ts";
import { type Manifest, readCommitted, readListed, readManifest, removeManifest } from "../commit/manifest.ts";
import { releaseAll } from "../commit/open-segments.ts";
import { SegmentStore } from "../commit/segment-store.ts";
import type { Directory } from "../files/directory.ts";
import { isLegacyTable } from "../row-table.ts";
import type { Segment } from "../segment/segment.ts";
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

/** The one index of all named repositories, whose segments span them. Any method may throw `damaged-index`. */
export class NamedIndex {
  readonly #shelf: SegmentStore;
  /** By the name of their file, which is never used for other rows. */
  #rows = new Map<string, RepositoryRows>();

  constructor(directory: Directory) {
    this.#shelf = new SegmentStore(directory, "the named repositories");
  }

  /** The rows of each repository, and the segments with their text. Only what changed since the last call is read. */
  load(): { rows: Map<string, RepositoryRows>; segments: readonly Segment[] } {
    return readCommitted(this.#shelf.directory, (manifest) => {
      this.#shelf.open(manifest, []);
      this.#rows = new Map(manifest.repositories.map(({ rows }) => [rows, this.#read(rows)]));
      const rows = new Map(manifest.repositories.map(({ key, rows: name }) => [key, this.#read(name)]));
      return { rows, segments: this.#shelf.segments };
    });
  }

  /** Runs `write` once no other process is writing. With `isDamaged` the index is emptied first. */
  writing<T>(isDamaged: boolean, options: CallOptions, write: (writer: NamedWriter) => Promise<T>): Promise<T> {
    const { directory } = this.#shelf;
    return this.#shelf.writing(options, async () => {
      if (isDamaged) {
        this.close();
        await removeManifest(directory);
      }
      const filesOf = ({ repositories }: Manifest): Map<string, string> =>
        new Map(repositories.map(({ key, rows }) => [key, rows]));
      let files = filesOf(readManifest(directory));
      const from = <Value>(id: string, read: (name: string) => Value): Value | undefined =>
        files.has(id) ? read(files.get(id) as string) : undefined;
      return write({
        ids: [...files.keys()],
        refsOf: (id) =>
          from(id, (name) => readListed(directory, name, (file) => (isLegacyTable(file) ? [] : readRefs(file)))),
        rowsOf: (id) => from(id, (name) => this.#read(name)),
        update: async (plan) => {
          files = filesOf(await this.#update(plan, options));
        },
      });
    });
  }

  close(): void {
    this.#shelf.close();
    this.#rows.clear();
  }

  #read(name: string): RepositoryRows {
    return this.#rows.get(name) ?? readListed(this.#shelf.directory, name, readRepositoryRows);
  }

  async #update(plan: Parameters<NamedWriter["update"]>[0], options: CallOptions): Promise<Manifest> {
    const manifest = readManifest(this.#shelf.directory);
    this.#shelf.open(manifest, []);
    const held = this.#shelf.segments.map((segment) => segment.hold());
    try {
      const reading = new ReadingList([...held]);
      const finish = await plan(reading);
      held.push(...(await reading.read(this.#shelf.directory, options)));
      const changed = await finish();
      if (changed.size === 0) return manifest;
      const changes = new Map(Array.from(changed, ([id, rows]) => [id, rows && storableRepository(rows)]));
      const next = await this.#shelf.commit(changes, held, options.signal);
      this.#rows = new Map(
        next.repositories.flatMap(({ key, rows: name }) => {
          const rows = changed.get(key) ?? this.#rows.get(name);
          return rows ? [[name, rows]] : [];
        }),
      );
      return next;
    } finally {
      releaseAll(held);
    }
  }
}
