import { indexOfRow } from "../../../corpus/line-sets.ts";
import { Coverage } from "../../../corpus/scopes.ts";
import type { Lines, Scope } from "../../../model/store.ts";
import type { TermPlan, WholeWordLookup } from "../plan.ts";
import type { SearchContext } from "./context.ts";
import type { MultilineMatch } from "./multiline.ts";
import { Level, type Needle, type Span, wholeNameFinder } from "./needle.ts";

/** Lines that match a term equally well. */
interface MatchedLines {
  readonly level: number;
  readonly lines: Lines;
  /** The whole word that they hold, if they were found by it. */
  readonly spelling?: string;
  /** Whether that word stands for this term and its neighbours together. */
  readonly isJoined?: boolean;
}

function countLines({ rows, bounds, ranges }: Lines, counts: Uint32Array): void {
  for (let i = 0; i < rows.length; i++) {
    let count = 0;
    for (let at = bounds[i], end = bounds[i + 1]; at < end; at += 2) count += ranges[at + 1] - ranges[at];
    counts[rows[i]] += count;
  }
}

/** All that is known of where one term of a query matches. The arrays are indexed by row. */
export class TermMatches {
  readonly term: TermPlan;
  readonly context: SearchContext;
  /** The rows for which all its lookups have run. */
  readonly coverage: Coverage;
  readonly level: Uint8Array;
  readonly inContent: Uint8Array;
  readonly inFileName: Uint8Array;
  /** How many lines match. One that holds a name as a whole word counts twice. */
  readonly lineCounts: Uint32Array;
  readonly sources: MatchedLines[] = [];
  /** The words of paths that stand in for the term, each with its rows, ascending. */
  readonly pathWords: { readonly spelling: string; readonly rows: Uint32Array }[] = [];
  /** Of a regex that can span lines: each row's matches, in order. */
  readonly spanning = new Map<number, readonly MultilineMatch[]>();
  /** Summed over its spellings, how many rows have it as a whole word. */
  wordRows = 0;
  /** Set if only enough of this needle's lines were read to tell which rows match. Whole words are known all the same. */
  sampledFor: Needle | undefined;
  /** Whole words are looked up ahead of a term's other lookups, and so in more rows. */
  readonly #wordCoverages = new Map<WholeWordLookup, Coverage>();
  /** Per row, the names of the definitions that the term was found by. */
  readonly #definedNames = new Map<number, Set<string>>();

  constructor(term: TermPlan, context: SearchContext, size: number) {
    this.term = term;
    this.context = context;
    this.coverage = new Coverage(size);
    this.level = new Uint8Array(size);
    this.inContent = new Uint8Array(size);
    this.inFileName = new Uint8Array(size);
    this.lineCounts = new Uint32Array(size);
  }

  get searchesPaths(): boolean {
    return this.term.lookups.some(({ kind }) => kind === "path");
  }

  /** The rows for which a lookup of whole words has run. */
  coverageOf(lookup: WholeWordLookup): Coverage {
    const coverage = this.#wordCoverages.get(lookup) ?? new Coverage(this.level.length);
    this.#wordCoverages.set(lookup, coverage);
    return coverage;
  }

  addLines(source: MatchedLines): void {
    const { rows } = source.lines;
    countLines(source.lines, this.lineCounts);
    if (source.spelling && !source.isJoined && source.level > Level.part) this.wordRows += rows.length;
    if (rows.length > 0) this.sources.push(source);
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      if (this.inContent[row] < source.level) this.inContent[row] = source.level;
      this.#raise(row, source.level);
    }
  }

  /** Per row, the lines that are known to hold the term's own text, each once. */
  linesPerRow(): Uint32Array {
    const counts = new Uint32Array(this.level.length);
    for (const { lines, spelling } of this.sources) if (!spelling) countLines(lines, counts);
    return counts;
  }

  /** How many rows of a range were searched, and how many match. A name counts only as a whole word, since the rows in which its parts are sought depend on the other terms. */
  countsIn({ start, end }: Scope): { searched: number; matching: number } {
    const word = this.term.lookups.find((lookup) => lookup.kind === "word");
    const [coverage, levels, least] = word?.inContent
      ? [this.coverageOf(word), this.inContent, Level.style]
      : [this.coverage, this.level, Level.part];
    let matching = 0;
    for (let row = start; row < end; row++) if (levels[row] >= least) matching++;
    return { searched: coverage.countIn({ start, end }), matching };
  }

  addDefinedName(row: number, name: string): void {
    this.#definedNames.set(row, (this.#definedNames.get(row) ?? new Set<string>()).add(name));
  }

  addPath(row: number, level: number, isInFileName: boolean): void {
    if (isInFileName && this.inFileName[row] < level) this.inFileName[row] = level;
    this.#raise(row, level);
  }

  /** Returns what finds the term's matches in a line of this row. */
  finderIn(row: number): (line: string) => Span[] {
    if (this.inContent[row] === 0) return () => [];
    const names = [...(this.#definedNames.get(row) ?? [])];
    if (this.term.isSymbol) return wholeNameFinder(names);
    const spellings = this.sources.flatMap(({ spelling, lines }) =>
      spelling && indexOfRow(lines.rows, row) >= 0 ? spelling : [],
    );
    return this.#finderWith(spellings.concat(names));
  }

  spansInPath(path: string, row: number): Span[] {
    if (!this.searchesPaths) return [];
    const spellings = this.pathWords.flatMap(({ spelling, rows }) => (indexOfRow(rows, row) >= 0 ? spelling : []));
    return this.#finderWith(spellings)(path);
  }

  #finderWith(spellings: readonly string[]): (text: string) => Span[] {
    const findSpellings = wholeNameFinder(spellings);
    return (text) => this.term.needle.spans(text).concat(findSpellings(text));
  }

  #raise(row: number, level: number): void {
    if (this.level[row] < level) this.level[row] = level;
  }
}
