import type { Lines } from "../../model/store.ts";
import type { LineRange } from "../text/read-batch.ts";
import type { Placement, SegmentLike } from "./placement.ts";

/** Walks lines of rows as ranges of the lines of segments. There may be millions, so it changes one object. */
export class LineRangeCursor<Stored extends SegmentLike> {
  readonly range: LineRange<Stored>;
  readonly #placement: Placement<Stored>;
  readonly #lines: Lines;
  /** Positions in the lines' rows and ranges, and in the table's parts, each with the end of the row's. */
  #nextRow = 0;
  #rangeAt = 0;
  #rangesEnd = 0;
  #nextPart = 0;
  #partsEnd = 0;
  /** Of the part, in its row. */
  #firstLine = 1;
  #endLine = 1;
  #endOffset = 0;

  constructor(placement: Placement<Stored>, lines: Lines) {
    this.#placement = placement;
    this.#lines = lines;
    this.range = { segment: placement.segments[0], from: 0, to: 0, row: 0, lineShift: 0, offsetShift: 0 };
  }

  /** Makes `range` the next one, if there is any. */
  advance(): boolean {
    const { range } = this;
    const { ranges } = this.#lines;
    for (;;) {
      const from = this.#rangeAt < this.#rangesEnd ? Math.max(ranges[this.#rangeAt], this.#firstLine) : this.#endLine;
      if (from >= this.#endLine) {
        if (!this.#enterPart()) return false;
        continue;
      }
      const to = Math.min(ranges[this.#rangeAt + 1], this.#endLine);
      if (to === ranges[this.#rangeAt + 1]) this.#rangeAt += 2;
      else this.#firstLine = to;
      range.from = from - range.lineShift;
      range.to = to - range.lineShift;
      if (from < to) return true;
    }
  }

  #enterPart(): boolean {
    const { range } = this;
    const placement = this.#placement;
    while (this.#rangeAt === this.#rangesEnd || this.#nextPart === this.#partsEnd) {
      const { rows, bounds } = this.#lines;
      if (this.#nextRow === rows.length) return false;
      range.row = rows[this.#nextRow];
      this.#rangeAt = bounds[this.#nextRow];
      this.#rangesEnd = bounds[++this.#nextRow];
      this.#nextPart = placement.table.partBounds[range.row];
      this.#partsEnd = placement.table.partBounds[range.row + 1];
      this.#endLine = 1;
      this.#endOffset = 0;
    }
    const part = this.#nextPart++;
    range.segment = placement.segments[placement.segmentOf[part]];
    range.lineShift = this.#endLine - placement.firstLine(part);
    range.offsetShift = this.#endOffset - range.segment.contents.contentOffsets[placement.contentOf[part]];
    this.#firstLine = this.#endLine;
    this.#endLine += placement.lineCount(part);
    this.#endOffset += placement.size(part);
    return true;
  }
}
