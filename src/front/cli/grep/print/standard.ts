import { LINK_END, uses } from "./hyperlinks.ts";
import { LineText, type MatchedText, Replacer } from "./line-text.ts";
import { Printer } from "./printer.ts";

const NO_SPANS: readonly number[] = [];
const NO_COLUMN = 0;
const NUL = Uint8Array.of(0);
const NOTHING = new Uint8Array();

/** Prints selected lines, each after its path and numbers. */
export class StandardPrinter extends Printer {
  readonly #text = new LineText(this.options, this.submatches.ends, this.out);
  readonly #replacer =
    this.options.replacement === undefined ? undefined : new Replacer(this.options.replacement, this.submatches);
  readonly #isColored = this.options.palette.match.length > 0;
  /** Finding the matches within a line costs more than printing it, so it is done only where it shows. */
  readonly #needsSpans =
    this.#isColored ||
    this.#replacer !== undefined ||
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
    this.#text.isContext = false;
    return this.#print({ bytes, start, end, spans }, line, offset);
  }

  context(bytes: Buffer, start: number, end: number, line: number, offset: number): boolean {
    const spans = this.#needsSpans && this.options.isInverted ? this.submatches.spans(bytes, start, end) : NO_SPANS;
    this.#text.isContext = true;
    return this.#print({ bytes, start, end, spans }, line, offset);
  }

  override gap(): void {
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
    this.#text.matchCount = found.spans.length / 2;
    const excerpt =
      this.#replacer && found.spans.length > 0 ? this.#replacer.replace(found.bytes, found.start, found.end) : found;
    // An offset into the excerpt's bytes, plus this, is an offset into the file.
    const base = offset - excerpt.start;
    if (!this.submatches.pattern.multiline || this.#text.isContext) this.#printLine(excerpt, line, base);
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
    const text = this.#text;
    const start = text.trimmed(bytes, from, to);
    if (this.#isColored && marked.length > 0) {
      if (text.isTooLong(from, to)) text.writeTooLong(bytes, start, to, marked);
      else text.writeMarked(bytes, start, to, marked);
    } else if (text.isTooLong(start, to)) {
      // Without colour, ripgrep counts the matches past the cut as if the printed part began the line.
      const spans = this.options.previewsLongLines ? excerpt.spans.map((at) => at + start - excerpt.start) : NO_SPANS;
      text.writeTooLong(bytes, start, to, spans);
    } else text.writePlain(bytes, start, to);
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
        else this.#writeOneOfLines(bytes, this.#text.trimmed(bytes, start, end), end, touching);
      }
      start = end;
    }
  }

  /** Prints what each match covers of one line. Columns count from `origin`. */
  #printParts({ bytes, start, end, spans }: MatchedText, line: number, base: number, origin: number): void {
    const textEnd = this.submatches.ends.endOfText(bytes, start, end);
    const textStart = this.#text.trimmed(bytes, start, textEnd);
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
      this.#writeOneOfLines(bytes, this.#text.trimmed(bytes, start, textEnd), textEnd, [spans[i], spans[i + 1]]);
    }
  }

  #writeOneOfLines(bytes: Buffer, start: number, end: number, spans: readonly number[]): void {
    if (this.#text.isTooLong(start, end)) this.#text.writeTooLong(bytes, start, end, spans);
    else this.#text.writeMarked(bytes, start, end, spans);
  }

  /** Prints whichever of path, line number, column and offset were asked for, each with its separator. */
  #writeFields(line: number, column: number, offset: number): void {
    const { options, out } = this;
    const { palette } = options;
    const separator = this.#text.isContext ? options.contextSeparator : options.matchSeparator;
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
}
