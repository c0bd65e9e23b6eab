// A mark says that a term matches on a line, and how well. It is packed into one number, as a file may have thousands.

import { indexOfRow } from "../../../corpus/line-sets.ts";
import type { Lines } from "../../../model/store.ts";
import { Level } from "../matching/needle.ts";
import type { TermMatches } from "../matching/term-matches.ts";

/** On a line, a name that joins terms is better than each of them as a word. */
const JOINED = Level.word + 1;
const PER_TERM = 8;
const PER_LINE = 2048;

export const lineOf = (mark: number): number => Math.floor(mark / PER_LINE);
export const termOf = (mark: number): number => (mark & (PER_LINE - 1)) >> 3;
export const levelOf = (mark: number): number => mark & (PER_TERM - 1);

/** After every line, and still a small integer to V8. */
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

  /** Moves to the first line from this one on, or to END. It never moves back. */
  seek(target: number): number {
    if (this.line >= target) return this.line;
    const ranges = this.#ranges;
    const end = this.#end;
    let at = this.#at;
    while (at < end && ranges[at + 1] <= target) at += 2;
    this.#at = at;
    this.line = at < end ? Math.max(ranges[at], target) : END;
    return this.line;
  }
}

function cursorsOf(terms: readonly TermMatches[], row: number): LineCursor[] {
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
export function marksOf(terms: readonly TermMatches[], row: number): number[] {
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
        cursor.seek(line + 1);
      }
      if (cursor.line < next) next = cursor.line;
    }
    line = next;
  }
  return marks;
}

/** The fewest lines from first to last of a window that has all these terms: 0 if one line does. The row must have them all. */
export function shortestWindow(terms: readonly TermMatches[], row: number): number {
  if (linesWithAll(terms, row, 1).length > 0) return 0;
  const marks = marksOf(terms, row);
  const counts = terms.map(() => 0);
  let first = 0;
  let shortest = 0;
  for (const mark of marks) {
    // The windows before a term's first mark lack that term, so they do not count.
    const isNew = counts[termOf(mark)]++ === 0;
    while (counts[termOf(marks[first])] > 1) counts[termOf(marks[first++])]--;
    const window = lineOf(mark) - lineOf(marks[first]);
    if (isNew || window < shortest) shortest = window;
  }
  return shortest;
}

/** The first line from this one on that any of the cursors has. */
function seekAny(cursors: readonly LineCursor[], target: number): number {
  let line = END;
  for (const cursor of cursors) line = Math.min(line, cursor.seek(target));
  return line;
}

/** The first `limit` lines of a row on which all these terms match. */
export function linesWithAll(terms: readonly TermMatches[], row: number, limit = END): number[] {
  const byTerm = terms.map((term) => cursorsOf([term], row));
  const lines: number[] = [];
  for (let line = 1, agreed = 0, i = 0; line < END && lines.length < limit; i = (i + 1) % byTerm.length) {
    const next = seekAny(byTerm[i], line);
    agreed = next === line ? agreed + 1 : 1;
    line = next;
    if (agreed < byTerm.length || line === END) continue;
    lines.push(line++);
    agreed = 0;
  }
  return lines;
}
