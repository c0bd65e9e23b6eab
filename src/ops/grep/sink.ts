// What a searcher is asked for, and how its lines reach a sink.
import { NUL } from "../../regex/char-set.ts";
import { countLines } from "../../regex/lines.ts";
import type { LineEnds } from "./submatches.ts";

/** Receives the lines that a search selects. `bytes` is valid only during a call; false ends the search of this text. */
export interface LineSink {
  /** `bytes[start, end)` is a line with its terminator, or the lines of a multiline match. `offset` is its place in the text. */
  matched(bytes: Buffer, start: number, end: number, line: number, offset: number): boolean;
  context(bytes: Buffer, start: number, end: number, line: number, offset: number): boolean;
  /** Lines were left out between two groups of context. */
  gap(): void;
  /** The text's first NUL was found. Either the search ends here, or it goes on in a text now known to be binary. */
  binary(offset: number, endsSearch: boolean): void;
}

/** Which lines a search selects, with the meaning of ripgrep's flags. */
export interface SearcherOptions {
  readonly invert: boolean;
  readonly before: number;
  readonly after: number;
  readonly passthru: boolean;
  readonly maxCount: number;
  readonly stopOnNonmatch: boolean;
  /** Without it, the line numbers given to a sink mean nothing. */
  readonly countsLines: boolean;
  /** A label of the Encoding Standard; "auto" goes by the byte order mark, and "none" keeps the bytes as they are. */
  readonly encoding: string;
}

export const MATCHING_LINES: SearcherOptions = {
  invert: false,
  before: 0,
  after: 0,
  passthru: false,
  maxCount: Number.POSITIVE_INFINITY,
  stopOnNonmatch: false,
  countsLines: true,
  encoding: "auto",
};

/** How one text is read. */
export interface ReadMode {
  /** At a NUL: stop searching, go on but tell the sink, or treat it as any other byte. */
  readonly atNul: "stop" | "report" | "ignore";
  /** Look for NULs only in the first 64 KB and in selected lines, as ripgrep does in a file that it maps into memory. */
  readonly isMapped: boolean;
  /** The next piece may be long in coming, so every complete line is searched at once. */
  readonly isLive: boolean;
}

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
  readonly #sink: LineSink;
  readonly #options: SearcherOptions;
  readonly #ends: LineEnds;
  readonly #reading: ReadMode;
  /** The line that starts at `#counted` has the number `#line`. Lines are counted only when a number is needed. */
  #counted = 0;
  #line = 1;
  #hasEmitted = false;

  constructor(sink: LineSink, options: SearcherOptions, ends: LineEnds, reading: ReadMode) {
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
