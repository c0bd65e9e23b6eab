import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import { type DowseError, isDamage } from "../../base/errors.ts";
import type { Pool } from "../../base/pool/pool.ts";
import type { CallOptions } from "../../model/corpus.ts";
import type { DiskDirectory } from "../../store/files/directory.ts";
import { OutlineIndex } from "../../store/outlines/outline-index.ts";
import type { OutlineSnapshot } from "../../store/outlines/outline-snapshot.ts";
import type { SegmentSnapshot } from "../../store/snapshot/segment-snapshot.ts";

const STORE_MS = 200;

/** Decides when files are parsed: those that a query needs at once, and all others in the background or when asked. */
export class OutlineKeeper {
  readonly #directory: DiskDirectory;
  readonly #subject: string;
  readonly #index: OutlineIndex;
  readonly #onUnfinished: (() => void) | undefined;
  #isWanted = false;
  #background: { readonly stop: AbortController; readonly done: Promise<void> } | undefined;

  /** `onUnfinished` hears that a query left work for the background. Without it, what a query parses is stored at once. */
  constructor(directory: DiskDirectory, subject: string, pool: Pool, onUnfinished?: () => void) {
    this.#onUnfinished = onUnfinished;
    this.#directory = directory;
    this.#subject = subject;
    this.#index = new OutlineIndex(directory, subject, pool);
  }

  /** The outlines so far, and those of these rows too. The caller must release the snapshot. */
  async snapshot(text: SegmentSnapshot, rows: Uint32Array | undefined, options: CallOptions): Promise<OutlineSnapshot> {
    // The directory tells a daemon that definitions are in use here. Someone who only greps never pays for them.
    if (!this.#isWanted) await mkdir(this.#directory.path, { recursive: true, mode: 0o700 }).catch(() => {});
    this.#isWanted = true;
    const outlines = await this.#healing(options, () => this.#index.snapshot(text, rows, options));
    if (!this.#onUnfinished) await this.store(text);
    else if (outlines.pending || this.#index.hasLoose) this.#onUnfinished();
    // A tree that is edited without a pause is never quiet enough for the pass in the background.
    if (this.#onUnfinished && this.#index.hasManyLoose)
      this.#inBackground(text, (held, signal) => this.#index.commit(held, { signal, ifFree: true }));
    return outlines;
  }

  /** Gives outlines for all rows that the damaged snapshot had them for. */
  async repair(text: SegmentSnapshot, fault: DowseError, options: CallOptions): Promise<SegmentSnapshot> {
    await this.#discard(fault, options);
    await this.complete(text, options);
    return (await this.#index.snapshot(text, undefined, options)).snapshot;
  }

  async complete(text: SegmentSnapshot, options: CallOptions): Promise<void> {
    await this.#stopBackground();
    this.#isWanted = true;
    await this.#healing(options, () => this.#index.complete(text, options));
  }

  /** Whatever fails here fails again for a query that needs it, which has someone to tell. */
  completeInBackground(text: SegmentSnapshot): void {
    // The pass under way is over an older text.
    if (this.#background) this.#onUnfinished?.();
    if (this.#isWanted || existsSync(this.#directory.path))
      this.#inBackground(text, (held, signal) => this.#index.complete(held, { signal, isBackground: true }));
  }

  /** Stores what was parsed for queries, if that can be done at once. It can always be parsed again. */
  async store(text: SegmentSnapshot): Promise<void> {
    if (!this.#index.hasLoose) return;
    await this.#stopBackground();
    await this.#index.commit(text, { signal: AbortSignal.timeout(STORE_MS), ifFree: true }).catch(() => {});
  }

  /** Drops the stored outlines that these rows do not need. */
  prune(text: SegmentSnapshot, options: CallOptions): Promise<void> {
    return this.#healing(options, () => this.#index.commit(text, options));
  }

  async close(): Promise<void> {
    await this.#stopBackground();
    this.#index.close();
  }

  /** Does nothing while other work is under way there. */
  #inBackground(text: SegmentSnapshot, work: (text: SegmentSnapshot, signal: AbortSignal) => Promise<void>): void {
    if (this.#background) return;
    const stop = new AbortController();
    const held = text.hold();
    const done = work(held, stop.signal).catch(() => {});
    this.#background = {
      stop,
      done: done.finally(() => {
        held.release();
        this.#background = undefined;
      }),
    };
  }

  async #stopBackground(): Promise<void> {
    this.#background?.stop.abort();
    await this.#background?.done;
  }

  async #discard(fault: DowseError, options: CallOptions): Promise<void> {
    options.onNotice?.(`finding the definitions of ${this.#subject} again, because ${fault.message}`);
    await this.#stopBackground();
    await this.#index.discard(options);
  }

  /** Damage in the text's own index is passed on. */
  async #healing<T>(options: CallOptions, work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (!isDamage(error) || !error.message.startsWith(this.#directory.path)) throw error;
      await this.#discard(error, options);
      return work();
    }
  }
}
