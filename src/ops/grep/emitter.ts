import { NUL } from "../../regex/char-set.ts";
import { countLines } from "../../regex/lines.ts";
import type { LineEnds } from "./line-ends.ts";
import type { Reading, SearchOptions, Sink } from "./sink.ts";

/** Hands the lines of one text to a sink, in order, with their numbers and offsets and the gaps between them. */
export class Emitter {
  /** The end of the last line that was handed over. */
  visited = 0;
  /** Where the buffer starts in the text. */
  base = 0;
  /** The offset of the first NUL, once it is known. */
  nulOffset: number | undefined;
  /** Whether each line is checked for a NUL, because the text as a whole is not. */
  checksLines: boolean;
  readonly #sink: Sink;
  readonly #options: SearchOptions;
  readonly #ends: LineEnds;
  readonly #reading: Reading;
  /** The line that starts at `#counted` has the number `#line`. Lines are counted only when a number is needed. */
  #counted = 0;
  #line = 1;
  #hasEmitted = false;

  constructor(sink: Sink, options: SearchOptions, ends: LineEnds, reading: Reading) {
    this.#sink = sink;
    this.#options = options;
    this.#ends = ends;
    this.#reading = reading;
    this.checksLines = reading.isMapped;
  }

  /** The number of the line that starts at `start`. */
  lineAt(bytes: Buffer, start: number): number {
    if (start === this.#counted || !this.#options.countsLines) return this.#line;
    if (start > this.#counted) this.#line += countLines(bytes, this.#counted, start, this.#ends.byte);
    else this.#line -= countLines(bytes, start, this.#counted, this.#ends.byte);
    this.#counted = start;
    return this.#line;
  }

  /** Saves counting up to a line whose number is known. */
  setLine(start: number, line: number): void {
    this.#counted = start;
    this.#line = line;
  }

  /** Called before the buffer forgets its first `count` bytes, which are whole lines. */
  drop(bytes: Buffer, count: number): void {
    this.setLine(0, this.lineAt(bytes, count));
    this.visited -= count;
    this.base += count;
  }

  /** Hands over one line, or the `lineCount` lines of a multiline match. False if the search is to end. */
  emit(bytes: Buffer, start: number, end: number, isMatch: boolean, lineCount = 1): boolean {
    if (this.checksLines && !this.checkForNul(bytes, start, end)) return false;
    const { before, after } = this.#options;
    if (this.#hasEmitted && this.visited < start && before + after > 0) this.#sink.gap();
    const line = this.lineAt(bytes, start);
    this.setLine(end, line + lineCount);
    this.visited = end;
    this.#hasEmitted = true;
    return isMatch
      ? this.#sink.matched(bytes, start, end, line, this.base + start)
      : this.#sink.context(bytes, start, end, line, this.base + start);
  }

  /** Hands over each line of a range. */
  emitEach(bytes: Buffer, from: number, to: number, isMatch: boolean): boolean {
    for (let at = from; at < to; at = this.visited) {
      if (!this.emit(bytes, at, this.#ends.endOfLine(bytes, at, to), isMatch)) return false;
    }
    return true;
  }

  /** Hands over the context that belongs before the line at `start`. */
  emitBefore(bytes: Buffer, start: number): boolean {
    const from = this.#ends.linesBack(bytes, start, this.#options.before, Math.max(this.visited, 0));
    return this.emitEach(bytes, from, start, false);
  }

  /** Tells the sink of the text's first NUL, if it is in this range. False if the search is to end. */
  checkForNul(bytes: Buffer, from: number, to: number): boolean {
    const { atNul } = this.#reading;
    if (atNul === "ignore" || this.nulOffset !== undefined) return true;
    const found = bytes.subarray(from, to).indexOf(NUL);
    if (found < 0) return true;
    this.nulOffset = this.base + from + found;
    this.#sink.binary(this.nulOffset, atNul === "stop");
    return atNul !== "stop";
  }
}
