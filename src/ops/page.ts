// What every kind of page shares.
import { DowseError } from "../base/errors.ts";
import { originOf } from "../corpus/rows.ts";
import type { Corpus } from "../model/corpus.ts";
import { STAMP_WIDTH } from "../model/listing.ts";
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

export const SORTS = ["relevance", "date", "size"] as const;
export type Sort = (typeof SORTS)[number];

export interface SortOptions {
  /** `date` puts the newest files first, and `size` the largest. Typo matches still come last. Default: `relevance`. */
  readonly sort?: Sort;
}

/** The time of a file's last commit, or else of its last change on disk. */
export const dateOf = ({ lastCommitOf, listing }: Corpus, row: number): number =>
  lastCommitOf(row)?.date || listing.stamps[row * STAMP_WIDTH + 1];

/** What rows are ordered by, the greatest first. Undefined for relevance. */
export function sortKeyOf(corpus: Corpus, { sort = "relevance" }: SortOptions): ((row: number) => number) | undefined {
  if (sort === "relevance") return undefined;
  if (sort === "date") return (row) => dateOf(corpus, row);
  if (sort === "size") return (row) => corpus.listing.stamps[row * STAMP_WIDTH];
  throw new DowseError("bad-argument", `sort must be one of ${SORTS.join(", ")}, not ${sort}`);
}

/** Orders lists of numbers by the first that differs, the lower first. */
export const compareRanks = (a: readonly number[], b: readonly number[]): number =>
  a.reduce((order, rank, i) => order || rank - b[i], 0);
