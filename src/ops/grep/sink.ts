// What a searcher is asked for, and how matches become the lines that its sink gets.

import { NUL } from "../../regex/char-set.ts";
import { countLines } from "../../regex/lines.ts";
import type { LineEnds, Submatches } from "./submatches.ts";

/** Receives the lines that a search selects. `bytes` is valid only during a call; false ends the search of this text. */
export interface LineSink {
  /** `bytes[start, end)` is a line with its terminator, or the lines of a multiline match. `offset` is its place in the text. */
  matched(bytes: Buffer, start: number, end: number, line: number, offset: number): boolean;
  context?(bytes: Buffer, start: number, end: number, line: number, offset: number): boolean;
  /** Lines were left out between two groups of context. */
  gap?(): void;
  /** The text's first NUL was found. Either the search ends here, or it goes on in a text now known to be binary. */
  binary?(offset: number, endsSearch: boolean): void;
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

/** Selects the lines of one text and their context, and hands them to a sink with their numbers, offsets and gaps. */
export class LineSelector {
  /** How far the search had come when it ended early. */
  position = 0;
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
  readonly #submatches: Submatches;
  readonly #ends: LineEnds;
  readonly #reading: ReadMode;
  /** The line that starts at `#counted` has the number `#line`. Lines are counted only when a number is needed. */
  #counted = 0;
  #line = 1;
  #hasEmitted = false;
  #count = 0;
  #afterLeft = 0;

  constructor(sink: LineSink, options: SearcherOptions, submatches: Submatches, reading: ReadMode) {
    this.#sink = sink;
    this.#options = options;
    this.#submatches = submatches;
    this.#ends = submatches.ends;
    this.#reading = reading;
    this.checksLines = reading.isMapped;
  }

  /** Searches `bytes[from, to)`. False if the rest of the text need not be read. */
  search(bytes: Buffer, from: number, to: number): boolean {
    const found = this.#submatches.matcher.matchingLines(bytes, from, to);
    if (found.length === 0 && this.#skipsToHits()) return true;
    // The sink may call the matcher, which would overwrite its answer.
    const hits = found.slice();
    const firstLine = this.#lineAt(bytes, from);
    this.position = from;
    for (let at = from, next = 0; at < to && !this.#isOver(); ) {
      if (this.#skipsToHits()) {
        if (next === hits.length) break;
        at = hits[next];
        this.#setLine(at, firstLine + hits[next + 2]);
      }
      const isHit = next < hits.length && hits[next] === at;
      const end = isHit ? hits[next + 1] : this.#ends.endOfLine(bytes, at, to);
      if (isHit) next += 3;
      if (!this.#visit(bytes, at, end, isHit !== this.#options.invert)) return false;
      at = end;
    }
    return !this.#isOver();
  }

  #skipsToHits(): boolean {
    const { invert, passthru, stopOnNonmatch } = this.#options;
    return this.#afterLeft === 0 && !invert && !passthru && !(stopOnNonmatch && this.#count > 0);
  }

  #isOver(): boolean {
    return this.#count >= this.#options.maxCount && this.#afterLeft === 0 && !this.#options.passthru;
  }

  #visit(bytes: Buffer, start: number, end: number, isSelected: boolean): boolean {
    const { maxCount, after, passthru, stopOnNonmatch } = this.#options;
    if (isSelected && this.#count < maxCount) {
      this.#count++;
      this.#afterLeft = after;
      if (!this.#emitBefore(bytes, start)) return false;
      this.position = end;
      return this.#emit(bytes, start, end, true);
    }
    // Past the limit, ripgrep still marks a match within the trailing context as one, except in these modes.
    const isMatch = isSelected && !passthru && !stopOnNonmatch && this.#ends.byte !== NUL;
    if (isMatch || stopOnNonmatch) this.position = end;
    if (this.#afterLeft > 0 || passthru) {
      this.#afterLeft = Math.max(this.#afterLeft - 1, 0);
      if (!this.#emit(bytes, start, end, isMatch)) return false;
    }
    return !(stopOnNonmatch && this.#count > 0);
  }

  /** Selects the lines that multiline matches touch, and their context, in a whole text. */
  searchMultiline(text: Buffer): void {
    const { invert, after, passthru, maxCount } = this.#options;
    const { ends, matcher } = this.#submatches;
    const spans = this.#submatches.enter(text);
    const touched = touchedLines(text, spans.slice(0, 2 * maxCount), ends);
    const blocks = invert ? [0, ...touched, text.length] : touched;
    let afterLeft = 0;
    // Past the limit, a line of trailing context that matches by itself is still marked as a match.
    const isOverLimit = spans.length > 2 * maxCount && !passthru && !invert;
    const emitAfter = (limit: number): boolean => {
      for (; (passthru || afterLeft > 0) && this.visited < limit; afterLeft--) {
        const start = this.visited;
        const end = ends.endOfLine(text, start, limit);
        const isMatch = isOverLimit && matcher.spans(text, start, ends.endOfText(text, start, end)).length > 0;
        if (!this.#emit(text, start, end, isMatch)) return false;
      }
      return true;
    };
    const emitBlock = (start: number, end: number): boolean =>
      invert
        ? this.#emitEach(text, start, end, true)
        : this.#emit(text, start, end, true, countLines(text, start, end, ends.byte));
    for (let i = 0; i < blocks.length; i += 2) {
      const [start, end] = [blocks[i], blocks[i + 1]];
      if (start === end) continue;
      if (!(emitAfter(start) && this.#emitBefore(text, start) && emitBlock(start, end))) return;
      afterLeft = after;
    }
    emitAfter(text.length);
  }

  /** The number of the line that starts at `start`. */
  #lineAt(bytes: Buffer, start: number): number {
    if (start === this.#counted || !this.#options.countsLines) return this.#line;
    if (start > this.#counted) this.#line += countLines(bytes, this.#counted, start, this.#ends.byte);
    else this.#line -= countLines(bytes, start, this.#counted, this.#ends.byte);
    this.#counted = start;
    return this.#line;
  }

  /** Saves counting up to a line whose number is known. */
  #setLine(start: number, line: number): void {
    this.#counted = start;
    this.#line = line;
  }

  /** Called before the buffer forgets its first `count` bytes, which are whole lines. */
  drop(bytes: Buffer, count: number): void {
    this.#setLine(0, this.#lineAt(bytes, count));
    this.visited -= count;
    this.base += count;
  }

  /** Hands over one line, or the `lineCount` lines of a multiline match. False if the search is to end. */
  #emit(bytes: Buffer, start: number, end: number, isMatch: boolean, lineCount = 1): boolean {
    if (this.checksLines && !this.checkForNul(bytes, start, end)) return false;
    const { before, after } = this.#options;
    if (this.#hasEmitted && this.visited < start && before + after > 0) this.#sink.gap?.();
    const line = this.#lineAt(bytes, start);
    this.#setLine(end, line + lineCount);
    this.visited = end;
    this.#hasEmitted = true;
    return isMatch
      ? this.#sink.matched(bytes, start, end, line, this.base + start)
      : this.#sink.context?.(bytes, start, end, line, this.base + start) !== false;
  }

  /** Hands over each line of a range. */
  #emitEach(bytes: Buffer, from: number, to: number, isMatch: boolean): boolean {
    for (let at = from; at < to; at = this.visited) {
      if (!this.#emit(bytes, at, this.#ends.endOfLine(bytes, at, to), isMatch)) return false;
    }
    return true;
  }

  /** Hands over the context that belongs before the line at `start`. */
  #emitBefore(bytes: Buffer, start: number): boolean {
    const from = this.#ends.linesBack(bytes, start, this.#options.before, Math.max(this.visited, 0));
    return this.#emitEach(bytes, from, start, false);
  }

  /** Tells the sink of the text's first NUL, if it is in this range. False if the search is to end. */
  checkForNul(bytes: Buffer, from: number, to: number): boolean {
    const { atNul } = this.#reading;
    if (atNul === "ignore" || this.nulOffset !== undefined) return true;
    const found = bytes.subarray(from, to).indexOf(NUL);
    if (found < 0) return true;
    this.nulOffset = this.base + from + found;
    this.#sink.binary?.(this.nulOffset, atNul === "stop");
    return atNul !== "stop";
  }
}

/** The runs of whole lines that these matches touch, as pairs of offsets. Neighbouring runs are joined. */
function touchedLines(text: Buffer, spans: readonly number[], ends: LineEnds): number[] {
  const runs: number[] = [];
  let runEnd = -1;
  for (let i = 0; i < spans.length; i += 2) {
    const last = Math.max(spans[i], spans[i + 1] - 1);
    if (last < runEnd) continue;
    const start = ends.startOfLine(text, spans[i], Math.max(runEnd, 0));
    const end = ends.endOfLine(text, last, text.length);
    if (start === runEnd) runs[runs.length - 1] = end;
    else runs.push(start, end);
    runEnd = end;
  }
  return runs;
}
