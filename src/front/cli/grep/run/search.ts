// The two things that the command does with its files: it searches them, or lists them.

import { DowseError } from "../../../../base/errors.ts";
import { includes } from "../../../../corpus/scopes.ts";
import { grepRuns, type IndexUse, narrow } from "../../../../ops/grep/driver.ts";
import { batchesOf } from "../../../../ops/grep/files.ts";
import type { FileSelection, SelectedFile } from "../../../../ops/grep/selection.ts";
import { ByteWriter } from "../print/byte-writer.ts";
import type { PrintOptions } from "../print/options.ts";
import { PathLabel } from "../print/path-label.ts";
import { type GrepStats, statsText, summaryJson } from "../print/stats.ts";
import { type GrepTargets, type Visitor, visitNamed, visitRoots } from "./roots.ts";
import { FileScanner, indexUseOf, type ScannerOptions } from "./scanner.ts";
import { printRuns, searchStored } from "./stored.ts";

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
    visit: (haystacks, storedIn) => (storedIn ? searchStored(scanner, storedIn, haystacks) : scanner.search(haystacks)),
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
