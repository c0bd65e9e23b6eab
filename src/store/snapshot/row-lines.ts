// Translates between the lines of segments and the lines of rows.
import type { Lines, Scope } from "../../model/store.ts";
import { keepWithin, NO_LINES, type Ranges } from "../postings/line-set.ts";
import { NumberList, sortedSet } from "../segment/numbers.ts";
import type { Placement, SegmentLike } from "./placement.ts";

/** For a scope of more rows, listing their lines beforehand takes longer than it saves. */
const NARROW_SCOPE_ROWS = 1024;

const NOTHING: Lines = { rows: NO_LINES, bounds: Uint32Array.of(0), ranges: NO_LINES };

function nextRow(mask: Uint8Array | undefined, from: number, end: number): number {
  let row = from;
  if (mask) while (row < end && mask[row] === 0) row++;
  return row;
}

/** Per segment, lines that include all those of a scope. */
export function linesOfScope(placement: Placement<SegmentLike>, { start, end, mask }: Scope): Ranges[] {
  const { segments, table, segmentOf, isUsed } = placement;
  const whole = (): Ranges[] => segments.map(({ facts }, i) => (isUsed[i] ? Uint32Array.of(0, facts.lines) : NO_LINES));
  if (!mask && (end - start > NARROW_SCOPE_ROWS || end - start === table.kinds.length)) return whole();
  const ranges = segments.map((): number[] => []);
  for (let row = nextRow(mask, start, end), count = 0; row < end; row = nextRow(mask, row + 1, end)) {
    if (++count > NARROW_SCOPE_ROWS) return whole();
    for (let part = table.partBounds[row]; part < table.partBounds[row + 1]; part++) {
      ranges[segmentOf[part]].push(placement.firstLine(part), placement.firstLine(part) + placement.lineCount(part));
    }
  }
  return whole().map((all, i) => (ranges[i].length > 0 ? keepWithin(all[1], all, [ranges[i]]) : NO_LINES));
}

/** Per part that is found, the position of the first range that reaches into it. */
let firstRangeOf = new Uint32Array(0);

/** The parts in scope that these lines of each segment reach into, ascending, and how many ranges they have in all. */
function partsWith(
  placement: Placement<SegmentLike>,
  found: readonly Ranges[],
  { start, end, mask }: Scope,
): [parts: Uint32Array, ranges: number] {
  const { nextPart, rowOf } = placement;
  if (firstRangeOf.length < rowOf.length) firstRangeOf = new Uint32Array(2 * rowOf.length);
  const parts = new NumberList();
  let rangeCount = 0;
  for (const [segment, ranges] of found.entries()) {
    const { contentLines } = placement.segments[segment].contents;
    const firstPart = placement.firstPart[segment];
    for (let i = 0, content = 0, ofLast = 0; i < ranges.length; i += 2) {
      if (ranges[i] < contentLines[content]) rangeCount += ofLast;
      if (ranges[i + 1] <= contentLines[content]) continue;
      if (ranges[i] >= contentLines[content + 1]) content = placement.findContent(segment, ranges[i]);
      for (; contentLines[content] < ranges[i + 1]; content++) {
        ofLast = 0;
        for (let part = firstPart[content]; part >= 0; part = nextPart[part]) {
          const row = rowOf[part];
          if (row < start || row >= end || (mask && mask[row] === 0)) continue;
          firstRangeOf[part] = i;
          parts.push(part);
          ofLast++;
        }
      }
    }
  }
  return [sortedSet(parts.view()), rangeCount + parts.length];
}

/** The lines of rows in scope that these lines of each segment are. */
export function linesOfRows(placement: Placement<SegmentLike>, found: readonly Ranges[], scope: Scope): Lines {
  const [parts, rangeCount] = partsWith(placement, found, scope);
  if (parts.length === 0) return NOTHING;
  const rows = new Uint32Array(parts.length);
  const bounds = new Uint32Array(parts.length + 1);
  const out = new NumberList(2 * rangeCount);
  let count = 0;
  // The part that follows the last one handled in this row, and the row's line that it starts at.
  let nextPart = 0;
  let nextLine = 1;
  for (let i = 0; i < parts.length; i++) {
    const part = parts[i];
    const row = placement.rowOf[part];
    if (count === 0 || rows[count - 1] !== row) {
      rows[count++] = row;
      nextPart = placement.table.partBounds[row];
      nextLine = 1;
    }
    while (nextPart < part) nextLine += placement.lineCount(nextPart++);
    const first = placement.firstLine(part);
    const ranges = found[placement.segmentOf[part]];
    const goesOn = out.length > bounds[count - 1] && out.values[out.length - 1] === nextLine;
    addRanges(out, ranges, firstRangeOf[part], first, first + placement.lineCount(part), nextLine - first, goesOn);
    bounds[count] = out.length;
  }
  return { rows: rows.subarray(0, count), bounds: bounds.subarray(0, count + 1), ranges: out.view() };
}

/** Adds the ranges from `start` on that reach into the lines from `first` up to `last`, cut to those and shifted. */
function addRanges(
  out: NumberList,
  ranges: Ranges,
  start: number,
  first: number,
  last: number,
  shift: number,
  goesOn: boolean,
): void {
  let end = start + 2;
  while (end < ranges.length && ranges[end] < last) end += 2;
  out.reserve(end - start);
  const { values } = out;
  let { length } = out;
  if (goesOn && ranges[start] <= first) length--;
  else values[length++] = Math.max(ranges[start], first) + shift;
  for (let i = start + 1; i < end - 1; i++) values[length++] = ranges[i] + shift;
  values[length++] = Math.min(ranges[end - 1], last) + shift;
  out.length = length;
}
