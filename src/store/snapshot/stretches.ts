import type { Lines } from "../../model/store.ts";
import type { LineRange } from "../text/read-batch.ts";
import type { Holder, Placement } from "./placement.ts";

/** Walks lines of rows as stretches of stored lines. There may be millions, so it changes one object. */
export class StretchWalk<Held extends Holder> {
  readonly stretch: LineRange<Held>;
  readonly #placement: Placement<Held>;
  readonly #lines: Lines;
  /** Positions in the lines' rows and ranges, and in the table's parts, each with the end of the row's. */
  #nextRow = 0;
  #range = 0;
  #rangesEnd = 0;
  #nextPart = 0;
  #partsEnd = 0;
  /** Of the part, in its row. */
  #firstLine = 1;
  #endLine = 1;
  #endOffset = 0;

  constructor(placement: Placement<Held>, lines: Lines) {
    this.#placement = placement;
    this.#lines = lines;
    this.stretch = { holder: placement.segments[0], from: 0, to: 0, row: 0, lineShift: 0, offsetShift: 0 };
  }

  /** Makes `stretch` the next one, if there is any. */
  advance(): boolean {
    const { stretch } = this;
    const { ranges } = this.#lines;
    for (;;) {
      const from = this.#range < this.#rangesEnd ? Math.max(ranges[this.#range], this.#firstLine) : this.#endLine;
      if (from >= this.#endLine) {
        if (!this.#enterPart()) return false;
        continue;
      }
      const to = Math.min(ranges[this.#range + 1], this.#endLine);
      if (to === ranges[this.#range + 1]) this.#range += 2;
      else this.#firstLine = to;
      stretch.from = from - stretch.lineShift;
      stretch.to = to - stretch.lineShift;
      if (from < to) return true;
    }
  }

  #enterPart(): boolean {
    const { stretch } = this;
    const placement = this.#placement;
    while (this.#range === this.#rangesEnd || this.#nextPart === this.#partsEnd) {
      const { rows, bounds } = this.#lines;
      if (this.#nextRow === rows.length) return false;
      stretch.row = rows[this.#nextRow];
      this.#range = bounds[this.#nextRow];
      this.#rangesEnd = bounds[++this.#nextRow];
      this.#nextPart = placement.table.partBounds[stretch.row];
      this.#partsEnd = placement.table.partBounds[stretch.row + 1];
      this.#endLine = 1;
      this.#endOffset = 0;
    }
    const part = this.#nextPart++;
    stretch.holder = placement.segments[placement.segmentOf[part]];
    stretch.lineShift = this.#endLine - placement.firstLine(part);
    stretch.offsetShift = this.#endOffset - stretch.holder.contents.contentOffsets[placement.contentOf[part]];
    this.#firstLine = this.#endLine;
    this.#endLine += placement.lineCount(part);
    this.#endOffset += placement.size(part);
    return true;
  }
}
