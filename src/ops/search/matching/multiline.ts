// Finds a regex that can span lines without reading whole files. Each match includes a line that the index can find, and
// reaches only so far from it, so it is enough to read the lines around those.

import { indexOfRow, LineCollector, linesByFile, type ReadLines, wholeFiles } from "../../../corpus/line-sets.ts";
import type { Plan } from "../../../model/plan.ts";
import type { Lines, Scope, Snapshot } from "../../../model/store.ts";
import { planOf } from "../../../query/planner.ts";
import { LF, MAX_ASCII } from "../../../regex/char-set.ts";
import { canHold, type Expression, someLeaf } from "../../../regex/expression.ts";
import type { Matcher } from "../../../regex/matcher.ts";
import { lastAtMostInList } from "../../../text/binary-search.ts";

/** For each piece of the pattern that can take a line end, so many lines are read on either side. */
const LINES_PER_BREAK = 3;
const MAX_BREAKS = 32;
const MAX_ANCHORS = 4;

/** A match, by its first and last line, and by the offsets in its file of its first byte and of the byte after its last. */
export interface MultilineMatch {
  readonly line: number;
  readonly lastLine: number;
  readonly start: number;
  readonly end: number;
}

/** How many lines a match can span. `breaks` counts the pieces of the pattern that can match a line end, and `loops` are those that can match any number. */
class Reach {
  readonly breaks: number;
  readonly #loops: Expression[] = [];
  /** 1 for each ASCII character that no loop can take. */
  readonly #stops: Uint8Array;

  constructor(expression: Expression) {
    this.breaks = this.#breaksIn(expression);
    const isStop = (char: number): boolean => !this.#loops.some((loop) => canHold(loop, char));
    this.#stops = Uint8Array.from({ length: MAX_ASCII + 1 }, (_, char) => Number(isStop(char)));
  }

  /** Whether enough lines were read, on one side of a line, to include every match that passes through it. */
  isCovered({ bytes, numbers, starts }: ReadLines, from: number, step: 1 | -1, outermost: number): boolean {
    for (let i = from, left = this.breaks; left > 0 && numbers[i] !== outermost; ) {
      if (numbers[i + step] !== numbers[i] + step) return false;
      i += step;
      // To pass a line that no loop can take whole, a match must use up a break.
      let at = starts[i];
      while (at < starts[i + 1] && this.#stops[bytes[at]] !== 1) at++;
      if (at < starts[i + 1]) left--;
    }
    return true;
  }

  #breaksIn(node: Expression): number {
    if (!canHold(node, LF)) return 0;
    if (node.kind === "group") return this.#breaksIn(node.of);
    if (node.kind === "sequence") return node.of.reduce((sum, part) => sum + this.#breaksIn(part), 0);
    if (node.kind === "choice") return node.of.reduce((most, part) => Math.max(most, this.#breaksIn(part)), 0);
    if (node.kind !== "repeat") return 1;
    if (Number.isFinite(node.max)) return node.max * this.#breaksIn(node.of);
    this.#loops.push(node.of);
    return 1;
  }
}

/** How many characters of a word a plan asks for at least. */
function strengthOf(plan: Plan): number {
  if (plan.kind === "or") return plan.of.reduce((least, part) => Math.min(least, strengthOf(part)), Infinity);
  return plan.kind === "fragment" ? plan.chars.length : 0;
}

/** Plans that each hold for a single line of every match, the most selective first. */
function anchorsOf(plan: Plan): Plan[] {
  if (plan.kind === "and") return plan.of.flatMap(anchorsOf).sort((a, b) => strengthOf(b) - strengthOf(a));
  if (plan.kind !== "or") return plan.kind === "fragment" ? [plan] : [];
  const of = plan.of.map((part) => anchorsOf(part)[0]);
  return of.every(Boolean) ? [{ kind: "or", of }] : [];
}

/** The lines of the rarest anchor, in the rows that have all, each with a margin. */
function around([rarest, ...others]: readonly Lines[], margin: number, { rows: files }: Snapshot): Lines {
  const { rows, bounds, ranges } = rarest;
  const wanted = new LineCollector();
  for (let i = 0; i < rows.length; i++) {
    if (others.some((lines) => indexOfRow(lines.rows, rows[i]) < 0)) continue;
    const limit = files.lineCount(rows[i]) + 1;
    for (let at = bounds[i], end = 1; at < bounds[i + 1] && end < limit; at += 2) {
      const start = Math.max(end, ranges[at] - margin);
      end = Math.min(limit, ranges[at + 1] + margin);
      wanted.add(rows[i], start, end);
    }
  }
  return wanted.finish();
}

function matchesIn(matcher: Matcher, { bytes, numbers, offsets, starts }: ReadLines): MultilineMatch[] {
  const spans = matcher.spans(bytes, 0, bytes.length);
  const indexAt = (at: number): number => Math.min(lastAtMostInList(starts, at), numbers.length - 1);
  return Array.from({ length: spans.length / 2 }, (_, i) => {
    const [from, to] = [spans[2 * i], spans[2 * i + 1]];
    const first = indexAt(from);
    const start = offsets[first] + from - starts[first];
    return { line: numbers[first], lastLine: numbers[indexAt(Math.max(from, to - 1))], start, end: start + to - from };
  });
}

/** Every match in scope, by row. */
export async function multilineMatches(
  snapshot: Snapshot,
  matcher: Matcher,
  scope: Scope,
  signal: AbortSignal | undefined,
): Promise<Map<number, MultilineMatch[]>> {
  const found = new Map<number, MultilineMatch[]>();
  const plan = planOf(matcher);
  const reach = new Reach(matcher.expression);
  const isLocal = reach.breaks <= MAX_BREAKS && !someLeaf(matcher.expression, ({ kind }) => kind === "text");
  const anchors = isLocal ? anchorsOf(plan).slice(0, MAX_ANCHORS) : [];
  const unsettled = anchors.length > 0 ? [] : [...(await snapshot.candidates(plan, scope, { unit: "file" })).rows];
  if (anchors.length > 0) {
    const held = await Promise.all(anchors.map((anchor) => snapshot.candidates(anchor, scope)));
    const [{ rows, bounds, ranges }] = held.sort((a, b) => sizeOf(a) - sizeOf(b));
    const wanted = around(held, LINES_PER_BREAK * reach.breaks, snapshot);
    for await (const [row, text] of linesByFile(snapshot, wanted, signal)) {
      const i = indexOfRow(rows, row);
      const last = snapshot.rows.lineCount(row);
      let isSettled = true;
      for (let at = bounds[i]; at < bounds[i + 1] && isSettled; at += 2) {
        const top = lastAtMostInList(text.numbers, ranges[at]);
        const bottom = lastAtMostInList(text.numbers, ranges[at + 1] - 1);
        isSettled = reach.isCovered(text, top, -1, 1) && reach.isCovered(text, bottom, 1, last);
      }
      if (isSettled) found.set(row, matchesIn(matcher, text));
      else unsettled.push(row);
    }
  }
  const whole = wholeFiles(snapshot, unsettled);
  for await (const [row, text] of linesByFile(snapshot, whole, signal)) found.set(row, matchesIn(matcher, text));
  return found;
}

function sizeOf({ rows, bounds, ranges }: Lines): number {
  let size = 0;
  for (let at = bounds[0]; at < bounds[rows.length]; at += 2) size += ranges[at + 1] - ranges[at];
  return size;
}
