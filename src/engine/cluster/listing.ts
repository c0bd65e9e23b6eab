// Which repositories a cluster has. Names must not clash, so one process at a time decides that, under a lease of its own.
import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Change, ClusterCatalog } from "../../cluster/catalog/catalog.ts";
import { Lease, removed } from "../../cluster/catalog/lease.ts";
import { type RepositoryRecord, tagOf } from "../../cluster/catalog/record.ts";
import { sweep } from "../../cluster/write/sweep.ts";
import type { CallOptions } from "../../model/view.ts";
import type { Known } from "../repositories/catalog.ts";
import { type Selection, type Selector, type Survey, survey } from "../repositories/survey.ts";
import type { SyncOptions } from "../repositories/sync.ts";

/** A record that no repository has. */
const LISTING = tagOf("");
export const POLL_MS = 200;
const NOTICEABLE_POLLS = 10;

type Catalog = ClusterCatalog<Known>;
export type Listing = Survey & { readonly selection: Selection };

/** Without what indexers note, which a listing must not overwrite. */
function describedOf(known: Known | undefined): unknown {
  const { refs, syncedAt, problem, ...described } = known ?? {};
  return JSON.parse(JSON.stringify({ ...described, problem: known?.isUnreachable && problem }));
}

/** Only if nobody else has changed it since, as one who stalled may have lost the lease. */
function redescribed(before: Known | undefined, now: Known): Change<Known> {
  return ({ known }) => {
    if (!isDeepStrictEqual(describedOf(known), describedOf(before))) return undefined;
    const problem = now.isUnreachable || known?.isUnreachable ? now.problem : known?.problem;
    return { known: { ...now, refs: known?.refs, syncedAt: known?.syncedAt, problem } };
  };
}

async function remove(catalog: Catalog, ids: readonly string[], signal: AbortSignal | undefined): Promise<void> {
  await catalog.changeAll(
    ids.map((id) => [tagOf(id), removed<Known>]),
    { signal },
  );
  for (const id of ids) await sweep(catalog, tagOf(id), signal);
}

async function relist(catalog: Catalog, select: Selector, options: SyncOptions): Promise<Listing> {
  const { signal } = options;
  // Whoever had the lease before may have been killed before its refresh.
  await catalog.cluster.refresh("repositories", { signal });
  const known = await catalog.current({ signal, withTimes: true });
  const selection = await select(known);
  const surveyed = await survey(known, selection, options);
  const changes = [...surveyed.catalog].flatMap(([id, now]): [string, Change<Known>][] => {
    const before = surveyed.before.get(id);
    return isDeepStrictEqual(describedOf(before), describedOf(now)) ? [] : [[tagOf(id), redescribed(before, now)]];
  });
  await catalog.changeAll(changes, { signal });
  await remove(catalog, surveyed.pruned, signal);
  return { ...surveyed, selection };
}

async function holding<T>(
  lease: Lease<Known>,
  signal: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
  changes = {},
): Promise<T> {
  try {
    return await work(signal ? AbortSignal.any([signal, lease.lost]) : lease.lost);
  } finally {
    // The next in line takes it when it has run out.
    await lease.release(() => changes, "reading").catch(() => {});
  }
}

async function inTurn<T>(
  catalog: Catalog,
  options: CallOptions,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  for (let polls = 0; ; polls++) {
    const lease = await Lease.take(catalog, LISTING, () => true, options.signal);
    if (lease) return holding(lease, options.signal, work);
    if (polls === NOTICEABLE_POLLS) options.onNotice?.("waiting for another dowse, which is listing the repositories");
    await setTimeout(POLL_MS);
  }
}

/** Asks the selected sources which repositories they have, and notes that in the catalog. */
export const listNow = (catalog: Catalog, select: Selector, options: SyncOptions): Promise<Listing> =>
  inTurn(catalog, options, (signal) => relist(catalog, select, { ...options, signal }));

/** The same, unless an indexer is at it, or has listed this `state` of the list within `everyMs`. */
export async function listIfDue(
  catalog: Catalog,
  selection: Selection,
  everyMs: number,
  state: string,
  options: SyncOptions,
): Promise<Listing | undefined> {
  const isDue = ({ triedAt = 0, served }: RepositoryRecord<Known>): boolean =>
    triedAt + everyMs <= Date.now() || served !== state;
  const lease = await Lease.take(catalog, LISTING, isDue, options.signal);
  const work = (signal: AbortSignal): Promise<Listing> =>
    relist(catalog, async () => selection, { ...options, signal });
  return lease && holding(lease, options.signal, work, { triedAt: Date.now(), served: state });
}

/** Removes repositories with all their text, and gives their names. */
export function unlist(
  catalog: Catalog,
  isUnwanted: (known: Known) => boolean,
  options: CallOptions,
): Promise<string[]> {
  return inTurn(catalog, options, async (signal) => {
    const unwanted = (await catalog.current({ signal })).filter(isUnwanted);
    await remove(
      catalog,
      unwanted.map(({ id }) => id),
      signal,
    );
    return unwanted.map(({ name }) => name);
  });
}
