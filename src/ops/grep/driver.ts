// The one driver of every grep. It asks the index which of the selected files can match, and hands its sink, in path
// order, the matching lines that are stored and the files that must be searched whole. The sinks are the command's
// printer, the library's iterator and the page of the API.

import { keepRows } from "../../corpus/line-sets.ts";
import { repositoryOfPath } from "../../corpus/rows.ts";
import { includes } from "../../corpus/scopes.ts";
import type { Pattern } from "../../model/pattern.ts";
import {
  ANY_REPOSITORY,
  allOf,
  anyOf,
  type RepositoryFilter,
  repositoriesNamed,
} from "../../model/repository-filter.ts";
import { FileKind, type Lines, type Passages } from "../../model/store.ts";
import { planOf } from "../../query/planner.ts";
import { compileMatcher } from "../../regex/matcher.ts";
import { comparePaths, isWithin } from "../../text/paths.ts";
import type { FileSelection, SelectedFile } from "./selection.ts";
import type { Submatches } from "./submatches.ts";

/** How far an index can stand in for the files. */
export type IndexUse =
  /** The sink needs only the matching lines. */
  | "lines"
  /** It needs the whole of each file that may match. */
  | "files"
  /** The same, and it must also hear of the files that cannot. */
  | "absence"
  /** It needs the whole of every file. */
  | "none";

export interface GrepRequest {
  readonly submatches: Submatches;
  readonly use: IndexUse;
  /** The sink needs every file that has a NUL, as the index does not hold what follows that. */
  readonly needsBinary?: boolean;
  /** The rows before it are passed over. */
  readonly firstRow?: number;
  readonly signal?: AbortSignal;
}

/** What is left to do once the index has been asked. */
export interface Narrowed {
  /** Stored lines that may match, if the use is "lines". */
  readonly lines?: Lines;
  /** The rows that the sink gets as whole files, ascending. */
  readonly wholeRows: number[];
  readonly isRuledOut?: (row: number) => boolean;
}

/** Matching lines from the index: the passages from `from` up to `to`. The last file may go on in the next run. */
export interface LineRun {
  readonly passages: Passages;
  readonly from: number;
  readonly to: number;
}

/** Files for the sink to search come from a walk that is under way, so it must take all before it asks for another run. */
export type GrepRun = LineRun | { readonly files: Iterable<SelectedFile> };

/** The stored lines that match, and between them the files that must be searched whole. */
export async function* grepRuns(
  selection: FileSelection,
  { lines, wholeRows }: Narrowed,
  request: GrepRequest,
): AsyncGenerator<GrepRun, void> {
  const files = selection.files(wholeRows);
  let next = files.next();
  function* filesBefore(path?: string): Generator<SelectedFile> {
    for (; !next.done && (path === undefined || comparePaths(next.value.path, path) < 0); next = files.next())
      yield next.value;
  }
  const options = { matching: request.submatches.pattern, signal: request.signal };
  for await (const passages of lines?.rows.length ? selection.corpus.snapshot.read(lines, options) : []) {
    const { rows } = passages;
    let from = 0;
    for (let i = 0; !next.done && i < rows.length; i++) {
      if (i > 0 && rows[i] === rows[i - 1]) continue;
      const path = selection.pathOf(rows[i]);
      if (comparePaths(next.value.path, path) >= 0) continue;
      if (from < i) yield { passages, from, to: i };
      yield { files: filesBefore(path) };
      from = i;
    }
    if (from < rows.length) yield { passages, from, to: rows.length };
  }
  if (!next.done) yield { files: filesBefore() };
}

/**
 * The repositories in which `narrow` can find candidates. Each path is empty, an organization, a repository or a path in one.
 * Without a pattern, every file counts.
 */
export function repositoriesForGrep(paths: readonly string[], pattern: Pattern | undefined): RepositoryFilter {
  const below = repositoriesNamed((name) => paths.some((path) => isWithin(name, path)));
  const matching: RepositoryFilter = pattern ? { kind: "plan", plan: planOf(compileMatcher(pattern)) } : ANY_REPOSITORY;
  // A path that does not exist is an error, so its repository is loaded even if nothing in it matches.
  return anyOf(...paths.map(repositoryOfPath), allOf(below, matching));
}

/** Asks the index what is left to search. */
export async function narrow(selection: FileSelection, request: GrepRequest): Promise<Narrowed> {
  const { submatches, use, needsBinary, firstRow = 0 } = request;
  const { readsDisk, corpus } = selection;
  const { kinds } = corpus.snapshot.rows;
  // The index has text past a NUL, where ripgrep stops. So such a file is read from disk, if it can be.
  const isStored = (row: number): boolean =>
    kinds[row] === FileKind.text || (!readsDisk && kinds[row] === FileKind.partlyBinary);
  const readable = (): number[] => selection.rowsWhere((row) => row >= firstRow && (readsDisk || isStored(row)));
  if (use === "none") return { wholeRows: readable() };

  const scope = firstRow > corpus.scope.start ? { ...corpus.scope, start: firstRow } : corpus.scope;
  const unit = submatches.pattern.multiline ? "file" : "line";
  // A whole file costs far more to check than a stored line, so the index should then rule out all that it can.
  const offered = await corpus.snapshot.candidates(planOf(submatches.matcher), scope, { unit, exact: use !== "lines" });
  const candidates = keepRows(offered, selection.admits);
  if (use === "absence") {
    const mayMatch = new Set(candidates.rows);
    return { wholeRows: readable(), isRuledOut: (row) => isStored(row) && !mayMatch.has(row) };
  }

  const lines = keepRows(candidates, isStored);
  const wholeRows = use === "files" ? Array.from(lines.rows) : [];
  const add = (row: number): void => {
    if (includes(scope, row) && !isStored(row) && selection.admits(row)) wholeRows.push(row);
  };
  if (readsDisk && needsBinary) for (let row = scope.start; row < scope.end; row++) add(row);
  else if (readsDisk) {
    if (lines !== candidates) candidates.rows.forEach(add);
    // A `Buffer` finds a byte with `memchr`, so no query has to loop over all rows.
    const bytes = Buffer.from(kinds.buffer, kinds.byteOffset, scope.end);
    const nextOmitted = (from: number): number => bytes.indexOf(FileKind.omitted, from);
    for (let row = nextOmitted(scope.start); row >= 0; row = nextOmitted(row + 1)) add(row);
  }
  return { lines: use === "lines" ? lines : undefined, wholeRows: wholeRows.sort((a, b) => a - b) };
}
