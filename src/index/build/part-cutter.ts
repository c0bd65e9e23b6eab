import { FileKind } from "../../model/store.ts";
import { decoderFor } from "../../text/decode.ts";

/** A larger file is stored as several contents, so that memory and segments are bounded however large it is. */
export const PART_BYTES = 4 << 20;
/** Indexing a line takes several times its size in memory. */
const MAX_LINE_BYTES = 256 << 20;
/** ripgrep reads this much at once, and searches none of it if it holds a NUL. */
const FIRST_READ_BYTES = 64 << 10;
/** Before that it reads this much, in search of a byte order mark, and does search any whole line in it. */
const MARK_BYTES = 3;
const LINE_END = 0x0a;

/** A file's kind, or why it is left out. */
export type Verdict = FileKind | string;

/** Cuts one file's bytes into parts of whole lines of text. */
export class PartCutter {
  readonly #addPart: (text: Buffer) => void;
  #decode: ReturnType<typeof decoderFor> | undefined;
  #lineStart: Buffer[] = [];
  #lineStartBytes = 0;

  /** A part is valid during its call only. */
  constructor(addPart: (text: Buffer) => void) {
    this.#addPart = addPart;
  }

  /** Takes the next PART_BYTES, or fewer at the end. Gives the verdict as soon as no more is needed. */
  take(piece: Buffer): Verdict | undefined {
    const [isFirst, isLast] = [!this.#decode, piece.length < PART_BYTES];
    this.#decode ??= decoderFor(piece);
    const text = this.#decode(piece, isLast);
    const nul = text.indexOf(0);
    const isEarly = isFirst && nul >= 0 && nul < FIRST_READ_BYTES;
    if (isEarly && !text.subarray(0, Math.min(nul, MARK_BYTES)).includes(LINE_END)) return FileKind.binary;
    const isComplete = isLast && nul < 0;
    const end = isComplete ? text.length : text.lastIndexOf(LINE_END, nul) + 1;
    if (end > 0 || isComplete) {
      const lines = text.subarray(0, end);
      const part = this.#lineStartBytes > 0 ? Buffer.concat([...this.#lineStart, lines]) : lines;
      if (part.length > 0) this.#addPart(part);
      [this.#lineStart, this.#lineStartBytes] = [[], 0];
    }
    if (nul >= 0 || isLast) return isComplete ? FileKind.text : FileKind.partlyBinary;
    this.#lineStart.push(Buffer.from(text.subarray(end)));
    this.#lineStartBytes += text.length - end;
    return this.#lineStartBytes > MAX_LINE_BYTES ? `it has a line of over ${MAX_LINE_BYTES >> 20} MiB` : undefined;
  }
}
