import { filesOf, omissionsOf } from "../../corpus/rows.ts";
import type { Corpus } from "../../model/corpus.ts";
import type { SyncFreshness } from "../../model/repositories.ts";
import { comparePaths } from "../../text/paths.ts";

/** How the repositories of a corpus fare. Only `withErrors`, which is for administrators, does it tell of anything else. */
export async function repositoryStatus(corpus: Corpus, { withErrors }: { withErrors?: boolean }, signal: AbortSignal) {
  const status = await corpus.syncStatus({ signal });
  const repositories = corpus.repositories.map((repository) => {
    const { name, url, isFork, isArchived, refs } = repository;
    const freshness: SyncFreshness = status?.freshnessOf(repository) ?? { state: "ok" };
    return { name, url, ...freshness, isFork, isArchived, refs, files: filesOf(repository, corpus.scope) };
  });
  const isRunning = repositories.some(({ syncingSince }) => syncingSince);
  return {
    repositories: repositories.sort((a, b) => comparePaths(a.name, b.name)),
    omissions: omissionsOf(corpus),
    sync: status && withErrors ? { isRunning, errors: status.errors } : undefined,
  };
}
