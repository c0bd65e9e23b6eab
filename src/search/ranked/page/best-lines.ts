import { levelOf, lineOf, termOf } from "../ranking/marks.ts";

/** A line's points for each term on it, besides that term's level, and for each level of the query's exact text. */
const PER_TERM = 8;
const PER_EXACT_LEVEL = 2 ** 11;
const MOST_POINTS = 2 ** 16;
const POSITIONS = 2 ** 32;

/**
 * The lines of a file that are most worth showing, best first, and how many match in all. The best line of each term
 * is among them if there is room, so that a reader sees why the file is a hit.
 */
export function bestLines(
  marks: readonly number[],
  exactLines: ReadonlyMap<number, number> | undefined,
  count: number,
): { lines: number[]; total: number } {
  // Points and the position of a line's first mark share a number, so that lines are ordered by one native sort.
  const keys: number[] = [];
  for (let at = 0; at < marks.length; ) {
    const first = at;
    const line = lineOf(marks[first]);
    let points = PER_EXACT_LEVEL * (exactLines?.get(line) ?? 0);
    for (; at < marks.length && lineOf(marks[at]) === line; at++) points += PER_TERM + levelOf(marks[at]);
    keys.push((MOST_POINTS - points) * POSITIONS + first);
  }
  const shownTerms = new Set<number>();
  const [telling, others]: number[][] = [[], []];
  for (const key of new Float64Array(keys).sort()) {
    const line = lineOf(marks[key % POSITIONS]);
    const known = shownTerms.size;
    for (let at = key % POSITIONS; at < marks.length && lineOf(marks[at]) === line; at++)
      shownTerms.add(termOf(marks[at]));
    if (shownTerms.size > known) telling.push(line);
    else if (others.length < count) others.push(line);
  }
  return { lines: telling.concat(others).slice(0, count), total: keys.length };
}
