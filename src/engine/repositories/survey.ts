// The first half of a sync, whatever the store: which repositories there are now, and which of them are asked for.
import type { Credentials } from "../../sources/git/url.ts";
import type { Described, Known } from "./catalog.ts";
import { discover } from "./discovery.ts";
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
  // The repositories of an entry that cannot be listed stay as they are.
  const yields = new Map<string, Described[]>();
  for (const entry of asked.filter((one) => !selection.isElsewhere?.(one))) {
    try {
      yields.set(keyOf(entry), await discover(entry, { ...options, env: options.env ?? process.env, credentials }));
    } catch (error) {
      results.push({
        name: nameOf(entry) ?? sourceOf(entry),
        outcome: "failed",
        reason: problemOf(error, options.signal),
      });
    }
  }
  const listed = new Set(entries.map(keyOf));
  const { catalog, reachable, refused } = reconcile(known, yields, listed);
  for (const refusal of refused) results.push({ ...refusal, outcome: "failed" });
  // One that was renamed since the last sync still answers to the name by which it was asked for.
  const wanted = name === undefined ? undefined : new Set(named([...known, ...reachable], name).map(({ id }) => id));
  const before = new Map(known.map((repository) => [repository.id, repository]));
  for (const { id } of reachable) {
    const last = before.get(id);
    catalog.set(id, { ...(catalog.get(id) as Known), problem: last?.isUnreachable ? undefined : last?.problem });
  }
  // One whose entry could not be listed now may be back, for all that is known.
  const isWhole = name !== undefined || asked === entries;
  const isConcerned = ({ entry }: Known): boolean => yields.has(entry) || (isWhole && !listed.has(entry));
  const all = [...catalog.values()].filter((one) => one.isUnreachable && isConcerned(one));
  const unreachable = name === undefined ? all : named(all, name);
  for (const one of unreachable)
    results.push({ name: one.name, outcome: options.prune ? "removed" : "unreachable", reason: one.problem });
  return {
    before,
    catalog,
    chosen: reachable.filter(({ id }) => wanted?.has(id) ?? true),
    pruned: options.prune ? unreachable.map(({ id }) => id) : [],
    results,
  };
}
