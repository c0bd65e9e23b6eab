import { indexOfRow } from "../../../corpus/line-sets.ts";
import { Coverage } from "../../../corpus/scopes.ts";
import type { Lines, Scope } from "../../../model/store.ts";
import { type Choice, leavesOf, type Query, type Term } from "../../../query/query.ts";
import { allowedEdits } from "../../../text/edit-distance.ts";
import { foldCase, keyOf } from "../../../text/words.ts";
import { Level } from "./level.ts";
import type { Spanning } from "./multiline.ts";
import { Literal, type Needle, Regex, type Span, wholeNameFinder } from "./needle.ts";
import { pathWordsOf, type TermWord } from "./path-term.ts";

/** Lines that match a term equally well. */
export interface Source {
  readonly level: number;
  readonly lines: Lines;
  /** The whole word that they hold, if they were found by it. */
  readonly spelling?: string;
  /** Whether that word stands for this term and its neighbours together. */
  readonly isJoined?: boolean;
}

/** How freely the terms of one query match. */
export interface TermOptions {
  readonly casing: Choice<"case">;
  readonly isExact: boolean;
  readonly isPathOnly: boolean;
  /** Whether `in:` keeps terms to one kind of region. */
  readonly isConfined: boolean;
  /** Whether any term is text other than a scrap of punctuation. */
  readonly hasWords: boolean;
}

const isScrap = ({ form, text }: Term): boolean =>
  form === "bare" && text.length <= 2 && /[!-,./:-@[-^`{-~]/.test(text);

export function mannerOf({ condition, settings }: Query, isExact: boolean, isPathOnly: boolean): TermOptions {
  const hasWords = leavesOf(condition).some(
    ({ leaf, isExcluded }) =>
      !isExcluded && leaf.kind === "term" && leaf.form !== "regex" && !leaf.isContentOnly && !isScrap(leaf),
  );
  return { casing: settings.case ?? "no", isExact, isPathOnly, isConfined: settings.in !== undefined, hasWords };
}

const REGEX_CASES = { yes: "sensitive", no: "insensitive", auto: "smart" } as const;

function countLines({ rows, bounds, ranges }: Lines, counts: Uint32Array): void {
  for (let i = 0; i < rows.length; i++) {
    let count = 0;
    for (let at = bounds[i], end = bounds[i + 1]; at < end; at += 2) count += ranges[at + 1] - ranges[at];
    counts[rows[i]] += count;
  }
}

/** One term of a query, and all that is known of where it matches. The arrays are indexed by row. */
export class TermMatches {
  readonly term: Term;
  readonly needle: Needle;
  readonly isExcluded: boolean;
  readonly searchesContent: boolean;
  readonly searchesPaths: boolean;
  /** Whether only its own text will do, in whatever case is allowed. */
  readonly isStrict: boolean;
  /** Empty unless the term is a name. */
  readonly key: string;
  /** A scrap of punctuation such as `=` or `0;` beside other text, which is on too many lines to say much about any. */
  readonly isMinor: boolean;
  readonly allowsStyles: boolean;
  readonly allowedEdits: number;
  /** Of a term that is no name: its words, any one of which may be spelt otherwise in a path. */
  readonly wordsInPaths: readonly TermWord[];

  /** Where it was looked for in every way, and where at least as a whole word. */
  readonly coverage: Coverage;
  readonly wordCoverage: Coverage;
  readonly level: Uint8Array;
  readonly inContent: Uint8Array;
  readonly inFileName: Uint8Array;
  /** How many lines match. One that holds a name as a whole word counts twice. */
  readonly lineCounts: Uint32Array;
  readonly sources: Source[] = [];
  /** The words of paths that stand in for the term, each with its rows, ascending. */
  readonly pathWords: { readonly spelling: string; readonly rows: Uint32Array }[] = [];
  /** Of a regex that can span lines: each row's matches, in order. */
  readonly spanning = new Map<number, readonly Spanning[]>();
  /** Summed over its spellings, how many rows have it as a whole word. */
  wordRows = 0;
  /** Whether only the lines that hold it as a name are all known, and of others enough to tell which rows match. */
  isSketched = false;
  /** Per row, the names of the definitions that the term was found by. */
  readonly #definedNames = new Map<number, Set<string>>();

  constructor(
    term: Term,
    isExcluded: boolean,
    { casing: usualCasing, isExact, isPathOnly, isConfined, hasWords }: TermOptions,
    size: number,
  ) {
    const { form, text, isContentOnly, isMultiline, case: casing = usualCasing } = term;
    const isSensitive = casing === "yes" || (casing === "auto" && foldCase(text) !== text);
    this.term = term;
    this.needle = form === "regex" ? new Regex(text, REGEX_CASES[casing], isMultiline) : new Literal(text, isSensitive);
    this.isExcluded = isExcluded;
    this.searchesContent = isContentOnly || !isPathOnly;
    this.searchesPaths = !isContentOnly && !(isConfined && this.searchesContent);
    this.isStrict = form !== "bare" || isSensitive || isExact || isExcluded;
    this.key = this.needle instanceof Literal && this.needle.isName ? keyOf(text) : "";
    this.isMinor = hasWords && isScrap(term);
    this.allowsStyles = this.key !== "" && !this.isStrict;
    this.wordsInPaths = this.searchesPaths && !this.isStrict ? pathWordsOf(text) : [];
    this.allowedEdits =
      this.allowsStyles && !isContentOnly
        ? allowedEdits(this.key)
        : Math.max(0, ...this.wordsInPaths.map((word) => word.allowedEdits));
    this.coverage = new Coverage(size);
    this.wordCoverage = new Coverage(size);
    this.level = new Uint8Array(size);
    this.inContent = new Uint8Array(size);
    this.inFileName = new Uint8Array(size);
    this.lineCounts = new Uint32Array(size);
  }

  addLines(source: Source): void {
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

  /** Of the rows of a range. A name counts as a whole word only, since where its parts are sought depends on other terms. */
  countsIn({ start, end }: Scope): { searched: number; matching: number } {
    const [coverage, levels, least] =
      this.key && this.searchesContent && !this.term.isSymbol
        ? [this.wordCoverage, this.inContent, Level.style]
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
    return (text) => this.needle.spans(text).concat(findSpellings(text));
  }

  #raise(row: number, level: number): void {
    if (this.level[row] < level) this.level[row] = level;
  }
}
