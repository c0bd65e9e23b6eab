import { existsSync } from "node:fs";
import { mkdir } from "node:fs/promises";
import type { Pool } from "../../base/pool/pool.ts";
import type { CallOptions, HeldCorpus, Outlines } from "../../model/corpus.ts";
import type { DiskDirectory } from "../../store/files/directory.ts";
import { OutlineIndex } from "../../store/outlines/outline-index.ts";
import type { SegmentSnapshot } from "../../store/snapshot/segment-snapshot.ts";
import type { HealingSnapshot, Repair } from "./healing-snapshot.ts";
import type { Lifecycle } from "./lifecycle.ts";

/** How long a query waits to store what it parsed. */
const BEST_EFFORT_MS = 200;

/** The snapshots of one query, which stay open until it releases them. */
export interface HeldSnapshots extends Pick<HeldCorpus, "listing" | "release"> {
  readonly snapshot: HealingSnapshot;
  /** `signal` ends the parsing. The snapshot may be released before the others. */
  outlines(rows?: Uint32Array, signal?: AbortSignal): Promise<Outlines & { readonly snapshot: HealingSnapshot }>;
}

/** Derives outlines from an index of text: at once for the files that a query needs, and for the others when asked. */
export class OutlineSource {
  readonly lifecycle: Lifecycle<OutlineIndex>;
  readonly #index: OutlineIndex;
  readonly #completesUnasked: boolean;
  #isWanted = false;

  /** With `completesUnasked`, the others are also parsed in the background once any query has wanted outlines. */
  constructor(text: Lifecycle, directory: DiskDirectory, pool: Pool, completesUnasked = false) {
    const { name } = text.store;
    this.#index = new OutlineIndex(directory, name, pool);
    this.#completesUnasked = completesUnasked;
    this.lifecycle = text.derive(this.#index, {
      rebuildNotice: `finding the definitions of ${name} again`,
      bestEffortMs: BEST_EFFORT_MS,
      catchUp: completesUnasked ? () => this.#completeInBackground(text.store.snapshot) : undefined,
    });
  }

  /** A query's text together with its outlines. Releasing them releases `text`. */
  join(text: HealingSnapshot, options: CallOptions): HeldSnapshots {
    let held = [text];
    const rebuild = async (current: SegmentSnapshot, exclusive: CallOptions): Promise<SegmentSnapshot> => {
      await this.#index.complete(current, exclusive);
      return (await this.#index.outlinesOf(current, undefined, exclusive)).snapshot;
    };
    const repair: Repair = (_, fault) =>
      text.healing((current) => this.lifecycle.repair(fault, options, (exclusive) => rebuild(current, exclusive)));
    return {
      snapshot: text,
      listing: text.listing,
      outlines: async (rows, signal = options.signal) => {
        await this.#markWanted();
        const { snapshot, pending } = await this.#healing(text, options, (current) =>
          this.#index.outlinesOf(current, rows, { ...options, signal }),
        );
        const outlines = this.lifecycle.hold(snapshot, options, repair);
        // A query that fails may release its corpus while this call is still under way.
        if (text.isHeld) held = [...held.filter(({ isHeld }) => isHeld), outlines];
        else outlines.release();
        await this.lifecycle.commitEventually(options);
        if (pending && this.#completesUnasked) this.lifecycle.catchUpSoon();
        return { snapshot: outlines, pending };
      },
      release() {
        for (const snapshot of held.splice(0)) snapshot.release();
      },
    };
  }

  /** Parses all files that have no outline, and releases `text`. */
  async complete(text: HealingSnapshot, options: CallOptions): Promise<void> {
    this.#isWanted = true;
    await this.lifecycle.stopBackground();
    await this.#healing(text, options, (current) => this.#index.complete(current, options)).finally(() =>
      text.release(),
    );
  }

  /** Drops the stored outlines that no file needs, and releases `text`. */
  prune(text: HealingSnapshot, options: CallOptions): Promise<void> {
    return this.#healing(text, options, (current) => this.#index.prune(current, options)).finally(() => text.release());
  }

  /** Parsing reads both indexes, and each repairs its own damage. */
  #healing<T>(text: HealingSnapshot, options: CallOptions, work: (text: SegmentSnapshot) => Promise<T>): Promise<T> {
    return text.healing((current) => this.lifecycle.healing(options, () => work(current)));
  }

  /** The directory tells a daemon that definitions are in use here. Someone who only greps never pays for them. */
  async #markWanted(): Promise<void> {
    if (!this.#isWanted) await mkdir(this.#index.directory.path, { recursive: true, mode: 0o700 }).catch(() => {});
    this.#isWanted = true;
  }

  #completeInBackground(text: SegmentSnapshot | undefined): void {
    if (!text || !(this.#isWanted || existsSync(this.#index.directory.path))) return;
    this.lifecycle.inBackground((signal) =>
      this.#index.complete(text.hold(), { signal, isBackground: true }).finally(() => text.release()),
    );
  }
}
