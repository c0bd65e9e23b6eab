import type { Pool, ThreadAffinity } from "../../base/pool/pool.ts";
import { groupsOf, newJobId } from "../../base/pool/task.ts";
import type { CallOptions } from "../../model/corpus.ts";
import { type BuildOptions, buildOnAllCores } from "../build/builders.ts";
import { segmentsInMemory } from "../build/segment-series.ts";
import { openSegments } from "../commit/manifest.ts";
import { SegmentStore } from "../commit/segment-store.ts";
import { writeContainer } from "../files/container.ts";
import { type Directory, storing } from "../files/directory.ts";
import type { RowTable } from "../row-table.ts";
import type { Segment } from "../segment/segment.ts";
import { locate } from "../snapshot/placement.ts";
import type { SegmentSnapshot } from "../snapshot/segment-snapshot.ts";
import {
  type OutlineKeys,
  type OutlineSnapshot,
  outlineKeysOf,
  outlineSnapshotOf,
  unparsedOf,
} from "./outline-snapshot.ts";
import { hashBytesOf, parseFilesTask, storeOutlinesTask, type TextSegments, type UnparsedFile } from "./parse-files.ts";

/** A query has up to this much parsed into memory. For more it waits for all files to be parsed and stored. */
const MAX_ON_DEMAND_BYTES = 64 << 20;
/** Less is parsed before anyone could read how far it has come. */
const NOTICEABLE_BYTES = 4 << 20;
const BATCH_BYTES = 128 << 10;
/** In the background, this much is parsed and stored at a time, which is all that a stop can lose. */
const ROUND_BYTES = 256 << 20;
/** Parsing takes about ten times as long as indexing, so a thread pays sooner. */
const BYTES_PER_THREAD = 2 << 20;

const sizeOf = (files: readonly UnparsedFile[]): number => files.reduce((sum, { size }) => sum + size, 0);

/** The last snapshot's rows without an outline, and what that snapshot was made from. */
interface Published extends Pick<OutlineSnapshot, "pending"> {
  readonly table: RowTable;
  readonly keys: OutlineKeys;
  readonly segments: readonly Segment[];
}

/**
 * The outlines of one repository's files: an index of its own beside that of the text, so that a long pass over them holds up
 * no update of the text. Its rows files have only the column `hashes`. Calls may overlap, and the snapshot of text that a call
 * is given must be held until it ends.
 */
export class OutlineIndex extends SegmentStore {
  readonly #pool: Pool;
  #isLoaded = false;
  #published: Published | undefined;

  constructor(directory: Directory, key: string, pool: Pool) {
    super(directory, key, `the definitions of ${key}`);
    this.#pool = pool;
  }

  /** The outlines so far, and those of these rows too. The caller must release the snapshot. */
  async outlinesOf(
    text: SegmentSnapshot,
    rows: Uint32Array | undefined,
    options: CallOptions,
  ): Promise<OutlineSnapshot> {
    // Another process may have parsed what is missing.
    if (!this.#isLoaded || this.#show(text).pending) await this.#load();
    // A commit for another text may drop some outlines while others are parsed.
    for (;;) {
      const { snapshot, pending, keys } = this.#show(text);
      const wanted = new Set(pending && rows?.filter((row) => pending[row] === 1));
      if (wanted.size === 0) return { snapshot: snapshot.hold(), pending };
      const files = unparsedOf(text, keys, (row) => wanted.has(row));
      // Those of overwritten texts must not pile up where nothing can be stored.
      if (this.hasManyUnstored) this.dropUnstored((segment) => !snapshot.segments.includes(segment));
      if (sizeOf(files) > MAX_ON_DEMAND_BYTES) await this.complete(text, options);
      else this.#stage(keys, await this.#parseInMemory(text, files, options));
    }
  }

  /** Parses all files that have no outline, and stores all outlines. */
  async complete(text: SegmentSnapshot, options: BuildOptions): Promise<void> {
    await this.#load();
    const keys = this.#keysOf(text);
    let missing = this.#missing(text, keys);
    for (let isDone = missing.files.length === 0 && this.isCommitted; !isDone; ) {
      isDone = await this.locked(options, async () => {
        if (this.readLatest(() => this.segments) !== missing.segments) missing = this.#missing(text, keys);
        const files = options.isBackground
          ? (groupsOf(missing.files, ({ size }) => size, ROUND_BYTES).next().value ?? [])
          : missing.files;
        if (sizeOf(files) > BATCH_BYTES) this.#stage(keys, await this.#parseToDisk(text, files, options));
        else this.#stage(keys, files.length > 0 ? await this.#parseInMemory(text, files, options) : []);
        await this.commitStaged(options.signal);
        return files.length === missing.files.length;
      });
    }
    // Spares the next query this work.
    if (this.#published) this.#show(text);
  }

  /** Stores the outlines that were parsed for queries, and drops those that no row of `text` needs. */
  prune(text: SegmentSnapshot, options: CallOptions): Promise<void> {
    this.#stage(this.#keysOf(text), []);
    return this.commit(options);
  }

  override unload(): void {
    super.unload();
    this.#isLoaded = false;
    this.#published = undefined;
  }

  protected override onCommit(): void {
    this.publish(undefined);
  }

  #load(): Promise<void> {
    return storing(this.directory.path, () => {
      this.assertOpen();
      this.#isLoaded = this.readLatest(() => true);
    });
  }

  #stage({ hashes }: OutlineKeys, added: readonly Segment[]): void {
    this.stage(this.name, { hashes, write: (sink) => writeContainer(sink, {}, { hashes }) }, added);
  }

  #keysOf({ table }: SegmentSnapshot): OutlineKeys {
    this.assertOpen();
    return this.#published?.table === table ? this.#published.keys : outlineKeysOf(table);
  }

  /** The files that have no outline, and the segments that were looked in. It costs less than a snapshot. */
  #missing(text: SegmentSnapshot, keys: OutlineKeys): { files: UnparsedFile[]; segments: readonly Segment[] } {
    const { segments } = this;
    const { segmentOf } = locate(keys.hashes, segments);
    return { files: unparsedOf(text, keys, (_, key) => segmentOf[key] < 0), segments };
  }

  #show(text: SegmentSnapshot): Published & OutlineSnapshot {
    const [last, keys, { table }, { segments }] = [this.#published, this.#keysOf(text), text, this];
    if (this.snapshot && last?.table === table && last.segments === segments)
      return { ...last, snapshot: this.snapshot };
    const { snapshot, pending } = outlineSnapshotOf(text, keys, segments, this.#pool);
    this.publish(snapshot);
    this.#published = { table, keys, segments, pending };
    // The next commit is to keep what the latest text needs.
    if (!this.isCommitted && last?.table !== table) this.#stage(keys, []);
    return { ...this.#published, snapshot };
  }

  #textsOf({ placement }: SegmentSnapshot): TextSegments {
    return { id: newJobId(), files: placement.segments.map(({ file }) => file) };
  }

  async #parseInMemory(
    text: SegmentSnapshot,
    files: readonly UnparsedFile[],
    { signal, onProgress }: CallOptions,
  ): Promise<Segment[]> {
    const [totalFiles, totalBytes] = [files.length, sizeOf(files)];
    const texts = this.#textsOf(text);
    const inputs = Array.from(
      groupsOf(files, ({ size }) => size, BATCH_BYTES),
      (group) => ({ texts, files: group }),
    );
    const placeOf = (input: (typeof inputs)[number]): ThreadAffinity =>
      sizeOf(input.files) > 4 * BATCH_BYTES ? "away" : "anywhere";
    return segmentsInMemory(async (contents) => {
      let [next, bytes] = [0, 0];
      for await (const outlines of this.#pool.map(parseFilesTask, inputs, { signal, placeOf })) {
        bytes += sizeOf(files.slice(next, next + outlines.length));
        for (const outline of outlines) contents.add(hashBytesOf(files[next++]), outline);
        if (totalBytes > NOTICEABLE_BYTES)
          onProgress?.({ phase: "definitions", files: next, totalFiles, bytes, totalBytes });
      }
    });
  }

  async #parseToDisk(text: SegmentSnapshot, files: readonly UnparsedFile[], options: BuildOptions): Promise<Segment[]> {
    const { directory } = this;
    const work = {
      common: this.#textsOf(text),
      sizes: files.map(({ size }) => size),
      itemWeight: 512,
      bytesPerThread: BYTES_PER_THREAD,
      // The parser needs the rest.
      segmentShare: 0.4,
      batchOf: (start: number, end: number) => files.slice(start, end),
    };
    const onProgress: CallOptions["onProgress"] = (progress) =>
      options.onProgress?.({ ...progress, phase: "definitions" });
    const { segments } = await buildOnAllCores(storeOutlinesTask, work, directory.path, { ...options, onProgress });
    return openSegments(directory, segments, []);
  }
}
