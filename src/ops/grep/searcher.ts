import { readSync } from "node:fs";
import { DowseError } from "../../base/errors.ts";
import { NUL } from "../../regex/char-set.ts";
import { type Decoder, decoderFor, markedEncoding, transcoder } from "../../text/decode.ts";
import { LineSelector, type LineSink, type ReadMode, type SearcherOptions } from "./sink.ts";
import type { Submatches } from "./submatches.ts";

// ripgrep searches a window at a time, and gives up on a binary file at the window that holds its first NUL. What it
// prints of such a file therefore depends on where windows end, so they end in the same places here: the first holds the
// three bytes of a possible byte order mark, the others 64 KB from the first line still needed, tripled until a line fits.
const FIRST_WINDOW_BYTES = 3;
const WINDOW_BYTES = 64 * 1024;
const WINDOW_GROWTH = 3;
/** A mapped file keeps its NULs, so a run of them is one line. Past this length it is read as a stream, which splits the run. */
const MAX_MAPPED_LINE_BYTES = 16 * 2 ** 20;
const NOTHING = new Uint8Array();

/** The search of one text, which is fed to it piece by piece. Only a multiline search holds the whole text. */
export class Searcher {
  /** How many bytes were searched. Known once the search is over. */
  bytesSearched = 0;
  readonly #submatches: Submatches;
  readonly #options: SearcherOptions;
  readonly #reading: ReadMode;
  readonly #text: TextBuffer;
  readonly #lines: LineSelector;
  #windowBytes = WINDOW_BYTES;
  /** In the buffer: the first line still needed, the first not yet searched, and the end of the last window. */
  #kept = 0;
  #searched = 0;
  #seen = 0;

  constructor(submatches: Submatches, options: SearcherOptions, reading: ReadMode, text: TextBuffer, sink: LineSink) {
    this.#submatches = submatches;
    this.#options = options;
    this.#reading = reading;
    this.#text = text;
    this.#lines = new LineSelector(sink, options, submatches, reading);
    text.clear();
  }

  /** Reads and searches the next piece of a file. False when the search is over. */
  read(fd: number): boolean {
    if (this.#text.mayGrow) this.#dropSearched();
    return this.#advance(!this.#text.read(fd));
  }

  /** Searches a whole stream, or as much of it as is needed, and waits for `afterPiece` before it takes another piece. */
  async consume(pieces: AsyncIterable<Uint8Array>, afterPiece?: () => Promise<void>): Promise<void> {
    for await (const piece of pieces) {
      this.#dropSearched();
      this.#text.add(piece, false);
      if (!this.#advance(false)) return;
      await afterPiece?.();
    }
    this.finishWith(NOTHING);
  }

  /** Searches the last piece of a text, which may be all of it. */
  finishWith(piece: Uint8Array): void {
    this.#text.add(piece, true);
    this.#advance(true);
  }

  #dropSearched(): void {
    const count = this.#kept;
    if (count === 0) return;
    this.#lines.drop(this.#text.bytes, count);
    this.#text.drop(count);
    this.#kept = 0;
    this.#searched -= count;
    this.#seen -= count;
  }

  #advance(isAtEnd: boolean): boolean {
    if (this.#text.isDecoded === undefined) return true;
    if (this.#submatches.pattern.multiline) {
      if (isAtEnd) this.#searchWhole();
      return !isAtEnd;
    }
    const { length, isDecoded } = this.#text;
    if (this.#lines.checksLines && (isDecoded || length - this.#searched > MAX_MAPPED_LINE_BYTES)) {
      this.#lines.checksLines = false;
      this.#seen = this.#searched;
    }
    while (this.#seen < length) {
      const end = this.#windowEnd();
      if (end > length && !isAtEnd && !this.#reading.isLive) return true;
      if (!this.#searchWindow(Math.min(end, length))) return false;
    }
    if (isAtEnd && this.#searchUpTo(length)) this.#finishAt(length);
    return !isAtEnd;
  }

  #windowEnd(): number {
    if (this.#isAtStart() && !this.#text.isDecoded && !this.#lines.checksLines) {
      const { bytes } = this.#text;
      const { byte } = this.#submatches.ends;
      if (bytes[0] === byte || bytes[1] === byte || bytes[2] === byte) return FIRST_WINDOW_BYTES;
    }
    if (this.#seen === this.#kept + this.#windowBytes) this.#windowBytes *= WINDOW_GROWTH;
    return this.#kept + this.#windowBytes;
  }

  #isAtStart(): boolean {
    return this.#seen === 0 && this.#lines.base === 0;
  }

  #searchWindow(end: number): boolean {
    const { bytes } = this.#text;
    const lines = this.#lines;
    const { ends } = this.#submatches;
    const from = this.#seen;
    if ((!lines.checksLines || this.#isAtStart()) && !lines.checkForNul(bytes, from, end)) {
      return this.#finishAt(this.#kept);
    }
    // Binary data has few line ends, so its NULs become some: that keeps lines short.
    if (lines.nulOffset !== undefined && !lines.checksLines) {
      for (let at = from; at < end; at++) if (bytes[at] === NUL) bytes[at] = ends.byte;
    }
    this.#seen = end;
    const lastEnd = bytes[end - 1] === ends.byte ? end - from - 1 : bytes.subarray(from, end).lastIndexOf(ends.byte);
    return lastEnd < 0 || this.#searchUpTo(from + lastEnd + 1);
  }

  #searchUpTo(end: number): boolean {
    if (end === this.#searched) return true;
    const { bytes } = this.#text;
    if (!this.#lines.search(bytes, this.#searched, end)) return this.#finishAt(this.#lines.position);
    const { before, after } = this.#options;
    const limit = Math.max(this.#kept, this.#lines.visited);
    this.#kept = before + after > 0 ? this.#submatches.ends.linesBack(bytes, end, before + 1, limit) : end;
    this.#searched = end;
    return true;
  }

  #searchWhole(): void {
    const text = this.#text.bytes.subarray(0, this.#text.length);
    this.#lines.checksLines = true;
    if (!this.#lines.checkForNul(text, 0, WINDOW_BYTES)) return;
    this.#lines.searchMultiline(text);
    this.#finishAt(text.length);
  }

  #finishAt(position: number): false {
    const { base, checksLines, nulOffset = Number.POSITIVE_INFINITY } = this.#lines;
    this.bytesSearched = checksLines ? Math.min(base + position, nulOffset) : base + position;
    return false;
  }
}

const READ_BYTES = 256 * 1024;
const MIN_READ_BYTES = 64 * 1024;
const MARK_BYTES = 3;
/** Matchers address a text with 32 bits, and need room of their own. */
const MAX_BYTES = 2 ** 30;

/** The part of a text that is still needed, decoded, in a buffer that serves one text after another. */
export class TextBuffer {
  bytes = Buffer.allocUnsafeSlow(READ_BYTES);
  /** How much of `bytes` is text. */
  length = 0;
  /** Whether the text differs from the bytes that were read. Undefined until enough has come to tell. */
  isDecoded: boolean | undefined;
  readonly #encoding: string;
  #decoder: Decoder | undefined;

  constructor(encoding: string) {
    this.#encoding = encoding;
  }

  clear(): void {
    this.length = 0;
    this.isDecoded = undefined;
    this.#decoder = undefined;
  }

  /** Whether the next read could make the buffer grow. Decoded text may be larger than what was read. */
  get mayGrow(): boolean {
    return this.isDecoded === true || this.bytes.length - this.length < MIN_READ_BYTES;
  }

  /** Forgets the first `count` bytes. */
  drop(count: number): void {
    this.bytes.copyWithin(0, count, this.length);
    this.length -= count;
  }

  /** Reads once from a file, straight into the buffer. False at its end. */
  read(fd: number): boolean {
    this.#reserve(MIN_READ_BYTES);
    const count = readSync(fd, this.bytes, this.length, Math.min(READ_BYTES, this.bytes.length - this.length), null);
    this.#accept(count, count === 0);
    return count > 0;
  }

  add(piece: Uint8Array, isLast: boolean): void {
    this.#reserve(piece.length);
    this.bytes.set(piece, this.length);
    this.#accept(piece.length, isLast);
  }

  /** Decodes the `count` raw bytes that were written after the text, and adds them to it. */
  #accept(count: number, isLast: boolean): void {
    let rawStart = this.length;
    this.length += count;
    if (this.isDecoded === undefined) {
      if (this.length < MARK_BYTES && !isLast) return;
      this.#decoder = this.#chooseDecoder();
      this.isDecoded = this.#decoder !== undefined;
      rawStart = 0;
    }
    if (!this.#decoder) return;
    const text = this.#decoder(this.bytes.subarray(rawStart, this.length), isLast);
    this.length = rawStart;
    this.#reserve(text.length);
    this.length += text.copy(this.bytes, rawStart);
  }

  #chooseDecoder(): Decoder | undefined {
    if (this.#encoding === "none") return undefined;
    const head = this.length < MARK_BYTES ? this.bytes.subarray(0, this.length) : this.bytes;
    if (this.#encoding !== "auto") return transcoder(this.#encoding, head);
    return markedEncoding(head) && decoderFor(head);
  }

  #reserve(count: number): void {
    const needed = this.length + count;
    if (needed <= this.bytes.length) return;
    if (needed > MAX_BYTES) {
      throw new DowseError("bad-argument", "a line with its context, or a whole file with --multiline, is over 1 GB");
    }
    const grown = Buffer.allocUnsafeSlow(Math.min(2 * needed, MAX_BYTES));
    this.bytes.copy(grown, 0, 0, this.length);
    this.bytes = grown;
  }
}
