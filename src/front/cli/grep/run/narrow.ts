import { includes } from "../../../../corpus/scopes.ts";
import { FileKind, type Lines } from "../../../../model/store.ts";
import { type IndexedDirectory, keepRows, type PathQueue } from "../../../../ops/grep/indexed.ts";
import { showsEveryFile } from "../print/options.ts";
import type { Stats } from "../print/stats.ts";
import type { Scanner, ScannerParts } from "./scanner.ts";

/** How far an index can stand in for the files. */
export type IndexUse =
  /** Its matching lines are all that is printed. */
  | "lines"
  /** It rules files out, and the others are read from disk. */
  | "files"
  /** The same, but the files that it rules out are printed too. */
  | "absence"
  /** It holds other text than is searched, or lines without a match are printed. */
  | "none";

export function indexUseOf({ scan, submatches, converter }: ScannerParts): IndexUse {
  const { invert, passthru, encoding, before, after, stopOnNonmatch } = scan.search;
  const { nullData, multiline } = submatches.pattern;
  if (invert || passthru || encoding !== "auto" || nullData || converter) return "none";
  if (showsEveryFile(scan.print)) return scan.print.keepsStats ? "none" : "absence";
  return before + after > 0 || multiline || stopOnNonmatch ? "files" : "lines";
}

/** Whether a search can see past a file's first NUL, from where the index does not hold its bytes. */
function readsPastNul({ binary, submatches }: ScannerParts): boolean {
  return binary.atNul !== "stop" || binary.isMapped || submatches.pattern.multiline === true;
}

/** What is left to do for a directory once its index has been asked. */
export interface Narrowed {
  /** To be printed from the index. */
  readonly stored: Lines;
  readonly onDisk: PathQueue;
}

/** Parts a directory's files into those that cannot match, those with stored lines that may, and those to read from disk. */
export async function narrow(scanner: Scanner, directory: IndexedDirectory, printsStored: boolean): Promise<Narrowed> {
  const { scan, submatches, messages } = scanner.parts;
  const { root, snapshot } = directory.corpus;
  const { kinds } = snapshot.rows;
  // A file on disk costs far more to check than a stored line.
  const lines = await directory.candidates(submatches, !printsStored);
  const isText = (row: number): boolean => kinds[row] === FileKind.text;
  // Statistics tell how much of a binary file was read, which only reading it shows.
  const needsAllBinary = readsPastNul(scanner.parts) || scan.print.keepsStats;
  const diskRows = needsAllBinary ? directory.rowsWhere((row) => !isText(row)) : directory.omittedRows();
  for (const row of lines.rows) if (isText(row) ? !printsStored : !needsAllBinary) diskRows.push(row);
  const stored = keepRows(lines, (row) => printsStored && isText(row));
  scanner.hasSearched ||= lines.rows.length > 0 || directory.hasRows();
  if (scan.print.keepsStats) countAsSearched(scanner.printer.stats, directory, diskRows);
  messages.debug(`the index of ${root} leaves ${stored.rows.length} files to check and ${diskRows.length} to read`);
  return { stored, onDisk: directory.withRemainder(diskRows) };
}

/** The paths of the text files that cannot match. */
export async function ruleOut(
  { submatches, messages }: ScannerParts,
  directory: IndexedDirectory,
): Promise<Set<string>> {
  const { root, snapshot } = directory.corpus;
  const candidates = new Set((await directory.candidates(submatches, true)).rows);
  const rows = directory.rowsWhere((row) => snapshot.rows.kinds[row] === FileKind.text && !candidates.has(row));
  messages.debug(`the index of ${root} rules out ${rows.length} files`);
  return new Set(rows.map((row) => directory.pathOf(row)));
}

/** Counts every row but these as a file that was searched to its end. */
export function countAsSearched(stats: Stats, directory: IndexedDirectory, except: Iterable<number>): void {
  const { scope, snapshot } = directory.corpus;
  const isExcepted = new Uint8Array(scope.end);
  for (const row of except) isExcepted[row] = 1;
  for (let row = scope.start; row < scope.end; row++) {
    if (isExcepted[row] || !includes(scope, row) || !directory.admits(row)) continue;
    stats.searches++;
    stats.bytesSearched += snapshot.rows.size(row);
  }
}
