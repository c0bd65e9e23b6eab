// Collects matching lines as strings, for the library and the API.

import { isAscii } from "node:buffer";
import { closeSync } from "node:fs";
import { type Job, newJobId, perJob } from "../../base/pool/job.ts";
import type { Pool } from "../../base/pool/pool.ts";
import type { Task } from "../../base/pool/task.ts";
import type { Pattern } from "../../model/pattern.ts";
import { CR, LF } from "../../regex/char-set.ts";
import type { LineRun } from "./driver.ts";
import { batchesOf, fileProblem, mayMatch, openFile, piecesOf, placeFor, searchFile } from "./files.ts";
import type { GrepFile, GrepLine, GrepOptions } from "./options.ts";
import { Searcher, TextBuffer } from "./searcher.ts";
import type { FileSelection, SelectedFile } from "./selection.ts";
import { NO_ROW } from "./selection.ts";
import { type LineSink, MATCHING_LINES, type ReadMode } from "./sink.ts";
import { Submatches } from "./submatches.ts";

interface CollectJob extends Job {
  readonly pattern: Pattern;
}

const WALKED: ReadMode = { atNul: "stop", isMapped: false, isLive: false };

/** Where `bytes[start, end)` ends without its LF or CRLF. */
function endOfText(bytes: Buffer, start: number, end: number): number {
  if (bytes[end - 1] !== LF) return end;
  return end - 1 > start && bytes[end - 2] === CR ? end - 2 : end - 1;
}

class Collector implements LineSink {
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

const toolsFor = perJob(({ pattern }: CollectJob) => ({
  submatches: new Submatches(pattern),
  text: new TextBuffer("auto"),
}));

/** Undefined if the file is too large to be searched without yielding. */
function linesOf(job: CollectJob, path: string): GrepLine[] | undefined {
  const { submatches, text } = toolsFor(job);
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

async function streamedLinesOf(job: CollectJob, path: string): Promise<GrepLine[]> {
  const collector = new Collector();
  const searcher = new Searcher(toolsFor(job).submatches, MATCHING_LINES, WALKED, new TextBuffer("auto"), collector);
  await searcher.consume(piecesOf(path));
  return collector.lines;
}

/** A file that has matching lines or cannot be read, by its position in its batch. */
type Scanned = { readonly index: number } & ({ readonly lines: GrepLine[] } | { readonly problem: string });

/** Finds the matching lines of some files on disk. */
export const collectLines: Task<{ job: CollectJob; paths: string[] }, Scanned[]> = {
  name: "collect-lines",
  async run({ job, paths }) {
    const scanned: Scanned[] = [];
    for (let index = 0; index < paths.length; index++) {
      try {
        const lines = linesOf(job, paths[index]) ?? (await streamedLinesOf(job, paths[index]));
        if (lines.length > 0) scanned.push({ index, lines });
      } catch (error) {
        scanned.push({ index, problem: fileProblem(error) });
      }
    }
    return scanned;
  },
};

/** Files with their matching lines, and the row of each. */
export interface Collected {
  readonly files: GrepFile[];
  readonly rows: number[];
}

export interface CollectOptions extends Pick<GrepOptions, "signal" | "onOmission"> {
  readonly submatches: Submatches;
  readonly pool: Pool;
}

/** Searches files on disk, on all cores. They are those of a selection, or were walked in a directory. */
export async function* collectFiles(
  files: Iterable<SelectedFile>,
  source: FileSelection | string,
  { submatches, pool, signal, onOmission }: CollectOptions,
): AsyncGenerator<Collected, void> {
  const job = { id: newJobId(), pattern: submatches.pattern };
  const selection = typeof source === "string" ? undefined : source;
  const waiting: SelectedFile[][] = [];
  function* inputs() {
    for (const batch of batchesOf(files)) {
      waiting.push(batch);
      yield { job, paths: batch.map((file) => selection?.locate(file) ?? `${source}/${file.path}`) };
    }
  }
  const placeOf = () => placeFor(submatches.matcher);
  for await (const results of pool.map(collectLines, inputs(), { signal, placeOf })) {
    const batch = waiting.shift() as SelectedFile[];
    const collected: Collected = { files: [], rows: [] };
    for (const result of results) {
      const { path, row } = batch[result.index];
      if ("problem" in result) onOmission?.({ path, reason: result.problem });
      else {
        collected.files.push(
          selection && row !== NO_ROW ? selection.fileAt(row, result.lines) : { path, lines: result.lines },
        );
        collected.rows.push(row);
      }
    }
    yield collected;
  }
}

/** Turns stored lines into strings. The run is decoded once, as single bytes, and only lines beyond ASCII once more. */
export function collectStored({ passages, from, to }: LineRun, selection: FileSelection): Collected {
  const { bounds, rows, lines } = passages;
  const base = bounds[from];
  const bytes = passages.bytes.subarray(base, bounds[to]);
  const whole = bytes.toString("latin1");
  const beyondAscii = /[\x80-\xff]/g;
  let nextBeyond = isAscii(bytes) ? bytes.length : -1;
  const collected: Collected = { files: [], rows: [] };
  for (let first = from, next = from + 1; first < to; first = next++) {
    while (next < to && rows[next] === rows[first]) next++;
    // An array that grows by `push` reserves room for 17 items, and most files have one line.
    const found = new Array<GrepLine>(next - first);
    for (let i = first; i < next; i++) {
      const start = bounds[i] - base;
      const end = endOfText(bytes, start, bounds[i + 1] - base);
      if (nextBeyond < start) {
        beyondAscii.lastIndex = start;
        nextBeyond = beyondAscii.test(whole) ? beyondAscii.lastIndex - 1 : bytes.length;
      }
      const text = nextBeyond < end ? bytes.toString("utf8", start, end) : whole.slice(start, end);
      found[i - first] = { line: lines[i], text };
    }
    collected.files.push(selection.fileAt(rows[first], found));
    collected.rows.push(rows[first]);
  }
  return collected;
}
