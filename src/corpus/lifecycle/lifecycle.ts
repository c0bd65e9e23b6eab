// The life cycle of an open index, whatever its rows are: updates one at a time, snapshots that repair themselves, commits
// now or later, work in the background, and closing.

import { DowseError, isDamage } from "../../base/errors.ts";
import type { CallOptions } from "../../model/corpus.ts";
import { closedError, type SegmentStore } from "../../store/commit/segment-store.ts";
import type { SegmentSnapshot } from "../../store/snapshot/segment-snapshot.ts";
import { HealingSnapshot, type Repair } from "./healing-snapshot.ts";

/** Lets callers work one at a time. All who wait hear the progress of the one at work, and what holds it up. */
export class Mutex {
  #last: Promise<unknown> = Promise.resolve();
  readonly #callers = new Set<CallOptions>();
  #waitingFor: string | undefined;

  get isLocked(): boolean {
    return this.#callers.size > 0;
  }

  /** Tells all who wait, and those who join them before the current work ends, what holds it up. */
  announce(message: string): void {
    if (this.isLocked) this.#waitingFor = message;
    for (const caller of this.#callers) caller.onNotice?.(message);
  }

  /** An abort ends the wait at once. */
  run<T>(options: CallOptions, work: (options: CallOptions) => Promise<T>): Promise<T> {
    const { signal, onNotice } = options;
    const caller = { ...options };
    const onProgress: CallOptions["onProgress"] = (progress) => {
      this.#waitingFor = undefined;
      for (const other of this.#callers) other.onProgress?.(progress);
    };
    const onBlocked = (message: string): void => this.announce(message);
    if (this.#waitingFor) onNotice?.(this.#waitingFor);
    return new Promise((resolve, reject) => {
      const leave = (): void => reject(signal?.reason);
      signal?.addEventListener("abort", leave);
      this.#callers.add(caller);
      this.#last = this.#last
        .then(() => {
          signal?.removeEventListener("abort", leave);
          signal?.throwIfAborted();
          return work({ signal, onNotice, onProgress, onBlocked }).finally(() => {
            this.#waitingFor = undefined;
          });
        })
        .then(resolve, reject)
        .finally(() => this.#callers.delete(caller));
    });
  }
}

/** How long nothing must change before an index catches up unasked. */
const QUIET_MS = 2000;
/** How long closing waits for a last commit. */
const CLOSING_MS = 2000;

/** What a life cycle needs to know of where its index's rows come from. */
interface RowSource {
  /** Starts the notice of damage. Default: "rebuilding the index of" and the store's name. */
  readonly rebuildNotice?: string;
  /** Set if rows are cheap to make again. A query then waits at most this long to store them, and hears of no failure. */
  readonly bestEffortMs?: number;
  /** Fills the index after damage has emptied it, if the work that met the damage would not. */
  restore?(options: CallOptions): Promise<void>;
  /** Does the work that was put off, once things are quiet. Default: a commit in the background. */
  catchUp?(options: CallOptions): Promise<void> | void;
}

export class Lifecycle<Store extends SegmentStore = SegmentStore> {
  readonly store: Store;
  readonly #source: RowSource;
  readonly isLongLived: boolean;
  readonly #mutex = new Mutex();
  readonly #closing = new AbortController();
  /** What went wrong in the background, for the next caller to hear. */
  readonly #notices = new Set<string>();
  readonly #derived: Lifecycle[] = [];
  #parent: Lifecycle | undefined;
  /** The snapshots that are held, and the reads that are about to hold one. */
  #readers = 0;
  #quietTimer: NodeJS.Timeout | undefined;
  #background: { readonly stop: AbortController; readonly done: Promise<void> } | undefined;

  /** Only a process that `isLongLived` puts work off, as any other may end before it is done. */
  constructor(store: Store, source: RowSource, isLongLived: boolean) {
    this.store = store;
    this.#source = source;
    this.isLongLived = isLongLived;
  }

  get isUpdating(): boolean {
    return this.#mutex.isLocked;
  }

  get isBusy(): boolean {
    return this.isUpdating || this.#readers > 0;
  }

  /** The life cycle of an index that is made from this one. It catches up after this one, and closes with it. */
  derive<Derived extends SegmentStore>(store: Derived, source: RowSource): Lifecycle<Derived> {
    const derived = new Lifecycle(store, source, this.isLongLived);
    derived.#parent = this;
    this.#derived.push(derived);
    return derived;
  }

  /** Runs `work` once no other update of this process is under way, and heals as `healing` does. */
  update<T>(options: CallOptions, work: (options: CallOptions) => Promise<T>): Promise<T> {
    return this.#mutex.run(options, async (exclusive) => {
      this.#closing.signal.throwIfAborted();
      return this.healing(exclusive, () => work(exclusive));
    });
  }

  /** Runs `work` beside any update. It waits for nothing and repairs nothing. */
  async read<T>(work: () => Promise<T>): Promise<T> {
    this.#closing.signal.throwIfAborted();
    this.#readers++;
    return work().finally(() => this.#readers--);
  }

  /** Runs `work`. If that meets damage in this index, the index is emptied and it runs once more. */
  async healing<T>(options: CallOptions, work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (!this.#isOwnDamage(error)) throw error;
      await this.#discard(error, options);
      return await work();
    } finally {
      this.#tellNotices(options);
    }
  }

  /** The store's snapshot, which it must have. The caller must release it. */
  holdCurrent(): SegmentSnapshot {
    return (this.store.snapshot as SegmentSnapshot).hold();
  }

  /** A query's snapshot. It takes over the hold on `snapshot`, and the index is busy until it is released. */
  hold(snapshot: SegmentSnapshot, options: CallOptions, repair: Repair): HealingSnapshot {
    this.#tellNotices(options);
    this.#readers++;
    return new HealingSnapshot(snapshot, repair, () => this.#readers--);
  }

  /** Empties the index, unless the damaged file has left it already, and has `rebuild` make a query's rows again. */
  repair(
    fault: DowseError,
    options: CallOptions,
    rebuild: (options: CallOptions) => Promise<SegmentSnapshot>,
  ): Promise<SegmentSnapshot> {
    return this.update(options, async (exclusive) => {
      if (this.store.uses(fault)) await this.#discard(fault, exclusive);
      return rebuild(exclusive);
    });
  }

  /** Keeps a message for the next caller. */
  notify(message: string): void {
    this.#notices.add(message);
  }

  /** Tells all who wait for an update what holds it up. */
  announce(message: string): void {
    this.#mutex.announce(message);
  }

  /** Stores what is staged, if it can. An answer is right either way, so neither a full disk nor another writer holds it up. */
  async commitNow(options: CallOptions): Promise<void> {
    try {
      await this.store.commit({ ...options, ifFree: true });
      if (!this.store.isCommitted) this.catchUpSoon();
    } catch (error) {
      if (!(error instanceof DowseError && error.code === "storage")) throw error;
      if (this.#source.bestEffortMs === undefined) this.notify(error.message);
    }
  }

  /** Sees that what a query has staged gets stored: later if the process will be there, and otherwise now. */
  async commitEventually(options: CallOptions): Promise<void> {
    if (this.store.isCommitted) return;
    const { bestEffortMs } = this.#source;
    if (!this.isLongLived)
      return bestEffortMs === undefined ? this.commitNow(options) : this.#commitWithin(bestEffortMs);
    this.catchUpSoon();
    // Files that are edited without a pause are never quiet.
    if (this.store.hasManyUnstored) this.commitInBackground();
  }

  commitInBackground(): void {
    if (!this.store.isCommitted) this.inBackground((signal) => this.commitNow({ signal }));
  }

  /**
   * Starts `work`, or catches up later if other work is under way. A failure is dropped: it recurs for the next query that
   * needs the work, which has someone to tell.
   */
  inBackground(work: (signal: AbortSignal) => Promise<void>): void {
    if (this.#background || this.#closing.signal.aborted) {
      this.catchUpSoon();
      return;
    }
    const stop = new AbortController();
    const done = work(stop.signal).catch((error: unknown) => {
      if (!this.#isOwnDamage(error) || stop.signal.aborted) return;
      const options = { onNotice: (notice: string) => this.notify(notice) };
      this.#mutex.run(options, (exclusive) => this.#discard(error, exclusive)).catch(() => {});
    });
    this.#background = { stop, done: done.finally(() => (this.#background = undefined)) };
  }

  async stopBackground(): Promise<void> {
    this.#background?.stop.abort();
    await this.#background?.done;
  }

  /** Catches up once nothing has changed for a while. Each call starts that wait anew. */
  catchUpWhenQuiet(): void {
    if (!this.isLongLived || this.#closing.signal.aborted) return;
    clearTimeout(this.#quietTimer);
    this.#quietTimer = setTimeout(() => this.catchUpNow(), QUIET_MS).unref();
  }

  /** The same, but it lengthens no wait that has begun. */
  catchUpSoon(): void {
    if (this.#parent) this.#parent.catchUpSoon();
    else if (!this.#quietTimer) this.catchUpWhenQuiet();
  }

  catchUpNow(): void {
    clearTimeout(this.#quietTimer);
    this.#quietTimer = undefined;
    // Whatever fails here fails again for the next query, which has someone to tell.
    this.#catchUp().catch(() => {});
  }

  /** Frees the memory and files of this index and those derived from it, after a last `commit`. Held snapshots stay good. */
  async unload(commit: boolean): Promise<void> {
    await this.#mutex.run({}, async () => {
      await this.stopBackground();
      if (commit) await this.#commitWithin(this.#source.bestEffortMs ?? CLOSING_MS);
      if (this.#closing.signal.aborted) this.store.close();
      else this.store.unload();
    });
    for (const derived of this.#derived) await derived.unload(commit);
  }

  /** The same for good. */
  close(commit: boolean): Promise<void> {
    this.#refuseWork();
    return this.unload(commit);
  }

  #refuseWork(): void {
    this.#closing.abort(closedError(this.store.name));
    this.#background?.stop.abort();
    clearTimeout(this.#quietTimer);
    for (const derived of this.#derived) derived.#refuseWork();
  }

  async #catchUp(): Promise<void> {
    if (this.#source.catchUp) await this.#source.catchUp({ signal: this.#closing.signal });
    else this.commitInBackground();
    for (const derived of this.#derived) await derived.#catchUp();
  }

  #commitWithin(ms: number): Promise<void> {
    return this.store.commit({ signal: AbortSignal.timeout(ms), ifFree: true }).catch(() => {});
  }

  #isOwnDamage(error: unknown): error is DowseError {
    return isDamage(error) && this.store.owns(error);
  }

  async #discard(fault: DowseError, options: CallOptions): Promise<void> {
    const { rebuildNotice = `rebuilding the index of ${this.store.name}` } = this.#source;
    options.onNotice?.(`${rebuildNotice}, because ${fault.message}`);
    await this.stopBackground();
    await this.store.discard(fault, options);
    await this.#source.restore?.(options);
  }

  #tellNotices({ onNotice }: CallOptions): void {
    if (!onNotice) return;
    for (const notice of this.#notices) onNotice(notice);
    this.#notices.clear();
  }
}
