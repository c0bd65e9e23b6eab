import { visitChunks } from "../files/chunks.ts";
import { CHECKSUM_BYTES, INLINE_POSTINGS_BYTES } from "../segment/format.ts";
import { NumberList } from "../segment/numbers.ts";
import type { Segment } from "../segment/segment.ts";
import { spellingsEnd } from "../segment/vocabulary.ts";
import { lineSet, NO_LINES, type Ranges } from "./line-set.ts";
import { Varints } from "./varints.ts";

/** The lines of some words of a segment. Long lists are read last, when their cost is known and worth paying. */
export class Postings {
  readonly #segment: Segment;
  readonly #short = new NumberList();
  readonly #longSpans: number[] = [];
  readonly #longFirsts: number[] = [];
  #longBytes = 0;

  constructor(segment: Segment) {
    this.#segment = segment;
  }

  /** About how many lines there are. */
  get size(): number {
    return this.#short.length + this.#longBytes;
  }

  /** Adds the words of a vocabulary block whose bits are set in `chosen`. */
  addWords(block: Uint8Array, chosen: number): void {
    const start = (block[0] | (block[1] << 8) | (block[2] << 16) | (block[3] << 24)) >>> 0;
    let position = this.#segment.facts.longPostingsStart + start;
    let first = 0;
    const varints = new Varints(block, spellingsEnd(block));
    for (let rest = chosen; rest !== 0 && varints.at < block.length; rest >>>= 1) {
      const step = varints.next();
      const size = varints.next();
      first += (step >>> 1) ^ -(step & 1);
      if (size <= INLINE_POSTINGS_BYTES) {
        if (rest & 1) this.#short.pushGaps(first, block, varints.at, varints.at + size);
        varints.at += size;
        continue;
      }
      if (rest & 1) {
        this.#longSpans.push(position, position + CHECKSUM_BYTES + size);
        this.#longFirsts.push(first);
        this.#longBytes += size;
      }
      position += CHECKSUM_BYTES + size;
    }
  }

  /** Those of these lines that hold any of the words. */
  within(ranges: Ranges): Ranges {
    if (this.size === 0) return NO_LINES;
    const lines = lineSet(this.#segment.facts.lines, ranges);
    if (this.#short.length > 0) lines.addLines(this.#short.view());
    visitChunks(this.#segment.file, this.#longSpans, (gaps, i) => lines.addGaps(this.#longFirsts[i], gaps));
    return lines.finish();
  }
}
