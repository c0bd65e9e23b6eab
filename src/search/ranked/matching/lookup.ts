import { EXACT_FRAGMENT_CHARS } from "../../../model/plan.ts";
import type { Lines, Scope, Snapshot } from "../../../model/store.ts";
import type { View } from "../../../model/view.ts";
import { planOf } from "../../../query/plan/planner.ts";
import { casesOf, codePoints, foldCase, keyOf } from "../../../text/words.ts";
import { LineCollector, linesFrom, sliceOfEach, spanningLines } from "../../line-sets.ts";
import { rowCountOf } from "../../named/extent.ts";
import { shownReadings } from "../../named/shown-paths.ts";
import { below, includes, rowsOf } from "../../scopes.ts";
import type { PathTable } from "../paths/path-table.ts";
import type { Confinement } from "./confinement.ts";
import type { Evidence } from "./evidence.ts";
import { type Join, respectsEachTerm } from "./joins.ts";
import { Level, levelOfEdits } from "./level.ts";
import { multilineMatches } from "./multiline.ts";
import { isWhole, Literal } from "./needle.ts";

/** Enough for a file's snippets. Its other lines are counted, but not decoded. */
const ENOUGH_BEST_LINES = 4;

/** A name this short is part of so many words that the whole vocabulary is searched for it. */
export const SHORT_NAME_CHARS = 2;

/** The share of a tree's files, and the bytes per file of the tree, that take about as long to read as its vocabulary to search. */
const READABLE_SHARE = 1 / 8;
const READABLE_BYTES_PER_ROW = { short: 2000, long: 100 } as const;

/** One character is part of most words, so reading is quicker for more files. Few are read far before they show it. */
const SKETCHABLE_SHARE = 1 / 4;
/** How many of a file's lines have been read after each round of a sketch. */
const SKETCH_ENDS = [32, 400, Number.POSITIVE_INFINITY];

/** A word that stood in for a term, or for neighbours together. It is listed once for content and once for paths. */
export interface Respelling {
  readonly terms: readonly Evidence[];
  readonly word: string;
  readonly edits: number;
  readonly rows: Uint32Array;
}

/** The level that a word of the vocabulary earns, or 0. */
type Judge = (spelling: string, edits: number) => number;

/** Finds where terms match, in content and in paths, and adds that to their evidence. */
export class Lookup {
  readonly respellings: Respelling[] = [];
  /** Per row, the most terms that one of its words stands for, if more than one. */
  readonly joined: Uint8Array;
  readonly #view: View;
  readonly #snapshot: Snapshot;
  /** How many rows share the vocabulary, as far as the caller may know: the choices that rest on it can show in the order. */
  readonly #extent: number;
  readonly #paths: PathTable;
  readonly #confinement: Confinement | undefined;
  readonly #signal: AbortSignal | undefined;

  constructor(view: View, paths: PathTable, confinement: Confinement | undefined, signal: AbortSignal | undefined) {
    const { snapshot, named } = view;
    this.joined = new Uint8Array(paths.end);
    this.#view = view;
    this.#snapshot = snapshot;
    this.#extent = named ? rowCountOf(named) : snapshot.rows.paths.length;
    this.#paths = paths;
    this.#confinement = confinement;
    this.#signal = signal;
  }

  async direct(evidence: Evidence, scope: Scope): Promise<void> {
    const { needle, key, allowsStyles, isExcluded } = evidence;
    if (evidence.searchesPaths) this.#textInPaths(evidence, scope);
    this.#respeltInPaths(evidence, scope, false);
    if (key === "" || !(needle instanceof Literal)) {
      if (evidence.searchesContent) await this.#scan(evidence, scope);
      return;
    }
    const judge: Judge = (spelling) => {
      if (spelling === needle.text) return Level.word;
      if (!needle.isSensitive && foldCase(spelling) === needle.sought) return Level.case;
      return allowsStyles ? Level.style : Level.none;
    };
    if (!isExcluded) await this.#words([evidence], key, 0, scope, judge);
    if (evidence.searchesContent) await this.#parts(evidence, needle, scope);
  }

  async typos(evidence: Evidence, scope: Scope): Promise<void> {
    const { key, allowedEdits } = evidence;
    if (key === "") return this.#respeltInPaths(evidence, scope, true);
    return this.#words([evidence], key, allowedEdits, scope, (_, edits) => (edits ? levelOfEdits(edits) : Level.none));
  }

  join({ terms, key }: Join, scope: Scope): Promise<void> {
    return this.#words(terms, key, 0, scope, () => Level.style);
  }

  joinTypos({ terms, key, allowedEdits }: Join, scope: Scope): Promise<void> {
    return this.#words(terms, key, allowedEdits, scope, (spelling, edits) =>
      edits > 0 && respectsEachTerm(keyOf(spelling), terms) ? levelOfEdits(edits) : Level.none,
    );
  }

  /** Finds the lines that a sketch passed over, in these rows. */
  async complete(evidence: Evidence, rows: readonly number[]): Promise<void> {
    const holding = Uint32Array.from(rows.filter((row) => evidence.inContent[row] !== Level.none)).sort();
    await this.#read(evidence, this.#wholeFiles(holding));
  }

  async #words(terms: readonly Evidence[], key: string, limit: number, scope: Scope, judge: Judge): Promise<void> {
    this.#signal?.throwIfAborted();
    const isJoined = terms.length > 1;
    const note = (word: string, edits: number, level: number, rows: Uint32Array): void => {
      if (level <= Level.style) this.respellings.push({ terms, word, edits, rows });
      if (isJoined) for (const row of rows) this.joined[row] = Math.max(this.joined[row], terms.length);
    };
    const inContent = terms[0].searchesContent ? await this.#snapshot.words(key, limit, scope) : [];
    for (const { spelling, edits, lines: everywhere } of inContent) {
      const level = judge(spelling, edits);
      if (level === Level.none) continue;
      const lines = this.#confinement
        ? (await this.#confinement.linesByLevel(everywhere, new Literal(spelling, true)))[Level.word]
        : everywhere;
      for (const term of terms) term.addLines({ level, lines, spelling, isJoined });
      note(spelling, edits, level, lines.rows);
    }
    if (!terms[0].searchesPaths) return;
    for (const { spelling, edits, files, directories } of this.#paths.words.near(key, limit)) {
      const level = judge(spelling, edits);
      // Paths that hold the term's own text were found by it.
      if (level === Level.none || level > Level.style) continue;
      const [named, nested] = [files, directories].map((rows) => rows.filter((row) => includes(scope, row)));
      const rows = new Uint32Array(named.concat(nested)).sort();
      for (const term of terms) {
        term.pathWords.push({ spelling, rows });
        for (const row of named) term.addPath(row, level, true);
        for (const row of nested) term.addPath(row, level, false);
      }
      note(spelling, edits, level, rows);
    }
  }

  /** The lines that hold a name anywhere in a word. The vocabulary alone tells, unless reading is quicker. */
  async #parts(evidence: Evidence, literal: Literal, scope: Scope): Promise<void> {
    const chars = codePoints(literal.text).map((char) =>
      (literal.isSensitive ? [char] : casesOf(char)).flatMap((one) => [one, one]),
    );
    const readable = this.#readableFor(evidence, scope, chars.length);
    if (readable) return this.#sketch(evidence, readable);
    if (this.#confinement || chars.length > EXACT_FRAGMENT_CHARS || this.#isQuickerToRead(scope, chars.length))
      return this.#scan(evidence, scope);
    const plan = { kind: "fragment", chars, startsWord: false, endsWord: false } as const;
    evidence.addLines({ level: Level.part, lines: await this.#snapshot.candidates(plan, scope, { exact: true }) });
  }

  /** The files that lack a short name as a word, if they are few enough to read. */
  #readableFor(evidence: Evidence, scope: Scope, termLength: number): Lines | undefined {
    if (termLength > SHORT_NAME_CHARS || this.#confinement) return undefined;
    const lacking = below(scope, evidence.inContent, Level.part);
    const rows = rowsOf(lacking.mask as Uint8Array);
    const isFew = termLength === 1 && rows.length <= SKETCHABLE_SHARE * this.#extent;
    return isFew || this.#isQuickerToRead(lacking, termLength) ? this.#wholeFiles(rows) : undefined;
  }

  /** Reads each row's candidates just until its level is known. */
  async #sketch(evidence: Evidence, candidates: Lines): Promise<void> {
    evidence.isSketched = true;
    const enough = evidence.isMinor && !evidence.isExcluded ? Level.word : Level.part;
    let from = 0;
    for (const to of SKETCH_ENDS) {
      await this.#read(
        evidence,
        sliceOfEach(candidates, from, to, (row) => evidence.inContent[row] < enough),
      );
      from = to;
    }
  }

  #wholeFiles(rows: Uint32Array): Lines {
    return spanningLines(Array.from(rows, (row) => [row, 1, this.#snapshot.rows.lineCount(row) + 1] as const));
  }

  /** Searching the vocabulary costs the same however few files the other terms and the filters have left. */
  #isQuickerToRead({ start, end, mask }: Scope, termLength: number): boolean {
    const { rows } = this.#snapshot;
    let filesLeft = READABLE_SHARE * this.#extent;
    let bytesLeft = READABLE_BYTES_PER_ROW[termLength <= SHORT_NAME_CHARS ? "short" : "long"] * this.#extent;
    for (let row = start; row < end && filesLeft >= 0 && bytesLeft >= 0; row++) {
      if (mask?.[row] === 0) continue;
      filesLeft--;
      bytesLeft -= rows.size(row);
    }
    return filesLeft >= 0 && bytesLeft >= 0;
  }

  /** Reads every line that may match. */
  async #scan(evidence: Evidence, scope: Scope): Promise<void> {
    if (evidence.term.isMultiline) return this.#scanAcrossLines(evidence, scope);
    const candidates = await this.#snapshot.candidates(planOf(evidence.needle.matcher), scope);
    return evidence.isMinor && !this.#confinement
      ? this.#sketch(evidence, candidates)
      : this.#read(evidence, candidates);
  }

  /** A match counts for the line on which it starts. */
  async #scanAcrossLines(evidence: Evidence, scope: Scope): Promise<void> {
    const found = await multilineMatches(this.#snapshot, evidence.needle.matcher, scope, this.#signal);
    const lines = new Map<number, number[]>();
    for (const [row, matches] of found) {
      evidence.spanning.set(row, matches);
      lines.set(row, [...new Set(matches.map(({ line }) => line))]);
    }
    evidence.addLines({ level: Level.word, lines: linesFrom(lines) });
  }

  async #read(evidence: Evidence, candidates: Lines): Promise<void> {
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

  /** The paths that hold a term with one of its words replaced: by a typo of it, or else by another style. */
  #respeltInPaths(evidence: Evidence, scope: Scope, withTypos: boolean): void {
    for (const { key, allowedEdits, before, after } of evidence.wordsInPaths) {
      for (const { spelling, edits, files, directories } of this.#paths.words.near(key, withTypos ? allowedEdits : 0)) {
        const literal = new Literal(before + spelling + after, false);
        if (withTypos !== edits > 0 || literal.sought === foldCase(evidence.term.text)) continue;
        const level = withTypos ? levelOfEdits(edits) : Level.style;
        const found: number[] = [];
        for (const row of new Set(files.concat(directories))) {
          const path = this.#paths.pathOf(row);
          const span = includes(scope, row) && literal.spans(path).findLast((one) => isWhole(path, ...one));
          if (!span) continue;
          evidence.addPath(row, level, !path.includes("/", span[1]));
          found.push(row);
        }
        if (found.length === 0) continue;
        const rows = Uint32Array.from(found).sort();
        evidence.pathWords.push({ spelling: literal.text, rows });
        this.respellings.push({ terms: [evidence], word: literal.text, edits, rows });
      }
    }
  }

  #textInPaths(evidence: Evidence, scope: Scope): void {
    const { needle } = evidence;
    const { paths } = this.#paths;
    if (needle instanceof Literal) {
      const { text } = paths;
      paths.eachOccurrence(needle, scope, (row, at, nameStart) => {
        evidence.addPath(row, needle.levelAt(text, at), at + needle.text.length > nameStart);
      });
      for (const { rest, rows } of shownReadings({ ...this.#view, scope }, needle.text)) {
        for (let row = rows.start; row < rows.end; row++) {
          const path = this.#paths.pathOf(row);
          if (!includes(scope, row) || !path.startsWith(rest)) continue;
          const level = isWhole(path, 0, rest.length) ? Level.word : Level.part;
          evidence.addPath(row, level, !path.includes("/", rest.length));
        }
      }
      return;
    }
    for (const row of paths.matching(needle.matcher)) {
      if (includes(scope, row)) evidence.addPath(row, Level.word, true);
    }
  }
}
