// Which repositories a cluster has. Names must not clash, so one process at a time decides that, under a lease of its own.
import { setTimeout } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { CallOptions } from "../../model/corpus.ts";
import type { ClusterCatalog, DocumentUpdate } from "../../store/opensearch/catalog/catalog.ts";
import { Lease, removed } from "../../store/opensearch/catalog/lease.ts";
import { tagOf } from "../../store/opensearch/catalog/record.ts";
import { sweep } from "../../store/opensearch/write/sweep.ts";
import type { RepositoryRecord } from "../repositories/catalog.ts";
import type { CatalogRevision } from "../repositories/store.ts";

const POLL_MS = 200;
const NOTICEABLE_POLLS = 10;

type Catalog = ClusterCatalog<RepositoryRecord>;

/** A record without the fields that indexers write, which a listing must not overwrite. */
function describedOf(known: RepositoryRecord | undefined): unknown {
  const { refs, syncedAt, problem, awaitsListing, ...described } = known ?? {};
  return JSON.parse(JSON.stringify({ ...described, problem: known?.isUnreachable && problem }));
}

/** Changes a description only if nobody else has since, as a process that stalled may have lost the lease. */
function redescribed(before: RepositoryRecord | undefined, now: RepositoryRecord): DocumentUpdate<RepositoryRecord> {
  return ({ known }) => {
    if (!isDeepStrictEqual(describedOf(known), describedOf(before))) return undefined;
    const problem = now.isUnreachable || known?.isUnreachable ? now.problem : known?.problem;
    return {
      known: { ...now, refs: known?.refs, syncedAt: known?.syncedAt, problem, awaitsListing: known?.awaitsListing },
    };
  };
}

/** Runs `work` under the lease for listing a source, or without one under the lease for all names. Each is a record of its own. */
export async function underLease<T>(
  catalog: Catalog,
  source: string | undefined,
  { signal, onNotice }: CallOptions,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  for (let polls = 0; ; polls++) {
    const lease = await Lease.take(catalog, tagOf(source ? `listing ${source}` : ""), () => true, signal);
    if (lease) {
      try {
        return await work(signal ? AbortSignal.any([signal, lease.lost]) : lease.lost);
      } finally {
        // The next in line takes it when it has run out.
        await lease.release(() => ({}), "reading").catch(() => {});
      }
    }
    if (polls === NOTICEABLE_POLLS)
      onNotice?.(`waiting for another dowse, which is listing ${source ?? "the repositories"}`);
    await setTimeout(POLL_MS);
  }
}

export function revise<T extends CatalogRevision>(
  catalog: Catalog,
  decide: (records: readonly RepositoryRecord[]) => Promise<T>,
  options: CallOptions,
): Promise<T> {
  return underLease(catalog, undefined, options, async (signal) => {
    // Whoever had the lease before may have been killed before its refresh.
    await catalog.cluster.refresh("repositories", { signal });
    const records = await catalog.current({ signal, withTimes: true });
    const [revision, before] = [await decide(records), new Map(records.map((one) => [one.id, one]))];
    const changes = [...revision.catalog].flatMap(([id, now]): [string, DocumentUpdate<RepositoryRecord>][] => {
      const last = before.get(id);
      return isDeepStrictEqual(describedOf(last), describedOf(now)) ? [] : [[tagOf(id), redescribed(last, now)]];
    });
    await catalog.changeAll(changes, { signal });
    return revision;
  });
}

/** Removes repositories with all their text, and gives their names. */
export function unlist(
  catalog: Catalog,
  isUnwanted: (record: RepositoryRecord) => boolean,
  options: CallOptions,
): Promise<string[]> {
  return underLease(catalog, undefined, options, async (signal) => {
    const unwanted = (await catalog.current({ signal })).filter(isUnwanted);
    await catalog.changeAll(
      unwanted.map(({ id }) => [tagOf(id), removed<RepositoryRecord>]),
      { signal },
    );
    for (const { id } of unwanted) await sweep(catalog, tagOf(id), signal);
    return unwanted.map(({ name }) => name);
  });
}
