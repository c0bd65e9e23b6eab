import { countWhile } from "../../text/binary-search.ts";
import { type ParserInput, parserInput } from "../parser-input.ts";
import type { ByteRange } from "./types.ts";

/** A file without some ranges as the parser reads it, and the way back from the parser's positions to the file's bytes. */
export class Excerpt {
  readonly text: string;
  readonly #input: ParserInput;
  readonly #cuts: readonly ByteRange[];
  /** Where each cut lies among the bytes that are kept. */
  readonly #seams: readonly number[];

  private constructor(input: ParserInput, cuts: readonly ByteRange[], seams: readonly number[]) {
    this.text = input.text;
    this.#input = input;
    this.#cuts = cuts;
    this.#seams = seams;
  }

  /** Undefined if it is too large. */
  static of(file: Buffer, cuts: readonly ByteRange[]): Excerpt | undefined {
    const kept = cuts.map(({ start }, i) => file.subarray(cuts[i - 1]?.end ?? 0, start));
    const seams: number[] = [];
    for (const { length } of kept) seams.push((seams.at(-1) ?? 0) + length);
    const input = parserInput(Buffer.concat([...kept, file.subarray(cuts.at(-1)?.end ?? 0)]), undefined);
    return input && new Excerpt(input, cuts, seams);
  }

  /** It holds no cut at either end. */
  rangeOf(from: number, to: number): ByteRange {
    const start = this.#inFile(this.#input.offsetOf(from));
    return { start, end: to > from ? this.#inFile(this.#input.offsetOf(to) - 1) + 1 : start };
  }

  hasCutBetween(from: number, to: number): boolean {
    const { start, end } = this.rangeOf(from, to);
    return end - start > this.#input.offsetOf(to) - this.#input.offsetOf(from);
  }

  #inFile(offset: number): number {
    const last = countWhile(this.#seams.length, (i) => this.#seams[i] <= offset) - 1;
    return last < 0 ? offset : offset - this.#seams[last] + this.#cuts[last].end;
  }
}
