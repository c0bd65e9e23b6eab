import { closeSync } from "node:fs";
import { type Job, perJob } from "../../base/pool/job.ts";
import type { Task } from "../../base/pool/task.ts";
import type { Omission } from "../../model/page.ts";
import type { Pattern } from "../../model/pattern.ts";
import { CR, LF } from "../../regex/char-set.ts";
import { fileProblem, mayMatch, openFile, piecesOf, searchFile } from "./files.ts";
import { Searcher } from "./searcher.ts";
import { MATCHING_LINES, type Reading, type Sink } from "./sink.ts";
import { Submatches } from "./submatches.ts";
import { TextBuffer } from "./text-buffer.ts";

export interface GrepLine {
  /** From 1. */
  readonly line: number;
  /** Without its line end. */
  readonly text: string;
}

export interface GrepFile {
  /** With `all`: the name of its repository. */
  readonly repo?: string;
  /** Relative to the directory searched, or to that repository. */
  readonly path: string;
  /** If branches were chosen: all branches and tags that have this content at this path. */
  readonly branches?: readonly string[];
  readonly lines: GrepLine[];
}

export interface CollectScan extends Job {
  readonly pattern: Pattern;
  readonly dir: string;
}

const WALKED: Reading = { atNul: "stop", isMapped: false, isLive: false };

/** Where `bytes[start, end)` ends without its LF or CRLF. */
export function endOfText(bytes: Buffer, start: number, end: number): number {
  if (bytes[end - 1] !== LF) return end;
  return end - 1 > start && bytes[end - 2] === CR ? end - 2 : end - 1;
}

class Collector implements Sink {
  readonly lines: GrepLine[] = [];

  matched(bytes: Buffer, start: number, end: number, line: number): boolean {
    this.lines.push({ line, text: bytes.toString("utf8", start, endOfText(bytes, start, end)) });
    return true;
  }

  context(): boolean {
    return true;
  }

  gap(): void {}

  binary(): void {}
}

const toolsFor = perJob(({ pattern }: CollectScan) => ({
  submatches: new Submatches(pattern),
  text: new TextBuffer("auto"),
}));

/** Undefined if the file is too large to be searched without yielding. */
function linesOf(scan: CollectScan, path: string): GrepLine[] | undefined {
  const { submatches, text } = toolsFor(scan);
  const fd = openFile(path);
  try {
    if (!mayMatch(fd, submatches.matcher)) return [];
    const collector = new Collector();
    return searchFile(fd, new Searcher(submatches, MATCHING_LINES, WALKED, text, collector))
      ? collector.lines
      : undefined;
  } finally {
    closeSync(fd);
  }
}

async function streamedLinesOf(scan: CollectScan, path: string): Promise<GrepLine[]> {
  const collector = new Collector();
  const searcher = new Searcher(toolsFor(scan).submatches, MATCHING_LINES, WALKED, new TextBuffer("auto"), collector);
  await searcher.consume(piecesOf(path));
  return collector.lines;
}

/** Finds the matching lines of some files on disk. */
export const collectLines: Task<{ scan: CollectScan; paths: string[] }, { files: GrepFile[]; omissions: Omission[] }> =
  {
    name: "collect-lines",
    async run({ scan, paths }) {
      const files: GrepFile[] = [];
      const omissions: Omission[] = [];
      for (const path of paths) {
        try {
          const absolute = `${scan.dir}/${path}`;
          const lines = linesOf(scan, absolute) ?? (await streamedLinesOf(scan, absolute));
          if (lines.length > 0) files.push({ path, lines });
        } catch (error) {
          omissions.push({ path, reason: fileProblem(error) });
        }
      }
      return { files, omissions };
    },
  };
