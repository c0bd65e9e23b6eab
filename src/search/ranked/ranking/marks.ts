// A mark says that a term matches on a line, and how well. It is packed into one number, so that a file's marks are
// put in the order of their lines by one native sort.
import type { Evidence } from "../matching/evidence.ts";
import { Level } from "../matching/level.ts";
import { rangesOf } from "../matching/line-sets.ts";

/** On a line, a name that joins terms is better than each of them as a word. */
const JOINED = Level.word + 1;
const PER_TERM = 8;
const PER_LINE = 2048;

export const lineOf = (mark: number): number => Math.floor(mark / PER_LINE);
export const termOf = (mark: number): number => (mark % PER_LINE) >> 3;
export const levelOf = (mark: number): number => mark % PER_TERM;

/** A row's marks by line and then by term, the best one for each. */
export function marksOf(terms: readonly Evidence[], row: number): Float64Array {
  const unsorted: number[] = [];
  for (let term = 0; term < terms.length; term++) {
    if (terms[term].inContent[row] === 0) continue;
    for (const { lines, level, isJoined } of terms[term].sources) {
      const ranges = rangesOf(lines, row);
      if (!ranges) continue;
      const rest = term * PER_TERM + (isJoined ? JOINED : level);
      for (let i = 0; i < ranges.length; i += 2) {
        for (let line = ranges[i]; line < ranges[i + 1]; line++) unsorted.push(line * PER_LINE + rest);
      }
    }
  }
  const marks = new Float64Array(unsorted).sort();
  let count = 0;
  for (let i = 0; i < marks.length; i++) {
    const isLastOfItsKind = Math.floor(marks[i] / PER_TERM) !== Math.floor(marks[i + 1] / PER_TERM);
    if (isLastOfItsKind) marks[count++] = marks[i];
  }
  return marks.subarray(0, count);
}

/** The fewest lines from first to last of a stretch that holds every term that has a mark: 0 if one line does. */
export function shortestStretch(marks: Float64Array, termCount: number): number {
  const held = new Uint32Array(termCount);
  let [first, shortest] = [0, 0];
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
export function linesWithAll(marks: Float64Array, termCount: number): number[] {
  const lines: number[] = [];
  for (let last = termCount - 1; last < marks.length; last++) {
    if (lineOf(marks[last]) === lineOf(marks[last - termCount + 1])) lines.push(lineOf(marks[last]));
  }
  return lines;
}
