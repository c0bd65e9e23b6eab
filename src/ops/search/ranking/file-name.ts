import type { TermMatches } from "../matching/term-matches.ts";

const LETTER = /[\p{L}\p{N}]/u;
/** Two characters that belong to one part of a name: not `eC` of `parseConfig`, nor `e_` or `e2`. */
const INSIDE_PART = /^(?:\p{L}\p{Ll}|\p{Lu}\p{Lu}(?!\p{Ll})|\p{N}\p{N})/u;

const isEdge = (path: string, at: number): boolean => {
  const around = path.slice(Math.max(0, at - 1), at + 2);
  return at === 0 || !INSIDE_PART.test(around);
};

/**
 * How fully the terms name a file, from 0 to 1: by how many are in its name, how much of the name they cover, and whether
 * they are whole parts of it. For `router`: `router.ts`, then `AppRouter.ts`, then `subrouter_util.ts`.
 */
export function fileNameFit(path: string, terms: readonly TermMatches[], row: number): number {
  const start = path.lastIndexOf("/") + 1;
  const end = path.lastIndexOf(".") > start ? path.lastIndexOf(".") : path.length;
  const isCovered = new Uint8Array(path.length);
  let [named, whole] = [0, 0];
  for (const term of terms) {
    if (term.inFileName[row] === 0) continue;
    const spans = term.spansInPath(path, row).filter(([from, to]) => to > start && from < end);
    for (const [from, to] of spans) isCovered.fill(1, from, to);
    if (spans.length > 0) named++;
    if (spans.some(([from, to]) => isEdge(path, from) && isEdge(path, to))) whole++;
  }
  if (named === 0) return 0;
  let [letters, covered] = [0, 0];
  for (let at = start; at < end; at++) {
    if (!isCovered[at] && !LETTER.test(path[at])) continue;
    letters++;
    covered += isCovered[at];
  }
  return (0.7 * (covered / letters) ** 2 * named + 0.3 * whole) / terms.length;
}
