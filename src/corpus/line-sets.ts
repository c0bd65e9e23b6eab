// Sets of lines, and reading them from a snapshot file by file.

import type { Lines, Passages, Snapshot } from "../model/store.ts";
import { CR, LF } from "../regex/char-set.ts";
import { lastAtMost } from "../text/binary-search.ts";

/** A row's position among ascending rows, or -1. */
export function indexOfRow(rows: Uint32Array, row: number): number {
  const index = lastAtMost(rows, row);
  return index >= 0 && rows[index] === row ? index : -1;
}

/** Collects lines that come in ascending order of row and line. */
export class LineCollector {
  readonly #rows: number[] = [];
  readonly #bounds: number[] = [];
  readonly #ranges: number[] = [];
  #row = -1;

  /** Adds the lines from `line` up to `end`. */
  add(row: number, line: number, end = line + 1): void {
    const ranges = this.#ranges;
    if (row !== this.#row) {
      this.#row = row;
      this.#rows.push(row);
      this.#bounds.push(ranges.length);
    } else if (ranges[ranges.length - 1] === line) {
      ranges[ranges.length - 1] = end;
      return;
    }
    ranges.push(line, end);
  }

  finish(): Lines {
    return {
      rows: new Uint32Array(this.#rows),
      bounds: new Uint32Array([...this.#bounds, this.#ranges.length]),
      ranges: new Uint32Array(this.#ranges),
    };
  }
}

/** The given lines of some rows, in any order. */
export function linesFrom(linesByRow: ReadonlyMap<number, readonly number[]>): Lines {
  const collector = new LineCollector();
  for (const row of Uint32Array.from(linesByRow.keys()).sort()) {
    for (const line of Uint32Array.from(linesByRow.get(row) ?? []).sort()) collector.add(row, line);
  }
  return collector.finish();
}

/** The lines from `from` up to `to` of each span's row. The spans ascend, and may be empty. */
export function spanningLines(spans: Iterable<readonly [row: number, from: number, to: number]>): Lines {
  const collector = new LineCollector();
  for (const [row, from, to] of spans) if (from < to) collector.add(row, from, to);
  return collector.finish();
}

/** All lines of some ascending rows. */
export const wholeFiles = ({ rows: files }: Snapshot, rows: Iterable<number>): Lines =>
  spanningLines(Array.from(rows, (row) => [row, 1, files.lineCount(row) + 1] as const));

/** The same lines of each of some ascending rows. */
export const sameLines = (rows: Uint32Array, from: number, to: number): Lines =>
  spanningLines(Array.from(rows, (row) => [row, from, to] as const));

/** Going on to another range of lines takes as long as reading this many. */
const LINES_PER_SEEK = 40;

/** Of each row that is wanted, its lines from one position up to another. Positions count lines from 0, and the seeks between. */
export function sliceOfEach(
  { rows, bounds, ranges }: Lines,
  from: number,
  to: number,
  isWanted: (row: number) => boolean,
): Lines {
  const collector = new LineCollector();
  for (let i = 0; i < rows.length; i++) {
    if (!isWanted(rows[i])) continue;
    for (let at = bounds[i], passed = 0; at < bounds[i + 1] && passed < to; at += 2) {
      const start = ranges[at] + Math.max(0, from - passed);
      const end = Math.min(ranges[at + 1], ranges[at] + to - passed);
      if (start < end) collector.add(rows[i], start, end);
      passed += ranges[at + 1] - ranges[at] + LINES_PER_SEEK;
    }
  }
  return collector.finish();
}

/** Visits each line of a batch, without its line end, and with its offset in its file. */
export function eachLine(
  batch: Passages,
  visit: (row: number, line: number, bytes: Buffer, offset: number) => void,
): void {
  const { bytes, bounds, rows, lines, offsets } = batch;
  for (let i = 0; i < rows.length; i++) {
    for (let start = bounds[i], line = lines[i]; start < bounds[i + 1]; line++) {
      const end = bytes.indexOf(LF, start);
      const text = bytes.subarray(start, end > start && bytes[end - 1] === CR ? end - 1 : end);
      visit(rows[i], line, text, offsets[i] + start - bounds[i]);
      start = end + 1;
    }
  }
}

/** The lines of the rows that pass a test. */
export function keepRows(lines: Lines, keeps: (row: number) => boolean): Lines {
  if (lines.rows.every(keeps)) return lines;
  const rows = new Uint32Array(lines.rows.length);
  const bounds = new Uint32Array(lines.bounds.length);
  const ranges = new Uint32Array(lines.ranges.length);
  let [count, length] = [0, 0];
  lines.rows.forEach((row, i) => {
    if (!keeps(row)) return;
    for (let at = lines.bounds[i]; at < lines.bounds[i + 1]; at++) ranges[length++] = lines.ranges[at];
    rows[count++] = row;
    bounds[count] = length;
  });
  return { rows: rows.subarray(0, count), bounds: bounds.subarray(0, count + 1), ranges: ranges.subarray(0, length) };
}

/** Some lines of one file, end to end, as the file has them: its last line may lack a line end. */
export interface ReadLines {
  readonly bytes: Buffer;
  /** Per line: its number, where it starts in the file, and where in `bytes`. `starts` ends with the length of those. */
  readonly numbers: readonly number[];
  readonly offsets: readonly number[];
  readonly starts: readonly number[];
}

export const NO_LINES: ReadLines = { bytes: Buffer.alloc(0), numbers: [], offsets: [], starts: [0] };

type Passage = readonly [bytes: Buffer, firstLine: number, offset: number];

/** `size` is the file's. */
function joinPassages(passages: readonly Passage[], size: number): ReadLines {
  const [numbers, offsets, starts]: number[][] = [[], [], []];
  let [length, end] = [0, 0];
  for (const [bytes, firstLine, offset] of passages) {
    for (let at = 0, line = firstLine; at < bytes.length; at = bytes.indexOf(LF, at) + 1) {
      numbers.push(line++);
      offsets.push(offset + at);
      starts.push(length + at);
    }
    length += bytes.length;
    end = offset + bytes.length;
  }
  length -= Math.max(0, end - size);
  starts.push(length);
  const pieces = passages.map(([bytes]) => bytes);
  return { bytes: Buffer.concat(pieces, length), numbers, offsets, starts };
}

/** Reads some lines, and yields those of each row together. */
export async function* linesByFile(
  snapshot: Snapshot,
  wanted: Lines,
  signal: AbortSignal | undefined,
): AsyncGenerator<[row: number, lines: ReadLines]> {
  const passages: Passage[] = [];
  let row = -1;
  for await (const { bytes, bounds, rows, lines, offsets } of snapshot.read(wanted, { signal })) {
    for (let i = 0; i < rows.length; i++) {
      if (row >= 0 && row !== rows[i]) yield [row, joinPassages(passages.splice(0), snapshot.rows.size(row))];
      row = rows[i];
      passages.push([bytes.subarray(bounds[i], bounds[i + 1]), lines[i], offsets[i]]);
    }
  }
  if (row >= 0) yield [row, joinPassages(passages, snapshot.rows.size(row))];
}

/** All stored text of some ascending rows. Each has a buffer of its own, since sending a slice to a thread would copy its whole buffer. */
export async function wholeTexts(
  snapshot: Snapshot,
  wanted: readonly number[],
  signal: AbortSignal | undefined,
): Promise<Map<number, Buffer>> {
  const { rows } = snapshot;
  const texts = new Map(wanted.map((row) => [row, Buffer.allocUnsafeSlow(rows.size(row))]));
  const lines = wholeFiles(snapshot, wanted);
  for await (const { bytes, bounds, rows: owners, offsets } of snapshot.read(lines, { signal }))
    for (let i = 0; i < owners.length; i++)
      bytes.copy(texts.get(owners[i]) as Buffer, offsets[i], bounds[i], bounds[i + 1]);
  return texts;
}
