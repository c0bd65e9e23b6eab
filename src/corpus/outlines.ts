import type { Corpus, Outlines } from "../model/corpus.ts";
import type { Definition } from "../model/definitions.ts";
import type { Omission } from "../model/page.ts";
import type { Plan } from "../model/plan.ts";
import type { Lines, Scope, Snapshot, Word } from "../model/store.ts";
import {
  COMMENTS_LINE,
  FAULT_MARK,
  FIRST_NAME_LINE,
  isNameLine,
  OutlineReader,
  type Regions,
  STATUS_LINE,
} from "../syntax/outline-text.ts";
import { countWhile } from "../text/binary-search.ts";
import { LineCollector, sameLines, spanningLines } from "./line-sets.ts";
import { includes, masked } from "./scopes.ts";

/** In a longer outline, the definition around a line is looked for only among this many before that line. */
const LOOK_BACK = 2000;

export interface LocatedDefinition {
  readonly row: number;
  readonly definition: Definition;
}

/** The same for a definition that was found twice, and for no other. */
export const keyOfDefinition = (one: { row: number; definition: Pick<Definition, "line" | "column"> }): string =>
  `${one.row} ${one.definition.line} ${one.definition.column}`;

/** More than an outline has, and few enough for a row and a line to fit in one number. */
const MAX_LINES = 2 ** 27;

function eachNameLine({ rows, bounds, ranges }: Lines, visit: (row: number, line: number) => void): void {
  for (let i = 0; i < rows.length; i++) {
    for (let at = bounds[i]; at < bounds[i + 1]; at += 2) {
      for (let line = ranges[at]; line < ranges[at + 1]; line++) if (isNameLine(line)) visit(rows[i], line);
    }
  }
}

/** Looks up definitions in a corpus for one query. Files that have no outline yet are parsed as they are needed. */
export class OutlineLookup {
  /** How many files might have defined what was asked, and were left unparsed to keep within the budget. */
  unparsed = 0;
  readonly corpus: Corpus;
  readonly #signal: AbortSignal | undefined;
  #budget: number;
  #outlines: Outlines | undefined;

  /** `budget` is how many bytes of files may be parsed for `definedWords`, `candidateLines` and `definitionsAround`. */
  constructor(corpus: Corpus, signal: AbortSignal | undefined, budget = Number.POSITIVE_INFINITY) {
    this.corpus = corpus;
    this.#signal = signal;
    this.#budget = budget;
  }

  /** The outlines as text, after parsing those of these rows that have none. Names are the only words in it. */
  async snapshotWith(rows?: Uint32Array): Promise<Snapshot> {
    const pending = this.#outlines?.pending;
    if (pending && rows?.some((row) => pending[row] === 1)) {
      // The outlines seen so far are asked for again: an edit may have dropped them from the index, and their lines may still be read.
      const asked = new Set(rows);
      const all = Uint32Array.from(pending.keys());
      this.#outlines = await this.corpus.outlines(all.filter((row) => pending[row] === 0 || asked.has(row)));
    }
    this.#outlines ??= await this.corpus.outlines(rows);
    return this.#outlines.snapshot;
  }

  /** The part of a scope that has no outline yet, if any. */
  async pendingIn(scope: Scope): Promise<Scope | undefined> {
    await this.snapshotWith();
    const mask = this.#outlines?.pending?.map((isPending, row) => Number(isPending && includes(scope, row)));
    const pending = mask && masked(scope, mask);
    return pending && pending.start < pending.end ? pending : undefined;
  }

  /** The outlines, with that of every file in scope whose text may hold a plan. */
  async snapshotForPlan(plan: Plan, scope: Scope): Promise<Snapshot> {
    const pending = await this.pendingIn(scope);
    return this.snapshotWith(pending && (await this.corpus.snapshot.candidates(plan, pending)).rows);
  }

  /** The words of defined names whose key is within some edits of this one. Their lines are lines of outlines. */
  async definedWords(key: string, edits: number, scope: Scope): Promise<Word[]> {
    const pending = await this.pendingIn(scope);
    const words = pending ? await this.corpus.snapshot.words(key, edits, pending) : [];
    return (await this.snapshotWithinBudget(words.flatMap(({ lines }) => [...lines.rows]))).words(key, edits, scope);
  }

  /** The lines of outlines that may hold a plan. */
  async candidateLines(plan: Plan, scope: Scope): Promise<Lines> {
    const pending = await this.pendingIn(scope);
    const rows = pending ? (await this.corpus.snapshot.candidates(plan, pending)).rows : [];
    return (await this.snapshotWithinBudget(rows)).candidates(plan, scope, { exact: true });
  }

  /** The definitions whose names are on these lines of outlines, in their order. Other lines are passed over. */
  definitionsAt(lines: Lines): Promise<LocatedDefinition[]> {
    const wanted = new LineCollector();
    eachNameLine(lines, (row, line) => wanted.add(row, line, line + 2));
    return this.#definitionsOn(wanted.finish());
  }

  /** The definitions whose names hold these words of outlines, word by word. One read serves them all. */
  async definitionsOfWords(words: readonly Word[]): Promise<LocatedDefinition[]> {
    const keys: number[] = [];
    for (const { lines } of words) eachNameLine(lines, (row, line) => keys.push(row * MAX_LINES + line));
    const ascending = Float64Array.from(new Set(keys)).sort();
    const wanted = new LineCollector();
    for (const key of ascending) wanted.add(Math.floor(key / MAX_LINES), key % MAX_LINES, (key % MAX_LINES) + 2);
    const found = await this.#definitionsOn(wanted.finish());
    return keys.map((key) => found[countWhile(ascending.length, (i) => ascending[i] < key)]);
  }

  /** All that a file defines, in its order. */
  async definitionsOfFile(row: number): Promise<Definition[]> {
    return (await this.definitionsOfFiles([row])).map(({ definition }) => definition);
  }

  /** All that some files define, by row and then in each file's order. */
  async definitionsOfFiles(rows: readonly number[]): Promise<LocatedDefinition[]> {
    const ascending = Uint32Array.from(rows).sort();
    const { rows: outlined } = await this.snapshotWith(ascending);
    return this.#definitionsOn(
      spanningLines(Array.from(ascending, (row) => [row, FIRST_NAME_LINE, outlined.lineCount(row) + 1])),
    );
  }

  /** Per row, the definitions that include any of some lines of its file, in the file's order. */
  async definitionsAround(linesByRow: ReadonlyMap<number, readonly number[]>): Promise<Map<number, Definition[]>> {
    const rows = Uint32Array.from(linesByRow.keys()).sort();
    await this.snapshotWith();
    const snapshot = await this.snapshotWith(
      this.#affordable(rows.filter((row) => this.#outlines?.pending?.[row] === 1)),
    );
    const spans: [row: number, from: number, to: number][] = [];
    for (const row of rows) {
      const end = snapshot.rows.lineCount(row) + 1;
      if (end - FIRST_NAME_LINE <= 2 * LOOK_BACK) spans.push([row, FIRST_NAME_LINE, end]);
      else spans.push(...(await this.#spansNear(row, linesByRow.get(row) ?? [], end)));
    }
    const found = new Map<number, Definition[]>();
    await this.#read(spanningLines(spans), (row, reader, end) => {
      const lines = (linesByRow.get(row) ?? []).toSorted((a, b) => a - b);
      const definitions = found.get(row) ?? [];
      while (reader.at < end) {
        const definition = reader.definitionOver(lines);
        if (definition) definitions.push(definition);
      }
      found.set(row, definitions);
    });
    return found;
  }

  /** The comments and strings of these ascending rows. A row in no known language has no entry. */
  async regions(rows: Uint32Array): Promise<Map<number, Regions>> {
    const { rows: outlined } = await this.snapshotWith(rows);
    const regions = new Map<number, Regions>();
    const parsed = rows.filter((row) => outlined.lineCount(row) > 0);
    const lines = sameLines(parsed, COMMENTS_LINE, COMMENTS_LINE + 2);
    await this.#read(lines, (row, reader) => regions.set(row, { comments: reader.ranges(), strings: reader.ranges() }));
    return regions;
  }

  /** The files in scope that were not parsed whole: how many have syntax errors, and those that were given up on. */
  async faults(scope: Scope): Promise<{ withErrors: number; omissions: Omission[] }> {
    const snapshot = await this.snapshotWith();
    const { rows, bounds, ranges } = await snapshot.candidates({ kind: "punctuation", marks: FAULT_MARK }, scope, {
      exact: true,
    });
    const faults = { withErrors: 0, omissions: [] as Omission[] };
    const marked = rows.filter((_, i) => ranges[bounds[i]] === STATUS_LINE);
    await this.#read(sameLines(marked, STATUS_LINE, STATUS_LINE + 1), (row, reader) => {
      const status = reader.status();
      const path = snapshot.rows.paths[row].slice(this.corpus.prefix.length);
      if (status.kind === "errors") faults.withErrors++;
      else if (status.kind !== "whole")
        faults.omissions.push({ path, reason: `its definitions are unknown: ${status.reason}` });
    });
    return faults;
  }

  /** The outlines, with those of as many of these pending rows as the budget allows. */
  snapshotWithinBudget(rows: Iterable<number>): Promise<Snapshot> {
    const candidates = new Set(rows);
    const affordable = this.#affordable(candidates);
    this.unparsed = Math.max(this.unparsed, candidates.size - affordable.length);
    return this.snapshotWith(affordable);
  }

  /** As many of these rows as the budget allows, the smallest first. */
  #affordable(candidates: Iterable<number>): Uint32Array {
    const { rows } = this.corpus.snapshot;
    const affordable = [...candidates]
      .sort((a, b) => rows.size(a) - rows.size(b) || a - b)
      .filter((row) => {
        const fits = rows.size(row) <= this.#budget;
        if (fits) this.#budget -= rows.size(row);
        return fits;
      });
    return Uint32Array.from(affordable).sort();
  }

  /** The ranges of a long outline that end at the last name on or before each of some lines. */
  async #spansNear(row: number, lines: readonly number[], end: number): Promise<[number, number, number][]> {
    if (lines.length * LOOK_BACK > end) return [[row, FIRST_NAME_LINE, end]];
    const spans: [number, number, number][] = [];
    for (const line of lines.toSorted((a, b) => a - b)) {
      let [low, high] = [0, (end - FIRST_NAME_LINE) / 2];
      while (low < high) {
        const middle = (low + high) >>> 1;
        const at = FIRST_NAME_LINE + 2 * middle;
        const [{ definition }] = await this.definitionsAt(spanningLines([[row, at, at + 1]]));
        if (definition.line <= line) low = middle + 1;
        else high = middle;
      }
      const from = Math.max(FIRST_NAME_LINE + 2 * (low - LOOK_BACK), spans.at(-1)?.[2] ?? FIRST_NAME_LINE);
      spans.push([row, from, Math.min(end, FIRST_NAME_LINE + 2 * (low + 1))]);
    }
    return spans;
  }

  async #definitionsOn(lines: Lines): Promise<LocatedDefinition[]> {
    const found: LocatedDefinition[] = [];
    await this.#read(lines, (row, reader, end) => {
      while (reader.at < end) found.push({ row, definition: reader.definition() });
    });
    return found;
  }

  /** Visits each row once, with a reader at the start of all its wanted lines. */
  async #read(lines: Lines, visit: (row: number, reader: OutlineReader, end: number) => void): Promise<void> {
    if (lines.rows.length === 0) return;
    let [row, pieces] = [-1, [] as Buffer[]];
    const finishRow = (): void => {
      const bytes = pieces.length === 1 ? pieces[0] : Buffer.concat(pieces);
      if (row >= 0) visit(row, new OutlineReader(bytes, 0), bytes.length);
    };
    for await (const { bytes, bounds, rows } of (await this.snapshotWith()).read(lines, { signal: this.#signal })) {
      for (let first = 0, next = 1; first < rows.length; first = next++) {
        while (next < rows.length && rows[next] === rows[first]) next++;
        if (rows[first] !== row) {
          finishRow();
          [row, pieces] = [rows[first], []];
        }
        pieces.push(bytes.subarray(bounds[first], bounds[next]));
      }
    }
    finishRow();
  }
}
