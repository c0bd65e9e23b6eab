// Works out the next catalog from the last one and from what the list's entries yield now.
import { DowseError } from "../../base/errors.ts";
import { comparePaths } from "../../text/paths.ts";
import { byId, type RepositoryDescription, type RepositoryRecord } from "../repositories/catalog.ts";
import { keyOf, type ListEntry } from "../repositories/list/entries.ts";
import { filterOf, NO_TOKEN, refGlobsOf, type SourceListing } from "./discovery.ts";

interface Refusal {
  readonly entry: string;
  readonly name: string;
  readonly reason: string;
}

export interface Reconciliation {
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
export function reconcile(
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
export function withinName<T extends Pick<RepositoryDescription, "name">>(
  repositories: Iterable<T>,
  name: string,
): T[] {
  const wanted = `${name.toLowerCase().replace(/\/$/, "")}/`;
  return [...repositories].filter((repository) => `${repository.name.toLowerCase()}/`.startsWith(wanted));
}

export const unknownRepository = (name: string): DowseError =>
  new DowseError("not-found", `no repository is named ${name}; \`dowse repo list\` shows their names`);
