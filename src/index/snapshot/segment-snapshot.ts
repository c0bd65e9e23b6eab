import type { Plan } from "../../model/plan.ts";
import type { CandidateOptions, Lines, Passages, ReadOptions, Rows, Scope, Snapshot, Word } from "../../model/store.ts";
import type { Pool } from "../../pool/pool.ts";
import { EditDistance } from "../../text/edit-distance.ts";
import { keyOf } from "../../text/words.ts";
import { Narrowing } from "../lookup/narrowing.ts";
import { WordLookup } from "../lookup/word-lookup.ts";
import { NO_LINES, type Ranges } from "../postings/line-set.ts";
import { omissionsOf, type RowTable } from "../row-table.ts";
import type { Segment } from "../segment/segment.ts";
import { candidateFiles } from "./candidate-files.ts";
import { Placement } from "./placement.ts";
import { readLines } from "./read-lines.ts";
import { linesOfRows, linesOfScope } from "./row-lines.ts";

function rowsOf(placement: Placement, repository: Rows["repository"]): Rows {
  const { listing, kinds, partBounds } = placement.table;
  return {
    paths: listing.paths,
    kinds,
    omissions: omissionsOf(placement.table),
    repository,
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

/** One repository's rows over the segments that hold their text. It keeps them open until its last holder releases it. */
export class SegmentSnapshot implements Snapshot {
  readonly rows: Rows;
  readonly table: RowTable;
  /** Those of the given segments that any row needs. */
  readonly segments: readonly Segment[];
  readonly placement: Placement;
  readonly #pool: Pool;
  #holders = 1;

  constructor(repository: Rows["repository"], table: RowTable, segments: readonly Segment[], pool: Pool) {
    const placement = new Placement(table, segments);
    this.rows = rowsOf(placement, repository);
    this.table = table;
    this.segments = segments.filter((_, i) => placement.isUsed[i]).map((segment) => segment.hold());
    this.placement = placement;
    this.#pool = pool;
  }

  async words(key: string, edits: number, scope: Scope): Promise<Word[]> {
    const { segments, isUsed } = this.placement;
    const lookup = new WordLookup(key, edits);
    const found = new Map<string, Ranges[]>();
    for (const [number, segment] of segments.entries()) {
      if (!isUsed[number]) continue;
      const everywhere = Uint32Array.of(0, segment.facts.lines);
      for (const { spelling, postings } of lookup.find(segment)) {
        const ranges = found.get(spelling) ?? segments.map(() => NO_LINES);
        ranges[number] = postings.within(everywhere);
        found.set(spelling, ranges);
      }
    }
    const distance = new EditDistance(key, edits);
    return Array.from(found, ([spelling, ranges]) => ({
      spelling,
      edits: distance.to(keyOf(spelling)) as number,
      lines: linesOfRows(this.placement, ranges, scope),
    }))
      .filter(({ lines }) => lines.rows.length > 0)
      .sort((a, b) => a.edits - b.edits || (a.spelling < b.spelling ? -1 : 1));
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
