import type { RefTest } from "../../../corpus/branches.ts";
import { linesByFile, NO_LINES, type ReadLines } from "../../../corpus/file-lines.ts";
import { spanningLines } from "../../../corpus/line-sets.ts";
import type { Corpus } from "../../../model/corpus.ts";
import type { Omission } from "../../../model/page.ts";
import type { Ref } from "../../../model/repositories.ts";
import type { Filter } from "../../../query/query.ts";
import type { Matcher } from "../../../regex/matcher.ts";
import { pathToBytes } from "../../../text/paths.ts";
import { Evaluation } from "../matching/evaluation.ts";
import { Level } from "../matching/needle.ts";
import type { TermMatches } from "../matching/term-matches.ts";
import { refTestFor, regexOf } from "../paths/filters.ts";
import type { QueryPlan } from "../plan.ts";
import { ExactText } from "../ranking/exact-text.ts";
import { lineOf, marksOf } from "../ranking/marks.ts";
import { type Placed, Tier } from "../ranking/tier.ts";
import { apart, type Place, placesIn, placesOf } from "./places.ts";

/** The most files that are read at a time. */
const BATCH_FILES = 64;

export interface MatchOptions {
  /** The most files. */
  readonly files: number;
  /** How many more matching lines are needed. No file gives more. */
  lines(): number;
  /** How many lines are given on either side of a matching one. Infinity gives the whole file. */
  readonly context: number;
}

export interface FileMatches {
  readonly row: number;
  readonly path: string;
  readonly language: string | null;
  /** The points that each signal gave it. */
  readonly signals: Readonly<Record<string, number>>;
  /** The branches and tags that have it, and of those the ones that the query names, if it names any. */
  readonly refs: readonly Ref[];
  readonly inPath: readonly Place[];
  readonly text: ReadLines;
  /** In `text.bytes`: in order, and apart. */
  readonly inText: readonly Place[];
  /** How many matching lines were left out. */
  readonly moreLines: number;
  /** The line on which it defines the whole query. */
  readonly definingLine: number | undefined;
}

/** What is to be read of a file. */
interface Reading {
  readonly placed: Placed;
  readonly terms: readonly TermMatches[];
  readonly filters: readonly Filter[];
  /** Ascending. */
  readonly lines: readonly number[];
  readonly moreLines: number;
}

/** The files that match a query exactly as it stands, in the order of a search, with every match to the byte. */
export class Matches {
  readonly #evaluation: Evaluation;
  readonly #tier: Tier;
  readonly #signal: AbortSignal | undefined;
  readonly #pathMatchers = new Map<Filter, Matcher>();
  readonly #refTests = new Map<Filter, RefTest>();

  private constructor(evaluation: Evaluation, tier: Tier, signal: AbortSignal | undefined) {
    this.#evaluation = evaluation;
    this.#tier = tier;
    this.#signal = signal;

    for (const filter of evaluation.filters) {
      if (filter.field === "path" && filter.value.form === "regex")
        this.#pathMatchers.set(filter, regexOf(filter.value).matcher);
      if (filter.field === "branch") this.#refTests.set(filter, refTestFor(filter.value, evaluation.corpus));
    }
  }

  /** The plan must be `exact`. */
  static async of(corpus: Corpus, plan: QueryPlan, signal?: AbortSignal): Promise<Matches> {
    const evaluation = new Evaluation(corpus, plan, signal);
    return new Matches(evaluation, await Tier.direct(evaluation), signal);
  }

  /** Ascending. */
  get rows(): Uint32Array {
    return this.#tier.rows;
  }

  /** The sum over all files but these of their matching lines, or 1 if none is known. It reads nothing. */
  linesBesides(rows: ReadonlySet<number>): number {
    const { terms, plan } = this.#evaluation;
    const counts = plan.condition.kind === "anywhere" ? [] : terms.map((term) => term.linesPerRow());
    let sum = 0;
    for (const row of this.rows) {
      let most = 1;
      for (const lines of counts) most = Math.max(most, lines[row]);
      if (!rows.has(row)) sum += most;
    }
    return sum;
  }

  omissions(): Promise<Omission[]> {
    return this.#evaluation.omissions();
  }

  /** In batches, best first. */
  async *files(options: MatchOptions): AsyncGenerator<FileMatches[]> {
    const exactText = new ExactText(this.#evaluation, this.#signal);
    const placed = await this.#tier.ranked(exactText, 0, options.files, { explain: true });
    const { terms, searcher } = this.#evaluation;
    for (let i = 0; i < placed.length; i += BATCH_FILES) {
      const batch = placed.slice(i, i + BATCH_FILES);
      const rows = batch.map(({ row }) => row);
      await searcher.reader.complete(terms, rows);
      while (batch.length > 0) yield this.#read(this.#takeEnough(batch, options.lines()), options.context);
    }
  }

  /** Takes files from the front of a list until they have so many matching lines. */
  #takeEnough(placed: Placed[], wanted: number): Reading[] {
    const readings: Reading[] = [];
    let lines = 0;
    do {
      readings.push(this.#readingOf(placed.shift() as Placed, wanted));
      lines += readings[readings.length - 1].lines.length;
    } while (placed.length > 0 && lines < wanted);
    return readings;
  }

  #readingOf(placed: Placed, most: number): Reading {
    const { terms, filters } = this.#evaluation.reasonsFor(placed.row);
    const all = [...new Set(marksOf(terms, placed.row).map(lineOf))];
    const lines = all.slice(0, most);
    const defining = placed.definition?.line ?? 0;
    if (defining > lines[lines.length - 1] && all.includes(defining)) lines.push(defining);
    return { placed, terms, filters, lines, moreLines: all.length - lines.length };
  }

  /** The lines to read of a file: its matching ones with their context, as ranges that ascend and are apart. */
  #spansOf({ placed: { row }, terms, lines }: Reading, context: number): [number, number, number][] {
    const end = this.#evaluation.corpus.snapshot.rows.lineCount(row) + 1;
    if (context === Number.POSITIVE_INFINITY) return [[row, 1, end]];
    const lastLines = new Map<number, number>();
    for (const { line, lastLine } of terms.flatMap(({ spanning }) => spanning.get(row) ?? []))
      lastLines.set(line, Math.max(lastLine, lastLines.get(line) ?? 0));
    let to = 1;
    return lines.map((line) => {
      const from = Math.max(to, line - context);
      to = Math.max(to, Math.min(end, (lastLines.get(line) ?? line) + context + 1));
      return [row, from, to];
    });
  }

  async #read(readings: readonly Reading[], context: number): Promise<FileMatches[]> {
    const { corpus, searcher, paths } = this.#evaluation;
    const ascending = readings.toSorted((a, b) => a.placed.row - b.placed.row);
    const wanted = spanningLines(ascending.flatMap((reading) => this.#spansOf(reading, context)));
    const texts = new Map<number, ReadLines>();
    for await (const [row, text] of linesByFile(corpus.snapshot, wanted, this.#signal)) texts.set(row, text);
    const defining = readings.filter((reading) => reading.terms.some(({ term }) => term.isSymbol));
    const definitions =
      defining.length > 0
        ? await searcher.allOutlines.over(new Map(defining.map(({ placed, lines }) => [placed.row, lines])))
        : undefined;
    return readings.map((reading) => {
      const { row, signals = {}, definition } = reading.placed;
      const text = texts.get(row) ?? NO_LINES;
      const inContent = reading.terms.filter((term) => term.inContent[row] !== Level.none);
      return {
        row,
        path: paths.pathOf(row),
        language: paths.language.at(row),
        signals,
        refs: this.#refsOf(reading),
        inPath: this.#inPath(reading),
        text,
        inText: placesOf(inContent, row, text, new Set(reading.lines), definitions?.get(row) ?? []),
        moreLines: reading.moreLines,
        definingLine: definition?.line,
      };
    });
  }

  #inPath({ placed, terms, filters }: Reading): Place[] {
    const path = pathToBytes(this.#evaluation.paths.pathOf(placed.row));
    const ofTerms = terms.filter(({ searchesPaths }) => searchesPaths).map(({ term }) => term.needle.matcher);
    const matchers = ofTerms.concat(filters.flatMap((filter) => this.#pathMatchers.get(filter) ?? []));
    return apart(matchers.flatMap((matcher) => placesIn(matcher, path)));
  }

  #refsOf({ placed, filters }: Reading): readonly Ref[] {
    const refs = this.#evaluation.corpus.refsOf(placed.row);
    const tests = filters.flatMap((filter) => this.#refTests.get(filter) ?? []);
    return tests.length > 0 ? refs.filter((ref) => tests.some((test) => test(ref))) : refs;
  }
}
