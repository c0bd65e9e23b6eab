// The first half of a sync, whatever the store: which repositories there are now, and which of them are asked for.
import type { Credentials } from "../../sources/git/url.ts";
import { UnknownOwner } from "../../sources/hosts/list.ts";
import type { Described, Known } from "./catalog.ts";
import { discover, type Listing } from "./discovery.ts";
import { type Entry, keyOf, nameOf, sourceOf } from "./entries.ts";
import { problemOf } from "./indexing.ts";
import { named, reconcile } from "./reconcile.ts";
import type { SyncOptions, SyncResult } from "./sync.ts";

/** What is to be synced. */
export interface Selection {
  readonly entries: readonly Entry[];
  /** Only these entries are asked, and of their repositories only those of this name or below it are fetched. */
  readonly asked: readonly Entry[];
  /** Those of the asked that only another machine can list. Their repositories stay as they are. */
  readonly isElsewhere?: (entry: Entry) => boolean;
  readonly name?: string;
  /** A secret that was typed with the one asked entry's URL. */
  readonly credentials?: Credentials;
}

export type Selector = (catalog: readonly Known[]) => Promise<Selection>;

export interface Survey {
  /** By id: as they were, and as they are now. Those that are reachable stay as they fared last. */
  readonly before: ReadonlyMap<string, Known>;
  readonly catalog: Map<string, Known>;
  /** Those to fetch and index. */
  readonly chosen: readonly Described[];
  /** The ids of the unreachable ones that are to be removed. */
  readonly pruned: readonly string[];
  /** Of sources that could not be listed, of names that are taken, and of unreachable repositories. */
  readonly results: SyncResult[];
}

export async function survey(known: readonly Known[], selection: Selection, options: SyncOptions): Promise<Survey> {
  const { entries, asked, name, credentials } = selection;
  const results: SyncResult[] = [];
  // The repositories of an entry that cannot be listed stay.
  const [listings, hidden] = [new Map<string, Listing>(), new Set<string>()];
  for (const entry of asked.filter((one) => !selection.isElsewhere?.(one))) {
    try {
      listings.set(keyOf(entry), await discover(entry, { ...options, env: options.env ?? process.env, credentials }));
    } catch (error) {
      const reason = problemOf(error, options.signal);
      results.push({ name: nameOf(entry) ?? sourceOf(entry), outcome: "failed", reason });
      if (error instanceof UnknownOwner) hidden.add(keyOf(entry));
    }
  }
  // An owner that the host does not show has nothing that anybody may read.
  const present = known.map((one) => (one.isPublic && hidden.has(one.entry) ? { ...one, isPublic: false } : one));
  const { catalog, reachable, unlisted, prunable, refused } = reconcile(present, entries, listings);
  for (const { name, reason } of refused) results.push({ name, reason, outcome: "failed" });
  if (unlisted.length > 0)
    options.onNotice?.(
      `the listing had no access to private repositories, so ${unlisted.length} that it lacks are kept`,
    );
  // One that was renamed since the last sync still answers to the name by which it was asked for.
  const wanted = name === undefined ? undefined : new Set(named([...known, ...reachable], name).map(({ id }) => id));
  const isWhole = name !== undefined || asked === entries;
  const isConcerned = ({ id, entry }: Known): boolean => listings.has(entry) || (isWhole && prunable.has(id));
  const all = [...catalog.values()].filter((one) => one.isUnreachable && isConcerned(one));
  const unreachable = name === undefined ? all : named(all, name);
  const isPruned = ({ id }: Known): boolean => !!options.prune && prunable.has(id);
  for (const one of unreachable)
    results.push({ name: one.name, outcome: isPruned(one) ? "removed" : "unreachable", reason: one.problem });
  return {
    before: new Map(known.map((repository) => [repository.id, repository])),
    catalog,
    chosen: [...reachable, ...unlisted].filter(({ id }) => wanted?.has(id) ?? true),
    pruned: unreachable.filter(isPruned).map(({ id }) => id),
    results,
  };
}
