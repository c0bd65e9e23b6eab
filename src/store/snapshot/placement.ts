import { DowseError } from "../../base/errors.ts";
import type { RowTable } from "../row-table.ts";
import { HASH_WIDTH } from "../segment/hashes.ts";
import { SkipTable } from "../segment/numbers.ts";
import type { ContentColumns, Segment, SegmentFacts } from "../segment/segment.ts";

/** Where each of some contents is stored: in the first of the segments that has it, or in segment -1. */
export interface Locations {
  readonly segmentOf: Int32Array;
  readonly contentOf: Int32Array;
}

export function locate(hashes: Uint32Array, segments: readonly Segment[]): Locations {
  const count = hashes.length / HASH_WIDTH;
  const segmentOf = new Int32Array(count).fill(-1);
  const contentOf = new Int32Array(count);
  for (const [number, { byHash }] of segments.entries()) {
    for (let part = 0; part < count; part++) {
      const content = segmentOf[part] < 0 ? byHash.find(hashes, part) : -1;
      if (content < 0) continue;
      segmentOf[part] = number;
      contentOf[part] = content;
    }
  }
  return { segmentOf, contentOf };
}

/** What a placement needs of a segment, or of whatever else holds contents as one stream of lines. */
export interface SegmentLike {
  readonly facts: Pick<SegmentFacts, "contents" | "lines">;
  readonly contents: Omit<ContentColumns, "contentHashes">;
}

/** Locates the parts of an updated table. Its `unchanged` rows stay where `before` has them, whose used segments must be among these. */
export function relocate(
  { partBounds, hashes }: RowTable,
  unchanged: Int32Array,
  before: Placement,
  segments: readonly Segment[],
): Locations {
  const segmentOf = new Int32Array(hashes.length / HASH_WIDTH);
  const contentOf = new Int32Array(segmentOf.length);
  const positions = before.segments.map((segment) => segments.indexOf(segment));
  for (let row = 0, next = 1; row < unchanged.length; row = next++) {
    const old = unchanged[row];
    while (next < unchanged.length && unchanged[next] === (old < 0 ? old : old + next - row)) next++;
    const [start, end] = [partBounds[row], partBounds[next]];
    if (old < 0) {
      const found = locate(hashes.subarray(start * HASH_WIDTH, end * HASH_WIDTH), segments);
      segmentOf.set(found.segmentOf, start);
      contentOf.set(found.contentOf, start);
      continue;
    }
    const shift = before.table.partBounds[old] - start;
    for (let part = start; part < end; part++) segmentOf[part] = positions[before.segmentOf[part + shift]];
    contentOf.set(before.contentOf.subarray(start + shift, end + shift), start);
  }
  return { segmentOf, contentOf };
}

/** Joins a table's parts to the contents of segments, in both directions. */
export class Placement<Stored extends SegmentLike = Segment> {
  readonly table: RowTable;
  readonly segments: readonly Stored[];
  readonly segmentOf: Int32Array;
  readonly contentOf: Int32Array;
  readonly rowOf: Uint32Array;
  /** Per segment and content, the first part that it is, or -1. `nextPart` leads to the others. */
  readonly firstPart: readonly Int32Array[];
  readonly nextPart: Int32Array;
  /** Per segment, whether any part is in it. */
  readonly isUsed: readonly boolean[];
  readonly #contentSkips: (SkipTable | undefined)[];

  constructor(table: RowTable, segments: readonly Stored[], locations: Locations) {
    const { segmentOf, contentOf } = locations;
    const rowOf = new Uint32Array(segmentOf.length);
    const nextPart = new Int32Array(segmentOf.length);
    const firstPart = segments.map(({ facts }) => new Int32Array(facts.contents).fill(-1));
    const isUsed = segments.map(() => false);
    const { partBounds } = table;
    for (let part = 0, row = 0; part < segmentOf.length; part++) {
      while (partBounds[row + 1] <= part) row++;
      const segment = segmentOf[part];
      if (segment < 0) throw new DowseError("damaged-index", `the text of ${table.listing.paths[row]} is missing`);
      rowOf[part] = row;
      nextPart[part] = firstPart[segment][contentOf[part]];
      firstPart[segment][contentOf[part]] = part;
      isUsed[segment] = true;
    }
    this.table = table;
    this.segments = segments;
    this.segmentOf = segmentOf;
    this.contentOf = contentOf;
    this.rowOf = rowOf;
    this.firstPart = firstPart;
    this.nextPart = nextPart;
    this.isUsed = isUsed;
    this.#contentSkips = segments.map(() => undefined);
  }

  /** The content that holds a line of a segment. */
  findContent(segment: number, line: number): number {
    const { contents, facts } = this.segments[segment];
    this.#contentSkips[segment] ??= new SkipTable(contents.contentLines, facts.lines);
    return this.#contentSkips[segment].lastAtMost(line);
  }

  /** The number that a part's first line has in its segment. */
  firstLine(part: number): number {
    return this.segments[this.segmentOf[part]].contents.contentLines[this.contentOf[part]];
  }

  lineCount(part: number): number {
    const { contentLines } = this.segments[this.segmentOf[part]].contents;
    return contentLines[this.contentOf[part] + 1] - contentLines[this.contentOf[part]];
  }

  size(part: number): number {
    return this.segments[this.segmentOf[part]].contents.contentSizes[this.contentOf[part]];
  }
}
