import { visitChunks } from "../files/stored-file.ts";
import { CHECKSUM_BYTES, INLINE_POSTINGS_BYTES } from "../segment/format.ts";
import type { GramRange } from "../segment/grams.ts";
import { NumberList, numbersFrom } from "../segment/numbers.ts";
import type { Segment } from "../segment/segment.ts";
import { spellingsEnd } from "../segment/vocabulary.ts";
import { lineSet, NO_LINES, type Ranges } from "./line-set.ts";

/** Reads LEB128 varints of up to 32 bits, one after another. */
export class Varints {
  readonly bytes: Uint8Array;
  at: number;

  constructor(bytes: Uint8Array, at: number) {
    this.bytes = bytes;
    this.at = at;
  }

  next(): number {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = this.bytes[this.at++];
      value |= (byte & 0x7f) << shift;
      // Past the end there is no byte, which ends the number too.
      if (!(byte > 0x7f)) return value;
    }
  }
}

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

/** The blocks of a segment that have any gram of a range. Its size is known without reading it. */
export class GramList {
  /** At least the number of blocks, and seldom twice that. */
  readonly size: number;
  readonly #segment: Segment;
  readonly #start: number;
  readonly #end: number;

  constructor(segment: Segment, { first, last }: GramRange) {
    const { grams, gramPositions } = segment.grams;
    this.#segment = segment;
    this.#start = segment.findGram(first);
    this.#end = this.#start;
    while (this.#end < grams.length && grams[this.#end] <= last) this.#end++;
    this.size = gramPositions[this.#end] - gramPositions[this.#start] - CHECKSUM_BYTES * (this.#end - this.#start);
  }

  /** Those of some ranges of blocks that it has. */
  within(blocks: Ranges): Ranges {
    if (this.size === 0) return NO_LINES;
    const listed = lineSet(blocks[blocks.length - 1], blocks);
    this.#segment.gramLists.visit(numbersFrom(this.#start, this.#end), (list) => {
      const varints = new Varints(list, 0);
      listed.addGaps(varints.next(), list.subarray(varints.at));
    });
    return listed.finish();
  }
}
