import { filesOf } from "../../search/named/extent.ts";
import { omissionsOf } from "../../search/page.ts";
import { comparePaths, rangeOfPath } from "../../text/paths.ts";
import { stateOf } from "../repositories/catalog.ts";
import type { ServedView } from "./served.ts";

/** How the repositories of a view fare. It says nothing of where they come from. */
export function repositoryStatus(view: ServedView) {
  const byName = new Map(view.named?.repositories.map((named) => [named.name, named]));
  const repositories = view.repositories.map(({ name, known, lead }) => ({
    name,
    url: known?.web?.webUrl,
    state: known ? stateOf(known) : "ok",
    problem: known?.problem,
    isFork: known?.isFork ?? false,
    isArchived: known?.isArchived ?? false,
    refs: byName.get(name)?.refs ?? [],
    files: filesOf(byName.get(name) ?? rangeOfPath(view.snapshot.rows.paths, lead.slice(0, -1)), view.scope),
    syncedAt: known?.syncedAt ? new Date(known.syncedAt).toISOString() : undefined,
  }));
  return { repositories: repositories.sort((a, b) => comparePaths(a.name, b.name)), omissions: omissionsOf(view) };
}
