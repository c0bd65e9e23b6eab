import { includes } from "../../corpus/scopes.ts";
import type { Corpus } from "../../model/corpus.ts";
import { FileKind, type Lines } from "../../model/store.ts";
import { planOf } from "../../query/plan/planner.ts";
import type { Selection } from "../../sources/selection.ts";
import { comparePaths, indexOfPath } from "../../text/paths.ts";
import type { GrepFile, GrepLine } from "./collect.ts";
import type { Submatches } from "./submatches.ts";

/** The files that a walk of an indexed directory would yield: some of the index's rows, and a remainder that it lacks. */
export class IndexedDirectory {
  readonly corpus: Corpus;
  /** Whether the walk yields a row of the corpus's scope. */
  readonly admits: (row: number) => boolean;
  readonly #remainder: Iterable<string>;

  constructor(corpus: Corpus, { admits, remainder }: Selection) {
    const { trackedOnly } = corpus.listing;
    this.corpus = corpus;
    this.admits = admits ?? ((row) => trackedOnly[row] === 0);
    this.#remainder = remainder;
  }

  /** Relative to the directory. */
  pathOf(row: number): string {
    const { listing, prefix } = this.corpus;
    // Even an empty slice would fetch the string from memory.
    return prefix === "" ? listing.paths[row] : listing.paths[row].slice(prefix.length);
  }

  fileAt(row: number, lines: GrepLine[]): GrepFile {
    return { path: this.pathOf(row), lines };
  }

  /** The stored lines that may match, in the rows that the walk yields. `exact` spends more to rule out more. */
  async candidates({ matcher, pattern }: Submatches, exact = false): Promise<Lines> {
    const { snapshot, scope } = this.corpus;
    const lines = await snapshot.candidates(planOf(matcher), scope, {
      unit: pattern.multiline ? "file" : "line",
      exact,
    });
    return keepRows(lines, this.admits);
  }

  hasRows(): boolean {
    const { scope } = this.corpus;
    for (let row = scope.start; row < scope.end; row++) if (includes(scope, row) && this.admits(row)) return true;
    return false;
  }

  /** The rows that the walk yields and that pass a test. It visits every row. */
  rowsWhere(test: (row: number) => boolean): number[] {
    const rows: number[] = [];
    const { scope } = this.corpus;
    for (let row = scope.start; row < scope.end; row++)
      if (includes(scope, row) && test(row) && this.admits(row)) rows.push(row);
    return rows;
  }

  /** The rows that the walk yields and that the index could not read. */
  omittedRows(): number[] {
    const { snapshot, scope } = this.corpus;
    const { omissions, paths, kinds } = snapshot.rows;
    return omissions
      .map(({ path }) => indexOfPath(paths, path))
      .filter((row) => includes(scope, row) && kinds[row] === FileKind.omitted && this.admits(row));
  }

  /** All that the walk yields, in order. For one use. */
  everyPath(): Iterable<string> {
    return this.#merge(this.rowsWhere(() => true));
  }

  /** The paths of these rows and of the remainder, in order. For one use. */
  withRemainder(rows: readonly number[]): PathQueue {
    return new PathQueue(this.#merge(rows.toSorted((a, b) => a - b)));
  }

  *#merge(rows: readonly number[]): Generator<string> {
    let next = 0;
    for (const path of this.#remainder) {
      while (next < rows.length && comparePaths(this.pathOf(rows[next]), path) < 0) yield this.pathOf(rows[next++]);
      yield path;
    }
    while (next < rows.length) yield this.pathOf(rows[next++]);
  }
}

/** Sorted paths that wait to be searched on disk, between the files that are answered from the index. */
export class PathQueue {
  readonly #paths: Iterator<string, undefined>;
  #first: string | undefined;

  constructor(paths: Iterator<string>) {
    this.#paths = paths;
    this.#first = this.#paths.next().value;
  }

  /** Whether any path sorts before this one; without one, whether any is left. */
  hasBefore(path?: string): boolean {
    return this.#first !== undefined && (path === undefined || comparePaths(this.#first, path) < 0);
  }

  *takeBefore(path?: string): Generator<string> {
    while (this.hasBefore(path)) {
      const first = this.#first as string;
      this.#first = this.#paths.next().value;
      yield first;
    }
  }
}

export function keepRows(lines: Lines, keeps: (row: number) => boolean): Lines {
  if (lines.rows.every(keeps)) return lines;
  const rows = new Uint32Array(lines.rows.length);
  const bounds = new Uint32Array(lines.bounds.length);
  const ranges = new Uint32Array(lines.ranges.length);
  let [count, length] = [0, 0];
  lines.rows.forEach((row, i) => {
    if (!keeps(row)) return;
    for (let at = lines.bounds[i]; at < lines.bounds[i + 1]; at++) ranges[length++] = lines.ranges[at];
    rows[count++] = row;
    bounds[count] = length;
  });
  return { rows: rows.subarray(0, count), bounds: bounds.subarray(0, count + 1), ranges: ranges.subarray(0, length) };
}
