// The first half of a sync, whatever the store: sources are listed, and the catalog is made to say what they have.

import type { CallOptions } from "../../model/corpus.ts";
import type { Environment } from "../../sources/git/run.ts";
import type { Credentials } from "../../sources/git/url.ts";
import { byId, type RepositoryRecord } from "../repositories/catalog.ts";
import { isHosted, keyOf, type ListEntry, labelOf } from "../repositories/list/entries.ts";
import { type NamedStore, requiredList } from "../repositories/store.ts";
import { discover, type SourceListing } from "./discovery.ts";
import { type Reconciliation, reconcile } from "./reconcile.ts";
import { failureOf, STALL_MS, type SyncResult } from "./sync.ts";
import type { SyncQueue } from "./sync-queue.ts";
import { readSources, type SourceState, updateSources } from "./sync-status.ts";

export interface ListingOptions extends CallOptions {
  readonly env?: Environment;
  /** A secret that was typed with the entry's URL. */
  readonly credentials?: Credentials;
}

export interface CatalogUpdate extends Reconciliation {
  /** As they were, by id. */
  readonly before: ReadonlyMap<string, RepositoryRecord>;
  /** The keys of the entries that were listed whole. */
  readonly listed: ReadonlySet<string>;
  /** Of sources that could not be listed, and of names that are taken. */
  readonly failures: readonly SyncResult[];
}

interface ListingAttempt {
  readonly entry: ListEntry;
  /** Missing if it failed. */
  readonly listing?: SourceListing;
  readonly state: SourceState;
}

async function attempt(
  entry: ListEntry,
  options: ListingOptions & { readonly cacheDir?: string },
): Promise<ListingAttempt> {
  try {
    const listing = await discover(entry, { ...options, env: options.env ?? process.env });
    return { entry, listing, state: listing.unknownOwner ? { failure: listing.unknownOwner } : {} };
  } catch (error) {
    return { entry, state: { failure: failureOf(error, options.signal).problem } };
  }
}

/** Warns of the repositories that a listing lacks, if it had less access than an earlier one. */
function doubtsOf({ entry, state }: ListingAttempt, { doubtful }: Reconciliation): { name: string; reason: string }[] {
  const key = keyOf(entry);
  const names = doubtful.flatMap((one) => (!state.failure && one.entry === key ? one.name : []));
  if (names.length === 0) return [];
  const which = names.length > 1 ? `${names[0]} and ${names.length - 1} more` : names[0];
  const remedy = "set the token that listed it, or delete it with `dowse repo remove`";
  return [{ name: labelOf(entry), reason: `a listing with no token or another one lacks ${which}; ${remedy}` }];
}

function updateCatalog(
  store: NamedStore,
  ask: (entries: readonly ListEntry[], catalog: readonly RepositoryRecord[]) => Promise<ListingAttempt[]>,
  options: CallOptions,
): Promise<CatalogUpdate> {
  return store.revise(async (records) => {
    // A list that was read before the wait for the lock would undo whatever was added or removed meanwhile.
    const entries = await requiredList(store, records.length > 0);
    const attempts = await ask(entries, records);
    const listings = new Map(attempts.flatMap(({ entry, listing }) => (listing ? [[keyOf(entry), listing]] : [])));
    const reconciled = reconcile(records, entries, listings);

    const failures: SyncResult[] = [];
    const states = attempts.map((one): [string, SourceState] => {
      const [key, { failure }, doubts] = [keyOf(one.entry), one.state, doubtsOf(one, reconciled)];
      const refusals = reconciled.refused.flatMap(({ entry, name, reason }) => (entry === key ? { name, reason } : []));
      if (failure) failures.push({ name: labelOf(one.entry), outcome: "failed", reason: failure });
      for (const refusal of refusals) failures.push({ ...refusal, outcome: "failed" });
      for (const { name, reason } of doubts) options.onNotice?.(`${name}: ${reason}`);
      const problems = [...refusals, ...doubts];
      return [key, { ...one.state, ...(problems.length > 0 && { problems }) }];
    });
    const keys = new Set(entries.map(keyOf));
    await updateSources(store.documents, (sources) => {
      for (const [key, state] of states)
        sources[key] = Object.keys(state).length > 0 ? { ...state, wanted: sources[key]?.wanted } : undefined;
      for (const key of Object.keys(sources)) if (!keys.has(key)) sources[key] = undefined;
    });
    return { ...reconciled, before: byId(records), listed: new Set(listings.keys()), failures };
  }, options);
}

/** Applies the list's filters to all repositories, and lists those of the chosen entries that need no network. */
export function listLocalSources(
  store: NamedStore,
  choose: (
    entries: readonly ListEntry[],
    catalog: readonly RepositoryRecord[],
  ) => readonly ListEntry[] | Promise<readonly ListEntry[]>,
  options: ListingOptions,
): Promise<CatalogUpdate> {
  const ask = async (
    entries: readonly ListEntry[],
    catalog: readonly RepositoryRecord[],
  ): Promise<ListingAttempt[]> => {
    const attempts: ListingAttempt[] = [];
    for (const entry of await choose(entries, catalog))
      if (!isHosted(entry)) attempts.push(await attempt(entry, options));
    return attempts;
  };
  return updateCatalog(store, ask, options);
}

/** A repository that was made private while a listing ran may still be public in that listing. */
function keepingPrivate(
  listing: SourceListing,
  before: ReadonlyMap<string, RepositoryRecord>,
  now: readonly RepositoryRecord[],
): SourceListing {
  const ids = new Set(now.flatMap(({ id, isPublic }) => (!isPublic && before.get(id)?.isPublic ? id : [])));
  return { ...listing, members: listing.members.map((one) => (ids.has(one.id) ? { ...one, isPublic: false } : one)) };
}

/** Lists one owner on a code host, if it still `isDue` once its lock is held. A slow listing releases its slot of the queue. */
export function listHostedSource(
  store: NamedStore,
  entry: ListEntry,
  queue: SyncQueue,
  options: ListingOptions,
  isDue: (state: SourceState | undefined) => boolean = () => true,
): Promise<CatalogUpdate | undefined> {
  const list = async (signal: AbortSignal | undefined): Promise<CatalogUpdate | undefined> => {
    const last = (await readSources(store.documents))[keyOf(entry)];
    if (!isDue(last)) return undefined;
    const [startedAt, before] = [Date.now(), byId(await store.catalog({ signal }))];
    const made = await attempt(entry, { ...options, signal, cacheDir: store.listingCache });
    const state = {
      ...made.state,
      startedAt,
      listedAt: Date.now(),
      listedFor: JSON.stringify(entry),
      served: last?.wanted,
    };
    const ask = async (_: unknown, now: readonly RepositoryRecord[]): Promise<ListingAttempt[]> => [
      { entry, state, listing: made.listing && keepingPrivate(made.listing, before, now) },
    ];
    return updateCatalog(store, ask, { ...options, signal });
  };
  return queue.run(keyOf(entry), (release) => {
    const timer = setTimeout(release, STALL_MS);
    return store.listing(keyOf(entry), options, list).finally(() => clearTimeout(timer));
  });
}
