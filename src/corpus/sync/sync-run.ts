// One run of `repo sync` or `repo add`. Each source is listed by itself, and each repository is synced as soon as it is listed.

import { setMaxListeners } from "node:events";
import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Credentials } from "../../sources/git/url.ts";
import type { RepositoryDescription, RepositoryRecord } from "../repositories/catalog.ts";
import { isHosted, keyOf, type ListEntry, sourceOf } from "../repositories/list/entries.ts";
import { readList } from "../repositories/list/list-file.ts";
import type { NamedStore } from "../repositories/store.ts";
import { commandFetcher } from "./fetch.ts";
import { withinName } from "./reconcile.ts";
import { DEFAULT_JOBS, DEFAULT_TIMEOUT_MS, type Fetcher, resultOf, type SyncOptions, type SyncResult } from "./sync.ts";
import { SyncQueue } from "./sync-queue.ts";
import { type CatalogUpdate, listHostedSource, listLocalSources } from "./update-catalog.ts";

const POLL_MS = 200;
const NOTICEABLE_POLLS = 5;

/** What is to be synced. */
export interface SyncSelection {
  /** Only these entries are listed, and of their repositories only those of this name or below it are fetched. */
  readonly asked: readonly ListEntry[];
  readonly name?: string;
  /** A secret that was typed with the one asked entry's URL. */
  readonly credentials?: Credentials;
}

export type SyncSelector = (entries: readonly ListEntry[], catalog: readonly RepositoryRecord[]) => SyncSelection;

export class SyncRun {
  readonly #store: NamedStore;
  readonly #options: SyncOptions;
  /** Aborted by a failure that concerns all repositories. */
  readonly #failed = new AbortController();
  readonly #queue: SyncQueue;
  readonly #tasks: Promise<void>[] = [];
  readonly #results: SyncResult[] = [];
  readonly #updates: CatalogUpdate[] = [];
  readonly #chosen = new Set<string>();
  #selection: SyncSelection = { asked: [] };
  /** The keys of the entries that are not selected. */
  #others = new Set<string>();
  #entries: readonly ListEntry[] = [];
  #fetched = 0;

  constructor(store: NamedStore, options: SyncOptions) {
    const signal = AbortSignal.any([this.#failed.signal, ...(options.signal ? [options.signal] : [])]);
    setMaxListeners(0, signal);
    this.#store = store;
    this.#options = { ...options, signal };
    this.#queue = new SyncQueue(options.jobs ?? DEFAULT_JOBS);
  }

  async run(select: SyncSelector): Promise<SyncResult[]> {
    const [store, options] = [this.#store, this.#options];
    const local = await listLocalSources(store, (entries, catalog) => this.#select(select, entries, catalog), options);
    if (options.rebuild) await store.rebuild?.(options);
    const { asked, credentials } = this.#selection;
    const [fetch, listings] = [commandFetcher(store, asked, credentials), new SyncQueue(options.jobs ?? DEFAULT_JOBS)];
    this.#take(local, fetch);
    for (const entry of asked.filter(isHosted)) {
      const listing = listHostedSource(store, entry, listings, { ...options, credentials });
      this.#track(listing.then((update) => update && this.#take(update, fetch)));
    }
    // Listings add tasks meanwhile. All must have ended, with their git processes, before a failure is thrown.
    for (const task of this.#tasks) await task;
    this.#failed.signal.throwIfAborted();
    await this.#reportUnreachable();
    await store.tidy(options);
    return this.#results;
  }

  /** A path that this machine lacks, and another has synced, is left to that one. */
  async #select(
    select: SyncSelector,
    entries: readonly ListEntry[],
    catalog: readonly RepositoryRecord[],
  ): Promise<readonly ListEntry[]> {
    const { schedule } = this.#store;
    const selection = select(entries, catalog);
    this.#entries = entries;
    const asked = new Set(selection.asked);
    for (const entry of selection.asked.filter((one) => !schedule.isHere(one))) {
      const members = catalog.filter((record) => record.entry === keyOf(entry) && record.syncedAt);
      if (members.length === 0) continue;
      asked.delete(entry);
      this.#options.onNotice?.(`${sourceOf(entry)} is not on this machine, so it is left to an indexer that has it`);
      await schedule.want(members);
    }
    this.#selection = { ...selection, asked: [...asked] };
    const isWhole = selection.name !== undefined || selection.asked === entries;
    const keys = [...entries.map(keyOf), ...(isWhole ? [] : catalog.map(({ entry }) => entry))];
    const askedKeys = new Set(Array.from(asked, keyOf));
    this.#others = new Set(keys.filter((key) => !askedKeys.has(key)));
    return this.#selection.asked;
  }

  #track(task: Promise<void>): void {
    this.#tasks.push(task.catch((error: unknown) => this.#failed.abort(error)));
  }

  #take(update: CatalogUpdate, fetch: Fetcher): void {
    const { before, reachable, unlisted, failures } = update;
    const { name } = this.#selection;
    this.#updates.push(update);
    for (const failure of failures) this.#results.push(failure);
    // One that was renamed since the last sync still answers to the name by which it was asked for.
    const wanted = name && new Set(withinName([...before.values(), ...reachable], name).map(({ id }) => id));
    for (const repository of [...reachable, ...unlisted]) {
      if (this.#chosen.has(repository.id) || (wanted && !wanted.has(repository.id))) continue;
      this.#chosen.add(repository.id);
      const sync = (release: () => void) => this.#sync(repository, before.get(repository.id), fetch, release);
      this.#track(this.#queue.run(repository.location, sync));
    }
  }

  async #sync(
    { id, name }: RepositoryDescription,
    before: RepositoryRecord | undefined,
    fetch: Fetcher,
    release: () => void,
  ): Promise<void> {
    const { signal, onNotice, onProgress, timeoutMs = DEFAULT_TIMEOUT_MS } = this.#options;
    let isCounted = false;
    const count = (): void => {
      if (isCounted) return;
      isCounted = true;
      onProgress?.({
        phase: "fetching",
        files: ++this.#fetched,
        totalFiles: this.#chosen.size,
        bytes: 0,
        totalBytes: 0,
      });
    };
    const options: Parameters<NamedStore["sync"]>[2] = {
      ...this.#options,
      onStall: release,
      onQueued() {
        release();
        count();
      },
      // One progress bar cannot show the phases of several repositories at once.
      onProgress: (progress) =>
        (this.#fetched === this.#chosen.size || this.#chosen.size === 1) && onProgress?.(progress),
    };
    // Another process may have begun before the commit that this sync is for, so it is done again after that one.
    for (let polls = 0; ; polls++) {
      signal?.throwIfAborted();
      const synced = await this.#store.sync(id, fetch, options);
      if (synced) this.#results.push(resultOf(synced, before));
      if (synced || !(await this.#store.catalog({ signal })).some((one) => one.id === id && !one.isUnreachable)) break;
      if (polls * POLL_MS >= timeoutMs) {
        const reason = `another dowse is still syncing it after ${timeoutMs / 1000} s; \`dowse repo list\` shows since when`;
        this.#results.push({ name, outcome: "failed", reason });
        break;
      }
      if (polls === NOTICEABLE_POLLS) {
        onNotice?.(`waiting for another dowse, which is syncing ${name}`);
        release();
      }
      await setTimeout(POLL_MS);
    }
    count();
  }

  /** After all listings, since one may have what another has lost. */
  async #reportUnreachable(): Promise<void> {
    const { name } = this.#selection;
    // An edit of the list during this run may have brought back what was to be pruned.
    const prune = this.#options.prune && isDeepStrictEqual(await readList(this.#store.documents), this.#entries);
    if (this.#options.prune && !prune)
      this.#options.onNotice?.("nothing is pruned, as the list was edited meanwhile; sync again");
    const listed = new Set(this.#updates.flatMap((update) => [...update.listed]));
    const prunable = new Set(this.#updates.flatMap((update) => [...update.prunable]));
    const isConcerned = ({ id, entry }: RepositoryRecord): boolean =>
      listed.has(entry) || (prunable.has(id) && !this.#others.has(entry));
    const all = (await this.#store.catalog(this.#options)).filter((one) => one.isUnreachable && isConcerned(one));
    const unreachable = name === undefined ? all : withinName(all, name);
    const pruned = new Set(unreachable.flatMap(({ id }) => (prune && prunable.has(id) ? id : [])));
    if (pruned.size > 0) await this.#store.forget((one) => !!one.isUnreachable && pruned.has(one.id), this.#options);
    for (const { id, name, problem } of unreachable)
      this.#results.push({ name, outcome: pruned.has(id) ? "removed" : "unreachable", reason: problem });
  }
}
