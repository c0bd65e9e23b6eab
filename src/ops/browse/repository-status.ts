import { filesOf, omissionsOf } from "../../corpus/rows.ts";
import { ALL_REPOSITORIES } from "../../corpus/sync/sync-status.ts";
import type { Corpus } from "../../model/corpus.ts";
import type { Omission } from "../../model/page.ts";
import type { RepositoryInfo, SyncFreshness, SyncState } from "../../model/repositories.ts";
import { comparePaths } from "../../text/paths.ts";

/** The cause may name any repository. */
const UNSTORED_FAILURE = "the server cannot sync it now; an administrator sees why";

export interface StatusOptions {
  /** For administrators: the answer also tells of errors, which may concern any repository. */
  readonly withErrors?: boolean;
  /** What only the syncing process knows: its times, and failures that it could not store. */
  readonly syncing?: SyncState;
}

export interface RepositoriesStatus {
  /** By name. A directory has no `refs`, and no `syncedAt`, as it is always fresh. */
  readonly repositories: readonly Omit<RepositoryInfo, "source">[];
  /** What could not be indexed in them. */
  readonly omissions: readonly Omission[];
  readonly sync?: SyncState;
}

/** How the repositories of a corpus fare. */
export async function repositoryStatus(
  corpus: Corpus,
  { withErrors, syncing = { isRunning: false, errors: [] } }: StatusOptions,
  signal: AbortSignal | undefined,
): Promise<RepositoriesStatus> {
  const status = await corpus.syncStatus({ signal });
  const failed = new Set(syncing.errors.map(({ name }) => name));
  const repositories = corpus.repositories.map((repository) => {
    const { name, url, isFork, isArchived, refs } = repository;
    const stored: SyncFreshness = status?.freshnessOf(repository) ?? { state: "ok" };
    const hasFailed = !stored.problem && (failed.has(name) || failed.has(ALL_REPOSITORIES));
    const freshness: SyncFreshness = hasFailed ? { ...stored, state: "failed", problem: UNSTORED_FAILURE } : stored;
    return { name, url, ...freshness, isFork, isArchived, refs, files: filesOf(repository, corpus.scope) };
  });
  repositories.sort((a, b) => comparePaths(a.name, b.name));
  const answer = { repositories, omissions: omissionsOf(corpus) };
  if (!status || !withErrors) return answer;
  const stored = new Set(status.errors.map(({ name, reason }) => `${name} ${reason}`));
  const unstored = syncing.errors.filter(({ name, reason }) => !stored.has(`${name} ${reason}`));
  const isRunning = syncing.isRunning || repositories.some(({ syncingSince }) => syncingSince);
  return { ...answer, sync: { ...syncing, isRunning, errors: [...unstored, ...status.errors] } };
}
