import { DowseError } from "../../../../base/errors.ts";
import { pathToBytes } from "../../../../text/paths.ts";

/** Up to this many bytes, a loop copies faster than a native call. */
const LOOP_BYTES = 160;
const MAX_BYTES = 2 ** 30;
const MAX_DIGITS = 16;
const ZERO = 0x30;

const viewOf = (bytes: Uint8Array): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

/** Gathers output in one buffer that is used again and again. */
export class ByteWriter {
  bytes = Buffer.allocUnsafe(1024);
  length = 0;
  /** Bytes that were taken, less all terminal escapes. */
  #past = 0;
  #view = viewOf(this.bytes);
  #source: Uint8Array = this.bytes;
  #sourceView = this.#view;

  /** How much was ever written, without terminal escapes. */
  get total(): number {
    return this.#past + this.length;
  }

  byte(byte: number): void {
    this.#reserve(1);
    this.bytes[this.length++] = byte;
  }

  /** Copies a few bytes, such as a separator. */
  put(source: Uint8Array): void {
    this.#reserve(source.length);
    for (let i = 0; i < source.length; i++) this.bytes[this.length++] = source[i];
  }

  /** Copies from a text. It is fastest if the text stays the same from call to call. */
  copy(source: Uint8Array, from: number, to: number): void {
    if (source !== this.#source) {
      this.#source = source;
      this.#sourceView = viewOf(source);
    }
    this.#copyFrom(source, this.#sourceView, from, to);
  }

  /** Copies all that another writer holds. */
  append(other: ByteWriter): void {
    this.#copyFrom(other.bytes, other.#view, 0, other.length);
  }

  /** Text as UTF-8. The bytes of a path that is not UTF-8 are restored. */
  text(text: string): void {
    this.#reserve(3 * text.length);
    this.length += text.isWellFormed()
      ? this.bytes.write(text, this.length)
      : pathToBytes(text).copy(this.bytes, this.length);
  }

  number(value: number): void {
    this.#reserve(MAX_DIGITS);
    let end = this.length + 1;
    for (let power = 10; power <= value; power *= 10) end++;
    for (let at = end - 1, rest = value; at >= this.length; at--) {
      const tens = Math.floor(rest / 10);
      this.bytes[at] = ZERO + rest - 10 * tens;
      rest = tens;
    }
    this.length = end;
  }

  /** A sequence that only instructs the terminal. */
  escape(sequence: Uint8Array): void {
    if (sequence.length === 0) return;
    this.put(sequence);
    this.#past -= sequence.length;
  }

  /** Counts bytes that reached the same stream by another way. */
  skip(count: number): void {
    this.#past += count;
  }

  /** Empties the writer into a buffer of its own. */
  take(): Uint8Array<ArrayBuffer> {
    const taken = new Uint8Array(this.bytes.subarray(0, this.length));
    this.#past += this.length;
    this.length = 0;
    return taken;
  }

  /** Goes back to an earlier `length` and `total`; by default, to before anything was written. */
  rewind(length = 0, total = 0): void {
    this.length = length;
    this.#past = total - length;
  }

  #copyFrom(source: Uint8Array, sourceView: DataView, from: number, to: number): void {
    this.#reserve(to - from);
    const { bytes } = this;
    const view = this.#view;
    let at = this.length;
    let next = from;
    this.length += to - from;
    if (to - from > LOOP_BYTES) {
      bytes.set(new Uint8Array(source.buffer, source.byteOffset + from, to - from), at);
      return;
    }
    for (; next + 4 <= to; next += 4, at += 4) view.setInt32(at, sourceView.getInt32(next, true), true);
    while (next < to) bytes[at++] = source[next++];
  }

  #reserve(count: number): void {
    if (this.length + count > this.bytes.length) this.#grow(this.length + count);
  }

  #grow(needed: number): void {
    if (needed > MAX_BYTES) {
      throw new DowseError("bad-argument", "a few lines make over 1 GB of output; shorten them with --max-columns");
    }
    const grown = Buffer.allocUnsafeSlow(Math.min(Math.max(2 * needed, 64 * 1024), MAX_BYTES));
    this.bytes.copy(grown, 0, 0, this.length);
    this.bytes = grown;
    this.#view = viewOf(grown);
  }
}
