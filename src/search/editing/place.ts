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

/** The places of a name at some ascending byte offsets of one line. */
export function placesOn(
  line: number,
  bytes: Buffer,
  offsets: readonly number[],
  name: string,
  encoding: Encoding,
): Place[] {
  const length = lengthIn(encoding, name);
  let [byte, start] = [0, 0];
  return offsets.map((offset) => {
    const passed = bytes.subarray(byte, offset);
    start += isAscii(passed) ? passed.length : lengthIn(encoding, passed.toString());
    byte = offset;
    return { line, start, end: start + length };
  });
}

/** The place of a definition's name, given the line that it is on. */
export function placeOfDefinition(defines: Definition, bytes: Buffer, encoding: Encoding): Place {
  return { ...placesOn(defines.line, bytes, [defines.column - 1], defines.name, encoding)[0], defines };
}
