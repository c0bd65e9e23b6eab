import { omissionsOf } from "../../search/page.ts";
import { countIn } from "../../search/scopes.ts";
import { comparePaths, rangeOfPath } from "../../text/paths.ts";
import { stateOf } from "../repositories/catalog.ts";
import type { ServedView } from "./served.ts";

/** How the repositories of a view fare. It says nothing of where they come from. */
export function repositoryStatus(view: ServedView) {
  const refs = new Map(view.named?.repositories.map((named) => [named.name, named.refs]));
  const repositories = view.repositories.map(({ name, known, lead }) => ({
    name,
    url: known?.web?.webUrl,
    state: known ? stateOf(known) : "ok",
    problem: known?.problem,
    isFork: known?.isFork ?? false,
    isArchived: known?.isArchived ?? false,
    refs: refs.get(name) ?? [],
    files: countIn(view.scope, rangeOfPath(view.snapshot.rows.paths, lead.slice(0, -1))),
    syncedAt: known?.syncedAt ? new Date(known.syncedAt).toISOString() : undefined,
  }));
  return { repositories: repositories.sort((a, b) => comparePaths(a.name, b.name)), omissions: omissionsOf(view) };
}
