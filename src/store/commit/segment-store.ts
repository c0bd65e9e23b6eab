import { basename, dirname } from "node:path";
import { DowseError, isDamage } from "../../base/errors.ts";
import type { CallOptions } from "../../model/corpus.ts";
import { type Directory, LockHeld, type LockOptions, storing } from "../files/directory.ts";
import type { StorableRows } from "../row-table.ts";
import type { Segment } from "../segment/segment.ts";
import type { SegmentSnapshot } from "../snapshot/segment-snapshot.ts";
import { commit, type RowChanges } from "./commit.ts";
import {
  filesOf,
  type Manifest,
  openSegments,
  readCommitted,
  readManifest,
  releaseAll,
  removeManifest,
  removeUnlisted,
} from "./manifest.ts";

/** Every query visits every segment. */
const MAX_UNSTORED_SEGMENTS = 16;

export type WriteOptions = CallOptions & Pick<LockOptions, "ifFree">;

/**
 * One index's directory as this process has it open: the segments of the manifest that it last saw, the rows and segments
 * that wait for a commit, and the current snapshot. A subclass adds only how its rows are made and read.
 * Any method may throw `damaged-index`, which `discard` cures.
 */
export class SegmentStore {
  readonly directory: Directory;
  /** What it is an index of, for messages. */
  readonly name: string;
  readonly #subject: string;
  #stored: readonly Segment[] = [];
  #unstored: readonly Segment[] = [];
  #segments: readonly Segment[] = [];
  readonly #staged = new Map<string, StorableRows>();
  #snapshot: SegmentSnapshot | undefined;
  #isClosed = false;

  /** `subject` completes "another dowse is indexing". */
  constructor(directory: Directory, name: string, subject = name) {
    this.directory = directory;
    this.name = name;
    this.#subject = subject;
  }

  /** Undefined until rows are loaded or made. A caller that awaits anything must hold it. */
  get snapshot(): SegmentSnapshot | undefined {
    return this.#snapshot;
  }

  get isCommitted(): boolean {
    return this.#staged.size === 0;
  }

  /** Whether so many segments wait for a commit that queries are slowed. */
  get hasManyUnstored(): boolean {
    return this.segmentsInUse.length - this.#stored.length >= MAX_UNSTORED_SEGMENTS;
  }

  /** Whether the damage is in this index and not in another, such as the one that this is derived from. */
  owns({ file }: DowseError): boolean {
    return file === undefined || dirname(file) === this.directory.path;
  }

  /** False if only older snapshots still read the damaged file. */
  uses({ file }: DowseError): boolean {
    return file === undefined || this.segmentsInUse.some((segment) => segment.file.path === file);
  }

  /** Stores the staged rows. With `ifFree` it stores nothing while another process writes. */
  async commit(options: WriteOptions = {}): Promise<void> {
    try {
      if (!this.isCommitted) await this.locked(options, () => this.commitStaged(options.signal));
    } catch (error) {
      if (!(error instanceof LockHeld)) throw error;
    }
  }

  /** Takes the rows of one key out of the index. */
  remove(key: string, options: CallOptions): Promise<void> {
    return this.locked(options, () => this.commitRows(new Map([[key, undefined]]), [], options.signal));
  }

  /** Empties the index, for all its keys, unless another writer has replaced the damaged file meanwhile. */
  discard(fault: DowseError | undefined, options: CallOptions): Promise<void> {
    return this.locked(options, async () => {
      this.unload();
      if (fault?.file === undefined || this.#stillNames(fault.file)) await removeManifest(this.directory);
    });
  }

  /** Drops all that is in memory, staged rows too. Snapshots that are held stay good. */
  unload(): void {
    this.publish(undefined);
    this.#staged.clear();
    releaseAll([...this.#stored, ...this.#unstored]);
    this.#setSegments([], []);
  }

  close(): void {
    this.#isClosed = true;
    this.unload();
  }

  /** The stored segments, and then those that were staged. It is the same array until they change. */
  protected get segments(): readonly Segment[] {
    return this.#segments;
  }

  /** Those, and then any others that the snapshot reads. No text of theirs needs indexing again. */
  protected get segmentsInUse(): Segment[] {
    return [...new Set([...this.#segments, ...(this.#snapshot?.segments ?? [])])];
  }

  protected assertOpen(): void {
    if (this.#isClosed) throw closedError(this.name);
  }

  /** Opens the latest manifest's segments, and has `read` read its rows. It takes no lock, so `read` may be called again. */
  protected readLatest<T>(read: (manifest: Manifest) => T): T {
    return readCommitted(this.directory, (manifest) => {
      this.#open(manifest, []);
      return read(manifest);
    });
  }

  /** Makes this the current snapshot, and takes over the hold on it. */
  protected publish(snapshot: SegmentSnapshot | undefined): void {
    this.#snapshot?.release();
    this.#snapshot = snapshot;
  }

  /** Has the next commit store these rows. Their text is in the segments in use or in `added`, whose holds it takes over. */
  protected stage(key: string, rows: StorableRows, added: readonly Segment[] = []): void {
    this.#staged.set(key, rows);
    if (added.length > 0) this.#setSegments(this.#stored, [...this.#unstored, ...added]);
  }

  protected unstage(key: string): void {
    this.#staged.delete(key);
  }

  protected dropUnstored(isUnwanted: (segment: Segment) => boolean): void {
    const unwanted = this.#unstored.filter(isUnwanted);
    if (unwanted.length === 0) return;
    releaseAll(unwanted);
    const kept = this.#unstored.filter((segment) => !unwanted.includes(segment));
    this.#setSegments(this.#stored, kept);
  }

  /** Runs `write` under the lock, and removes before and after it whatever the manifest does not name. */
  protected locked<T>(
    { signal, onNotice, onBlocked = onNotice, ifFree }: WriteOptions,
    write: () => Promise<T>,
  ): Promise<T> {
    const { directory } = this;
    const onWait = (): void => onBlocked?.(`waiting for another dowse that is indexing ${this.#subject}`);
    // What cannot be removed now is removed by the next writer, and must not hide how this one fared.
    const tidy = (): Promise<void> => removeUnlisted(directory).catch(() => {});
    const writeTidily = (): Promise<T> => tidy().then(write).finally(tidy);
    return storing(directory.path, () => directory.exclusively(writeTidily, { signal, onWait, ifFree })).finally(() => {
      // A write that outlasts `close` has opened segments again.
      if (this.#isClosed) this.unload();
    });
  }

  /** Needs the lock. What is staged while it runs stays for the next commit. */
  protected async commitStaged(signal: AbortSignal | undefined): Promise<void> {
    const [staged, unstored] = [new Map(this.#staged), this.#unstored];
    if (staged.size === 0) return;
    await this.commitRows(staged, this.segmentsInUse, signal);
    for (const [key, rows] of staged) if (this.#staged.get(key) === rows) this.#staged.delete(key);
    this.dropUnstored((segment) => unstored.includes(segment));
  }

  /** Commits rows whose text is stored or in `others`. Needs the lock. */
  protected async commitRows(
    changes: RowChanges,
    others: readonly Segment[],
    signal: AbortSignal | undefined,
  ): Promise<void> {
    const manifest = readManifest(this.directory);
    const held = others.map((segment) => segment.hold());
    try {
      this.#open(manifest, others);
      held.push(...this.#stored.map((segment) => segment.hold()));
      await commit(this.directory, manifest, changes, [...new Set([...this.#stored, ...others])], signal);
      const next = readManifest(this.directory);
      this.#open(next, others);

      this.onCommit(next);
    } finally {
      releaseAll(held);
    }
  }

  /** A commit may have merged segments, which stay open until the snapshot is replaced. */
  protected onCommit(_manifest: Manifest): void {}

  /** Opens a manifest's segments, unless they are open already, here or among `others`. */
  #open({ segments: names }: Manifest, others: readonly Segment[]): void {
    if (names.join() === this.#stored.map(({ name }) => name).join()) return;
    const stored = openSegments(this.directory, names, [...this.segmentsInUse, ...others]);
    releaseAll(this.#stored);
    this.#setSegments(stored, this.#unstored);
  }

  #setSegments(stored: readonly Segment[], unstored: readonly Segment[]): void {
    this.#stored = stored;
    this.#unstored = unstored;
    this.#segments = [...new Set([...stored, ...unstored])];
  }

  #stillNames(file: string): boolean {
    try {
      return filesOf(readManifest(this.directory)).includes(basename(file));
    } catch (error) {
      if (isDamage(error)) return true;
      throw error;
    }
  }
}

export const closedError = (name: string): DowseError =>
  new DowseError("closed", `${name} was closed while it was in use; try again`);
