import type { CallOptions } from "../../model/corpus.ts";
import type { Directory, Waiting } from "../files/directory.ts";
import { storing } from "../files/storage-error.ts";
import type { Segment } from "../segment/segment.ts";
import { type Changes, commit } from "./commit.ts";
import { type Manifest, readManifest, removeUnlisted } from "./manifest.ts";
import { openSegments, releaseAll } from "./open-segments.ts";

export type WriteOptions = CallOptions & Pick<Waiting, "ifFree">;

/** An index's directory, with the segments of the manifest that was last seen held open. */
export class SegmentStore {
  readonly directory: Directory;
  /** What it indexes, for messages. */
  readonly #subject: string;
  #segments: readonly Segment[] = [];

  constructor(directory: Directory, subject: string) {
    this.directory = directory;
    this.#subject = subject;
  }

  /** Their text need not be stored again, whichever repository it came from. The list changes only with its segments. */
  get segments(): readonly Segment[] {
    return this.#segments;
  }

  /** The stored segments, and then those of `others` that are not among them. */
  with(others: readonly Segment[]): Segment[] {
    return [...new Set([...this.#segments, ...others])];
  }

  /** Opens a manifest's segments, unless they are open already, here or among `others`. */
  open({ segments: names }: Manifest, others: readonly Segment[]): void {
    if (names.join() === this.#segments.map(({ name }) => name).join()) return;
    const segments = openSegments(this.directory, names, this.with(others));
    releaseAll(this.#segments);
    this.#segments = segments;
  }

  /** Runs `write` under the lock, and removes before and after it whatever the manifest does not name. */
  writing<T>({ signal, onNotice, onBlocked = onNotice, ifFree }: WriteOptions, write: () => Promise<T>): Promise<T> {
    const { directory } = this;
    const onWait = (): void => onBlocked?.(`waiting for another dowse that is indexing ${this.#subject}`);
    // What cannot be removed now is removed by the next writer, and must not hide how this one fared.
    const tidy = (): Promise<void> => removeUnlisted(directory).catch(() => {});
    const writeTidily = (): Promise<T> => tidy().then(write).finally(tidy);
    return storing(directory.path, () => directory.exclusively(writeTidily, { signal, onWait, ifFree }));
  }

  /** Commits rows whose text is stored or in `others`, and returns the new manifest. Only within `writing`. */
  async commit(changes: Changes, others: readonly Segment[], signal?: AbortSignal): Promise<Manifest> {
    const manifest = readManifest(this.directory);
    const held = others.map((segment) => segment.hold());
    try {
      this.open(manifest, others);
      held.push(...this.#segments.map((segment) => segment.hold()));
      await commit(this.directory, manifest, changes, this.with(others), signal);
      const next = readManifest(this.directory);
      this.open(next, others);
      return next;
    } finally {
      releaseAll(held);
    }
  }

  close(): void {
    releaseAll(this.#segments);
    this.#segments = [];
  }
}
