// The two things that the command does with its files: it searches them, or lists them.

import { DowseError } from "../../../../base/errors.ts";
import { includes } from "../../../../corpus/scopes.ts";
import { STAMP_WIDTH } from "../../../../model/listing.ts";
import { type GrepRun, grepRuns, type IndexUse, type LineRun, narrow } from "../../../../ops/grep/driver.ts";
import { batchesOf } from "../../../../ops/grep/files.ts";
import { type FileSelection, NO_ROW, type SelectedFile } from "../../../../ops/grep/selection.ts";
import { ByteWriter } from "../print/byte-writer.ts";
import type { PrintOptions } from "../print/options.ts";
import { PathLabel } from "../print/path-label.ts";
import { type GrepStats, statsText, summaryJson } from "../print/stats.ts";
import { isOutput } from "./batch.ts";
import { type GrepTargets, type Visitor, visitNamed, visitRoots, walkedHaystacks } from "./roots.ts";
import { FileScanner, indexUseOf, type ScannerOptions } from "./scanner.ts";

const NEWLINE = Buffer.from("\n");

/** Searches and prints, from an index wherever that gives the same output. Tells whether anything was found. */
export async function search(options: ScannerOptions): Promise<boolean> {
  const startedAt = performance.now();
  if (options.submatches.matcher.needsNul && options.binary.atNul !== "ignore") {
    throw new DowseError(
      "bad-regex",
      "the pattern needs a NUL, which only binary files hold; add --text to search them",
    );
  }
  const { roots, named, server, order, messages } = options;
  const { keepsStats, format } = options.job.print;
  const scanner = new FileScanner(options);
  const { printer } = scanner;
  const possibleUse = indexUseOf(options);
  // Stored lines come in path order only.
  const use = possibleUse === "lines" && order ? "files" : possibleUse;
  const visitor: Visitor = {
    isDone: () => printer.isSatisfied,
    visit: (haystacks, storedIn) => (storedIn ? scanner.searchStored(storedIn, haystacks) : scanner.search(haystacks)),
    visitIndexed: (selection, prefix) => printIndexed(scanner, selection, prefix, use),
    skipsIndexes: use === "none",
    // Statistics count the files without a match too.
    pattern: (use === "lines" || use === "files") && !keepsStats ? options.submatches.pattern : undefined,
  };
  const warnsOfNoFiles = (): boolean => roots[0].path === "" && !!(roots[0].stats || named) && !scanner.hasSearched;
  if (server !== undefined) await (await import("./server.ts")).searchServer(server, scanner);
  else if (!named) await visitRoots(options, visitor);
  else if ((await visitNamed(options, named, visitor)) && warnsOfNoFiles())
    scanner.hasSearched = await (await import("./elsewhere.ts")).mayHaveFiles(options, named);
  if (warnsOfNoFiles())
    messages.error("no files were searched: there are none, or a filter leaves out all; --files lists them");
  if (keepsStats)
    printer.out.text((format === "json" ? summaryJson : statsText)(printer.stats, performance.now() - startedAt));
  await scanner.flush();
  return printer.hasFound;
}

/** The printer as the driver's sink. Unless stored lines will do, it only returns the files that are to be searched whole. */
async function printIndexed(
  scanner: FileScanner,
  selection: FileSelection,
  prefix: string,
  use: IndexUse,
): Promise<Iterable<SelectedFile>> {
  const { submatches, binary, job, messages, io } = scanner.options;
  const { keepsStats } = job.print;
  // Statistics tell how much of a binary file was read, which only reading it shows.
  const needsBinary = binary.atNul !== "stop" || binary.isMapped || submatches.pattern.multiline || keepsStats;
  const request = { submatches, use, needsBinary, signal: io.signal };
  const narrowed = await narrow(selection, request);
  const { lines, wholeRows, isRuledOut } = narrowed;
  const [stored, whole] = [lines?.rows.length ?? 0, wholeRows.length];
  scanner.hasSearched ||= stored + whole > 0 || selection.hasRows();
  if (keepsStats && use !== "none") countAsSearched(scanner.printer.stats, selection, wholeRows);
  const { root } = selection.corpus;
  if (root && isRuledOut) messages.debug(`the index of ${root} rules out ${wholeRows.filter(isRuledOut).length} files`);
  else if (root) messages.debug(`the index of ${root} leaves ${stored} files to check and ${whole} to read`);
  if (!lines) return selection.files(wholeRows, isRuledOut);
  await printRuns(scanner, selection, prefix, grepRuns(selection, narrowed, request));
  return [];
}

/** Passes the matching lines of an index to the printer without searching them again, and searches the files between them. */
async function printRuns(
  scanner: FileScanner,
  selection: FileSelection,
  prefix: string,
  runs: AsyncIterable<GrepRun>,
): Promise<void> {
  const { printer } = scanner;
  const { job } = scanner.options;
  const { snapshot, listing } = selection.corpus;
  // Of the file that the printer has begun. `wanted` is how many more of its lines are.
  let [row, size, bytesSearched, wanted] = [NO_ROW, 0, 0, 0];
  const beginFile = (next: number): void => {
    const path = prefix + selection.pathOf(next);
    row = next;
    size = bytesSearched = snapshot.rows.size(row);
    const mayBeOutput = job.outputFile && listing.stamps[(row + 1) * STAMP_WIDTH - 1] === job.outputFile.ino;
    wanted = mayBeOutput && isOutput(job, path) ? 0 : job.search.maxCount;
    printer.begin(path);
  };
  const finishFile = (): void => {
    if (row === NO_ROW) return;
    if (job.print.keepsStats) {
      // It was already counted, as a file without a match.
      printer.stats.searches--;
      printer.stats.bytesSearched -= size;
    }
    printer.finish(bytesSearched);
    row = NO_ROW;
  };
  /** Leaves the last file open, as the next run may have more of it. */
  const printLines = ({ passages: { bytes, bounds, rows, lines, offsets }, from, to }: LineRun): void => {
    for (let i = from; i < to; i++) {
      if (rows[i] !== row) {
        finishFile();
        if (printer.isSatisfied) break;
        beginFile(rows[i]);
      }
      if (wanted === 0) continue;
      const start = bounds[i];
      // The index ends every line, even a last one that the file does not.
      const end = Math.min(bounds[i + 1], start + size - offsets[i]);
      wanted = printer.matched(bytes, start, end, lines[i], offsets[i]) ? wanted - 1 : 0;
      if (wanted === 0) bytesSearched = offsets[i] + end - start;
    }
  };
  for await (const run of runs) {
    if ("passages" in run) {
      printLines(run);
      await scanner.flush();
    } else {
      finishFile();
      if (!printer.isSatisfied) await scanner.search(walkedHaystacks(prefix, run.files));
    }
    if (printer.isSatisfied) break;
  }
  finishFile();
}

/** Counts every selected row but these as a file that was searched to its end. */
function countAsSearched(stats: GrepStats, { corpus, admits }: FileSelection, except: readonly number[]): void {
  const { scope, snapshot } = corpus;
  const isExcepted = new Uint8Array(scope.end);
  for (const row of except) isExcepted[row] = 1;
  for (let row = scope.start; row < scope.end; row++) {
    if (isExcepted[row] || !includes(scope, row) || !admits(row)) continue;
    stats.searches++;
    stats.bytesSearched += snapshot.rows.size(row);
  }
}

/** Prints the files that would be searched, and tells whether there are any. */
export async function listFiles(targets: GrepTargets, options: PrintOptions): Promise<boolean> {
  const out = new ByteWriter();
  const label = new PathLabel(options, out);
  let hasFound = false;
  const visitor: Visitor = {
    isDone: () => hasFound && options.quiet,
    visitIndexed: async (selection) => selection.files(),
    async visit(haystacks) {
      for (const batch of batchesOf(haystacks)) {
        hasFound = true;
        if (options.quiet) return;
        for (const { path } of batch) {
          label.set(path);
          label.writeBefore(NEWLINE);
        }
        await targets.io.stdout.write(out.take());
      }
    },
  };
  await (targets.named ? visitNamed(targets, targets.named, visitor) : visitRoots(targets, visitor));
  return hasFound;
}
