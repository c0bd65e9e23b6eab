import { DowseError } from "../../base/errors.ts";
import { groupsOf } from "../../base/pool/groups.ts";
import { newJobId } from "../../base/pool/job.ts";
import type { Place, Pool } from "../../base/pool/pool.ts";
import type { CallOptions } from "../../model/corpus.ts";
import { type BuildOptions, buildOnAllCores } from "../build/builders.ts";
import { segmentsInMemory } from "../build/segment-series.ts";
import { readCommitted, readManifest, removeManifest } from "../commit/manifest.ts";
import { openSegments, releaseAll } from "../commit/open-segments.ts";
import { SegmentStore, type WriteOptions } from "../commit/segment-store.ts";
import { writeContainer } from "../files/container.ts";
import type { Directory, Sink } from "../files/directory.ts";
import { storing } from "../files/storage-error.ts";
import type { Segment } from "../segment/segment.ts";
import { locate } from "../snapshot/placement.ts";
import type { SegmentSnapshot } from "../snapshot/segment-snapshot.ts";
import { type OutlineKeys, outlineKeysOf } from "./outline-keys.ts";
import { type OutlineSnapshot, outlineSnapshotOf, unparsedOf } from "./outline-snapshot.ts";
import { hashBytesOf, parseFilesTask, storeOutlinesTask, type Texts, type Unparsed } from "./parse-files.ts";

/** A query has up to this much parsed into memory. For more it waits for all files to be parsed and stored. */
const MAX_ON_DEMAND_BYTES = 64 << 20;
/** Less is parsed before anyone could read how far it has come. */
const NOTICEABLE_BYTES = 4 << 20;
const BATCH_BYTES = 128 << 10;
/** In the background, this much is parsed and stored at a time, which is all that a stop can lose. */
const ROUND_BYTES = 256 << 20;
/** Parsing takes about ten times as long as indexing, so a thread pays sooner. */
const BYTES_PER_THREAD = 2 << 20;

/** Every query visits each segment that is not stored yet. */
const MAX_LOOSE_SEGMENTS = 16;

const sizeOf = (files: readonly Unparsed[]): number => files.reduce((sum, { size }) => sum + size, 0);

/**
 * The outlines of one repository's files: an index of its own beside that of the text, so that a long pass over them holds up
 * no update of the text. Its rows files have only the column `hashes`. Any method may throw `damaged-index`, which `discard`
 * cures. The snapshots of text that it is given must be held during a call.
 */
export class OutlineIndex {
  readonly #shelf: SegmentStore;
  readonly #key: string;
  readonly #pool: Pool;
  /** Outlines that are not stored yet. */
  #loose: readonly Segment[] = [];
  #isLoaded = false;
  #isClosed = false;
  #shown: Shown | undefined;

  constructor(directory: Directory, key: string, pool: Pool) {
    this.#shelf = new SegmentStore(directory, `the definitions of ${key}`);
    this.#key = key;
    this.#pool = pool;
  }

  get hasLoose(): boolean {
    return this.#loose.length > 0;
  }

  get hasManyLoose(): boolean {
    return this.#loose.length >= MAX_LOOSE_SEGMENTS;
  }

  /** The outlines so far, and those of these rows too. The caller must release the snapshot. */
  async snapshot(text: SegmentSnapshot, rows: Uint32Array | undefined, options: CallOptions): Promise<OutlineSnapshot> {
    // Another process may have parsed what is missing.
    if (!this.#isLoaded || this.#show(text).pending) await this.#load();
    // A commit for another text may drop some outlines while others are parsed.
    for (;;) {
      const { snapshot, pending, keys } = this.#show(text);
      const wanted = new Set(pending && rows?.filter((row) => pending[row] === 1));
      if (wanted.size === 0) return { snapshot: snapshot.hold(), pending };
      const files = unparsedOf(text, keys, (row) => wanted.has(row));
      // Those of overwritten texts must not pile up where nothing can be stored.
      if (this.hasManyLoose) this.#dropLoose((segment) => !snapshot.segments.includes(segment));
      if (sizeOf(files) > MAX_ON_DEMAND_BYTES) await this.complete(text, options);
      else await this.#parseInMemory(text, files, options);
    }
  }

  /** Parses all files that have no outline, and stores all outlines. */
  async complete(text: SegmentSnapshot, options: BuildOptions): Promise<void> {
    await this.#load();
    const keys = this.#keysOf(text);
    let missing = this.#missing(text, keys);
    for (let isDone = missing.files.length === 0 && !this.hasLoose; !isDone; ) {
      isDone = await this.#shelf.writing(options, async () => {
        this.#shelf.open(readManifest(this.#shelf.directory), []);
        if (!this.#isCurrent(missing)) missing = this.#missing(text, keys);
        const files = options.isBackground
          ? (groupsOf(missing.files, ({ size }) => size, ROUND_BYTES).next().value ?? [])
          : missing.files;
        if (sizeOf(files) > BATCH_BYTES) await this.#parseToDisk(text, files, options);
        else if (files.length > 0) await this.#parseInMemory(text, files, options);
        await this.#commit(keys, options.signal);
        return files.length === missing.files.length;
      });
    }
    // The last snapshot would keep replaced segments open.
    if (this.#shown) this.#show(text);
  }

  /** Stores the outlines that were parsed for queries, and drops those that no row needs. */
  commit(text: SegmentSnapshot, options: WriteOptions): Promise<void> {
    return this.#shelf.writing(options, () => this.#commit(this.#keysOf(text), options.signal));
  }

  /** Takes the repository out of the index. */
  remove(options: CallOptions): Promise<void> {
    return this.#shelf.writing(options, async () => {
      await this.#shelf.commit(new Map([[this.#key, undefined]]), [], options.signal);
    });
  }

  /** Empties a damaged index. */
  discard(options: CallOptions): Promise<void> {
    return this.#shelf.writing(options, () => {
      this.#forget();
      return removeManifest(this.#shelf.directory);
    });
  }

  close(): void {
    this.#isClosed = true;
    this.#forget();
  }

  #forget(): void {
    this.#shown?.snapshot.release();
    releaseAll(this.#loose);
    this.#shelf.close();
    [this.#shown, this.#loose] = [undefined, []];
  }

  #checkOpen(): void {
    if (this.#isClosed) throw new DowseError("closed", `${this.#key} was closed while it was in use; try again`);
  }

  #load(): Promise<void> {
    const { directory } = this.#shelf;
    return storing(directory.path, () => {
      this.#checkOpen();
      readCommitted(directory, (manifest) => this.#shelf.open(manifest, this.#loose));
      this.#isLoaded = true;
    });
  }

  #keysOf({ table }: SegmentSnapshot): OutlineKeys {
    this.#checkOpen();
    return this.#shown?.table === table ? this.#shown.keys : outlineKeysOf(table);
  }

  #isCurrent({ stored, loose }: Seen): boolean {
    return stored === this.#shelf.segments && loose === this.#loose;
  }

  /** The files that have no outline. It costs less than a snapshot. */
  #missing(text: SegmentSnapshot, keys: OutlineKeys): Seen & { readonly files: Unparsed[] } {
    const { segmentOf } = locate(keys.hashes, this.#shelf.with(this.#loose));
    const files = unparsedOf(text, keys, (_, key) => segmentOf[key] < 0);
    return { files, stored: this.#shelf.segments, loose: this.#loose };
  }

  #show(text: SegmentSnapshot): Shown {
    this.#checkOpen();
    const last = this.#shown;
    if (last?.table === text.table && this.#isCurrent(last)) return last;
    const [table, keys, stored, loose] = [text.table, this.#keysOf(text), this.#shelf.segments, this.#loose];
    this.#shown = { ...outlineSnapshotOf(text, keys, this.#shelf.with(loose), this.#pool), table, keys, stored, loose };
    last?.snapshot.release();
    return this.#shown;
  }

  #textsOf({ placement }: SegmentSnapshot): Texts {
    return { id: newJobId(), files: placement.segments.map(({ file }) => file) };
  }

  async #parseInMemory(
    text: SegmentSnapshot,
    files: readonly Unparsed[],
    { signal, onProgress }: CallOptions,
  ): Promise<void> {
    const [totalFiles, totalBytes] = [files.length, sizeOf(files)];
    const texts = this.#textsOf(text);
    const inputs = Array.from(
      groupsOf(files, ({ size }) => size, BATCH_BYTES),
      (group) => ({ texts, files: group }),
    );
    const placeOf = (input: (typeof inputs)[number]): Place =>
      sizeOf(input.files) > 4 * BATCH_BYTES ? "away" : "anywhere";
    const segments = await segmentsInMemory(async (contents) => {
      let [next, bytes] = [0, 0];
      for await (const outlines of this.#pool.map(parseFilesTask, inputs, { signal, placeOf })) {
        bytes += sizeOf(files.slice(next, next + outlines.length));
        for (const outline of outlines) contents.add(hashBytesOf(files[next++]), outline);
        if (totalBytes > NOTICEABLE_BYTES)
          onProgress?.({ phase: "definitions", files: next, totalFiles, bytes, totalBytes });
      }
    });
    this.#loose = [...this.#loose, ...segments];
  }

  async #parseToDisk(text: SegmentSnapshot, files: readonly Unparsed[], options: BuildOptions): Promise<void> {
    const { directory } = this.#shelf;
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
    this.#loose = [...this.#loose, ...openSegments(directory, segments, [])];
  }

  async #commit({ hashes }: OutlineKeys, signal: AbortSignal | undefined): Promise<void> {
    const loose = this.#loose;
    const rows = { hashes, write: (sink: Sink) => writeContainer(sink, {}, { hashes }) };
    await this.#shelf.commit(new Map([[this.#key, rows]]), loose, signal);
    this.#dropLoose((segment) => loose.includes(segment));
    if (this.#isClosed) this.#forget();
  }

  #dropLoose(isUnwanted: (segment: Segment) => boolean): void {
    releaseAll(this.#loose.filter(isUnwanted));
    this.#loose = this.#loose.filter((segment) => !isUnwanted(segment));
  }
}

/** The segments from which something was worked out. */
interface Seen {
  readonly stored: readonly Segment[];
  readonly loose: readonly Segment[];
}

/** The last snapshot, and what it was made from. */
interface Shown extends OutlineSnapshot, Seen {
  readonly table: SegmentSnapshot["table"];
  readonly keys: OutlineKeys;
}
