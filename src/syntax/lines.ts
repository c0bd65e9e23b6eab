import { countLines } from "../regex/lines.ts";
import { lastAtMostInList } from "../text/binary-search.ts";

/** Turns byte offsets into lines and columns. */
export class LineIndex {
  readonly #starts = [0];
  /** The index of the last answer. Questions come nearly in order, so the next one is seldom far. */
  #near = 0;

  /** `source` has a character for each byte. */
  constructor(source: string) {
    for (let at = source.indexOf("\n"); at >= 0; at = source.indexOf("\n", at + 1)) this.#starts.push(at + 1);
  }

  /** From 1. */
  lineAt(offset: number): number {
    const starts = this.#starts;
    let index = starts[this.#near + 1] <= offset ? this.#near + 1 : this.#near;
    if (starts[index] > offset || starts[index + 1] <= offset) index = Math.max(0, lastAtMostInList(starts, offset));
    this.#near = index;
    return index + 1;
  }

  startOf(line: number): number {
    return this.#starts[line - 1];
  }
}

/** The line of each of some ascending offsets. */
export function linesAt(text: Buffer, offsets: readonly number[]): number[] {
  let line = 1;
  return offsets.map((offset, i) => (line += countLines(text, offsets[i - 1] ?? 0, offset)));
}

/** Some places in their order, with lines in place of offsets. */
export function withLines<Reason>(text: Buffer, places: readonly { start: number; reason: Reason }[]) {
  const sorted = places.toSorted((a, b) => a.start - b.start);
  const starts = sorted.map(({ start }) => start);
  return linesAt(text, starts).map((line, i) => ({ line, reason: sorted[i].reason }));
}
