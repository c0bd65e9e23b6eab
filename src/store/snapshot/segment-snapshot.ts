import type { Pool } from "../../base/pool/pool.ts";
import type { Listing } from "../../model/listing.ts";
import { LONG_WORD_BYTES, type Plan } from "../../model/plan.ts";
import {
  type CandidateOptions,
  FileKind,
  type Lines,
  type Passages,
  type ReadOptions,
  type Rows,
  type Scope,
  type Snapshot,
  type Word,
} from "../../model/store.ts";
import { EditDistance } from "../../text/edit-distance.ts";
import { keyOf } from "../../text/words.ts";
import { expectIndexOf } from "../files/ring-cache.ts";
import { Narrowing } from "../lookup/narrowing.ts";
import { WordLookup } from "../lookup/word-lookup.ts";
import { NO_LINES, type Ranges } from "../postings/line-set.ts";
import type { Postings } from "../postings/postings.ts";
import { omissionsOf, type RowTable, updatedTable } from "../row-table.ts";
import type { Segment } from "../segment/segment.ts";
import { candidateFiles } from "./candidate-files.ts";
import { locate, Placement, relocate, type SegmentLike } from "./placement.ts";
import { readLines } from "./read-lines.ts";
import { linesOfRows, linesOfScope } from "./row-lines.ts";

// Words of all segments, as far as rows in scope hold them.

/** Few words start with a longer key, so all but the longest of them can be looked at in one go. */
const SHORT_KEY = 6;

/** A word's postings, by the position of their segment. */
type WordPostings = [spelling: string, postings: Postings[]];

/** `within` has each segment's lines that may be in scope. */
function find({ segments }: Placement, lookup: WordLookup, within: readonly Ranges[]): WordPostings[] {
  const found = new Map<string, Postings[]>();
  for (const [number, segment] of segments.entries()) {
    for (const { spelling, postings } of within[number].length > 0 ? lookup.find(segment) : []) {
      const all = found.get(spelling) ?? [];
      all[number] = postings;
      found.set(spelling, all);
    }
  }
  return [...found].sort(([a], [b]) => (a < b ? -1 : 1));
}

function linesOf(placement: Placement, postings: readonly Postings[], within: readonly Ranges[], scope: Scope): Lines {
  const ranges = within.map((lines, i) => postings[i]?.within(lines) ?? NO_LINES);
  return linesOfRows(placement, ranges, scope);
}

function wordsNear(placement: Placement, key: string, limit: number, scope: Scope): Word[] {
  const distance = new EditDistance(key, limit);
  const within = linesOfScope(placement, scope);
  return find(placement, new WordLookup(key, limit), within)
    .map(([spelling, postings]) => ({
      spelling,
      edits: distance.to(keyOf(spelling)) as number,
      lines: linesOf(placement, postings, within, scope),
    }))
    .filter(({ lines }) => lines.rows.length > 0)
    .sort((a, b) => a.edits - b.edits);
}

/** Looks among ever longer words, as a short prefix has far too many to go through all. */
function wordsCompleting(placement: Placement, key: string, limit: number, scope: Scope, count: number): Word[] {
  const distance = new EditDistance(key, limit);
  const within = linesOfScope(placement, scope);
  const words: Word[] = [];
  for (
    let least = 0, reach = key.length < SHORT_KEY ? 3 : 24;
    least < LONG_WORD_BYTES && words.length < count;
    reach *= 4
  ) {
    const most = Math.min(Buffer.byteLength(key) + reach, LONG_WORD_BYTES - 1);
    const found = find(placement, new WordLookup(key, limit, { least, most }), within);
    for (const [spelling, postings] of found.sort(([a], [b]) => Buffer.byteLength(a) - Buffer.byteLength(b))) {
      const lines = linesOf(placement, postings, within, scope);
      if (lines.rows.length > 0) words.push({ spelling, edits: distance.toStartOf(keyOf(spelling)) as number, lines });
      if (words.length === count) break;
    }
    least = most + 1;
  }
  return words;
}

export function rowsOf(placement: Placement<SegmentLike>): Rows {
  const { listing, kinds, partBounds } = placement.table;
  return {
    paths: listing.paths,
    kinds,
    omissions: omissionsOf(placement.table),
    size(row) {
      let size = 0;
      for (let part = partBounds[row]; part < partBounds[row + 1]; part++) size += placement.size(part);
      return size;
    },
    lineCount(row) {
      let count = 0;
      for (let part = partBounds[row]; part < partBounds[row + 1]; part++) count += placement.lineCount(part);
      return count;
    },
  };
}

/** Rows over the segments that hold their text. It keeps them open until its last holder releases it. */
export class SegmentSnapshot implements Snapshot {
  readonly rows: Rows;
  readonly table: RowTable;
  /** Those of the given segments that any row needs. */
  readonly segments: readonly Segment[];
  readonly placement: Placement;
  readonly #pool: Pool;
  #holders = 1;

  constructor(table: RowTable, segments: readonly Segment[], pool: Pool, locations = locate(table.hashes, segments)) {
    const placement = new Placement(table, segments, locations);
    this.rows = rowsOf(placement);
    this.table = table;
    this.segments = segments.filter((_, i) => placement.isUsed[i]).map((segment) => segment.hold());
    this.placement = placement;
    this.#pool = pool;
    expectIndexOf(this.segments.reduce((sum, { facts }) => sum + facts.textBytes, 0));
  }

  /** A snapshot of another listing. `unchanged` gives the row here of each of its files, or -1 for one that is omitted. */
  restrictedTo(listing: Listing, unchanged: Int32Array): SegmentSnapshot {
    const { placement } = this;
    const paths = listing.paths.filter((_, row) => unchanged[row] < 0);
    const table = updatedTable(this.table, listing, unchanged, {
      kinds: new Uint8Array(paths.length).fill(FileKind.omitted),
      partBounds: new Uint32Array(paths.length + 1),
      hashes: new Uint32Array(),
      unread: paths.map((path) => ({ path, reason: "it is not indexed yet" })),
    });
    const locations = relocate(table, unchanged, placement, this.segments);
    return new SegmentSnapshot(table, this.segments, this.#pool, locations);
  }

  async words(key: string, edits: number, scope: Scope): Promise<Word[]> {
    return wordsNear(this.placement, key, edits, scope);
  }

  async completions(key: string, edits: number, scope: Scope, count: number): Promise<Word[]> {
    return wordsCompleting(this.placement, key, edits, scope, count);
  }

  async candidates(plan: Plan, scope: Scope, { unit, exact = false }: CandidateOptions = {}): Promise<Lines> {
    if (unit === "file") return candidateFiles(this, plan, scope);
    const narrowing = new Narrowing(plan, exact);
    const { segments } = this.placement;
    const found = linesOfScope(this.placement, scope).map((lines, i) =>
      lines.length > 0 ? narrowing.apply(segments[i], lines) : lines,
    );
    return linesOfRows(this.placement, found, scope);
  }

  read(lines: Lines, options: ReadOptions = {}): AsyncIterable<Passages> {
    return readLines(this.placement, lines, this.#pool, options);
  }

  hold(): this {
    this.#holders++;
    return this;
  }

  release(): void {
    if (--this.#holders === 0) for (const segment of this.segments) segment.release();
  }
}
