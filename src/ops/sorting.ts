import { DowseError } from "../base/errors.ts";
import type { Corpus } from "../model/corpus.ts";
import { STAMP_WIDTH } from "../model/listing.ts";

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
