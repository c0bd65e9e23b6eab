import { levelOf, lineOf, termOf } from "../ranking/marks.ts";

/** A line's points for each term on it, besides that term's level, and for each level of the query's exact text. */
const PER_TERM = 8;
const PER_EXACT_LEVEL = 2 ** 11;
const FOR_DEFINING = 2 ** 15;
const MOST_POINTS = 2 ** 16;
const POSITIONS = 2 ** 32;

/** The position of each line's first mark, best line first. Points and position share a number, for one native sort. */
function byMerit(
  marks: readonly number[],
  exactLines: ReadonlyMap<number, number> | undefined,
  definingLine: number | undefined,
): Float64Array {
  const keys: number[] = [];
  for (let at = 0; at < marks.length; ) {
    const first = at;
    const line = lineOf(marks[first]);
    let points = PER_EXACT_LEVEL * (exactLines?.get(line) ?? 0) + (line === definingLine ? FOR_DEFINING : 0);
    for (; at < marks.length && lineOf(marks[at]) === line; at++) points += PER_TERM + levelOf(marks[at]);
    keys.push((MOST_POINTS - points) * POSITIONS + first);
  }
  return new Float64Array(keys).sort().map((key) => key % POSITIONS);
}

/**
 * The lines of a file that are most worth showing, best first, and how many match in all. Each term's best line comes
 * before others, so that a reader sees why the file is a hit. Room that is left goes only to lines with as many terms as
 * the best: next to `no such file`, a line that holds `no` says nothing.
 */
export function bestLines(
  marks: readonly number[],
  exactLines: ReadonlyMap<number, number> | undefined,
  definingLine: number | undefined,
  count: number,
): { lines: number[]; total: number } {
  const firsts = byMerit(marks, exactLines, definingLine);
  const wantsAll = count === Number.POSITIVE_INFINITY;
  const isShown: boolean[] = [];
  const telling: number[] = [];
  const others: number[] = [];
  let termsOfBest = 0;
  for (const first of firsts) {
    const line = lineOf(marks[first]);
    let showsNewTerm = false;
    let at = first;
    for (; at < marks.length && lineOf(marks[at]) === line; at++) {
      showsNewTerm ||= !isShown[termOf(marks[at])];
      isShown[termOf(marks[at])] = true;
    }
    termsOfBest ||= at - first;
    if (showsNewTerm) telling.push(line);
    else if (wantsAll || (others.length < count && at - first >= termsOfBest)) others.push(line);
  }
  return { lines: telling.concat(others).slice(0, count), total: firsts.length };
}
