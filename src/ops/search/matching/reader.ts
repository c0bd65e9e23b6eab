// Finds where a term matches by reading text.

import { LineCollector, linesFrom, sliceOfEach, spanningLines } from "../../../corpus/line-sets.ts";
import type { Lines, Scope, Snapshot } from "../../../model/store.ts";
import { planOf } from "../../../query/plan/planner.ts";
import { Level } from "./level.ts";
import { multilineMatches } from "./multiline.ts";
import { Literal } from "./needle.ts";
import type { RegionFilter } from "./region-filter.ts";
import type { TermMatches } from "./term-matches.ts";

/** Enough for a file's snippets. Its other lines are counted, but not decoded. */
const ENOUGH_BEST_LINES = 4;
/** How far each file has been read after each round of a sketch, as `sliceOfEach` counts. */
const SKETCH_ENDS = [64, 256, 1500, 10_000, Number.POSITIVE_INFINITY];
/** Getting to a place in a file takes as long as reading this much. */
export const SEEK_BYTES = 2000;

export class Reader {
  readonly #snapshot: Snapshot;
  readonly #confinement: RegionFilter | undefined;
  readonly #signal: AbortSignal | undefined;

  constructor(snapshot: Snapshot, confinement: RegionFilter | undefined, signal: AbortSignal | undefined) {
    this.#snapshot = snapshot;
    this.#confinement = confinement;
    this.#signal = signal;
  }

  /** Reads every line that may match. */
  async scan(evidence: TermMatches, scope: Scope): Promise<void> {
    if (evidence.term.isMultiline) return this.#scanAcrossLines(evidence, scope);
    const candidates = await this.#snapshot.candidates(planOf(evidence.needle.matcher), scope);
    if (evidence.isMinor && !this.#confinement) await this.sketch(evidence, candidates);
    else await this.#read(evidence, candidates);
  }

  /** Finds the lines that sketches passed over, in these rows. */
  async complete(terms: readonly TermMatches[], rows: readonly number[]): Promise<void> {
    const holding = ({ inContent }: TermMatches) =>
      Uint32Array.from(rows.filter((row) => inContent[row] !== Level.none));
    const sketched = terms.filter(({ isSketched }) => isSketched);
    await Promise.all(sketched.map((term) => this.#read(term, this.wholeFiles(holding(term).sort()))));
  }

  /** Reads each row's candidates just until its level is known. False if it gave up, as that takes over `budget` bytes. */
  async sketch(evidence: TermMatches, candidates: Lines, budget = Number.POSITIVE_INFINITY): Promise<boolean> {
    evidence.isSketched = true;
    const enough = evidence.isMinor && !evidence.isExcluded ? Level.word : Level.part;
    let [from, left] = [0, budget];
    for (const to of SKETCH_ENDS) {
      const slice = sliceOfEach(candidates, from, to, (row) => evidence.inContent[row] < enough);
      left -= this.#costOf(slice);
      if (left < 0) return false;
      await this.#read(evidence, slice);
      from = to;
    }
    return true;
  }

  wholeFiles(rows: Uint32Array): Lines {
    return spanningLines(Array.from(rows, (row) => [row, 1, this.#snapshot.rows.lineCount(row) + 1] as const));
  }

  /** In bytes. */
  #costOf({ rows, bounds, ranges }: Lines): number {
    const files = this.#snapshot.rows;
    let cost = 0;
    for (let i = 0; i < rows.length; i++) {
      const lineBytes = files.size(rows[i]) / files.lineCount(rows[i]);
      for (let at = bounds[i]; at < bounds[i + 1]; at += 2)
        cost += SEEK_BYTES + lineBytes * (ranges[at + 1] - ranges[at]);
    }
    return cost;
  }

  /** A match counts for the line on which it starts. */
  async #scanAcrossLines(evidence: TermMatches, scope: Scope): Promise<void> {
    const found = await multilineMatches(this.#snapshot, evidence.needle.matcher, scope, this.#signal);
    const lines = new Map<number, number[]>();
    for (const [row, matches] of found) {
      evidence.spanning.set(row, matches);
      lines.set(row, [...new Set(matches.map(({ line }) => line))]);
    }
    evidence.addLines({ level: Level.word, lines: linesFrom(lines) });
  }

  async #read(evidence: TermMatches, candidates: Lines): Promise<void> {
    const { needle } = evidence;
    if (candidates.rows.length === 0) return;
    if (this.#confinement) {
      const byLevel = await this.#confinement.linesByLevel(candidates, needle);
      for (const [level, lines] of byLevel.entries()) evidence.addLines({ level, lines });
      return;
    }
    const isGraded = needle instanceof Literal && !evidence.isExcluded && evidence.key === "";
    const usualLevel = needle instanceof Literal ? Level.part : Level.word;
    const byLevel = Array.from({ length: Level.word + 1 }, () => new LineCollector());
    let [lastRow, bestLines] = [-1, 0];
    const batches = this.#snapshot.read(candidates, { matching: needle.pattern, signal: this.#signal });
    for await (const { bytes, bounds, rows, lines } of batches) {
      for (let i = 0; i < rows.length; i++) {
        if (rows[i] !== lastRow) [lastRow, bestLines] = [rows[i], 0];
        let level: number = usualLevel;
        if (isGraded && bestLines < ENOUGH_BEST_LINES) {
          level = needle.levelIn(bytes.toString("utf8", bounds[i], bounds[i + 1]));
          if (level === Level.word) bestLines++;
        }
        byLevel[level].add(lastRow, lines[i]);
      }
    }
    for (const [level, collector] of byLevel.entries()) evidence.addLines({ level, lines: collector.finish() });
  }
}
