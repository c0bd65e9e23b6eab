import { readSync } from "node:fs";
import { DowseError } from "../../base/errors.ts";
import { type Decoder, decoderFor, markedEncoding, transcoder } from "../../text/decode.ts";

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

  /** Takes in the `count` raw bytes that lie after the text. */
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
