import { isAscii } from "node:buffer";
import type { Definition } from "../../model/definitions.ts";

/** What a position in a line counts: bytes, UTF-16 units or characters. */
export type Encoding = "utf-8" | "utf-16" | "utf-32";

/** Where a name stands. */
export interface Place {
  /** From 1. */
  readonly line: number;
  /** A half-open range of the line, from 0, in the encoding that was asked for. */
  readonly start: number;
  readonly end: number;
  /** What the name defines here, if anything. */
  readonly defines?: Definition;
}

export interface FilePlace extends Place {
  /** Relative to the directory searched. */
  readonly path: string;
}

export function lengthIn(encoding: Encoding, text: string): number {
  if (encoding === "utf-16") return text.length;
  return encoding === "utf-8" ? Buffer.byteLength(text) : [...text].length;
}

/** A long line remembers its position about every so many bytes. */
const CHECKPOINT_BYTES = 256;

const isContinuation = (byte: number): boolean => (byte & 0xc0) === 0x80;

/** Turns the byte offsets of one line into an editor's positions, each in constant time. */
export class LinePositions {
  readonly #line: number;
  readonly #bytes: Buffer;
  readonly #encoding: Encoding;
  readonly #checkpoints = [{ offset: 0, position: 0 }];
  #trimmed: Pick<Place, "start" | "end"> | undefined;

  constructor(line: number, bytes: Buffer, encoding: Encoding) {
    this.#line = line;
    this.#bytes = bytes;
    this.#encoding = encoding;
  }

  /** Where the line starts and ends, without the white space around it. */
  get trimmed(): Pick<Place, "start" | "end"> {
    if (!this.#trimmed) {
      const text = this.#bytes.toString();
      const [start, end] = [text.replace(/\S.*/s, ""), text.trimEnd()].map((part) => lengthIn(this.#encoding, part));
      this.#trimmed = { start, end };
    }
    return this.#trimmed;
  }

  placeOf(name: string, offset: number): Place {
    const start = this.#positionAt(offset);
    return { line: this.#line, start, end: start + lengthIn(this.#encoding, name) };
  }

  placeOfDefinition(defines: Definition): Place {
    return { ...this.placeOf(defines.name, defines.column - 1), defines };
  }

  #positionAt(offset: number): number {
    const checkpoints = this.#checkpoints;
    const index = Math.floor(offset / CHECKPOINT_BYTES);
    while (checkpoints.length <= index) {
      const last = checkpoints[checkpoints.length - 1];
      let next = checkpoints.length * CHECKPOINT_BYTES;
      while (next > last.offset && isContinuation(this.#bytes[next])) next--;
      checkpoints.push({ offset: next, position: last.position + this.#lengthOf(last.offset, next) });
    }
    return checkpoints[index].position + this.#lengthOf(checkpoints[index].offset, offset);
  }

  #lengthOf(from: number, to: number): number {
    const bytes = this.#bytes.subarray(from, to);
    return isAscii(bytes) ? bytes.length : lengthIn(this.#encoding, bytes.toString());
  }
}
