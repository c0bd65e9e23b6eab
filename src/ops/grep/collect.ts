// Collects matching lines as strings, for the library and the API.

import { isAscii } from "node:buffer";
import { closeSync } from "node:fs";
import type { Pool } from "../../base/pool/pool.ts";
import { type Job, newJobId, perJob, type Task } from "../../base/pool/task.ts";
import type { Pattern } from "../../model/pattern.ts";
import { type GrepRequest, grepRuns, type LineRun, narrow } from "./driver.ts";
import { batchesOf, fileProblem, mayMatch, openFile, piecesOf, placeFor, searchFile } from "./files.ts";
import type { GrepFile, GrepLine, GrepOptions } from "./options.ts";
import { Searcher, TextBuffer } from "./searcher.ts";
import { type FileSelection, NO_ROW, type SelectedFile } from "./selection.ts";
import { type LineSink, MATCHING_LINES, type ReadMode } from "./sink.ts";
import { LineEnds, Submatches } from "./submatches.ts";

interface CollectJob extends Job {
  readonly pattern: Pattern;
}

const WALKED: ReadMode = { atNul: "stop", isMapped: false, isLive: false };
/** The text of a line has neither LF nor CRLF. */
const ENDS = new LineEnds({ crlf: true });

const sinkInto = (lines: GrepLine[]): LineSink => ({
  matched: (bytes, start, end, line) =>
    lines.push({ line, text: bytes.toString("utf8", start, ENDS.endOfText(bytes, start, end)) }) > 0,
});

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
    const lines: GrepLine[] = [];
    return searchFile(fd, new Searcher(submatches, MATCHING_LINES, WALKED, text, sinkInto(lines))) ? lines : undefined;
  } finally {
    closeSync(fd);
  }
}

async function streamedLinesOf(job: CollectJob, path: string): Promise<GrepLine[]> {
  const lines: GrepLine[] = [];
  const searcher = new Searcher(
    toolsFor(job).submatches,
    MATCHING_LINES,
    WALKED,
    new TextBuffer("auto"),
    sinkInto(lines),
  );
  await searcher.consume(piecesOf(path));
  return lines;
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
  /** The next batch may start with more lines of the last file. */
  readonly mayGoOn: boolean;
}

interface CollectOptions extends Omit<GrepRequest, "use">, Pick<GrepOptions, "onOmission"> {
  readonly pool: Pool;
}

/** The matching lines of a selection in path order, from the index where it has them. */
export async function* collect(selection: FileSelection, options: CollectOptions): AsyncGenerator<Collected, void> {
  const request: GrepRequest = { ...options, use: "lines" };
  for await (const run of grepRuns(selection, await narrow(selection, request), request)) {
    if ("files" in run) yield* collectFiles(run.files, selection, options);
    else yield collectStored(run, selection);
  }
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
    const collected: Collected = { files: [], rows: [], mayGoOn: false };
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
function collectStored({ passages, from, to }: LineRun, selection: FileSelection): Collected {
  const { bounds, rows, lines } = passages;
  const base = bounds[from];
  const bytes = passages.bytes.subarray(base, bounds[to]);
  const whole = bytes.toString("latin1");
  const beyondAscii = /[\x80-\xff]/g;
  let nextBeyond = isAscii(bytes) ? bytes.length : -1;
  const collected: Collected = { files: [], rows: [], mayGoOn: true };
  for (let first = from, next = from + 1; first < to; first = next++) {
    while (next < to && rows[next] === rows[first]) next++;
    // An array that grows by `push` reserves room for 17 items, and most files have one line.
    const found = new Array<GrepLine>(next - first);
    for (let i = first; i < next; i++) {
      const start = bounds[i] - base;
      const end = ENDS.endOfText(bytes, start, bounds[i + 1] - base);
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
