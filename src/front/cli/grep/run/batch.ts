import { closeSync, statSync } from "node:fs";
import { isMainThread } from "node:worker_threads";
import { inodeOf } from "../../../../base/platform.ts";
import { type Job, perJob } from "../../../../base/pool/job.ts";
import type { Task } from "../../../../base/pool/task.ts";
import type { Omission } from "../../../../model/page.ts";
import type { Pattern } from "../../../../model/pattern.ts";
import { fileProblem, locate, mayMatch, openFile, searchFile } from "../../../../ops/grep/files.ts";
import { Searcher } from "../../../../ops/grep/searcher.ts";
import type { Reading, SearchOptions } from "../../../../ops/grep/sink.ts";
import { Submatches } from "../../../../ops/grep/submatches.ts";
import { TextBuffer } from "../../../../ops/grep/text-buffer.ts";
import { nativePath } from "../../../../text/paths.ts";
import type { Output } from "../../io.ts";
import { createPrinter } from "../print/create.ts";
import { type PrintOptions, showsEveryFile } from "../print/options.ts";
import type { Printed } from "../print/printer.ts";

/** A batch ends early at this much output, which then waits in memory for its turn. */
const MAX_OUTPUT_BYTES = 8 * 2 ** 20;
/** The main thread serves other callers too. It leaves a batch after this long, or at a text too large to match in one go. */
const MAIN_THREAD = { ms: 100, multilineBytes: 2 ** 20 };

/** All that a thread needs to search and print files. */
export interface Scan extends Job {
  readonly pattern: Pattern;
  readonly search: SearchOptions;
  readonly print: PrintOptions;
  readonly outputFile: Output["file"];
}

export interface Batch {
  readonly scan: Scan;
  readonly reading: Reading;
  /** As they are printed. */
  readonly paths: readonly string[];
  /** For each path, whether it is known to have no match, and need not be opened. */
  readonly ruledOut: readonly boolean[];
}

export interface BatchResult {
  readonly printed: Printed;
  readonly omissions: readonly Omission[];
  /** How many files are done. The next one, if any, is too much for this batch. */
  readonly done: number;
  /** Whether it ended early for the main thread's sake. */
  readonly isSlow: boolean;
}

/** Whether a file is the one that standard output goes to. Searching it would feed the output back in. */
export function isOutput({ outputFile, print }: Scan, path: string): boolean {
  if (!outputFile) return false;
  const stats = statSync(nativePath(locate(print.cwd, path)), { throwIfNoEntry: false, bigint: true });
  return stats !== undefined && inodeOf(stats) === outputFile.inode;
}

/** Whether a file whose stored bytes have no match is as good as absent. */
function leavesNoTrace({ search, print }: Scan, { atNul }: Reading): boolean {
  const isAsStored = search.encoding === "auto" && atNul !== "report";
  return isAsStored && !search.invert && !search.passthru && !print.keepsStats && !showsEveryFile(print);
}

const toolsFor = perJob(({ pattern, search, print }: Scan) => {
  const submatches = new Submatches(pattern);
  return { submatches, text: new TextBuffer(search.encoding), printer: createPrinter(print, submatches) };
});

/** Searches and prints some regular files. */
export const grepBatch: Task<Batch, BatchResult> = {
  name: "grep",
  run({ scan, reading, paths, ruledOut }) {
    const { submatches, text, printer } = toolsFor(scan);
    const deadline = performance.now() + MAIN_THREAD.ms;
    let isSlow = false;
    const isTooMuch = (): boolean => {
      const isLarge = submatches.pattern.multiline === true && text.length > MAIN_THREAD.multilineBytes;
      isSlow = isMainThread && (isLarge || performance.now() > deadline);
      return isSlow || printer.out.length > MAX_OUTPUT_BYTES;
    };
    const searchAndPrint = (path: string, fd: number | undefined): boolean => {
      const searcher = new Searcher(submatches, scan.search, reading, text, printer);
      let isKept = false;
      printer.begin(path);
      try {
        const isDone = fd === undefined || searchFile(fd, searcher, isTooMuch);
        isKept = isDone && !(printer.showsFile && isOutput(scan, path));
        return isDone;
      } finally {
        if (isKept) printer.finish(searcher.bytesSearched);
        else printer.abandon();
      }
    };
    const skipsUnmatched = leavesNoTrace(scan, reading);
    const omissions: Omission[] = [];
    let done = 0;
    for (; done < paths.length && !printer.isSatisfied; done++) {
      const path = paths[done];
      let fd: number | undefined;
      try {
        fd = ruledOut[done] ? undefined : openFile(locate(scan.print.cwd, path));
        if (fd !== undefined && skipsUnmatched && !mayMatch(fd, submatches.matcher)) continue;
        if (!searchAndPrint(path, fd)) break;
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

/** A whole text that is decoded already, with the path that is printed for it. */
export interface NamedText {
  readonly path: string;
  readonly text: Uint8Array;
}

export interface TextBatch {
  readonly scan: Scan;
  readonly texts: readonly NamedText[];
}

const STORED: Reading = { atNul: "ignore", isMapped: false, isLive: false };

/** Searches and prints some stored texts. */
export const grepTexts: Task<TextBatch, Printed> = {
  name: "grep texts",
  run({ scan, texts }) {
    const { submatches, text, printer } = toolsFor(scan);
    for (let i = 0; i < texts.length && !printer.isSatisfied; i++) {
      const searcher = new Searcher(submatches, scan.search, STORED, text, printer);
      printer.begin(texts[i].path);
      searcher.finishWith(texts[i].text);
      printer.finish(searcher.bytesSearched);
    }
    return printer.take();
  },
  transferable: ({ bytes }) => [bytes.buffer],
};
