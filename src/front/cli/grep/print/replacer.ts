import type { Submatches } from "../../../../ops/grep/submatches.ts";
import { parseReplacement } from "../../../../regex/replacement.ts";
import { ByteWriter } from "./byte-writer.ts";

/** Some text, and the matches in it as pairs of offsets into `bytes`. */
export interface Excerpt {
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
  replace(bytes: Buffer, start: number, end: number): Excerpt {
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
