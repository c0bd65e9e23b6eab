import type { Omission } from "../../model/page.ts";
import type { NamedRows } from "../../model/repositories.ts";
import type { View } from "../../model/view.ts";
import { indexOfPath } from "../../text/paths.ts";
import { includes } from "../scopes.ts";

/** The first row in scope that has this path, or -1. */
export function rowAt({ snapshot, scope }: View, path: string): number {
  const { paths } = snapshot.rows;
  for (let row = indexOfPath(paths, path); paths[row] === path; row++) if (includes(scope, row)) return row;
  return -1;
}

/** What the index lacks of the listed repositories, less files that are out of scope. Paths start with the repository's name. */
export function namedOmissionsOf(view: View, { repositories }: NamedRows): Omission[] {
  const { omissions, paths } = view.snapshot.rows;
  if (omissions.length === 0) return [];
  const names = new Set(repositories.map(({ name }) => name));
  const isListed = (path: string): boolean =>
    names.has(path) || (path.includes("/") && isListed(path.slice(0, path.lastIndexOf("/"))));
  return omissions.filter(({ path }) => isListed(path) && (indexOfPath(paths, path) < 0 || rowAt(view, path) >= 0));
}
