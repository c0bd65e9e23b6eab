import { isAscii } from "node:buffer";
import type { LineEnds, Submatches } from "../../../../ops/grep/submatches.ts";
import { CR } from "../../../../regex/char-set.ts";
import { parseReplacement } from "../../../../regex/matcher.ts";
import { pathFromBytes, pathToBytes } from "../../../../text/paths.ts";
import { ByteWriter } from "./byte-writer.ts";
import type { PrintOptions } from "./options.ts";

/** More bytes than a character takes, even an emoji of several people. */
const MAX_GRAPHEME_BYTES = 40;
let graphemes: Intl.Segmenter | undefined;

/** Prints the text of a line, after its path and numbers: trimmed, coloured, and cut short if it is too long. */
export class LineText {
  /** Whether the current line is context. */
  isContext = false;
  /** How many matches were located in the current selected lines. */
  matchCount = 0;
  readonly #options: PrintOptions;
  readonly #ends: LineEnds;
  readonly #out: ByteWriter;

  constructor(options: PrintOptions, ends: LineEnds, out: ByteWriter) {
    this.#options = options;
    this.#ends = ends;
    this.#out = out;
  }

  /** Where a line starts once it is trimmed, if that was asked for. */
  trimmed(bytes: Buffer, start: number, end: number): number {
    if (!this.#options.trim) return start;
    const isBlank = (byte: number): boolean =>
      (byte === 0x20 || (byte >= 0x09 && byte <= CR)) && !this.#ends.terminator.includes(byte);
    let at = start;
    while (at < end && isBlank(bytes[at])) at++;
    return at;
  }

  isTooLong(start: number, end: number): boolean {
    return end - start > this.#options.maxColumns;
  }

  /** Prints a line without colour, with its own terminator if it has one. */
  writePlain(bytes: Buffer, start: number, end: number): void {
    this.#out.copy(bytes, start, end);
    if (end === start || bytes[end - 1] !== this.#ends.byte) this.#out.put(this.#ends.terminator);
  }

  /** Prints a line with these matches coloured. */
  writeMarked(bytes: Buffer, start: number, end: number, spans: readonly number[]): void {
    this.#mark(bytes, start, end, spans);
    this.#out.put(this.#ends.terminator);
  }

  /** Prints a note in place of a long line, or after its start. */
  writeTooLong(bytes: Buffer, start: number, end: number, spans: readonly number[]): void {
    const { previewsLongLines, maxColumns, onlyMatching } = this.#options;
    if (previewsLongLines) {
      const cut = start + graphemeBytes(bytes.subarray(start, end), maxColumns);
      const more = spans.filter((at, i) => i % 2 === 0 && at >= cut && at < end).length;
      this.#mark(bytes, start, cut, spans);
      const matches = `${more} more ${more === 1 ? "match" : "matches"}`;
      this.#out.text(` [... ${spans.length > 0 ? matches : "omitted end of long line"}]`);
    } else if (this.matchCount > 0 && !onlyMatching) {
      this.#out.text(`[Omitted long line with ${this.matchCount} matches]`);
    } else this.#out.text(`[Omitted long ${this.isContext ? "context" : "matching"} line]`);
    this.#out.put(this.#ends.terminator);
  }

  #mark(bytes: Buffer, start: number, lineEnd: number, spans: readonly number[]): void {
    const out = this.#out;
    const { match, highlight, reset } = this.#options.palette;
    const end = this.#ends.endOfText(bytes, start, lineEnd);
    const isHighlighted = highlight.length > 0 && !this.isContext && spans.length > 0;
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

/** Some text, and the matches in it as pairs of offsets into `bytes`. */
export interface MatchedText {
  readonly bytes: Buffer;
  readonly start: number;
  readonly end: number;
  readonly spans: readonly number[];
}

/** Replaces matches by a template in ripgrep's syntax. */
export class Replacer {
  readonly #submatches: Submatches;
  /** Text, or the number of a group. */
  readonly #parts: (Buffer | number)[];
  readonly #out = new ByteWriter();

  constructor(template: string, submatches: Submatches) {
    this.#submatches = submatches;
    this.#parts = parseReplacement(template, submatches.matcher).map((part) =>
      typeof part === "string" ? Buffer.from(part) : part,
    );
  }

  /** `bytes[start, end)` with its matches replaced. Its spans are the replacements. Valid until the next call. */
  replace(bytes: Buffer, start: number, end: number): MatchedText {
    const out = this.#out;
    const spans: number[] = [];
    let copied = start;
    out.rewind();
    for (const groups of this.#submatches.captures(bytes, start, end)) {
      const [matchStart, matchEnd] = groups[0] as readonly [number, number];
      out.copy(bytes, copied, matchStart);
      spans.push(out.length);
      for (const part of this.#parts) {
        if (typeof part !== "number") out.put(part);
        else if (groups[part]) out.copy(bytes, ...groups[part]);
      }
      spans.push(out.length);
      copied = matchEnd;
    }
    out.copy(bytes, Math.min(copied, end), end);
    return { bytes: out.bytes, start: 0, end: out.length, spans };
  }
}
