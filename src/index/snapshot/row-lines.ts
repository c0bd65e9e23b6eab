// Translates between the lines of segments and the lines of rows.
import type { Lines, Scope } from "../../model/store.ts";
import { lineSet, NO_LINES, type Ranges } from "../segment/line-set.ts";
import { lastAtMost, NumberList } from "../segment/numbers.ts";
import type { Placement } from "./placement.ts";

/** For a scope of more rows, listing their lines beforehand takes longer than it saves. */
const NARROW_SCOPE_ROWS = 1024;

const NOTHING: Lines = { rows: NO_LINES, bounds: Uint32Array.of(0), ranges: NO_LINES };

/** Per segment, lines that include all those of a scope. */
export function linesOfScope(placement: Placement, { start, end, mask }: Scope): Ranges[] {
  const { segments, table, segmentOf, isUsed } = placement;
  const whole = (): Ranges[] => segments.map(({ facts }, i) => (isUsed[i] ? Uint32Array.of(0, facts.lines) : NO_LINES));
  if (!mask && (end - start > NARROW_SCOPE_ROWS || end - start === table.kinds.length)) return whole();
  const parts = segments.map((): number[] => []);
  for (let row = start, count = 0; row < end; row++) {
    if (mask && mask[row] === 0) continue;
    if (++count > NARROW_SCOPE_ROWS) return whole();
    for (let part = table.partBounds[row]; part < table.partBounds[row + 1]; part++) parts[segmentOf[part]].push(part);
  }
  return segments.map(({ facts }, i) => {
    if (parts[i].length === 0) return NO_LINES;
    lineSet.reset(facts.lines);
    for (const part of parts[i]) {
      lineSet.addRange(placement.firstLine(part), placement.firstLine(part) + placement.lineCount(part));
    }
    return lineSet.within(Uint32Array.of(0, facts.lines));
  });
}

/** Per part that is found, the position of the first range that reaches into it. */
let firstRangeOf = new Uint32Array(0);

/** The parts in scope that these lines of each segment reach into, ascending. */
function partsWith(placement: Placement, found: readonly Ranges[], { start, end, mask }: Scope): Uint32Array {
  const { nextPart, rowOf } = placement;
  if (firstRangeOf.length < rowOf.length) firstRangeOf = new Uint32Array(2 * rowOf.length);
  const parts = new NumberList();
  for (const [segment, ranges] of found.entries()) {
    const { contentLines } = placement.segments[segment].contents;
    const firstPart = placement.firstPart[segment];
    for (let i = 0, content = 0; i < ranges.length; i += 2) {
      if (ranges[i + 1] <= contentLines[content]) continue;
      if (ranges[i] >= contentLines[content + 1]) content = lastAtMost(contentLines, ranges[i], content);
      for (; contentLines[content] < ranges[i + 1]; content++) {
        for (let part = firstPart[content]; part >= 0; part = nextPart[part]) {
          const row = rowOf[part];
          if (row < start || row >= end || (mask && mask[row] === 0)) continue;
          firstRangeOf[part] = i;
          parts.push(part);
        }
      }
    }
  }
  return parts.view().sort();
}

/** The lines of rows in scope that these lines of each segment are. */
export function linesOfRows(placement: Placement, found: readonly Ranges[], scope: Scope): Lines {
  const parts = partsWith(placement, found, scope);
  if (parts.length === 0) return NOTHING;
  const rows = new NumberList();
  const bounds = new NumberList();
  const out = new NumberList();
  // The part that follows the last one handled in this row, and the row's line that it starts at.
  let [nextPart, nextLine] = [0, 1];
  for (const part of parts) {
    const row = placement.rowOf[part];
    if (rows.length === 0 || rows.values[rows.length - 1] !== row) {
      rows.push(row);
      bounds.push(out.length);
      nextPart = placement.table.partBounds[row];
      nextLine = 1;
    }
    while (nextPart < part) nextLine += placement.lineCount(nextPart++);
    const ranges = found[placement.segmentOf[part]];
    const first = placement.firstLine(part);
    const last = first + placement.lineCount(part);
    const shift = nextLine - first;
    const rowStart = bounds.values[bounds.length - 1];
    for (let i = firstRangeOf[part]; i < ranges.length && ranges[i] < last; i += 2) {
      out.pushRange(Math.max(ranges[i], first) + shift, Math.min(ranges[i + 1], last) + shift, rowStart);
    }
  }
  bounds.push(out.length);
  return { rows: rows.view(), bounds: bounds.view(), ranges: out.view() };
}
