// One run of `repo sync` or `repo add`. Each source is listed by itself, and each repository is synced as soon as it is listed.

import { setMaxListeners } from "node:events";
import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Credentials } from "../../sources/git/url.ts";
import { comparePaths } from "../../text/paths.ts";
import type { RepositoryDescription, RepositoryRecord } from "../repositories/catalog.ts";
import { readList } from "../repositories/list.ts";
import { isHosted, keyOf, type ListEntry, sourceOf } from "../repositories/list-entries.ts";
import type { NamedStore } from "../repositories/store.ts";
import { commandFetcher } from "./fetch.ts";
import {
  DEFAULT_TIMEOUT_MS,
  type Fetcher,
  type RepositorySyncOptions,
  resultOf,
  type SyncOptions,
  SyncQueue,
  type SyncResult,
} from "./sync.ts";
import { type CatalogUpdate, type FromList, listHostedSource, listLocalSources, withinName } from "./update-catalog.ts";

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

/** A selection as this machine carries it out. */
interface SyncPlan extends SyncSelection {
  /** The whole list, as it was at the start. */
  readonly entries: readonly ListEntry[];
  /** The keys of the entries that are not asked. */
  readonly others: ReadonlySet<string>;
}

/** A path that this machine lacks, and another has synced, is left to that one. */
async function planOf(
  { schedule }: NamedStore,
  selection: SyncSelection,
  entries: readonly ListEntry[],
  catalog: readonly RepositoryRecord[],
  { onNotice }: SyncOptions,
): Promise<SyncPlan> {
  const asked = new Set(selection.asked);
  for (const entry of selection.asked.filter((one) => !schedule.isHere(one))) {
    const members = catalog.filter((record) => record.entry === keyOf(entry) && record.syncedAt);
    if (members.length === 0) continue;
    asked.delete(entry);
    onNotice?.(`${sourceOf(entry)} is not on this machine, so it is left to an indexer that has it`);
    await schedule.want(members);
  }
  const isWhole = selection.name !== undefined || selection.asked === entries;
  const others = new Set([...entries.map(keyOf), ...(isWhole ? [] : catalog.map(({ entry }) => entry))]);
  for (const entry of asked) others.delete(keyOf(entry));
  return { ...selection, asked: [...asked], entries, others };
}

/** Another process may have begun before the commit that this sync is for, so it is done again after that one. */
async function syncWhenFree(
  store: NamedStore,
  { id, name }: RepositoryDescription,
  before: RepositoryRecord | undefined,
  fetch: Fetcher,
  options: RepositorySyncOptions,
): Promise<SyncResult[]> {
  const { signal, onNotice, onStall, timeoutMs = DEFAULT_TIMEOUT_MS } = options;
  for (let polls = 0; ; polls++) {
    signal?.throwIfAborted();
    const synced = await store.sync(id, fetch, options);
    if (synced) return [resultOf(synced, before)];
    if (!(await store.catalog({ signal })).some((one) => one.id === id && !one.isUnreachable)) return [];
    if (polls * POLL_MS >= timeoutMs) {
      const reason = `another dowse is still syncing it after ${timeoutMs / 1000} s; \`dowse repo list\` shows since when`;
      return [{ name, outcome: "failed", reason }];
    }
    if (polls === NOTICEABLE_POLLS) {
      onNotice?.(`waiting for another dowse, which is syncing ${name}`);
      onStall?.();
    }
    await setTimeout(POLL_MS);
  }
}

/** Reports or prunes the unreachable repositories. That follows all listings, since one may have what another has lost. */
async function settleUnreachable(
  store: NamedStore,
  { name, entries, others }: SyncPlan,
  updates: readonly CatalogUpdate[],
  options: SyncOptions,
): Promise<SyncResult[]> {
  // An edit of the list during this run may have brought back what was to be pruned.
  const prune = options.prune && isDeepStrictEqual(await readList(store.documents), entries);
  if (options.prune && !prune) options.onNotice?.("nothing is pruned, as the list was edited meanwhile; sync again");
  const listed = new Set(updates.flatMap((update) => [...update.listed]));
  const prunable = new Set(updates.flatMap((update) => [...update.prunable]));
  const isConcerned = ({ id, entry }: RepositoryRecord): boolean =>
    listed.has(entry) || (prunable.has(id) && !others.has(entry));
  const all = (await store.catalog(options)).filter((one) => one.isUnreachable && isConcerned(one));
  const unreachable = name === undefined ? all : withinName(all, name);
  const pruned = new Set(unreachable.flatMap(({ id }) => (prune && prunable.has(id) ? id : [])));
  if (pruned.size > 0) await store.forget((one) => !!one.isUnreachable && pruned.has(one.id), options);
  return unreachable.map(({ id, name, problem }) => ({
    name,
    outcome: pruned.has(id) ? "removed" : "unreachable",
    reason: problem,
  }));
}

/** The results are in the order of their names. */
export async function runSync(
  store: NamedStore,
  select: FromList<SyncSelection>,
  given: SyncOptions,
): Promise<SyncResult[]> {
  // Aborted by a failure that concerns all repositories.
  const failed = new AbortController();
  const options = { ...given, signal: AbortSignal.any(given.signal ? [failed.signal, given.signal] : [failed.signal]) };
  setMaxListeners(0, options.signal);
  let plan!: SyncPlan;
  const choose: FromList<readonly ListEntry[]> = async (entries, catalog) => {
    plan = await planOf(store, await select(entries, catalog), entries, catalog, options);
    return plan.asked;
  };
  const local = await listLocalSources(store, choose, options);
  if (options.rebuild) await store.rebuild?.(options);

  const { asked, name, credentials } = plan;
  const fetch = commandFetcher(store, asked, credentials);
  const [listings, syncs] = [new SyncQueue(options.jobs), new SyncQueue(options.jobs)];
  const [tasks, updates, results]: [Promise<void>[], CatalogUpdate[], SyncResult[][]] = [[], [], []];
  const [chosen, fetched] = [new Set<string>(), new Set<string>()];
  const track = (task: Promise<void>): unknown => tasks.push(task.catch((error: unknown) => failed.abort(error)));
  const count = (id: string): void => {
    if (fetched.has(id)) return;
    fetched.add(id);
    given.onProgress?.({ phase: "fetching", files: fetched.size, totalFiles: chosen.size, bytes: 0, totalBytes: 0 });
  };
  // One progress bar cannot show the phases of several repositories at once.
  const onProgress: SyncOptions["onProgress"] = (progress) =>
    (fetched.size === chosen.size || chosen.size === 1) && given.onProgress?.(progress);
  const startSyncs = (update: CatalogUpdate): void => {
    const { before, reachable, unlisted, failures } = update;
    updates.push(update);
    results.push([...failures]);
    // One that was renamed since the last sync still answers to the name by which it was asked for.
    const wanted = name && new Set(withinName([...before.values(), ...reachable], name).map(({ id }) => id));
    for (const repository of [...reachable, ...unlisted]) {
      const { id, location } = repository;
      if (chosen.has(id) || (wanted && !wanted.has(id))) continue;
      chosen.add(id);
      const sync = async (release: () => void): Promise<void> => {
        const onQueued = (): void => {
          release();
          count(id);
        };
        const own = { ...options, onProgress, onQueued, onStall: release };
        results.push(await syncWhenFree(store, repository, before.get(id), fetch, own));
        count(id);
      };
      track(syncs.run(location, sync));
    }
  };
  startSyncs(local);
  for (const entry of asked.filter(isHosted))
    track(listHostedSource(store, entry, listings, { ...options, credentials }).then((one) => one && startSyncs(one)));
  // Listings add tasks meanwhile. All must have ended, with their git processes, before a failure is thrown.
  for (const task of tasks) await task;
  failed.signal.throwIfAborted();
  results.push(await settleUnreachable(store, plan, updates, options));
  await store.tidy(options);
  return results.flat().sort((a, b) => comparePaths(a.name, b.name));
}
