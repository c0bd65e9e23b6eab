// Finds where a term matches by reading text.

import { LineCollector, linesFrom, sliceOfEach, spanningLines } from "../../../corpus/line-sets.ts";
import type { Lines, Scope, Snapshot } from "../../../model/store.ts";
import { multilineMatches } from "./multiline.ts";
import { Level, Literal, type Needle } from "./needle.ts";
import type { SearchContext, TermMatches } from "./term-matches.ts";

/** Enough for a file's snippets. Its other lines are counted, but not decoded. */
const ENOUGH_BEST_LINES = 4;
/** How far each file has been read after each round of sampling, as `sliceOfEach` counts. */
const SAMPLE_ENDS = [64, 256, 1500, 10_000, Number.POSITIVE_INFINITY];
/** Getting to a place in a file takes as long as reading this much. */
export const SEEK_BYTES = 2000;

export const wholeFiles = ({ rows: files }: Snapshot, rows: Uint32Array): Lines =>
  spanningLines(Array.from(rows, (row) => [row, 1, files.lineCount(row) + 1] as const));

/** Finds the matching lines that `sample` skipped, in these rows. */
export function completeSamples(context: SearchContext, terms: readonly TermMatches[], rows: readonly number[]) {
  return Promise.all(
    terms.map((matches) => {
      if (!matches.sampledFor) return undefined;
      const matching = Uint32Array.from(rows.filter((row) => matches.inContent[row] !== Level.none)).sort();
      return new LineScanner(context, matches, matches.sampledFor).read(wholeFiles(context.corpus.snapshot, matching));
    }),
  );
}

/** Reads lines for one needle, and adds those that match to a term's matches. */
export class LineScanner {
  readonly #context: SearchContext;
  readonly #matches: TermMatches;
  readonly #needle: Needle;

  constructor(context: SearchContext, matches: TermMatches, needle: Needle) {
    this.#context = context;
    this.#matches = matches;
    this.#needle = needle;
  }

  /** Reads every line that may match. */
  async scan(scope: Scope): Promise<void> {
    if (this.#needle.pattern.multiline) return this.#scanAcrossLines(scope);
    const { corpus, regionFilter } = this.#context;
    const candidates = await corpus.snapshot.candidates(this.#needle.linePlan, scope);
    await (this.#matches.term.isMinor && !regionFilter ? this.sample(candidates) : this.read(candidates));
  }

  /** Reads each row's candidates just until its level is known. False if it gave up, as that takes over `budget` bytes. */
  async sample(candidates: Lines, budget = Number.POSITIVE_INFINITY): Promise<boolean> {
    const matches = this.#matches;
    matches.sampledFor = this.#needle;
    const enough = matches.term.isMinor && !matches.term.isExcluded ? Level.word : Level.part;
    let [from, left] = [0, budget];
    for (const to of SAMPLE_ENDS) {
      const slice = sliceOfEach(candidates, from, to, (row) => matches.inContent[row] < enough);
      left -= this.#costOf(slice);
      if (left < 0) return false;
      await this.read(slice);
      from = to;
    }
    return true;
  }

  /** What reading these lines costs, in bytes. */
  #costOf({ rows, bounds, ranges }: Lines): number {
    const files = this.#context.corpus.snapshot.rows;
    let cost = 0;
    for (let i = 0; i < rows.length; i++) {
      const lineBytes = files.size(rows[i]) / files.lineCount(rows[i]);
      for (let at = bounds[i]; at < bounds[i + 1]; at += 2)
        cost += SEEK_BYTES + lineBytes * (ranges[at + 1] - ranges[at]);
    }
    return cost;
  }

  /** A match counts for the line on which it starts. */
  async #scanAcrossLines(scope: Scope): Promise<void> {
    const { corpus, signal } = this.#context;
    const found = await multilineMatches(corpus.snapshot, this.#needle.matcher, scope, signal);
    const lines = new Map<number, number[]>();
    for (const [row, inRow] of found) {
      this.#matches.spanning.set(row, inRow);
      lines.set(row, [...new Set(inRow.map(({ line }) => line))]);
    }
    this.#matches.addLines({ level: Level.word, lines: linesFrom(lines) });
  }

  async read(candidates: Lines): Promise<void> {
    const [{ corpus, regionFilter, signal }, matches, needle] = [this.#context, this.#matches, this.#needle];
    if (candidates.rows.length === 0) return;
    if (regionFilter) {
      const byLevel = await regionFilter.linesByLevel(candidates, needle);
      for (const [level, lines] of byLevel.entries()) matches.addLines({ level, lines });
      return;
    }
    const isGraded = needle instanceof Literal && !matches.term.isExcluded && needle.key === "";
    const usualLevel = needle instanceof Literal ? Level.part : Level.word;
    const byLevel = Array.from({ length: Level.word + 1 }, () => new LineCollector());
    let [lastRow, bestLines] = [-1, 0];
    const batches = corpus.snapshot.read(candidates, { matching: needle.pattern, signal });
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
