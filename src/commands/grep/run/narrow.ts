import { FileKind, type Lines } from "../../../model/store.ts";
import { type IndexedDirectory, keepRows, type PathQueue } from "../../../search/grep/indexed.ts";
import { showsEveryFile } from "../print/options.ts";
import type { Stats } from "../print/stats.ts";
import type { Scanner, ScannerParts } from "./scanner.ts";

/** How far an index can stand in for the files. */
export type IndexUse =
  /** Its matching lines are all that is printed. */
  | "lines"
  /** It rules files out, and the others are read from disk. */
  | "files"
  /** It holds other text than is searched, or a file without a match is printed too. */
  | "none";

export function indexUseOf({ scan, submatches, converter }: ScannerParts): IndexUse {
  const { invert, passthru, encoding, before, after, stopOnNonmatch } = scan.search;
  const { nullData, multiline } = submatches.pattern;
  if (invert || passthru || showsEveryFile(scan.print) || encoding !== "auto" || nullData || converter) return "none";
  return before + after > 0 || multiline || stopOnNonmatch ? "files" : "lines";
}

/** Whether a search can see past a file's first NUL, where the index stops. */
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
  const { root, snapshot } = directory.view;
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

/** Counts every row but these as a file that was searched to its end. */
function countAsSearched(stats: Stats, directory: IndexedDirectory, except: readonly number[]): void {
  const { scope, snapshot } = directory.view;
  const isExcepted = new Uint8Array(scope.end);
  for (const row of except) isExcepted[row] = 1;
  for (let row = scope.start; row < scope.end; row++) {
    if (isExcepted[row] || !directory.admits(row)) continue;
    stats.searches++;
    stats.bytesSearched += snapshot.rows.size(row);
  }
}
