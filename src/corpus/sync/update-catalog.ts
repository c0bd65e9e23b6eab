// The first half of a sync, whatever the store: sources are listed, and the catalog is made to say what they have.

import type { CallOptions } from "../../model/corpus.ts";
import type { ListOptions } from "../../sources/hosts/list.ts";
import { comparePaths } from "../../text/paths.ts";
import { byId, type RepositoryDescription, type RepositoryRecord } from "../repositories/catalog.ts";
import { isHosted, keyOf, type ListEntry, labelOf } from "../repositories/list-entries.ts";
import { type NamedStore, requiredList } from "../repositories/store.ts";
import { discover, filterOf, NO_TOKEN, refGlobsOf, type SourceListing } from "./discovery.ts";
import { failureOf, STALL_MS, type SyncQueue, type SyncResult } from "./sync.ts";
import { readSources, type SourceState, updateSources } from "./sync-status.ts";

interface Refusal {
  readonly entry: string;
  readonly name: string;
  readonly reason: string;
}

interface Reconciliation {
  /** By id. */
  readonly catalog: Map<string, RepositoryRecord>;
  /** Those that an entry yields, and whose name is not taken. */
  readonly reachable: readonly RepositoryDescription[];
  /** The private ones that stay, though their entry's listing had no access to them. */
  readonly unlisted: readonly RepositoryRecord[];
  /** Those, and the unreachable ones that may only be private. */
  readonly doubtful: readonly RepositoryRecord[];
  /** The ids of the unreachable ones that are certain to be gone or unwanted. */
  readonly prunable: ReadonlySet<string>;
  /** Those whose name is taken by another. */
  readonly refused: readonly Refusal[];
}

/** Names become directories in what is printed, so one may not lie below another either. */
class TakenNames {
  readonly #taken = new Set<string>();
  readonly #organizations = new Set<string>();

  take(name: string): boolean {
    const parts = name.toLowerCase().split("/");
    const leads = parts.map((_, i) => parts.slice(0, i + 1).join("/"));
    const whole = leads.pop() as string;
    if (this.#organizations.has(whole) || [whole, ...leads].some((lead) => this.#taken.has(lead))) return false;
    this.#taken.add(whole);
    for (const lead of leads) this.#organizations.add(lead);
    return true;
  }
}

/** For a repository whose token was not noted, or that is known to be gone. */
const ANY_TOKEN = "any";

/** An older catalog notes no tokens. A source was listed without one unless it has a private repository. */
function withTokens(catalog: readonly RepositoryRecord[]): RepositoryRecord[] {
  const withPrivate = new Set(catalog.flatMap(({ entry, isPublic }) => (isPublic === false ? entry : [])));
  const isAnonymous = ({ listedWith, isPublic, entry }: RepositoryRecord) =>
    !listedWith && isPublic && !withPrivate.has(entry);
  return catalog.map((one) => (isAnonymous(one) ? { ...one, listedWith: NO_TOKEN } : one));
}

/** Why a repository leaves the answers. */
interface Departure {
  readonly record: RepositoryRecord;
  readonly reason: string;
  /** It is certain to be gone or unwanted, and so may be pruned. */
  readonly isCertain: boolean;
}

/**
 * What it means that a listing lacks a repository. With less access than the one that last showed it, a listing cannot tell
 * a deleted repository from a private one. If it shows no private one at all, it says nothing of those, and they stay.
 */
function departureOf(
  record: RepositoryRecord,
  { token, unknownOwner }: SourceListing,
  showsPrivate: boolean,
): Departure | undefined {
  const needed = record.listedWith ?? ANY_TOKEN;
  const reason = "its source no longer lists it";
  const needsNone = token === undefined || needed === NO_TOKEN;
  const hasAccess = needsNone || token === needed || (needed === ANY_TOKEN && token !== NO_TOKEN);
  if (!hasAccess && !record.isPublic && !record.isUnreachable && !showsPrivate) return undefined;
  // The owner may as well have been renamed, or have shut the token out.
  if (unknownOwner) return { record, reason: "its host no longer shows its owner", isCertain: false };
  if (hasAccess) return { record: needsNone ? record : { ...record, listedWith: ANY_TOKEN }, reason, isCertain: true };
  const how = token === NO_TOKEN ? "without a token" : "with another token than before";
  return { record, reason: `its source does not list it ${how}, so it may be private`, isCertain: false };
}

/**
 * `listings` has those of the entries that were asked, by key. The list's own filters hold for all entries, asked or not.
 * A repository that no entry yields any more becomes unreachable, and gives way if its name is wanted.
 */
function reconcile(
  records: readonly RepositoryRecord[],
  entries: readonly ListEntry[],
  listings: ReadonlyMap<string, SourceListing>,
): Reconciliation {
  const before = byId(records);
  const sources = new Map(entries.map((entry) => [keyOf(entry), { entry, takes: filterOf(entry) }]));
  const withGlobs = <One extends RepositoryDescription>(one: One): One =>
    one.kind === "git" ? { ...one, refGlobs: refGlobsOf(sources.get(one.entry)?.entry as ListEntry) } : one;
  const members = [...listings.values()].flatMap((listing) => listing.members);
  const yielded = members.filter((member) => sources.get(member.entry)?.takes(member));
  const seen = new Map(members.map((member) => [`${member.entry} ${member.id}`, member]));
  const withPrivate = new Set(members.flatMap(({ entry, isPublic }) => (isPublic ? [] : entry)));
  // One that was transferred to another owner is taken from its former entry, which may not have been asked.
  const moved = new Set(yielded.flatMap(({ id, location }) => (before.get(id)?.location === location ? [] : id)));

  const [catalog, names] = [new Map<string, RepositoryRecord>(), new TakenNames()];
  const [departures, unlisted]: [Departure[], RepositoryRecord[]] = [[], []];
  for (const one of withTokens(records)) {
    const [source, listing] = [sources.get(one.entry), listings.get(one.entry)];
    const now = seen.get(`${one.entry} ${one.id}`);
    let departure: Departure | undefined;
    if (!source) departure = { record: one, reason: "its entry is no longer in the list", isCertain: true };
    else if (!source.takes(now ?? one))
      departure = { record: { ...one, ...now, name: one.name }, reason: "its entry leaves it out", isCertain: true };
    else if (now || moved.has(one.id)) departure = { record: one, reason: "its name is taken", isCertain: false };
    else if (listing) departure = departureOf(one, listing, withPrivate.has(one.entry));
    else if (one.isUnreachable) departure = { record: one, reason: one.problem ?? "", isCertain: false };
    if (departure) departures.push(departure);
    else {
      catalog.set(one.id, withGlobs(one));
      names.take(one.name);
      if (listing) unlisted.push(one);
    }
  }

  const [reachable, refused]: [RepositoryDescription[], Refusal[]] = [[], []];
  const keepsName = ({ id, name }: RepositoryDescription): number => Number(before.get(id)?.name === name);
  for (const repository of yielded.sort((a, b) => keepsName(b) - keepsName(a))) {
    const { id, name, entry, location } = repository;
    // Two entries may yield one repository, as a group and its subgroup do.
    if (catalog.has(id)) continue;
    if (names.take(name)) {
      const { refs, syncedAt, problem, awaitsListing, isUnreachable } = before.get(id) ?? {};
      catalog.set(id, { refs, syncedAt, ...(!isUnreachable && { problem, awaitsListing }), ...withGlobs(repository) });
      reachable.push(repository);
    } else {
      const reason = `the name ${name} is taken, or lies above or below one that is; give ${location} another \`name\``;
      refused.push({ entry, name, reason });
    }
  }
  const [prunable, doubtful] = [new Set<string>(), [...unlisted]];
  for (const { record: one, reason, isCertain } of departures.filter(({ record: { id } }) => !catalog.has(id))) {
    let { name } = one;
    for (let count = 1; !names.take(name); count++) name = `unreachable~${count}/${one.name}`;
    catalog.set(one.id, { ...one, name, isPublic: undefined, isUnreachable: true, problem: reason });
    if (isCertain) prunable.add(one.id);
    else if (!seen.has(`${one.entry} ${one.id}`)) doubtful.push({ ...one, name });
  }
  reachable.sort((a, b) => comparePaths(a.name, b.name));
  return { catalog, reachable, unlisted, doubtful, prunable, refused };
}

/** The repositories with this name, in any case, or below it. */
export function withinName<T extends { readonly name: string }>(repositories: readonly T[], name: string): T[] {
  const wanted = `${name.toLowerCase().replace(/\/$/, "")}/`;
  return repositories.filter((repository) => `${repository.name.toLowerCase()}/`.startsWith(wanted));
}

export interface CatalogUpdate extends Reconciliation {
  /** As they were, by id. */
  readonly before: ReadonlyMap<string, RepositoryRecord>;
  /** The keys of the entries that were listed whole. */
  readonly listed: ReadonlySet<string>;
  /** Of sources that could not be listed, and of names that are taken. */
  readonly failures: readonly SyncResult[];
}

/** Decides from the list and the catalog, under the catalog's lock. */
export type FromList<T> = (entries: readonly ListEntry[], catalog: readonly RepositoryRecord[]) => T | Promise<T>;

interface ListingAttempt {
  readonly entry: ListEntry;
  /** Missing if it failed. */
  readonly listing?: SourceListing;
  readonly state: SourceState;
}

async function attempt(entry: ListEntry, options: ListOptions): Promise<ListingAttempt> {
  try {
    const listing = await discover(entry, options);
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
  ask: FromList<ListingAttempt[]>,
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
  choose: FromList<readonly ListEntry[]>,
  options: ListOptions,
): Promise<CatalogUpdate> {
  const ask: FromList<ListingAttempt[]> = async (entries, catalog) => {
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
  options: ListOptions,
  isDue: (state: SourceState | undefined) => boolean = () => true,
): Promise<CatalogUpdate | undefined> {
  const list = async (signal: AbortSignal | undefined): Promise<CatalogUpdate | undefined> => {
    const last = (await readSources(store.documents))[keyOf(entry)];
    if (!isDue(last)) return undefined;
    const [startedAt, before] = [Date.now(), byId(await store.catalog({ signal }))];
    const made = await attempt(entry, { ...options, signal, cacheDir: store.listingCache });
    const times = { startedAt, listedAt: Date.now() };
    const state = { ...made.state, ...times, listedFor: JSON.stringify(entry), served: last?.wanted };
    const ask: FromList<ListingAttempt[]> = (_, now) => [
      { entry, state, listing: made.listing && keepingPrivate(made.listing, before, now) },
    ];
    return updateCatalog(store, ask, { ...options, signal });
  };
  return queue.run(keyOf(entry), (release) => {
    const timer = setTimeout(release, STALL_MS);
    return store.listing(keyOf(entry), options, list).finally(() => clearTimeout(timer));
  });
}
