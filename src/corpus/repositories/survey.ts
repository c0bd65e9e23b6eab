// The first half of a sync, whatever the store: sources are listed, and the catalog is made to say what they have.
import { DowseError } from "../../base/errors.ts";
import type { CallOptions } from "../../model/corpus.ts";
import type { Environment } from "../../sources/git/run.ts";
import type { Credentials } from "../../sources/git/url.ts";
import { byId, type RepositoryRecord } from "./catalog.ts";
import { discover, type Listing } from "./discovery.ts";
import { type Entry, keyOf, labelOf } from "./entries.ts";
import { STALL_MS } from "./fetching.ts";
import { problemOf } from "./indexing.ts";
import { LIST, readList } from "./list-file.ts";
import { type Reconciled, reconcile } from "./reconcile.ts";
import { readSources, type SourceState, updateSources } from "./source-states.ts";
import { type NamedStore, noRepositoriesIn } from "./store.ts";
import type { SyncResult } from "./sync.ts";
import type { SyncQueue } from "./sync-queue.ts";

export interface SurveyOptions extends CallOptions {
  readonly env?: Environment;
  /** A secret that was typed with the entry's URL. */
  readonly credentials?: Credentials;
}

export interface Survey extends Reconciled {
  /** As they were, by id. */
  readonly before: ReadonlyMap<string, RepositoryRecord>;
  /** The keys of the entries that were listed whole. */
  readonly listed: ReadonlySet<string>;
  /** Of sources that could not be listed, and of names that are taken. */
  readonly failures: readonly SyncResult[];
}

interface Attempt {
  readonly entry: Entry;
  /** Missing if it failed. */
  readonly listing?: Listing;
  readonly state: SourceState;
}

/** Only these need the network to be listed. */
export const isHosted = (entry: Entry): boolean => "owner" in entry;

export async function requiredList(store: NamedStore, hasRepositories: boolean): Promise<readonly Entry[]> {
  const entries = await readList(store.documents);
  if (entries) return entries;
  const lost = `${store.documents.placeOf(LIST)} is missing; restore it`;
  throw new DowseError("not-found", hasRepositories ? lost : noRepositoriesIn(store));
}

async function attempt(entry: Entry, options: SurveyOptions & { readonly cacheDir?: string }): Promise<Attempt> {
  try {
    const listing = await discover(entry, { ...options, env: options.env ?? process.env });
    return { entry, listing, state: listing.unknownOwner ? { failure: listing.unknownOwner } : {} };
  } catch (error) {
    return { entry, state: { failure: problemOf(error, options.signal) } };
  }
}

/** Says what a listing with less access than an earlier one could not tell. */
function doubtsOf({ entry, state }: Attempt, { doubtful }: Reconciled): { name: string; reason: string }[] {
  const key = keyOf(entry);
  const names = doubtful.flatMap((one) => (!state.failure && one.entry === key ? one.name : []));
  if (names.length === 0) return [];
  const which = names.length > 1 ? `${names[0]} and ${names.length - 1} more` : names[0];
  const remedy = "set the token that listed it, or delete it with `dowse repo remove`";
  return [{ name: labelOf(entry), reason: `a listing with no token or another one lacks ${which}; ${remedy}` }];
}

function survey(
  store: NamedStore,
  ask: (entries: readonly Entry[], catalog: readonly RepositoryRecord[]) => Promise<Attempt[]>,
  options: CallOptions,
): Promise<Survey> {
  return store.revise(async (known) => {
    // A list from before the wait for its turn would undo whatever was added or removed meanwhile.
    const entries = await requiredList(store, known.length > 0);
    const attempts = await ask(entries, known);
    const listings = new Map(attempts.flatMap(({ entry, listing }) => (listing ? [[keyOf(entry), listing]] : [])));
    const reconciled = reconcile(known, entries, listings);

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
    return { ...reconciled, before: byId(known), listed: new Set(listings.keys()), failures };
  }, options);
}

/** Applies the list's filters to all repositories, and lists those of the chosen entries that need no network. */
export function surveyLocal(
  store: NamedStore,
  choose: (
    entries: readonly Entry[],
    catalog: readonly RepositoryRecord[],
  ) => readonly Entry[] | Promise<readonly Entry[]>,
  options: SurveyOptions,
): Promise<Survey> {
  const ask = async (entries: readonly Entry[], catalog: readonly RepositoryRecord[]): Promise<Attempt[]> => {
    const attempts: Attempt[] = [];
    for (const entry of await choose(entries, catalog))
      if (!isHosted(entry)) attempts.push(await attempt(entry, options));
    return attempts;
  };
  return survey(store, ask, options);
}

/** A repository that was made private while a listing ran may still be public in that listing. */
function keepingPrivate(
  listing: Listing,
  before: ReadonlyMap<string, RepositoryRecord>,
  now: readonly RepositoryRecord[],
): Listing {
  const ids = new Set(now.flatMap(({ id, isPublic }) => (!isPublic && before.get(id)?.isPublic ? id : [])));
  return { ...listing, members: listing.members.map((one) => (ids.has(one.id) ? { ...one, isPublic: false } : one)) };
}

/** Lists one owner on a code host, if that `isDue` when its turn has come. A slow listing releases its slot of the queue. */
export function surveyHost(
  store: NamedStore,
  entry: Entry,
  queue: SyncQueue,
  options: SurveyOptions,
  isDue: (state: SourceState | undefined) => boolean = () => true,
): Promise<Survey | undefined> {
  const list = async (signal: AbortSignal | undefined): Promise<Survey | undefined> => {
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
    const ask = async (_: unknown, now: readonly RepositoryRecord[]): Promise<Attempt[]> => [
      { entry, state, listing: made.listing && keepingPrivate(made.listing, before, now) },
    ];
    return survey(store, ask, { ...options, signal });
  };
  return queue.run(keyOf(entry), (release) => {
    const timer = setTimeout(release, STALL_MS);
    return store.listing(keyOf(entry), options, list).finally(() => clearTimeout(timer));
  });
}
