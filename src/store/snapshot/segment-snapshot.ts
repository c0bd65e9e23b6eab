import type { Pool } from "../../base/pool/pool.ts";
import type { Listing } from "../../model/listing.ts";
import type { Plan } from "../../model/plan.ts";
import { FileKind, type Lines, type Passages, type ReadOptions, type Scope } from "../../model/store.ts";
import { expectIndexOf } from "../files/ring-cache.ts";
import { Narrowing } from "../lookup/narrowing.ts";
import type { SizeRange } from "../lookup/word-lookup.ts";
import { WordLookup } from "../lookup/word-lookup.ts";
import { NO_LINES, type Ranges } from "../postings/line-set.ts";
import type { Postings } from "../postings/postings.ts";
import { type RowTable, updatedTable } from "../row-table.ts";
import type { Segment } from "../segment/segment.ts";
import type { FoundWord } from "./placed-snapshot.ts";
import { PlacedSnapshot } from "./placed-snapshot.ts";
import { locate, Placement, relocate } from "./placement.ts";
import { readLines } from "./read-lines.ts";
import { linesOfRows, linesOfScope } from "./row-lines.ts";

/** Few words start with a longer key, so all but the longest of them can be looked at in one go. */
const SHORT_KEY = 6;

/** Rows over the segments that hold their text. It keeps them open until its last holder releases it. */
export class SegmentSnapshot extends PlacedSnapshot<Segment> {
  readonly table: RowTable;
  /** Those of the given segments that any row needs. */
  readonly segments: readonly Segment[];

  readonly #pool: Pool;
  #holders = 1;

  constructor(table: RowTable, segments: readonly Segment[], pool: Pool, locations = locate(table.hashes, segments)) {
    super(new Placement(table, segments, locations));
    this.table = table;
    this.segments = segments.filter((_, i) => this.placement.isUsed[i]).map((segment) => segment.hold());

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

  protected async findWords(key: string, edits: number, scope: Scope, sizes?: SizeRange): Promise<FoundWord[]> {
    const { placement } = this;
    const [lookup, within] = [new WordLookup(key, edits, sizes), linesOfScope(placement, scope)];
    const found = new Map<string, Postings[]>();
    for (const [number, segment] of placement.segments.entries()) {
      for (const { spelling, postings } of within[number].length > 0 ? lookup.find(segment) : []) {
        const bySegment = found.get(spelling) ?? [];
        bySegment[number] = postings;
        found.set(spelling, bySegment);
      }
    }
    const rangesOf = (bySegment: Postings[]) => within.map((lines, i) => bySegment[i]?.within(lines) ?? NO_LINES);
    return Array.from(found, ([spelling, all]) => [spelling, () => linesOfRows(placement, rangesOf(all), scope)]);
  }

  protected completionBytes(key: string, round: number): number {
    return (key.length < SHORT_KEY ? 3 : 24) * 4 ** round;
  }

  protected async narrow(plan: Plan, scope: Scope, isExact: boolean): Promise<Ranges[]> {
    const [narrowing, { placement }] = [new Narrowing(plan, isExact), this];
    return linesOfScope(placement, scope).map((lines, i) =>
      lines.length > 0 ? narrowing.apply(placement.segments[i], lines) : lines,
    );
  }
}
