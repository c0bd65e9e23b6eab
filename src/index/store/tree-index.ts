import { basename } from "node:path";
import { DowseError } from "../../model/errors.ts";
import type { Listing } from "../../model/listing.ts";
import type { CallOptions } from "../../model/view.ts";
import type { Pool } from "../../pool/pool.ts";
import { indexFiles, LOCAL_WORK_BYTES, weightOf } from "../build/index-files.ts";
import type { Directory } from "../files/directory.ts";
import { storing } from "../files/storage-error.ts";
import { type RowTable, readRowTable, updatedTable } from "../row-table.ts";
import type { Segment } from "../segment/segment.ts";
import { SegmentSnapshot } from "../snapshot/segment-snapshot.ts";
import { changesOf, indexInMemory } from "./changes.ts";
import { commit } from "./commit.ts";
import { type Manifest, readCommitted, readListed, readManifest, removeManifest, removeUnlisted } from "./manifest.ts";
import { openSegments, releaseAll } from "./open-segments.ts";

export const isDamage = (error: unknown): error is DowseError =>
  error instanceof DowseError && error.code === "damaged-index";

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
  readonly #root: string;
  readonly #pool: Pool;
  #snapshot: SegmentSnapshot | undefined;
  /** The segments of the manifest last seen. Their text need not be stored again, whichever tree it came from. */
  #stored: Segment[] = [];
  /** The table that was last read or written, and its file. */
  #committed: { readonly table: RowTable; readonly rows: string | undefined } | undefined;

  constructor(directory: Directory, root: string, pool: Pool) {
    this.#directory = directory;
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
    return this.#snapshot?.segments.filter((segment) => !this.#stored.includes(segment)).length ?? 0;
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
    if (weightOf(files) > LOCAL_WORK_BYTES) return this.#writing(options, () => this.#updateOnDisk(listing, options));
    const { segments, contents } = indexInMemory(files, this.#segments());
    this.#show(updatedTable(table, listing, unchanged, contents), segments);
  }

  async commit(options: CallOptions = {}): Promise<void> {
    if (!this.isCommitted) await this.#writing(options, () => this.#commit(this.#snapshot, options.signal));
  }

  /** Takes the tree out of the index. */
  remove(options: CallOptions = {}): Promise<void> {
    return this.#writing(options, async () => {
      this.#forget();
      await this.#commit(undefined, options.signal);
    });
  }

  /** Empties a damaged index, for all its trees, unless someone else has rebuilt this one meanwhile. */
  discard(options: CallOptions = {}): Promise<void> {
    const seen = this.#committed?.rows;
    return this.#writing(options, async () => {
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
    this.#snapshot?.release();
    releaseAll(this.#stored);
    [this.#snapshot, this.#committed, this.#stored] = [undefined, undefined, []];
  }

  #segments(): Segment[] {
    return [...new Set([...this.#stored, ...(this.#snapshot?.segments ?? [])])];
  }

  #rowsIn(manifest: Manifest): string | undefined {
    return manifest.repositories.find(({ key }) => key === this.#root)?.rows;
  }

  #openStored(manifest: Manifest): void {
    const stored = openSegments(this.#directory, manifest.segments, this.#segments());
    releaseAll(this.#stored);
    this.#stored = stored;
  }

  #load(manifest: Manifest): void {
    this.#openStored(manifest);
    const rows = this.#rowsIn(manifest);
    if (rows === undefined || rows === this.#committed?.rows) return;
    const table = readListed(this.#directory, rows, readRowTable);
    this.#show(table, []);
    this.#committed = { table, rows };
  }

  /** Replaces the snapshot, which takes over the `added` segments. */
  #show(table: RowTable, added: readonly Segment[]): void {
    try {
      const name = basename(this.#root) || this.#root;
      const next = new SegmentSnapshot(name, table, [...this.#segments(), ...added], this.#pool);
      this.#snapshot?.release();
      this.#snapshot = next;
    } finally {
      releaseAll(added);
    }
  }

  #writing(options: CallOptions, write: () => Promise<void>): Promise<void> {
    const directory = this.#directory;
    const onWait = (): void => options.onNotice?.(`waiting for another dowse that is indexing ${this.#root}`);
    // What cannot be removed now is removed by the next writer, and must not hide how this one fared.
    const tidy = (): Promise<void> => removeUnlisted(directory).catch(() => {});
    const writeTidily = (): Promise<void> => tidy().then(write).finally(tidy);
    return storing(directory.path, () => directory.exclusively(writeTidily, { signal: options.signal, onWait }));
  }

  async #updateOnDisk(listing: Listing, options: UpdateOptions): Promise<void> {
    // Whoever held the lock may have done this very work.
    this.#load(readManifest(this.#directory));
    const table = this.#snapshot?.table;
    const { unchanged, files } = changesOf(this.#root, table, listing, !!options.retry);
    const known = this.#segments().map(({ contents }) => contents.contentHashes);
    const { segments, contents } = await indexFiles(files, known, this.#directory.path, options);
    this.#show(updatedTable(table, listing, unchanged, contents), openSegments(this.#directory, segments, []));
    await this.#commit(this.#snapshot, options.signal);
  }

  async #commit(snapshot: SegmentSnapshot | undefined, signal: AbortSignal | undefined): Promise<void> {
    const manifest = readManifest(this.#directory);
    this.#openStored(manifest);
    const segments = this.#segments().map((segment) => segment.hold());
    const change = { key: this.#root, table: snapshot?.table, segments };
    await commit(this.#directory, manifest, change, signal).finally(() => releaseAll(segments));
    if (!snapshot) return;
    const next = readManifest(this.#directory);
    this.#openStored(next);
    this.#committed = { table: snapshot.table, rows: this.#rowsIn(next) };
    // The rows may have moved on meanwhile. Either way they now find their text in the stored segments first.
    if (this.#snapshot) this.#show(this.#snapshot.table, []);
  }
}
