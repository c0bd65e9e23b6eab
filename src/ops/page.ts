// What every kind of page shares.
import { DowseError } from "../base/errors.ts";
import { namedOmissionsOf } from "../corpus/omissions.ts";
import { originOf } from "../corpus/origin.ts";
import type { Corpus } from "../model/corpus.ts";
import type { Hit, MatchKind, Omission, Snippet } from "../model/page.ts";
import { pathTableOf } from "./search/paths/path-table.ts";

/** An option that is a count, or 0 for all. */
export function countOf(name: string, value: number): number {
  if (Number.isInteger(value) && value >= 0) return value || Number.POSITIVE_INFINITY;
  throw new DowseError("bad-argument", `${name} must be a whole number, or 0 for all, not ${value}`);
}

/** What the index lacks of a view's directory. */
export function omissionsOf(view: Corpus): Omission[] {
  const { snapshot, prefix, named } = view;
  if (named) return namedOmissionsOf(view, named);
  return snapshot.rows.omissions.flatMap(({ path, reason }) => {
    if (`${path}/`.startsWith(prefix)) return { path: path.slice(prefix.length) || ".", reason };
    // Without git's answer, tracked files may be missing from any directory.
    return path === ".git" ? { path: ".", reason } : [];
  });
}

/** Makes the hits of a view's rows. The link of each leads to its first snippet. */
export function hitMakerOf(view: Corpus): (row: number, match: MatchKind, snippets: readonly Snippet[]) => Hit {
  const { named, snapshot } = view;
  const paths = pathTableOf(view);
  return (row, match, snippets) => {
    const path = paths.pathOf(row);
    const hit = { repo: snapshot.rows.repository(row), path, language: paths.language.at(row), match, snippets };
    return named ? Object.assign(hit, originOf(named, row, path, snippets[0]?.line)) : hit;
  };
}
