// How fresh each repository is, and why it is not. It is read from the store, so every process tells the same.

import { DowseError } from "../../base/errors.ts";
import type { CallOptions, HeldCorpus } from "../../model/corpus.ts";
import type { SyncFreshness, SyncState } from "../../model/repositories.ts";
import type { RepositoryRecord } from "./catalog.ts";
import { type Entry, keyOf, labelOf } from "./entries.ts";
import { STALL_MS } from "./fetching.ts";
import { readList } from "./list-file.ts";
import { readSources } from "./source-states.ts";
import type { NamedRows, NamedStore } from "./store.ts";
import { requiredList } from "./survey.ts";

export const ALL_REPOSITORIES = "all repositories";
/** The mistake itself may name any repository. */
const BAD_LIST = "nothing is synced, as the list of repositories has a mistake or is missing; ask an administrator";
const NEGLECTED_MS = 60_000;
const NO_INDEXER = "a change has waited for an indexer for over a minute; check that one is running";

export interface SyncStatus {
  readonly catalog: readonly RepositoryRecord[];
  /** It names no other repository. */
  of(repository: RepositoryRecord): SyncFreshness;
  /** Why an entry has no repositories, if it has failed. */
  problemOf(entry: Entry): string | undefined;
  /** For administrators. */
  readonly errors: SyncState["errors"];
}

const isoOf = (time: number | undefined): string | undefined => (time ? new Date(time).toISOString() : undefined);

async function entriesOf(
  store: NamedStore,
  catalog: readonly RepositoryRecord[],
): Promise<readonly Entry[] | DowseError> {
  try {
    return catalog.length > 0 ? await requiredList(store, true) : ((await readList(store.documents)) ?? []);
  } catch (error) {
    if (error instanceof DowseError) return error;
    throw error;
  }
}

export async function syncStatusOf(store: NamedStore, options: CallOptions): Promise<SyncStatus> {
  // In this order, a sync that ends meanwhile is seen as running or as done.
  const activityOf = await store.activity(options);
  const catalog = await store.catalog(options);
  const [entries, sources] = await Promise.all([entriesOf(store, catalog), readSources(store.documents)]);
  const errorsOf = (entry: Entry): SyncState["errors"] => {
    const { failure, problems = [] } = sources[keyOf(entry)] ?? {};
    return failure ? [{ name: labelOf(entry), reason: failure }, ...problems] : problems;
  };
  const isBad = entries instanceof DowseError;
  const ownProblemOf = (known: RepositoryRecord): string | undefined => {
    const { requestedAt = Number.POSITIVE_INFINITY } = activityOf(known) ?? {};
    return known.problem ?? (!isBad && Date.now() - requestedAt > NEGLECTED_MS ? NO_INDEXER : undefined);
  };
  return {
    catalog,
    of(known) {
      const { entry, isUnreachable, syncedAt } = known;
      const since = activityOf(known)?.startedAt;
      const problem = ownProblemOf(known) ?? (isBad ? BAD_LIST : sources[entry]?.failure);
      const isSlow = since !== undefined && Date.now() - since >= STALL_MS;
      const state = isUnreachable
        ? "unreachable"
        : problem
          ? "failed"
          : isSlow
            ? "syncing"
            : syncedAt
              ? "ok"
              : "pending";
      return { state, problem, syncedAt: isoOf(syncedAt), syncingSince: isoOf(since) };
    },
    problemOf: (entry) => errorsOf(entry)[0]?.reason,
    errors: [
      ...(isBad ? [{ name: ALL_REPOSITORIES, reason: entries.message }] : entries.flatMap(errorsOf)),
      ...catalog.flatMap((known) => {
        const reason = !known.isUnreachable && ownProblemOf(known);
        return reason ? { name: known.name, reason } : [];
      }),
    ],
  };
}

/** Completes a store's rows with what is asked of the store only now and then. */
export function namedCorpus(store: NamedStore, { catalog, ...rows }: NamedRows): HeldCorpus {
  return {
    ...rows,
    root: "",
    prefix: "",
    showsNames: true,
    historyOf({ id }) {
      const record = catalog.find((one) => one.id === id) as RepositoryRecord;
      return record.kind === "git"
        ? { kind: "clone", path: store.cloneOf(record) }
        : { kind: "directory", path: record.location };
    },
    async syncStatus(options) {
      const status = await syncStatusOf(store, options);
      // Rows are kept for as long as they do not change, so the times in their own catalog may be old.
      const latest = new Map([...catalog, ...status.catalog].map((record) => [record.id, record]));
      return { errors: status.errors, freshnessOf: ({ id }) => status.of(latest.get(id) as RepositoryRecord) };
    },
  };
}
