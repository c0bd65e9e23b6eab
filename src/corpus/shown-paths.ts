// Answers show a path after its repository's name, and people and agents paste it back as they see it.

import type { Corpus } from "../model/corpus.ts";
import { type RepositoryFilter, repositoriesNamed } from "../model/repository-filter.ts";
import type { Scope } from "../model/store.ts";
import type { WalkOptions } from "../sources/options.ts";
import { isWithin, rangeOfPath } from "../text/paths.ts";
import { isEmpty } from "./scopes.ts";

/** Whether a repository has a file or directory at a path. */
export type Holds = (path: string) => boolean;

/**
 * What follows a repository's name in a path or glob that starts with it. Undefined if it does not, or if the repository
 * itself has such a path, as `requests/` has `requests/api.py`.
 */
function afterName(name: string, typed: string, holds: Holds): string | undefined {
  const text = typed.replace(/^\.?\//, "");
  if (!text.startsWith(`${name}/`)) return undefined;
  return holds(text.replace(/\/[^/]*[*?[{].*|\/$/s, "")) ? undefined : text.slice(name.length + 1);
}

/** For the repository whose rows' paths start with `lead`. */
export const holdsBelow =
  ({ snapshot }: Corpus, lead: string): Holds =>
  (path) =>
    !isEmpty(rangeOfPath(snapshot.rows.paths, lead + path));

/** The repository whose name a path starts with. */
export const repositoryOfPath = (path: string): RepositoryFilter =>
  repositoriesNamed((name) => isWithin(path.replace(/^\.?\//, ""), name));

/** For each repository whose name a path or glob starts with: what follows the name, and the rows to hold that against. */
export function shownReadings(corpus: Corpus, typed: string): { rest: string; rows: Scope }[] {
  const { scope, prefix, repositories, showsNames } = corpus;
  if (!showsNames || !typed.includes("/") || isEmpty(scope)) return [];
  return repositories.flatMap(({ name, lead, start, end }) => {
    const rest = afterName(name, typed, holdsBelow(corpus, lead + prefix));
    const rows = { ...scope, start: Math.max(start, scope.start), end: Math.min(end, scope.end) };
    return rest === undefined ? [] : { rest, rows };
  });
}

/** The options of a walk for one repository, with each glob that starts with its name anchored at its root instead. */
export function walkIn(name: string, options: WalkOptions, holds: Holds): WalkOptions {
  const globs = options.globs?.map((given) => {
    const sign = given.glob.startsWith("!") ? "!" : "";
    const rest = afterName(name, given.glob.slice(sign.length), holds);
    return rest === undefined ? given : { ...given, glob: `${sign}/${rest || "**"}` };
  });
  return globs?.some((glob, i) => glob !== options.globs?.[i]) ? { ...options, globs } : options;
}
