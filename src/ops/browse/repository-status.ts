import { filesOf } from "../../corpus/extent.ts";
import type { ServedView } from "../../corpus/served.ts";
import { comparePaths, rangeOfPath } from "../../text/paths.ts";
import { omissionsOf } from "../page.ts";

/** How the repositories of a view fare. Only `withErrors`, which is for administrators, does it tell of anything else. */
export async function repositoryStatus(
  view: ServedView,
  { withErrors }: { withErrors?: boolean },
  signal: AbortSignal,
) {
  const byName = new Map(view.named?.repositories.map((named) => [named.name, named]));
  const status = await view.syncStatus?.({ signal });
  // A view is kept for as long as its rows are, so its own times may be old.
  const latest = new Map(status?.catalog.map((known) => [known.id, known]));
  const repositories = view.repositories.map(({ id, name, known, lead }) => ({
    name,
    url: known?.web?.webUrl,
    ...(known && status ? status.of(latest.get(id) ?? known) : { state: "ok" as const, syncingSince: undefined }),
    isFork: known?.isFork ?? false,
    isArchived: known?.isArchived ?? false,
    refs: byName.get(name)?.refs ?? [],
    files: filesOf(byName.get(name) ?? rangeOfPath(view.snapshot.rows.paths, lead.slice(0, -1)), view.scope),
  }));
  const isRunning = repositories.some(({ syncingSince }) => syncingSince);
  return {
    repositories: repositories.sort((a, b) => comparePaths(a.name, b.name)),
    omissions: omissionsOf(view),
    sync: status && withErrors ? { isRunning, errors: status.errors } : undefined,
  };
}
