// Every match of a query, to the byte, as Zoekt's API gives them. A page of `search` has only each file's best lines.

import type { RefTest } from "../../corpus/branches.ts";
import { linesByFile, NO_LINES, type ReadLines, spanningLines } from "../../corpus/line-sets.ts";
import type { Corpus } from "../../model/corpus.ts";
import type { Definition } from "../../model/definitions.ts";
import type { Ref } from "../../model/repositories.ts";
import type { Filter } from "../../query/query.ts";
import { CR, LF } from "../../regex/char-set.ts";
import type { Matcher } from "../../regex/matcher.ts";
import { lastAtMostInList } from "../../text/binary-search.ts";
import { pathToBytes } from "../../text/paths.ts";
import { Evaluation } from "./matching/evaluation.ts";
import { completeSamples } from "./matching/line-scanner.ts";
import { Level } from "./matching/needle.ts";
import type { TermMatches } from "./matching/term-matches.ts";
import { refTestFor, regexOf } from "./paths/filters.ts";
import type { QueryPlan } from "./plan.ts";
import { lineOf, marksOf } from "./ranking/marks.ts";
import { type RankedRow, Tier } from "./ranking/tier.ts";

/** A half-open range of bytes. */
export interface MatchRange {
  readonly start: number;
  readonly end: number;
  /** The definition in whose name it lies, if it is a match of `sym:`. */
  readonly symbol?: Definition;
}

function rangesIn(matcher: Matcher, bytes: Buffer, from = 0, to = bytes.length): MatchRange[] {
  const spans = matcher.spans(bytes, from, to);
  const places: MatchRange[] = [];
  for (let i = 0; i < spans.length; i += 2) places.push({ start: spans[i], end: spans[i + 1] });
  return places;
}

/** In order. Of those that overlap, the one that starts first remains, and of those the longest. */
function withoutOverlaps(places: MatchRange[]): MatchRange[] {
  let end = 0;
  return places
    .sort((a, b) => a.start - b.start || b.end - a.end)
    .filter((place) => {
      const isFree = place.start >= end;
      if (isFree) end = place.end;
      return isFree;
    });
}

/** The matches of terms in those of a file's lines that are marked. One that goes on in other lines was read with those. */
function rangesOfTerms(
  terms: readonly TermMatches[],
  row: number,
  { bytes, numbers, offsets, starts }: ReadLines,
  marked: ReadonlySet<number>,
  definitions: readonly Definition[],
): MatchRange[] {
  const found: MatchRange[][] = [];
  const startOf = new Map<number, number>();
  const inLines = terms.filter(({ term }) => !term.isSymbol && !term.isMultiline);
  for (let i = 0; i < numbers.length; i++) {
    if (!marked.has(numbers[i])) continue;
    let end = starts[i + 1];
    if (bytes[end - 1] === LF) end -= bytes[end - 2] === CR ? 2 : 1;
    for (const { term } of inLines) found.push(rangesIn(term.needle.matcher, bytes, starts[i], end));
    startOf.set(numbers[i], starts[i]);
  }
  for (const { term, spanning } of terms) {
    const shown = spanning.get(row)?.filter(({ line }) => marked.has(line)) ?? [];
    found.push(
      shown.map(({ line, start, end }) => {
        const i = lastAtMostInList(numbers, line);
        return { start: start + starts[i] - offsets[i], end: end + starts[i] - offsets[i] };
      }),
    );
    if (!term.isSymbol) continue;
    // First, so that it remains where a plain term has the same place.
    found.unshift(
      definitions.flatMap((symbol) => {
        const name = (startOf.get(symbol.line) ?? Number.NaN) + symbol.column - 1;
        const [place] = Number.isNaN(name) ? [] : rangesIn(term.needle.matcher, Buffer.from(symbol.name));
        return place ? { start: name + place.start, end: Math.min(name + place.end, bytes.length), symbol } : [];
      }),
    );
  }
  return withoutOverlaps(found.flat());
}

/** The most files that are read at a time. */
const BATCH_FILES = 64;

interface EveryMatchOptions {
  /** The most files. */
  readonly files: number;
  /** How many more matching lines are needed. No file gives more. */
  lines(): number;
  /** How many lines are given on either side of a matching one. Infinity gives the whole file. */
  readonly context: number;
}

export interface MatchedFile {
  readonly row: number;
  readonly path: string;
  readonly language: string | null;
  /** The points that each signal gave it. */
  readonly signals: Readonly<Record<string, number>>;
  /** The branches and tags that have it. If the query names any, only those. */
  readonly refs: readonly Ref[];
  readonly inPath: readonly MatchRange[];
  readonly text: ReadLines;
  /** In `text.bytes`: in order, and apart. */
  readonly inText: readonly MatchRange[];
  /** How many matching lines were left out. */
  readonly moreLines: number;
  /** The line on which it defines the whole query. */
  readonly definingLine: number | undefined;
}

/** Which lines of a file are to be read, and what to look for in them. */
interface FileToRead {
  readonly ranked: RankedRow;
  readonly terms: readonly TermMatches[];
  readonly filters: readonly Filter[];
  /** Ascending. */
  readonly lines: readonly number[];
  readonly moreLines: number;
}

/** The files that match a query exactly as it stands, in the order of a search, with every match to the byte. */
export class EveryMatch {
  readonly evaluation: Evaluation;
  readonly #tier: Tier;
  readonly #refTests = new Map<Filter, RefTest>();

  private constructor(tier: Tier) {
    const { evaluation } = tier;
    this.evaluation = evaluation;
    this.#tier = tier;
    for (const filter of evaluation.filters) {
      if (filter.field === "branch") this.#refTests.set(filter, refTestFor(filter.value, evaluation.corpus));
    }
  }

  /** The plan must be `exact`. */
  static async of(corpus: Corpus, plan: QueryPlan, signal?: AbortSignal): Promise<EveryMatch> {
    return new EveryMatch(await Tier.direct(new Evaluation(corpus, plan, signal)));
  }

  /** Ascending. */
  get rows(): Uint32Array {
    return this.#tier.rows;
  }

  /** How many lines match in all other files, counting 1 for a file of which no line is known. It reads nothing. */
  linesBesides(rows: ReadonlySet<number>): number {
    const { terms, plan } = this.evaluation;
    const counts = plan.condition.kind === "anywhere" ? [] : terms.map((term) => term.linesPerRow());
    let sum = 0;
    for (const row of this.rows) {
      let most = 1;
      for (const lines of counts) most = Math.max(most, lines[row]);
      if (!rows.has(row)) sum += most;
    }
    return sum;
  }

  /** In batches, best first. */
  async *files(options: EveryMatchOptions): AsyncGenerator<MatchedFile[]> {
    const ranked = await this.#tier.ranked(0, options.files, { explain: true });
    for (let i = 0; i < ranked.length; i += BATCH_FILES) {
      const batch = ranked.slice(i, i + BATCH_FILES);
      const rows = batch.map(({ row }) => row);
      await completeSamples(this.evaluation.terms, rows);
      while (batch.length > 0) yield this.#read(this.#takeEnough(batch, options.lines()), options.context);
    }
  }

  /** Takes files from the front of a list until they have so many matching lines. */
  #takeEnough(ranked: RankedRow[], wanted: number): FileToRead[] {
    const files: FileToRead[] = [];
    let lines = 0;
    do {
      files.push(this.#fileToRead(ranked.shift() as RankedRow, wanted));
      lines += files[files.length - 1].lines.length;
    } while (ranked.length > 0 && lines < wanted);
    return files;
  }

  #fileToRead(ranked: RankedRow, most: number): FileToRead {
    const { terms, filters } = this.evaluation.reasonsFor(ranked.row);
    const all = [...new Set(marksOf(terms, ranked.row).map(lineOf))];
    const lines = all.slice(0, most);
    const defining = ranked.definition?.line ?? 0;
    if (defining > lines[lines.length - 1] && all.includes(defining)) lines.push(defining);
    return { ranked, terms, filters, lines, moreLines: all.length - lines.length };
  }

  /** The lines to read of a file: its matching ones with their context, as ranges that ascend and are apart. */
  #spansOf({ ranked: { row }, terms, lines }: FileToRead, context: number): [number, number, number][] {
    const end = this.evaluation.corpus.snapshot.rows.lineCount(row) + 1;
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

  async #read(files: readonly FileToRead[], context: number): Promise<MatchedFile[]> {
    const { corpus, paths } = this.evaluation;
    const { signal, allOutlines } = this.evaluation.context;
    const ascending = files.toSorted((a, b) => a.ranked.row - b.ranked.row);
    const wanted = spanningLines(ascending.flatMap((file) => this.#spansOf(file, context)));
    const texts = new Map<number, ReadLines>();
    for await (const [row, text] of linesByFile(corpus.snapshot, wanted, signal)) texts.set(row, text);
    const defining = files.filter((file) => file.terms.some(({ term }) => term.isSymbol));
    const linesByRow = new Map(defining.map(({ ranked, lines }) => [ranked.row, lines]));
    const definitions = defining.length > 0 ? await allOutlines.definitionsAround(linesByRow) : undefined;
    return files.map((file) => {
      const { row, signals = {}, definition } = file.ranked;
      const text = texts.get(row) ?? NO_LINES;
      const inContent = file.terms.filter((term) => term.inContent[row] !== Level.none);
      return {
        row,
        path: paths.pathOf(row),
        language: paths.language.at(row),
        signals,
        refs: this.#refsOf(file),
        inPath: this.#inPath(file),
        text,
        inText: rangesOfTerms(inContent, row, text, new Set(file.lines), definitions?.get(row) ?? []),
        moreLines: file.moreLines,
        definingLine: definition?.line,
      };
    });
  }

  #inPath({ ranked, terms, filters }: FileToRead): MatchRange[] {
    const path = pathToBytes(this.evaluation.paths.pathOf(ranked.row));
    const ofTerms = terms.filter(({ searchesPaths }) => searchesPaths).map(({ term }) => term.needle.matcher);
    const matchers = ofTerms.concat(
      filters.flatMap(({ field, value }) => (field === "path" && value.form === "regex" ? regexOf(value).matcher : [])),
    );
    return withoutOverlaps(matchers.flatMap((matcher) => rangesIn(matcher, path)));
  }

  #refsOf({ ranked, filters }: FileToRead): readonly Ref[] {
    const refs = this.evaluation.corpus.refsOf(ranked.row);
    const tests = filters.flatMap((filter) => this.#refTests.get(filter) ?? []);
    return tests.length > 0 ? refs.filter((ref) => tests.some((test) => test(ref))) : refs;
  }
}
