import { pathInRepository } from "../../../corpus/rows.ts";
import type { Corpus } from "../../../model/corpus.ts";
import { languageOf } from "../../../model/languages.ts";
import { filenameOf } from "../../../text/paths.ts";
import { NameList } from "./name-list.ts";
import { PathWords } from "./path-words.ts";
import { traitsOfPath } from "./traits.ts";

/** How many directories of one tree keep their tables. */
const KEPT_TABLES = 4;

/** A value per row that is worked out when first asked for, and stands as a small number. */
export class Column<Value> {
  readonly values: Value[] = [];
  readonly #ids = new Map<Value, number>();
  /** One more than each row's id, or 0. */
  readonly #byRow: Uint32Array;
  readonly #compute: (row: number) => Value;

  constructor(size: number, compute: (row: number) => Value) {
    this.#byRow = new Uint32Array(size);
    this.#compute = compute;
  }

  /** The position of a row's value in `values`. */
  idOf(row: number): number {
    if (this.#byRow[row] === 0) {
      const value = this.#compute(row);
      if (!this.#ids.has(value)) this.#ids.set(value, this.values.push(value));
      this.#byRow[row] = this.#ids.get(value) as number;
    }
    return this.#byRow[row] - 1;
  }

  at(row: number): Value {
    return this.values[this.idOf(row)];
  }
}

/** What follows from the paths below one directory, made as it is needed. Paths are relative to it, or to their named repository. */
export class PathTable {
  readonly end: number;
  readonly paths: NameList;
  readonly filename: Column<string>;
  readonly directory: Column<string>;
  readonly language: Column<string | null>;
  /** By the whole path: what lies in `vendor/` is vendored, wherever one stands. */
  readonly traits: Column<number>;
  /** One more than each row's depth, or 0. */
  readonly #depths: Uint16Array;
  #filenames: NameList | undefined;
  #words: PathWords | undefined;

  /** `inScope` has the paths from the row `start` on. */
  constructor(inScope: readonly string[], prefix: string, start: number) {
    const end = start + inScope.length;
    this.end = end;
    this.#depths = new Uint16Array(end);
    this.paths = new NameList(prefix ? inScope.map((path) => path.slice(prefix.length)) : inScope, start);
    const pathOf = (row: number): string => this.pathOf(row);
    this.filename = new Column(end, (row) => filenameOf(pathOf(row)));
    this.directory = new Column(end, (row) => pathOf(row).slice(0, Math.max(0, pathOf(row).lastIndexOf("/"))) || ".");
    this.language = new Column(end, (row) => languageOf(pathOf(row)));
    this.traits = new Column(end, (row) => traitsOfPath(prefix + pathOf(row)));
  }

  pathOf(row: number): string {
    return this.paths.nameOf(row);
  }

  /** How many directories a row lies in. */
  depthOf(row: number): number {
    if (this.#depths[row] === 0) {
      const path = this.pathOf(row);
      this.#depths[row] = 1;
      for (let at = path.indexOf("/"); at >= 0; at = path.indexOf("/", at + 1)) this.#depths[row]++;
    }
    return this.#depths[row] - 1;
  }

  get filenames(): NameList {
    this.#filenames ??= new NameList(this.paths.toArray().map(filenameOf), this.paths.firstRow);
    return this.#filenames;
  }

  get words(): PathWords {
    this.#words ??= new PathWords(this.paths);
    return this.#words;
  }
}

const tablesByTree = new WeakMap<readonly string[], Map<string, PathTable>>();

export function pathTableOf(corpus: Corpus): PathTable {
  const { snapshot, prefix, everyRef } = corpus;
  const { paths } = snapshot.rows;
  const tables = tablesByTree.get(paths) ?? new Map<string, PathTable>();
  tablesByTree.set(paths, tables);
  // One table serves every choice of repositories and branches.
  const { start, end } = everyRef;
  const inScope = (): string[] => Array.from({ length: end - start }, (_, i) => pathInRepository(corpus, start + i));
  const key = `${start} ${end} ${prefix}`;
  const table = tables.get(key) ?? new PathTable(inScope(), prefix, start);
  tables.delete(key);
  tables.set(key, table);
  if (tables.size > KEPT_TABLES) tables.delete(tables.keys().next().value as string);
  return table;
}
