// Finds where a term matches by reading text.

import { LineCollector, linesFrom, sliceOfEach, spanningLines } from "../../../corpus/line-sets.ts";
import type { Lines, Scope, Snapshot } from "../../../model/store.ts";
import { multilineMatches } from "./multiline.ts";
import { Level, Literal, type Needle } from "./needle.ts";
import type { RegionFilter } from "./region-filter.ts";
import type { TermMatches } from "./term-matches.ts";

/** Enough for a file's snippets. Its other lines are counted, but not decoded. */
const ENOUGH_BEST_LINES = 4;
/** How far each file has been read after each round of sampling, as `sliceOfEach` counts. */
const SAMPLE_ENDS = [64, 256, 1500, 10_000, Number.POSITIVE_INFINITY];
/** Getting to a place in a file takes as long as reading this much. */
export const SEEK_BYTES = 2000;

export class LineScanner {
  readonly #snapshot: Snapshot;
  readonly #regionFilter: RegionFilter | undefined;
  readonly #signal: AbortSignal | undefined;

  constructor(snapshot: Snapshot, regionFilter: RegionFilter | undefined, signal: AbortSignal | undefined) {
    this.#snapshot = snapshot;
    this.#regionFilter = regionFilter;
    this.#signal = signal;
  }

  /** Reads every line that may match. */
  async scan(matches: TermMatches, needle: Needle, scope: Scope): Promise<void> {
    if (needle.pattern.multiline) return this.#scanAcrossLines(matches, needle, scope);
    const candidates = await this.#snapshot.candidates(needle.linePlan, scope);
    if (matches.term.isMinor && !this.#regionFilter) await this.sample(matches, needle, candidates);
    else await this.#read(matches, needle, candidates);
  }

  /** Finds the matching lines that `sample` skipped, in these rows. */
  async complete(terms: readonly TermMatches[], rows: readonly number[]): Promise<void> {
    await Promise.all(
      terms.map((matches) => {
        if (!matches.sampledFor) return undefined;
        const matching = Uint32Array.from(rows.filter((row) => matches.inContent[row] !== Level.none)).sort();
        return this.#read(matches, matches.sampledFor, this.wholeFiles(matching));
      }),
    );
  }

  /** Reads each row's candidates just until its level is known. False if it gave up, as that takes over `budget` bytes. */
  async sample(
    matches: TermMatches,
    needle: Needle,
    candidates: Lines,
    budget = Number.POSITIVE_INFINITY,
  ): Promise<boolean> {
    matches.sampledFor = needle;
    const enough = matches.term.isMinor && !matches.term.isExcluded ? Level.word : Level.part;
    let [from, left] = [0, budget];
    for (const to of SAMPLE_ENDS) {
      const slice = sliceOfEach(candidates, from, to, (row) => matches.inContent[row] < enough);
      left -= this.#costOf(slice);
      if (left < 0) return false;
      await this.#read(matches, needle, slice);
      from = to;
    }
    return true;
  }

  wholeFiles(rows: Uint32Array): Lines {
    return spanningLines(Array.from(rows, (row) => [row, 1, this.#snapshot.rows.lineCount(row) + 1] as const));
  }

  /** What reading these lines costs, in bytes. */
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
  async #scanAcrossLines(matches: TermMatches, needle: Needle, scope: Scope): Promise<void> {
    const found = await multilineMatches(this.#snapshot, needle.matcher, scope, this.#signal);
    const lines = new Map<number, number[]>();
    for (const [row, inRow] of found) {
      matches.spanning.set(row, inRow);
      lines.set(row, [...new Set(inRow.map(({ line }) => line))]);
    }
    matches.addLines({ level: Level.word, lines: linesFrom(lines) });
  }

  async #read(matches: TermMatches, needle: Needle, candidates: Lines): Promise<void> {
    if (candidates.rows.length === 0) return;
    if (this.#regionFilter) {
      const byLevel = await this.#regionFilter.linesByLevel(candidates, needle);
      for (const [level, lines] of byLevel.entries()) matches.addLines({ level, lines });
      return;
    }
    const isGraded = needle instanceof Literal && !matches.term.isExcluded && needle.key === "";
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
    for (const [level, collector] of byLevel.entries()) matches.addLines({ level, lines: collector.finish() });
  }
}
