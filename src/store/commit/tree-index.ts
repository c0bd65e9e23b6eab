import type { Pool } from "../../base/pool/pool.ts";
import type { CallOptions } from "../../model/corpus.ts";
import { type Listing, STAMP_WIDTH } from "../../model/listing.ts";
import { vcsRangesOf } from "../../sources/vcs.ts";
import { indexOfPath } from "../../text/paths.ts";
import { indexFiles, needThreads, readFiles } from "../build/read-files.ts";
import { segmentsInMemory } from "../build/segment-series.ts";
import { type Directory, storing } from "../files/directory.ts";
import {
  type FileContents,
  joinContents,
  type RowTable,
  readRowTable,
  storableRows,
  unchangedRows,
  updatedTable,
} from "../row-table.ts";
import type { Segment } from "../segment/segment.ts";
import { relocate } from "../snapshot/placement.ts";
import { SegmentSnapshot } from "../snapshot/segment-snapshot.ts";
import { type Manifest, readListed, releaseAll } from "./manifest.ts";
import { SegmentStore } from "./segment-store.ts";

export interface UpdateOptions extends CallOptions {
  /** Tries again the files that could not be read, though they look unchanged. */
  readonly retry?: boolean;
}

/** How a listing differs from a table. */
interface ListingChanges {
  /** Per file, its row in the table, or -1 if it must be read. */
  readonly unchanged: Int32Array;
  /** The files that must be read, and their sizes. */
  readonly paths: readonly string[];
  readonly sizes: readonly number[];
}

export function changesOf(table: RowTable | undefined, listing: Listing, retry = false): ListingChanges {
  const unchanged = unchangedRows(table, listing);
  for (const { path } of retry && table ? table.unread : []) {
    const row = indexOfPath(listing.paths, path);
    if (row >= 0) unchanged[row] = -1;
  }
  const paths: string[] = [];
  const sizes: number[] = [];
  for (let row = unchanged.indexOf(-1); row >= 0; row = unchanged.indexOf(-1, row + 1)) {
    paths.push(listing.paths[row]);
    sizes.push(listing.stamps[row * STAMP_WIDTH]);
  }
  return { unchanged, paths, sizes };
}

/**
 * The rows of one directory tree, in an index that other trees and processes may share. A few changed files are indexed in
 * memory and staged; many are stored at once. Calls must not overlap, except that a `commit` may run beside the others.
 */
export class TreeIndex extends SegmentStore {
  readonly #root: string;
  readonly #pool: Pool;
  /** What `withoutChanges` last made of the snapshot. */
  #partial: SegmentSnapshot | undefined;
  /** The file of the rows that were last read or written. */
  #rowsFile: string | undefined;
  /** The listing that the rows are known to agree with. */
  #indexed: Listing | undefined;

  constructor(directory: Directory, root: string, pool: Pool) {
    super(directory, root);
    this.#root = root;
    this.#pool = pool;
  }

  /** Takes up what is stored of the tree, if that is something new. */
  load(): Promise<void> {
    return storing(this.directory.path, () => this.#load());
  }

  /** Makes the snapshot's rows those of this listing. */
  async update(listing: Listing, options: UpdateOptions = {}): Promise<void> {
    if (listing === this.#indexed && !options.retry) return;
    this.#indexed = undefined;
    const table = this.snapshot?.table;
    const changes = changesOf(table, listing, options.retry);
    if (needThreads(changes.sizes)) await this.locked(options, () => this.#updateOnDisk(listing, options));
    else if (listing !== table?.listing || changes.paths.length > 0) await this.#updateInMemory(listing, changes);
    this.#indexed = listing;
  }

  /** Whether `update` would index so much that it needs other threads and the lock. */
  isFarBehind(listing: Listing): boolean {
    const table = this.snapshot?.table;
    return listing !== table?.listing && needThreads(changesOf(table, listing).sizes);
  }

  /** The rows of a listing, without reading any file: those that changed are omitted. The caller must hold it. */
  withoutChanges(listing: Listing): SegmentSnapshot | undefined {
    const { snapshot } = this;
    if (!snapshot || snapshot.table.listing === listing) return snapshot;
    if (this.#partial?.table.listing !== listing) {
      this.#partial?.release();
      this.#partial = snapshot.restrictedTo(listing, unchangedRows(snapshot.table, listing));
    }
    return this.#partial;
  }

  override unload(): void {
    super.unload();
    this.#rowsFile = this.#indexed = undefined;
  }

  protected override publish(snapshot: SegmentSnapshot | undefined): void {
    super.publish(snapshot);
    this.#partial?.release();
    this.#partial = undefined;
  }

  protected override onCommit(manifest: Manifest): void {
    this.#rowsFile = this.#rowsFileIn(manifest);
    // The rows may have changed again meanwhile. Either way they now find their text in the stored segments first.
    if (this.snapshot) this.#show(this.snapshot.table, []);
  }

  #rowsFileIn(manifest: Manifest): string | undefined {
    return manifest.repositories.find(({ key }) => key === this.#root)?.rows;
  }

  #load(): void {
    this.readLatest((manifest) => {
      const file = this.#rowsFileIn(manifest);
      if (file === undefined || file === this.#rowsFile) return;
      const table = readListed(this.directory, file, readRowTable);
      // A legacy table that lists git's own files must never answer. Its text is stored, so listing the tree again costs little.
      if (table.isLegacy && vcsRangesOf(table.listing.paths).length > 0) return;
      this.#show(table, []);
      this.unstage(this.#root);
      this.#rowsFile = file;
      this.#indexed = undefined;
    });
  }

  /** Publishes a table over the segments in use and `others`. `unchanged` gives each file's row in the last table. */
  #show(table: RowTable, others: readonly Segment[], unchanged?: Int32Array): void {
    const segments = [...new Set([...this.segmentsInUse, ...others])];
    const locations = unchanged && this.snapshot && relocate(table, unchanged, this.snapshot.placement, segments);
    this.publish(new SegmentSnapshot(table, segments, this.#pool, locations));
  }

  async #updateInMemory(listing: Listing, { unchanged, paths }: ListingChanges): Promise<void> {
    const old = this.snapshot?.table;
    // A commit beside this call may let go of a segment that has text which these files turn out to need.
    const held = this.segmentsInUse.map((segment) => segment.hold());
    try {
      const known = held.map(({ byHash }) => byHash);
      let read: FileContents | undefined;
      const added = await segmentsInMemory((contents) => {
        read = readFiles(this.#root, paths, { known, contents });
      });
      held.push(...added);
      const table = updatedTable(old, listing, unchanged, read as FileContents);
      this.#show(table, held, unchanged);
      this.stage(this.#root, storableRows(table));
    } finally {
      releaseAll(held);
    }
  }

  async #updateOnDisk(listing: Listing, options: UpdateOptions): Promise<void> {
    // Whoever held the lock may have done this very work.
    this.#load();
    const old = this.snapshot?.table;
    const { unchanged, paths, sizes } = changesOf(old, listing, options.retry);
    const place = { kind: "directory", path: this.#root } as const;
    const batchOf = (start: number, end: number) => [{ place, names: paths.slice(start, end).join("\0") }];
    const { added, results } = await indexFiles({ sizes, batchOf }, this.segmentsInUse, this.directory, options);
    try {
      // Only a clone can fail as a whole.
      const table = updatedTable(old, listing, unchanged, joinContents(results as FileContents[]));
      this.#show(table, added);
      this.stage(this.#root, storableRows(table));
    } finally {
      releaseAll(added);
    }
    await this.commitStaged(options.signal);
  }
}
