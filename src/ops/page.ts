// What every page of hits shares: its options, order, cursor and facets.

import { crc32 } from "node:zlib";
import { DowseError } from "../base/errors.ts";
import type { ScopeOptions } from "../corpus/branches.ts";
import { omissionsOf, organizationOf, originOf, remotenessOf } from "../corpus/rows.ts";
import type { CallOptions, Corpus } from "../model/corpus.ts";
import { STAMP_WIDTH } from "../model/listing.ts";
import type { Correction, Facets, FacetValue, Hit, MatchKind, Omission, Page, Snippet, Sort } from "../model/page.ts";
import { SORTS } from "../model/page.ts";
import { type Column, pathTableOf } from "./search/paths/path-table.ts";

export interface SortOptions {
  /** `date` puts the newest files first, and `size` the largest. Typo matches still come last. Default: `relevance`. */
  readonly sort?: Sort;
}

export interface PageOptions extends ScopeOptions, SortOptions, Pick<CallOptions, "signal" | "onNotice" | "audience"> {
  /** The most hits on the page, or 0 for all. By default 20 for a search, and otherwise all. */
  readonly limit?: number;
  /** The `next` of the previous page of the same question. */
  readonly cursor?: string | null;
  /** No other styles, no typos and no nearest names. */
  readonly exact?: boolean;
}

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

const CURSOR_BYTES = 8;

/**
 * The positions of a page's hits among all, and the cursor of the following page. A cursor is the count of hits before its
 * page, with a checksum of that count and of the question. `subject` has what tells it from others with the same options.
 */
export function pageRangeOf({ root, prefix }: Corpus, subject: readonly unknown[], options: PageOptions) {
  const { limit = 0, cursor, exact = false, sort = "relevance", where = "", branches = [] } = options;
  const question = JSON.stringify([subject, root, prefix, exact, sort, where, branches]);
  const cursorAt = (offset: number): string => {
    const bytes = Buffer.alloc(CURSOR_BYTES);
    bytes.writeUInt32LE(crc32(`${offset} ${question}`), 0);
    bytes.writeUInt32LE(offset, 4);
    return bytes.toString("hex");
  };
  const given = Buffer.from(cursor ?? "", "hex");
  const start = given.length === CURSOR_BYTES ? given.readUInt32LE(4) : 0;
  if (cursor && cursor !== cursorAt(start))
    throw new DowseError("bad-argument", "the cursor is not one of this search; repeat the search without it");
  const end = start + countOf("limit", limit);
  return { start, end, next: (hasMore: boolean): string | null => (hasMore ? cursorAt(end) : null) };
}

/** All files of an answer of `def`, `refs` or `match`, which find them first and then read snippets for one page. */
interface RankedFiles {
  /** As for `pageRangeOf`. */
  readonly subject: readonly unknown[];
  readonly query: string;
  readonly match?: MatchKind;
  readonly corrections?: readonly Correction[];
  readonly omissions: readonly Omission[];
  /** The files found, each with numbers by which it is ordered, the lower first. */
  readonly ranks: ReadonlyMap<number, readonly number[]>;
  snippetsOf(rows: readonly number[]): Promise<ReadonlyMap<number, readonly Snippet[]>>;
}

export async function pageOf(corpus: Corpus, options: PageOptions, files: RankedFiles): Promise<Page> {
  const { subject, query, match = "word", corrections = [], ranks } = files;
  const { start, end, next } = pageRangeOf(corpus, subject, options);
  const keyOf = sortKeyOf(corpus, options);
  const ordered = Array.from(
    ranks,
    ([row, rank]) => [row, keyOf ? [-keyOf(row)] : [...rank, remotenessOf(corpus.repositoryOf(row))]] as const,
  ).sort(([a, first], [b, second]) => compareRanks(first, second) || a - b);
  const rows = ordered.slice(start, end).map(([row]) => row);
  const snippets = await files.snippetsOf(rows);
  const hitAt = hitMakerOf(corpus);
  const { size } = ranks;
  return {
    query,
    total: match === "typo" ? { direct: 0, typo: size } : { direct: size, typo: size > 0 || options.exact ? null : 0 },
    corrections,
    hits: rows.map((row) => hitAt(row, match, snippets.get(row) ?? [])),
    facets: facetsOf(corpus, Uint32Array.from(ranks.keys()).sort()),
    omissions: [...omissionsOf(corpus), ...files.omissions],
    next: next(end < size),
  };
}

const FACET_VALUES = 20;

/** Puts a value in its place among those with the most files, if it is one of them. */
function offer(top: FacetValue[], value: string | null, files: number): void {
  if (!value) return;
  let at = top.length;
  while (at > 0 && (top[at - 1].files < files || (top[at - 1].files === files && top[at - 1].value > value))) at--;
  if (at === FACET_VALUES) return;
  top.splice(at, 0, { value, files });
  if (top.length > FACET_VALUES) top.pop();
}

function ofColumn(column: Column<string> | Column<string | null>, hits: Uint32Array): FacetValue[] {
  const counts = new Uint32Array(column.values.length + hits.length);
  const seen: number[] = [];
  for (let i = 0; i < hits.length; i++) {
    const id = column.idOf(hits[i]);
    if (counts[id]++ === 0) seen.push(id);
  }
  const top: FacetValue[] = [];
  for (const id of seen) offer(top, column.values[id], counts[id]);
  return top;
}

/** Adds up the counts of equal values. */
export function summed(counts: Iterable<readonly [string, number]>): Map<string, number> {
  const sums = new Map<string, number>();
  for (const [value, files] of counts) sums.set(value, (sums.get(value) ?? 0) + files);
  return sums;
}

function ofCounts(counts: Iterable<readonly [string, number]>): FacetValue[] {
  const top: FacetValue[] = [];
  for (const [value, files] of summed(counts)) offer(top, value, files);
  return top;
}

/** A repository's rows lie together, so hits are counted in runs. */
function repositoryRuns({ repositoryOf }: Corpus, hits: Uint32Array): [string, number][] {
  const runs: [string, number][] = [];
  for (let i = 0; i < hits.length; i++) {
    const repository = repositoryOf(hits[i]).name;
    const last = runs.at(-1);
    if (last?.[0] === repository) last[1]++;
    else runs.push([repository, 1]);
  }
  return runs;
}

export function facetsOf(corpus: Corpus, hits: Uint32Array): Facets {
  const paths = pathTableOf(corpus);
  const runs = repositoryRuns(corpus, hits);
  return {
    repo: ofCounts(runs),
    org: ofCounts(runs.map(([repository, files]) => [organizationOf(repository), files])),
    language: ofColumn(paths.language, hits),
    filename: ofColumn(paths.filename, hits),
    directory: ofColumn(paths.directory, hits),
  };
}
