// Reads stored text file by file: some lines of each, or all of it.
import type { Lines, Snapshot } from "../model/store.ts";
import { LF } from "../regex/char-set.ts";
import { spanningLines } from "./line-sets.ts";

/** Some lines of one file, end to end, as the file has them: its last line may lack a line end. */
export interface ReadLines {
  readonly bytes: Buffer;
  /** Per line: its number, where it starts in the file, and where in `bytes`. `starts` ends with the length of those. */
  readonly numbers: readonly number[];
  readonly offsets: readonly number[];
  readonly starts: readonly number[];
}

export const NO_LINES: ReadLines = { bytes: Buffer.alloc(0), numbers: [], offsets: [], starts: [0] };

class FileLinesBuilder {
  readonly row: number;
  readonly #pieces: Buffer[] = [];
  readonly #lines = { numbers: [] as number[], offsets: [] as number[], starts: [] as number[] };
  #length = 0;
  #end = 0;

  constructor(row: number) {
    this.row = row;
  }

  add(passage: Buffer, firstLine: number, offset: number): void {
    const { numbers, offsets, starts } = this.#lines;
    for (let at = 0, line = firstLine; at < passage.length; at = passage.indexOf(LF, at) + 1) {
      numbers.push(line++);
      offsets.push(offset + at);
      starts.push(this.#length + at);
    }
    this.#pieces.push(passage);
    this.#length += passage.length;
    this.#end = offset + passage.length;
  }

  finish({ rows }: Snapshot): [number, ReadLines] {
    const length = this.#length - Math.max(0, this.#end - rows.size(this.row));
    this.#lines.starts.push(length);
    return [this.row, { bytes: Buffer.concat(this.#pieces, length), ...this.#lines }];
  }
}

/** Reads some lines, and yields those of each row together. */
export async function* linesByFile(
  snapshot: Snapshot,
  wanted: Lines,
  signal: AbortSignal | undefined,
): AsyncGenerator<[row: number, lines: ReadLines]> {
  let file: FileLinesBuilder | undefined;
  for await (const { bytes, bounds, rows, lines, offsets } of snapshot.read(wanted, { signal })) {
    for (let i = 0; i < rows.length; i++) {
      if (file && file.row !== rows[i]) yield file.finish(snapshot);
      if (file?.row !== rows[i]) file = new FileLinesBuilder(rows[i]);
      file.add(bytes.subarray(bounds[i], bounds[i + 1]), lines[i], offsets[i]);
    }
  }
  if (file) yield file.finish(snapshot);
}

/** All stored text of some ascending rows. Each has a buffer of its own, since sending a slice to a thread would copy its whole buffer. */
export async function wholeTexts(
  snapshot: Snapshot,
  wanted: readonly number[],
  signal: AbortSignal | undefined,
): Promise<Map<number, Buffer>> {
  const { rows } = snapshot;
  const texts = new Map(wanted.map((row) => [row, Buffer.allocUnsafeSlow(rows.size(row))]));
  const lines = spanningLines(wanted.map((row) => [row, 1, rows.lineCount(row) + 1]));
  for await (const { bytes, bounds, rows: owners, offsets } of snapshot.read(lines, { signal }))
    for (let i = 0; i < owners.length; i++)
      bytes.copy(texts.get(owners[i]) as Buffer, offsets[i], bounds[i], bounds[i + 1]);
  return texts;
}
