// The task that searches and prints a batch of files, on any thread.
import { closeSync, statSync } from "node:fs";
import { isMainThread } from "node:worker_threads";
import { inodeOf } from "../../../../base/platform.ts";
import { type Job, perJob, type Task } from "../../../../base/pool/task.ts";
import type { Omission } from "../../../../model/page.ts";
import type { Pattern } from "../../../../model/pattern.ts";
import { fileProblem, locate, mayMatch, openFile, searchFile } from "../../../../ops/grep/files.ts";
import { Searcher, TextBuffer } from "../../../../ops/grep/searcher.ts";
import type { ReadMode, SearcherOptions } from "../../../../ops/grep/sink.ts";
import { Submatches } from "../../../../ops/grep/submatches.ts";
import { nativePath } from "../../../../text/paths.ts";
import type { Output } from "../../command.ts";
import { createPrinter } from "../print/formats.ts";
import { type PrintOptions, showsEveryFile } from "../print/options.ts";
import type { Printed } from "../print/printer.ts";

/** A batch ends early at this much output, since output waits in memory until earlier batches are written. */
const MAX_OUTPUT_BYTES = 8 * 2 ** 20;
/** The main thread serves other callers too. It leaves a batch after this long, or at a text too large to match in one go. */
const MAIN_THREAD = { ms: 100, multilineBytes: 2 ** 20 };

/** All that a thread needs to search and print files. */
export interface GrepJob extends Job {
  readonly pattern: Pattern;
  readonly search: SearcherOptions;
  readonly print: PrintOptions;
  readonly outputFile: Output["file"];
}

export interface FileBatch {
  readonly job: GrepJob;
  readonly reading: ReadMode;
  /** As they are printed. */
  readonly paths: readonly string[];
  /** For each path, whether it is known to have no match, and need not be opened. */
  readonly ruledOut?: readonly boolean[];
  /** For each path its whole text, decoded already, if no file is to be read. */
  readonly texts?: readonly Uint8Array[];
}

export interface FileBatchResult {
  readonly printed: Printed;
  readonly omissions: readonly Omission[];
  /** How many files are done. The next one, if any, is too much for this batch. */
  readonly done: number;
  /** Whether it ended early because it would have blocked the main thread for too long. */
  readonly isSlow: boolean;
}

/** Whether a file is the one that standard output goes to. Searching it would feed the output back in. */
export function isOutput({ outputFile, print }: GrepJob, path: string): boolean {
  if (!outputFile) return false;
  const stats = statSync(nativePath(locate(print.cwd, path)), { throwIfNoEntry: false, bigint: true });
  return stats !== undefined && inodeOf(stats) === outputFile.inode;
}

/** Whether a file whose raw bytes have no match can be skipped without changing the output. */
function canSkipUnmatched({ search, print }: GrepJob, { atNul }: ReadMode): boolean {
  const isAsStored = search.encoding === "auto" && atNul !== "report";
  return isAsStored && !search.invert && !search.passthru && !print.keepsStats && !showsEveryFile(print);
}

const toolsFor = perJob(({ pattern, search, print }: GrepJob) => {
  const submatches = new Submatches(pattern);
  return { submatches, text: new TextBuffer(search.encoding), printer: createPrinter(print, submatches) };
});

/** Searches and prints some regular files, or stored texts. */
export const grepBatch: Task<FileBatch, FileBatchResult> = {
  name: "grep",
  run({ job, reading, paths, ruledOut, texts }) {
    const { submatches, text, printer } = toolsFor(job);
    const deadline = performance.now() + MAIN_THREAD.ms;
    let isSlow = false;
    const isTooMuch = (): boolean => {
      const isLarge = submatches.pattern.multiline === true && text.length > MAIN_THREAD.multilineBytes;
      isSlow = isMainThread && (isLarge || performance.now() > deadline);
      return isSlow || printer.out.length > MAX_OUTPUT_BYTES;
    };
    const searchAndPrint = (path: string, fd: number | undefined, stored: Uint8Array | undefined): boolean => {
      const searcher = new Searcher(submatches, job.search, reading, text, printer);
      let isKept = false;
      printer.begin(path);
      try {
        if (stored) searcher.finishWith(stored);
        const isDone = fd === undefined || searchFile(fd, searcher, isTooMuch);
        isKept = isDone && !(!stored && printer.showsFile && isOutput(job, path));
        return isDone;
      } finally {
        if (isKept) printer.finish(searcher.bytesSearched);
        else printer.abandon();
      }
    };
    const skipsUnmatched = canSkipUnmatched(job, reading);
    const omissions: Omission[] = [];
    let done = 0;
    for (; done < paths.length && !printer.isSatisfied; done++) {
      const path = paths[done];
      let fd: number | undefined;
      try {
        fd = texts || ruledOut?.[done] ? undefined : openFile(locate(job.print.cwd, path));
        if (fd !== undefined && skipsUnmatched && !mayMatch(fd, submatches.matcher)) continue;
        if (!searchAndPrint(path, fd, texts?.[done])) break;
      } catch (error) {
        omissions.push({ path, reason: fileProblem(error) });
      } finally {
        if (fd !== undefined) closeSync(fd);
      }
    }
    return { printed: printer.take(), omissions, done, isSlow };
  },
  transferable: ({ printed }) => [printed.bytes.buffer],
};
