import type { Corpus } from "../model/corpus.ts";
import type { Omission } from "../model/page.ts";
import type { NamedRows } from "../model/repositories.ts";
import { indexOfPath, isBelowAny } from "../text/paths.ts";
import { includes } from "./scopes.ts";

/** The path of the omission that stands for all repositories beyond a view's budget. */
export const CUT = ".";

/** The first row in scope that has this path, or -1. */
export function rowAt({ snapshot, scope }: Corpus, path: string): number {
  const { paths } = snapshot.rows;
  for (let row = indexOfPath(paths, path); paths[row] === path; row++) if (includes(scope, row)) return row;
  return -1;
}

/** What the index lacks of the listed repositories, less files that are out of scope. Paths start with the repository's name. */
export function namedOmissionsOf(view: Corpus, { repositories }: NamedRows): Omission[] {
  const { omissions, paths } = view.snapshot.rows;
  const cut = view.cut ? [{ path: CUT, reason: view.cut }] : [];
  if (omissions.length === 0) return cut;
  const names = new Set(repositories.map(({ name }) => name));
  const isLacked = ({ path }: Omission): boolean =>
    isBelowAny(path, names) && (indexOfPath(paths, path) < 0 || rowAt(view, path) >= 0);
  return [...cut, ...omissions.filter(isLacked)];
}
