import type { Pattern } from "../../model/pattern.ts";
import { CR, LF, NUL } from "../../regex/char-set.ts";

/** Finds the edges of lines, which end in LF, in CRLF or LF, or in NUL. */
export class LineEnds {
  /** The byte that every terminator ends in. */
  readonly byte: number;
  readonly isCrlf: boolean;
  /** What is printed to end a line. */
  readonly terminator: Buffer;

  constructor({ crlf = false, nullData }: Pattern) {
    this.byte = nullData ? NUL : LF;
    this.isCrlf = crlf;
    this.terminator = crlf ? Buffer.of(CR, LF) : Buffer.of(this.byte);
  }

  /** Where the line that holds `at` ends, after its terminator or at `limit`. */
  endOfLine(bytes: Buffer, at: number, limit: number): number {
    const found = bytes.indexOf(this.byte, at);
    return found < 0 || found >= limit ? limit : found + 1;
  }

  /** Where the line that holds `at` starts, but not before `limit`. */
  startOfLine(bytes: Buffer, at: number, limit: number): number {
    return at <= limit ? limit : Math.max(limit, bytes.lastIndexOf(this.byte, at - 1) + 1);
  }

  /** The start of the line that is `count` lines before the one starting at `start`, but not before `limit`. */
  linesBack(bytes: Buffer, start: number, count: number, limit: number): number {
    let at = start;
    for (let left = count; left > 0 && at > limit; left--) at = this.startOfLine(bytes, at - 1, limit);
    return at;
  }

  /** Where `bytes[start, end)` ends without its terminator. */
  endOfText(bytes: Buffer, start: number, end: number): number {
    if (end === start || bytes[end - 1] !== this.byte) return end;
    return this.isCrlf && end - 1 > start && bytes[end - 2] === CR ? end - 2 : end - 1;
  }
}
