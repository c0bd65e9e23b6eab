import { DowseError } from "../../base/errors.ts";
import { type BranchOptions, onBranches } from "../../corpus/branches.ts";
import { eachLine, spanningLines } from "../../corpus/line-sets.ts";
import { rowAt } from "../../corpus/rows.ts";
import type { CallOptions, Corpus } from "../../model/corpus.ts";
import { FileKind } from "../../model/store.ts";

export interface ReadOptions extends BranchOptions, Pick<CallOptions, "signal"> {
  /** From 1, both included. Default: the first line and the last. */
  readonly from?: number;
  readonly to?: number;
}

/** Some lines of a file. */
export interface FileLines {
  /** The number of the first of `lines`. */
  readonly from: number;
  /** Without line ends or byte order mark. */
  readonly lines: readonly string[];
  /** Of the whole file. */
  readonly lineCount: number;
}

/** The row of a file, by its path relative to the corpus's directory. */
export function rowOfFile(corpus: Corpus, path: string): number {
  const row = rowAt(corpus, corpus.prefix + path);
  if (row >= 0) return row;
  throw new DowseError("not-found", `${path} is not an indexed file`, {
    remedy: { command: "`dowse files` lists those that are", program: "search for its name" },
  });
}

/** Lines of an indexed file, from its stored text. */
export async function readLines(corpus: Corpus, path: string, options: ReadOptions = {}): Promise<FileLines> {
  const row = rowOfFile(onBranches(corpus, options), path);
  const { rows } = corpus.snapshot;
  if (rows.kinds[row] === FileKind.binary) throw new DowseError("bad-argument", `${path} is binary, and has no lines`);
  if (rows.kinds[row] === FileKind.omitted) throw new DowseError("not-found", `${path} could not be read`);
  return linesOfRow(corpus, row, options);
}

/** Stops before the line that would take them past `maxBytes`, unless that is the first. */
export async function linesOfRow(
  { snapshot }: Corpus,
  row: number,
  { from = 1, to = Number.MAX_SAFE_INTEGER, signal }: ReadOptions,
  maxBytes = Infinity,
): Promise<FileLines> {
  if (!Number.isInteger(from) || !Number.isInteger(to) || from < 1 || to < from)
    throw new DowseError("bad-argument", "from and to must be line numbers, counted from 1, and from not past to");
  const lineCount = snapshot.rows.lineCount(row);
  const lines: string[] = [];
  let size = 0;
  for await (const batch of snapshot.read(spanningLines([[row, from, Math.min(to, lineCount) + 1]]), { signal })) {
    eachLine(batch, (_row, _line, bytes) => {
      size += bytes.length + 1;
      if (size <= maxBytes || lines.length === 0) lines.push(bytes.toString());
    });
    if (size > maxBytes) break;
  }
  return { from, lines, lineCount };
}
