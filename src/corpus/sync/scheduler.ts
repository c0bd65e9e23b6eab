import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { reasonOf } from "../../base/errors.ts";
import type { SyncState } from "../../model/repositories.ts";
import type { LazyStore } from "../installation.ts";
import type { RepositoryRecord } from "../repositories/catalog.ts";
import { readList } from "../repositories/list.ts";
import { isHosted, keyOf, type ListEntry, labelOf } from "../repositories/list-entries.ts";
import type { DueRepository, NamedStore } from "../repositories/store.ts";
import { scheduledFetcher } from "./fetch.ts";
import { type Fetcher, resultOf, STALL_MS, SyncQueue, type SyncResult } from "./sync.ts";
import { ALL_REPOSITORIES, isoOf, readSources, type SourceState } from "./sync-status.ts";
import { type CatalogUpdate, listHostedSource, listLocalSources } from "./update-catalog.ts";

const POLL_MS = 1000;
const RETRY_MS = 10_000;
/** A source that could not be listed is tried again after this time. */
const RELIST_MS = 120_000;
/** Requests for a listing that come within this time of the last one share the next. */
const LISTING_GAP_MS = 3000;
/** Requests have slots of their own, so that they never wait for the schedule. */
const URGENT_JOBS = 16;
const [POLL, LOCAL, UPKEEP] = ["poll", "local", "upkeep"];

/** The state has only the errors that cannot be recorded in the store, such as that it cannot be reached. */
export type OnState = (state: SyncState, results: readonly SyncResult[]) => void;

/** Starts each listing and each repository's sync when it is due, as a job of its own that no other waits for. */
export class SyncScheduler {
  readonly #store: LazyStore;
  readonly #everyMs: number;
  readonly #signal: AbortSignal;
  readonly #onState: OnState;
  readonly #queues = { listings: new SyncQueue(), scheduled: new SyncQueue(), urgent: new SyncQueue(URGENT_JOBS) };
  /** Both are by the job's key. */
  readonly #jobs = new Map<string, Promise<void>>();
  readonly #failures = new Map<string, { name: string; reason: string; at: number }>();
  /** Each host is listed at the start, as a restart may have brought another token. */
  readonly #listed = new Set<string>();
  readonly #polling: Promise<void>;
  #entries: readonly ListEntry[] = [];
  #fetch: Fetcher | undefined;
  #local: { entries: readonly ListEntry[]; at: number } | undefined;
  #woken = new AbortController();
  #isFinishing = false;
  #running = 0;
  #lastAt: number | undefined;
  #nextAt: number | undefined;

  /** With `everyMs` 0 it does only what is requested. */
  constructor(store: LazyStore, everyMs: number, signal: AbortSignal, onState: OnState) {
    this.#store = store;
    this.#everyMs = everyMs;
    this.#signal = signal;
    this.#onState = onState;
    this.#polling = this.#pollOften();
  }

  /** Looks for requests now. */
  wake(): void {
    this.#woken.abort();
  }

  /** Begins no more jobs, and returns once those under way have ended. */
  async finish(): Promise<void> {
    this.#isFinishing = true;
    this.wake();
    await this.#polling;
    await Promise.all(this.#jobs.values());
  }

  async #pollOften(): Promise<void> {
    while (!this.#isFinishing) {
      this.#woken = new AbortController();
      await this.#attempt(POLL, ALL_REPOSITORIES, () => this.#poll());
      await sleep(Math.min(POLL_MS, this.#everyMs || POLL_MS), 0, { signal: this.#woken.signal }).catch(() => {});
    }
  }

  async #poll(): Promise<void> {
    const [store, everyMs, options] = [await this.#store.get(), this.#everyMs, { signal: this.#signal }];
    const due = await store.schedule.due(everyMs, options);
    const [entries, sources] = await Promise.all([readList(store.documents), readSources(store.documents)]);
    if (!entries) return;
    if (entries !== this.#entries) {
      [this.#entries, this.#fetch] = [entries, scheduledFetcher(store, entries)];
      // Their jobs may never run again. Those that do, and still fail, say so anew.
      this.#failures.clear();
      this.#tell([]);
    }
    if (store.schedule.nextAt !== this.#nextAt) {
      this.#nextAt = store.schedule.nextAt;
      this.#tell([]);
    }

    const isEdited = entries !== this.#local?.entries;
    if (everyMs > 0 ? isEdited || Date.now() >= (this.#local?.at ?? 0) + everyMs : isEdited && due.length > 0)
      this.#start(LOCAL, ALL_REPOSITORIES, () => this.#listLocal(store, entries));
    for (const entry of entries.filter(isHosted)) {
      const isDue = (state: SourceState | undefined): boolean => !this.#isFinishing && this.#isDue(entry, state);
      if (!isDue(sources[keyOf(entry)])) continue;
      this.#start(keyOf(entry), labelOf(entry), async () => {
        const update = await this.#counted(() => listHostedSource(store, entry, this.#queues.listings, options, isDue));
        this.#listed.add(keyOf(entry));
        if (update) await this.#follow(store, update);
      });
    }
    this.#startSyncs(store, due);
    this.#start(UPKEEP, ALL_REPOSITORIES, () => store.schedule.upkeep(everyMs, options));
  }

  #isDue(entry: ListEntry, { listedAt = 0, listedFor, wanted, served, failure }: SourceState = {}): boolean {
    const age = Date.now() - listedAt;
    if (wanted !== served && Math.abs(age) >= LISTING_GAP_MS) return true;
    if (this.#everyMs === 0) return false;
    if (failure && age >= RELIST_MS) return true;
    return age >= this.#everyMs || listedFor !== JSON.stringify(entry) || !this.#listed.has(keyOf(entry));
  }

  async #listLocal(store: NamedStore, entries: readonly ListEntry[]): Promise<void> {
    const at = Date.now();
    const choose = (all: readonly ListEntry[]) =>
      all.filter((entry) => this.#everyMs > 0 && store.schedule.isHere(entry));
    await this.#follow(store, await this.#counted(() => listLocalSources(store, choose, { signal: this.#signal })));
    this.#local = { entries, at };
  }

  /** Reports what a listing changed, and makes those repositories due that are new, reachable again, moved or confirmed, or whose refs are chosen anew. */
  async #follow(store: NamedStore, { before, catalog, listed, failures }: CatalogUpdate): Promise<void> {
    const [results, outdated]: [SyncResult[], RepositoryRecord[]] = [[...failures], []];
    for (const record of catalog.values()) {
      const { name, isUnreachable, location, refGlobs, problem } = record;
      const last = before.get(record.id);
      if (isUnreachable) {
        if (!last?.isUnreachable) results.push({ name, outcome: "unreachable", reason: problem });
      } else if (!last || last.isUnreachable || last.location !== location) outdated.push(record);
      else if (last.refGlobs && !isDeepStrictEqual(last.refGlobs, refGlobs)) outdated.push(record);
      else if (record.awaitsListing && listed.has(record.entry)) outdated.push(record);
    }
    this.#tell(results);
    await store.schedule.expire(outdated);
    if (outdated.length > 0) this.wake();
  }

  #startSyncs(store: NamedStore, due: readonly DueRepository[]): void {
    const keys = new Set(due.length > 0 ? this.#entries.map(keyOf) : []);
    // Scheduled syncs wait briefly for a running listing, which may find that their repository is private or gone.
    const listings = new Map<string, Promise<unknown>>();
    const listingOf = (key: string): Promise<unknown> => {
      const listed = Promise.all([this.#jobs.get(LOCAL), this.#jobs.get(key)]);
      if (!listings.has(key)) listings.set(key, Promise.race([listed, sleep(STALL_MS, 0, { ref: false })]));
      return listings.get(key) as Promise<unknown>;
    };
    for (const { record, isUrgent } of due.filter(({ record }) => keys.has(record.entry))) {
      const lane = isUrgent ? "urgent" : "scheduled";
      this.#start(`${lane} ${record.id}`, record.name, async () => {
        if (!isUrgent) await listingOf(record.entry);
        await this.#queues[lane].run(record.location, (release) => this.#sync(store, record, isUrgent, release));
      });
    }
  }

  async #sync(store: NamedStore, record: RepositoryRecord, isUrgent: boolean, release: () => void): Promise<void> {
    const fetch = this.#fetch;
    if (this.#isFinishing || !fetch) return;
    const options = { signal: this.#signal, onStall: release, onQueued: release };
    const synced = await this.#counted(() => store.schedule.sync(record, this.#everyMs, fetch, options));
    if (!synced) return;
    // It may have failed as a job of the other lane.
    for (const lane of ["urgent", "scheduled"]) this.#failures.delete(`${lane} ${record.id}`);
    this.#tell([resultOf(synced, record)]);
    // More pushes may have come meanwhile.
    if (isUrgent) setImmediate(() => this.wake());
  }

  /** Runs a job, unless it is under way or has just failed. */
  #start(key: string, name: string, job: () => Promise<void>): void {
    if (this.#jobs.has(key) || Date.now() < (this.#failures.get(key)?.at ?? 0) + RETRY_MS) return;
    const running = this.#attempt(key, name, job).finally(() => this.#jobs.delete(key));
    this.#jobs.set(key, running);
  }

  /** A failure is reported when it is new, and stands until the same job succeeds. */
  async #attempt(key: string, name: string, job: () => Promise<void>): Promise<void> {
    try {
      await job();
      if (this.#failures.delete(key)) this.#tell([]);
    } catch (error) {
      if (this.#signal.aborted) return;
      const [reason, last] = [reasonOf(error), this.#failures.get(key)];
      this.#failures.set(key, { name, reason, at: Date.now() });
      if (reason !== last?.reason) this.#tell([{ name, outcome: "failed", reason }]);
    }
  }

  async #counted<T>(work: () => Promise<T>): Promise<T> {
    if (this.#running++ === 0) this.#tell([]);
    try {
      const outcome = await work();
      if (outcome) this.#lastAt = Date.now();
      return outcome;
    } finally {
      if (--this.#running === 0) this.#tell([]);
    }
  }

  #tell(results: readonly SyncResult[]): void {
    const [lastAt, nextAt] = [isoOf(this.#lastAt), isoOf(this.#nextAt)];
    const errors = Array.from(this.#failures.values(), ({ name, reason }) => ({ name, reason }));
    this.#onState({ isRunning: this.#running > 0, lastAt, nextAt, errors }, results);
  }
}
