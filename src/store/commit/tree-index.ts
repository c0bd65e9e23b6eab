import { isDamage } from "../../base/errors.ts";
import type { Pool } from "../../base/pool/pool.ts";
import type { CallOptions } from "../../model/corpus.ts";
import type { Listing } from "../../model/listing.ts";
import { vcsRangesOf } from "../../sources/vcs.ts";
import { LOCAL_WORK_BYTES } from "../build/builders.ts";
import { indexFiles, weightOf } from "../build/index-files.ts";
import { type Directory, LockHeld } from "../files/directory.ts";
import { storing } from "../files/storage-error.ts";
import { type RowTable, readRowTable, storableRows, unchangedRows, updatedTable } from "../row-table.ts";
import type { Segment } from "../segment/segment.ts";
import { relocate } from "../snapshot/placement.ts";
import { SegmentSnapshot } from "../snapshot/segment-snapshot.ts";
import { changesOf, indexInMemory } from "./changes.ts";
import { type Manifest, readCommitted, readListed, readManifest, removeManifest } from "./manifest.ts";
import { openSegments, releaseAll } from "./open-segments.ts";
import { SegmentStore, type WriteOptions } from "./segment-store.ts";

export interface UpdateOptions extends CallOptions {
  /** Tries again the files that could not be read, though they look unchanged. */
  readonly retry?: boolean;
}

/**
 * One directory tree's part of an index, which other trees and processes may share. A few changed files are indexed in
 * memory and stored by `commit`; many are stored at once. Any method may throw `damaged-index`, which `discard` cures.
 * Calls must not overlap, except that a `commit` may run beside the others.
 */
export class TreeIndex {
  readonly #directory: Directory;
  readonly #shelf: SegmentStore;
  readonly #root: string;
  readonly #pool: Pool;
  #snapshot: SegmentSnapshot | undefined;
  /** What `withoutChanges` last made of that snapshot. */
  #partial: SegmentSnapshot | undefined;
  /** The table that was last read or written, and its file. */
  #committed: { readonly table: RowTable; readonly rows: string | undefined } | undefined;

  constructor(directory: Directory, root: string, pool: Pool) {
    this.#directory = directory;
    this.#shelf = new SegmentStore(directory, root);
    this.#root = root;
    this.#pool = pool;
  }

  /** Undefined until the tree is loaded or indexed. A caller that awaits anything must hold it. */
  get snapshot(): SegmentSnapshot | undefined {
    return this.#snapshot;
  }

  get isCommitted(): boolean {
    return this.#snapshot?.table === this.#committed?.table;
  }

  /** How many segments with changes are not stored yet. */
  get pendingSegments(): number {
    return this.#snapshot?.segments.filter((segment) => !this.#shelf.segments.includes(segment)).length ?? 0;
  }

  /** Takes up what is stored of the tree, if that is something new. */
  load(): Promise<void> {
    return storing(this.#directory.path, () => readCommitted(this.#directory, (manifest) => this.#load(manifest)));
  }

  /** Makes the snapshot's rows those of this listing. */
  async update(listing: Listing, options: UpdateOptions = {}): Promise<void> {
    const table = this.#snapshot?.table;
    const { unchanged, files } = changesOf(this.#root, table, listing, !!options.retry);
    if (listing === table?.listing && files.paths.length === 0) return;
    if (weightOf(files) > LOCAL_WORK_BYTES)
      return this.#shelf.writing(options, () => this.#updateOnDisk(listing, options));
    // A commit beside this call may let go of a segment that has text which these files turn out to need.
    const known = this.#segments().map((segment) => segment.hold());
    try {
      const { segments, contents } = await indexInMemory(files, known);
      known.push(...segments);
      this.#show(updatedTable(table, listing, unchanged, contents), known, unchanged);
    } finally {
      releaseAll(known);
    }
  }

  /** Whether `update` would index so much that it needs other threads and the lock. */
  isFarBehind(listing: Listing): boolean {
    const table = this.#snapshot?.table;
    return (
      listing !== table?.listing && weightOf(changesOf(this.#root, table, listing, false).files) > LOCAL_WORK_BYTES
    );
  }

  /** The rows of a listing, without reading any file: those that changed are omitted. The caller must hold it. */
  withoutChanges(listing: Listing): SegmentSnapshot | undefined {
    const snapshot = this.#snapshot;
    if (!snapshot || snapshot.table.listing === listing) return snapshot;
    if (this.#partial?.table.listing !== listing) {
      this.#partial?.release();
      this.#partial = snapshot.restrictedTo(listing, unchangedRows(snapshot.table, listing));
    }
    return this.#partial;
  }

  /** With `ifFree` it stores nothing while another process writes. */
  async commit(options: WriteOptions = {}): Promise<void> {
    try {
      if (!this.isCommitted) await this.#shelf.writing(options, () => this.#commit(this.#snapshot, options.signal));
    } catch (error) {
      if (!(error instanceof LockHeld)) throw error;
    }
  }

  /** Takes the tree out of the index. */
  remove(options: CallOptions = {}): Promise<void> {
    return this.#shelf.writing(options, async () => {
      this.#forget();
      await this.#commit(undefined, options.signal);
    });
  }

  /** Empties a damaged index, for all its trees, unless someone else has rebuilt this one meanwhile. */
  discard(options: CallOptions = {}): Promise<void> {
    const seen = this.#committed?.rows;
    return this.#shelf.writing(options, async () => {
      this.#forget();
      try {
        this.#load(readManifest(this.#directory));
        if (this.#committed && this.#committed.rows !== seen) return;
      } catch (error) {
        if (!isDamage(error)) throw error;
      }
      this.#forget();
      await removeManifest(this.#directory);
    });
  }

  close(): void {
    this.#forget();
  }

  #forget(): void {
    this.#replaceSnapshot(undefined);
    this.#shelf.close();
    this.#committed = undefined;
  }

  #replaceSnapshot(next: SegmentSnapshot | undefined): void {
    this.#snapshot?.release();
    this.#partial?.release();
    [this.#snapshot, this.#partial] = [next, undefined];
  }

  #segments(): Segment[] {
    return this.#shelf.with(this.#snapshot?.segments ?? []);
  }

  #rowsIn(manifest: Manifest): string | undefined {
    return manifest.repositories.find(({ key }) => key === this.#root)?.rows;
  }

  #load(manifest: Manifest): void {
    this.#shelf.open(manifest, this.#snapshot?.segments ?? []);
    const rows = this.#rowsIn(manifest);
    if (rows === undefined || rows === this.#committed?.rows) return;
    const table = readListed(this.#directory, rows, readRowTable);
    // It must not answer even where the disk is not looked at. Its text is stored, so listing the tree again costs little.
    if (table.isLegacy && vcsRangesOf(table.listing.paths).length > 0) return;
    this.#show(table, []);
    this.#committed = { table, rows };
  }

  /** Replaces the snapshot with one over the segments so far and these. `unchanged` tells which of its rows the table has. */
  #show(table: RowTable, others: readonly Segment[], unchanged?: Int32Array): void {
    const segments = [...new Set([...this.#segments(), ...others])];

    const locations = unchanged && this.#snapshot && relocate(table, unchanged, this.#snapshot.placement, segments);
    this.#replaceSnapshot(new SegmentSnapshot(table, segments, this.#pool, locations));
  }

  async #updateOnDisk(listing: Listing, options: UpdateOptions): Promise<void> {
    // Whoever held the lock may have done this very work.
    this.#load(readManifest(this.#directory));
    const table = this.#snapshot?.table;
    const { unchanged, files } = changesOf(this.#root, table, listing, !!options.retry);
    const known = this.#segments().map(({ contents }) => contents.contentHashes);
    const { segments, contents } = await indexFiles(files, known, this.#directory.path, options);
    const added = openSegments(this.#directory, segments, []);
    try {
      this.#show(updatedTable(table, listing, unchanged, contents), added);
    } finally {
      releaseAll(added);
    }
    await this.#commit(this.#snapshot, options.signal);
  }

  async #commit(snapshot: SegmentSnapshot | undefined, signal: AbortSignal | undefined): Promise<void> {
    const changes = new Map([[this.#root, snapshot && storableRows(snapshot.table)]]);
    const manifest = await this.#shelf.commit(changes, snapshot?.segments ?? [], signal);
    if (!snapshot) return;
    this.#committed = { table: snapshot.table, rows: this.#rowsIn(manifest) };
    // The rows may have moved on meanwhile. Either way they now find their text in the stored segments first.
    if (this.#snapshot) this.#show(this.#snapshot.table, []);
  }
}
