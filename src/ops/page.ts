// What every kind of page shares.

import { DowseError } from "../base/errors.ts";
import { originOf } from "../corpus/rows.ts";
import type { Corpus } from "../model/corpus.ts";
import type { Hit, MatchKind, Snippet } from "../model/page.ts";
import { pathTableOf } from "./search/paths/path-table.ts";

/** An option that is a count, or 0 for all. */
export function countOf(name: string, value: number): number {
  if (Number.isInteger(value) && value >= 0) return value || Number.POSITIVE_INFINITY;
  throw new DowseError("bad-argument", `${name} must be a whole number, or 0 for all, not ${value}`);
}

/** Makes the hits of a corpus's rows. The link of each leads to its first snippet. */
export function hitMakerOf(corpus: Corpus): (row: number, match: MatchKind, snippets: readonly Snippet[]) => Hit {
  const paths = pathTableOf(corpus);
  return (row, match, snippets) => {
    const path = paths.pathOf(row);
    const hit = { repo: corpus.repositoryOf(row).name, path, language: paths.language.at(row), match, snippets };
    return Object.assign(hit, originOf(corpus, row, path, snippets[0]?.line));
  };
}
