// A mark says that a term matches on a line, and how well. It is packed into one number, as a file may have thousands.
import type { Lines } from "../../../model/store.ts";
import type { Evidence } from "../matching/evidence.ts";
import { Level } from "../matching/level.ts";
import { indexOfRow } from "../matching/line-sets.ts";

/** On a line, a name that joins terms is better than each of them as a word. */
const JOINED = Level.word + 1;
const PER_TERM = 8;
const PER_LINE = 2048;

export const lineOf = (mark: number): number => Math.floor(mark / PER_LINE);
export const termOf = (mark: number): number => (mark & (PER_LINE - 1)) >> 3;
export const levelOf = (mark: number): number => mark & (PER_TERM - 1);

/** After every line, and still a small integer to the engine. */
const END = 2 ** 30 - 1;

/** Walks the lines that one source has in one row. */
class LineCursor {
  line: number;
  readonly term: number;
  readonly level: number;
  readonly #ranges: Uint32Array;
  readonly #end: number;
  #at: number;

  constructor({ bounds, ranges }: Lines, index: number, term: number, level: number) {
    this.term = term;
    this.level = level;
    this.#ranges = ranges;
    this.#at = bounds[index];
    this.#end = bounds[index + 1];
    this.line = ranges[this.#at];
  }

  advance(): void {
    if (++this.line < this.#ranges[this.#at + 1]) return;
    this.#at += 2;
    this.line = this.#at < this.#end ? this.#ranges[this.#at] : END;
  }
}

function cursorsOf(terms: readonly Evidence[], row: number): LineCursor[] {
  const cursors: LineCursor[] = [];
  for (let term = 0; term < terms.length; term++) {
    if (terms[term].inContent[row] === Level.none) continue;
    for (const { lines, level, isJoined } of terms[term].sources) {
      const index = indexOfRow(lines.rows, row);
      if (index >= 0) cursors.push(new LineCursor(lines, index, term, isJoined ? JOINED : level));
    }
  }
  return cursors;
}

/** A row's marks by line and then by term, the best one for each. */
export function marksOf(terms: readonly Evidence[], row: number): number[] {
  const cursors = cursorsOf(terms, row);
  const marks: number[] = [];
  for (let line = 0; line < END; ) {
    let next = END;
    let lastTerm = -1;
    for (const cursor of cursors) {
      if (cursor.line === line) {
        const mark = line * PER_LINE + cursor.term * PER_TERM + cursor.level;
        if (cursor.term !== lastTerm) marks.push(mark);
        else if (mark > marks[marks.length - 1]) marks[marks.length - 1] = mark;
        lastTerm = cursor.term;
        cursor.advance();
      }
      if (cursor.line < next) next = cursor.line;
    }
    line = next;
  }
  return marks;
}

/** The fewest lines from first to last of a stretch that holds every term that has a mark: 0 if one line does. */
export function shortestStretch(marks: readonly number[], termCount: number): number {
  const held: number[] = new Array(termCount).fill(0);
  let first = 0;
  let shortest = 0;
  for (const mark of marks) {
    // A term's first mark voids the stretches before it, which lacked that term.
    const isNew = held[termOf(mark)]++ === 0;
    while (held[termOf(marks[first])] > 1) held[termOf(marks[first++])]--;
    const stretch = lineOf(mark) - lineOf(marks[first]);
    if (isNew || stretch < shortest) shortest = stretch;
  }
  return shortest;
}

/** The lines on which this many terms match. */
export function linesWithAll(marks: readonly number[], termCount: number): number[] {
  const lines: number[] = [];
  for (let last = termCount - 1; last < marks.length; last++) {
    if (lineOf(marks[last]) === lineOf(marks[last - termCount + 1])) lines.push(lineOf(marks[last]));
  }
  return lines;
}
