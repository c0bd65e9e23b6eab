import { isAscii } from "node:buffer";
import { CR } from "../../../../regex/char-set.ts";
import { pathFromBytes, pathToBytes } from "../../../../text/paths.ts";
import { LINK_END, uses } from "./path-label.ts";
import { type MatchedText, Printer } from "./printer.ts";

const NO_SPANS: readonly number[] = [];
const NO_COLUMN = 0;
const NUL = Uint8Array.of(0);
const NOTHING = new Uint8Array();

/** Prints selected lines, each after its path and numbers: trimmed, coloured, and cut short if it is too long. */
export class StandardPrinter extends Printer {
  /** Whether the current line is context. */
  #isContext = false;
  /** How many matches were located in the current selected lines. */
  #spanCount = 0;
  readonly #isColored = this.options.palette.match.length > 0;
  /** Finding the matches within a line costs more than printing it, so it is done only where it shows. */
  readonly #needsSpans =
    this.#isColored ||
    this.replacer !== undefined ||
    this.options.column ||
    this.options.onlyMatching ||
    this.options.perMatch ||
    this.options.keepsStats;
  readonly #linksLines =
    this.options.withPath && !!this.options.link && (!this.options.heading || uses(this.options.link, "line"));

  matched(bytes: Buffer, start: number, end: number, line: number, offset: number): boolean {
    const spans = this.#needsSpans ? this.submatches.spans(bytes, start, end) : NO_SPANS;
    this.matchCount++;
    if (this.options.keepsStats) this.tally(bytes, start, end, spans.length / 2);
    this.#isContext = false;
    return this.#print({ bytes, start, end, spans }, line, offset);
  }

  context(bytes: Buffer, start: number, end: number, line: number, offset: number): boolean {
    const spans = this.#needsSpans && this.options.isInverted ? this.submatches.spans(bytes, start, end) : NO_SPANS;
    this.#isContext = true;
    return this.#print({ bytes, start, end, spans }, line, offset);
  }

  gap(): void {
    if (this.options.groupSeparator) this.writeLine(this.options.groupSeparator);
  }

  protected conclude(): boolean {
    if (this.matchCount === 0) return false;
    if (!this.nul) return true;
    if (this.options.withPath) {
      this.label.writeLinked();
      this.out.text(": ");
    }
    const notice = this.nul.endsSearch ? "WARNING: stopped searching binary file after match" : "binary file matches";
    this.out.text(`${notice} (found "\\0" byte around offset ${this.nul.offset})\n`);
    this.fileStats.bytesPrinted = this.printedOfFile;
    return true;
  }

  #print(found: MatchedText, line: number, offset: number): boolean {
    if (this.nul) return false;
    if (this.printedOfFile === 0) this.#introduceFile();
    this.#spanCount = found.spans.length / 2;
    const excerpt =
      this.replacer && found.spans.length > 0 ? this.replacer.replace(found.bytes, found.start, found.end) : found;
    // An offset into the excerpt's bytes, plus this, is an offset into the file.
    const base = offset - excerpt.start;
    if (!this.submatches.pattern.multiline || this.#isContext) this.#printLine(excerpt, line, base);
    else if (excerpt.spans.length > 0 && this.options.perMatch && !this.options.onlyMatching) {
      this.#printFirstLines(excerpt, line, base);
    } else this.#printLines(excerpt, line, base);
    return true;
  }

  #introduceFile(): void {
    this.separateFiles();
    if (this.options.heading && this.options.withPath) this.label.writeBefore(this.submatches.ends.terminator);
  }

  #printLine(excerpt: MatchedText, line: number, base: number): void {
    const { start, end, spans } = excerpt;
    const { onlyMatching, perMatch } = this.options;
    if (spans.length === 0 || !(onlyMatching || perMatch)) {
      this.#writeFields(line, spans.length > 0 ? spans[0] - start + 1 : NO_COLUMN, base + start);
      this.#writeText(excerpt, start, end, spans);
      return;
    }
    for (let i = 0; i < spans.length; i += 2) {
      const span = [spans[i], spans[i + 1]];
      this.#writeFields(line, span[0] - start + 1, base + span[0]);
      this.#writeText(excerpt, onlyMatching ? span[0] : start, onlyMatching ? span[1] : end, span);
    }
  }

  /** Prints a part of one line, with the `marked` matches coloured. */
  #writeText(excerpt: MatchedText, from: number, to: number, marked: readonly number[]): void {
    const { bytes } = excerpt;
    const start = this.#trimmed(bytes, from, to);
    if (this.#isColored && marked.length > 0) {
      if (this.#isTooLong(from, to)) this.#writeTooLong(bytes, start, to, marked);
      else this.#writeMarked(bytes, start, to, marked);
    } else if (this.#isTooLong(start, to)) {
      // Without colour, ripgrep counts the matches past the cut as if the printed part began the line.
      const spans = this.options.previewsLongLines ? excerpt.spans.map((at) => at + start - excerpt.start) : NO_SPANS;
      this.#writeTooLong(bytes, start, to, spans);
    } else this.#writePlain(bytes, start, to);
  }

  /** Prints the lines that multiline matches touch, or only their matching parts. */
  #printLines(excerpt: MatchedText, firstLine: number, base: number): void {
    const { bytes, spans } = excerpt;
    const { ends } = this.submatches;
    const column = spans.length > 0 ? spans[0] - excerpt.start + 1 : NO_COLUMN;
    for (let start = excerpt.start, line = firstLine, first = 0; start < excerpt.end; line++) {
      const end = ends.endOfLine(bytes, start, excerpt.end);
      while (first + 2 < spans.length && spans[first + 1] <= start) first += 2;
      let last = first + 2;
      while (spans[last] < end) last += 2;
      const touching = spans.slice(first, last);
      if (this.options.onlyMatching && spans.length > 0) {
        this.#printParts({ bytes, start, end, spans: touching }, line, base, excerpt.start);
      } else {
        this.#writeFields(line, column, base + start);
        if (spans.length === 0) this.#writeText(excerpt, start, end, spans);
        else this.#writeOneOfLines(bytes, this.#trimmed(bytes, start, end), end, touching);
      }
      start = end;
    }
  }

  /** Prints what each match covers of one line. Columns count from `origin`. */
  #printParts({ bytes, start, end, spans }: MatchedText, line: number, base: number, origin: number): void {
    const textEnd = this.submatches.ends.endOfText(bytes, start, end);
    const textStart = this.#trimmed(bytes, start, textEnd);
    for (let i = 0; i < spans.length; i += 2) {
      const [from, to] = [Math.max(spans[i], textStart), Math.min(spans[i + 1], textEnd)];
      if (from >= to) continue;
      this.#writeFields(line, spans[i] - origin + 1, base + spans[i]);
      this.#writeOneOfLines(bytes, from, to, [from, to]);
    }
  }

  /** Prints, for each multiline match, the line where it starts. */
  #printFirstLines({ bytes, start: first, end: limit, spans }: MatchedText, firstLine: number, base: number): void {
    const { ends } = this.submatches;
    let [start, end, line] = [first, ends.endOfLine(bytes, first, limit), firstLine];
    for (let i = 0; i < spans.length; i += 2) {
      for (; end <= spans[i] && start < limit; line++) [start, end] = [end, ends.endOfLine(bytes, end, limit)];
      if (start >= spans[i + 1]) continue;
      this.#writeFields(line, spans[i] - start + 1, base + start);
      const textEnd = ends.endOfText(bytes, start, end);
      this.#writeOneOfLines(bytes, this.#trimmed(bytes, start, textEnd), textEnd, [spans[i], spans[i + 1]]);
    }
  }

  #writeOneOfLines(bytes: Buffer, start: number, end: number, spans: readonly number[]): void {
    if (this.#isTooLong(start, end)) this.#writeTooLong(bytes, start, end, spans);
    else this.#writeMarked(bytes, start, end, spans);
  }

  /** Prints whichever of path, line number, column and offset were asked for, each with its separator. */
  #writeFields(line: number, column: number, offset: number): void {
    const { options, out } = this;
    const { palette } = options;
    const separator = this.#isContext ? options.contextSeparator : options.matchSeparator;
    const isLinked = this.#linksLines && this.label.startLink(options.lineNumber ? line : 1, column || 1);
    // A separator waits for the next field, because the last one lies outside the link.
    let pending: Uint8Array = NOTHING;
    if (options.withPath && !options.heading) {
      this.label.write();
      pending = options.nullAfterPath ? NUL : separator;
    }
    if (options.lineNumber) {
      this.#writeNumber(pending, palette.line, line);
      pending = separator;
    }
    if (options.column && column !== NO_COLUMN) {
      this.#writeNumber(pending, palette.column, column);
      pending = separator;
    }
    if (options.byteOffset) {
      this.#writeNumber(pending, palette.column, offset);
      pending = separator;
    }
    if (isLinked) out.escape(LINK_END);
    out.put(pending);
  }

  #writeNumber(separator: Uint8Array, color: Uint8Array, value: number): void {
    const { out } = this;
    out.put(separator);
    out.escape(color);
    out.number(value);
    out.escape(this.options.palette.reset);
  }

  /** Where a line starts once it is trimmed, if that was asked for. */
  #trimmed(bytes: Buffer, start: number, end: number): number {
    if (!this.options.trim) return start;
    const isBlank = (byte: number): boolean =>
      (byte === 0x20 || (byte >= 0x09 && byte <= CR)) && !this.submatches.ends.terminator.includes(byte);
    let at = start;
    while (at < end && isBlank(bytes[at])) at++;
    return at;
  }

  #isTooLong(start: number, end: number): boolean {
    return end - start > this.options.maxColumns;
  }

  /** Prints a line without colour, with its own terminator if it has one. */
  #writePlain(bytes: Buffer, start: number, end: number): void {
    this.out.copy(bytes, start, end);
    if (end === start || bytes[end - 1] !== this.submatches.ends.byte) this.out.put(this.submatches.ends.terminator);
  }

  /** Prints a line with these matches coloured. */
  #writeMarked(bytes: Buffer, start: number, end: number, spans: readonly number[]): void {
    this.#mark(bytes, start, end, spans);
    this.out.put(this.submatches.ends.terminator);
  }

  /** Prints a note in place of a long line, or after its start. */
  #writeTooLong(bytes: Buffer, start: number, end: number, spans: readonly number[]): void {
    const { previewsLongLines, maxColumns, onlyMatching } = this.options;
    if (previewsLongLines) {
      const cut = start + graphemeBytes(bytes.subarray(start, end), maxColumns);
      const more = spans.filter((at, i) => i % 2 === 0 && at >= cut && at < end).length;
      this.#mark(bytes, start, cut, spans);
      const matches = `${more} more ${more === 1 ? "match" : "matches"}`;
      this.out.text(` [... ${spans.length > 0 ? matches : "omitted end of long line"}]`);
    } else if (this.#spanCount > 0 && !onlyMatching) {
      this.out.text(`[Omitted long line with ${this.#spanCount} matches]`);
    } else this.out.text(`[Omitted long ${this.#isContext ? "context" : "matching"} line]`);
    this.out.put(this.submatches.ends.terminator);
  }

  #mark(bytes: Buffer, start: number, lineEnd: number, spans: readonly number[]): void {
    const out = this.out;
    const { match, highlight, reset } = this.options.palette;
    const end = this.submatches.ends.endOfText(bytes, start, lineEnd);
    const isHighlighted = highlight.length > 0 && !this.#isContext && spans.length > 0;
    if (isHighlighted) out.escape(highlight);
    let at = start;
    for (let i = 0; i < spans.length && spans[i] < end; i += 2) {
      const from = Math.max(spans[i], at);
      // Matches that touch are coloured as one.
      while (spans[i + 2] === spans[i + 1]) i += 2;
      const to = Math.min(spans[i + 1], end);
      if (to <= from) continue;
      out.copy(bytes, at, from);
      out.escape(match.length > 0 ? match : reset);
      out.copy(bytes, from, to);
      out.escape(isHighlighted ? highlight : reset);
      at = to;
    }
    out.copy(bytes, at, end);
    if (isHighlighted) out.escape(reset);
  }
}

/** More bytes than a character takes, even an emoji of several people. */
const MAX_GRAPHEME_BYTES = 40;
let graphemes: Intl.Segmenter | undefined;

/** How many bytes the first `count` characters of a longer line take, as a reader counts characters. */
function graphemeBytes(line: Buffer, count: number): number {
  if (isAscii(line.subarray(0, count + 1)) && line[count - 1] !== CR) return count;
  graphemes ??= new Intl.Segmenter();
  let bytes = 0;
  let left = count;
  for (const { segment } of graphemes.segment(pathFromBytes(line.subarray(0, count * MAX_GRAPHEME_BYTES)))) {
    if (left-- === 0) break;
    bytes += pathToBytes(segment).length;
  }
  return bytes;
}
