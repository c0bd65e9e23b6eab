// A pack's vocabulary is cut into blocks of neighbouring words, a document each. OpenSearch finds blocks by `keys`, the
// words' keys, and by `trigrams`, the same keys between spaces. Which of a block's words fit is decided here.
//
// `data` is: u16 the size of the spellings; the spellings in UTF-8, joined by spaces; and for each word the size of its
// lines, then its lines. Those are ranges of the pack's lines, each as twice the gap since the last range's end, plus
// one if its length follows; without that it is one line. Numbers without a width are LEB128 varints. So `a` on lines 3
// and 7 to 8 reads  0100 "a" 03 06 07 02.
//
// A word with very many lines comes in several parts. What a plan asks beyond words is filed as words that start with #.

import type { Plan } from "../../../model/plan.ts";
import { keyOf } from "../../../text/words.ts";
import type { StoredWord } from "../../lookup/every-word.ts";
import type { Ranges } from "../../postings/line-set.ts";
import { Varints } from "../../postings/postings.ts";
import type { NumberList } from "../../segment/numbers.ts";

const BLOCK_WORDS = 32;
/** Whoever wants one word of a block is sent the lines of all. */
const BLOCK_BYTES = 1024;
const PART_NUMBERS = 1 << 19;
const MAX_VARINT_BYTES = 5;
const SHORTEST_LONG_LINE = 64;

export const FEATURE = "#";

/** What the words of a pack are of. */
export type PackKind = "text" | "outlines" | "paths";

export type Feature = Extract<Plan, { kind: "punctuation" | "nonAscii" | "length" }>;

/** The fields of a block's document. */
export interface WordBlock {
  readonly keys: readonly string[];
  readonly trigrams: string;
  /** The size of its shortest spelling, in bytes. */
  readonly shortest: number;
  /** In base 64. */
  readonly data: string;
}

/** The word of every line that has a feature. None for a length that most lines have. */
export function wordOfFeature(feature: Feature): string | undefined {
  if (feature.kind === "punctuation") return FEATURE + feature.marks;
  if (feature.kind === "nonAscii") return `${FEATURE}nonAscii`;
  const power = 31 - Math.clz32(Math.min(feature.atLeast, 2 ** 30));
  return feature.atLeast < SHORTEST_LONG_LINE ? undefined : `${FEATURE}length${power}`;
}

/** One for each word that `wordOfFeature` gives. */
export function everyFeature(): Feature[] {
  const marks = [..."!\"#$%&'()*+,-./:;<=>?@[\\]^`{|}~"];
  const pairs = ["", ...marks].flatMap((first) => marks.map((second) => first + second));
  const lengths = Array.from({ length: 31 }, (_, power) => 2 ** power).filter((bytes) => bytes >= SHORTEST_LONG_LINE);
  return [
    { kind: "nonAscii" },
    ...lengths.map((atLeast) => ({ kind: "length", atLeast }) as const),
    ...pairs.map((marks) => ({ kind: "punctuation", marks }) as const),
  ];
}

function putVarint(bytes: Buffer, start: number, value: number): number {
  let [at, rest] = [start, value];
  for (; rest > 0x7f; rest >>>= 7) bytes[at++] = (rest & 0x7f) | 0x80;
  bytes[at] = rest;
  return at + 1;
}

/** Gathers words, in the order of their keys, into blocks. */
export class BlockWriter {
  readonly #onBlock: (block: WordBlock) => void;
  #spellings: string[] = [];
  #lines = Buffer.allocUnsafe(4 * BLOCK_BYTES);
  #size = 0;

  constructor(onBlock: (block: WordBlock) => void) {
    this.#onBlock = onBlock;
  }

  add({ spelling, lines }: StoredWord): void {
    for (let start = 0; start < lines.length; start += PART_NUMBERS) {
      const part = lines.length > PART_NUMBERS ? lines.subarray(start, start + PART_NUMBERS) : lines;
      // A range is two numbers, and takes about two bytes.
      if (this.#spellings.length === BLOCK_WORDS || this.#size + part.length > BLOCK_BYTES) this.flush();
      this.#spellings.push(spelling);
      this.#addLines(part);
    }
  }

  flush(): void {
    const spellings = this.#spellings;
    if (spellings.length === 0) return;
    const head = Buffer.from(`  ${spellings.join(" ")}`);
    head.writeUInt16LE(head.length - 2);
    const isOfFeatures = spellings[0].startsWith(FEATURE);
    const keys = isOfFeatures ? spellings : [...new Set(keyOf(spellings.join(" ")).split(" "))];
    this.#onBlock({
      keys,
      // With two spaces at the end, every character starts a trigram.
      trigrams: isOfFeatures ? "" : ` ${keys.join(" ")}  `,
      shortest: Math.min(...spellings.map((spelling) => Buffer.byteLength(spelling))),
      data: Buffer.concat([head, this.#lines.subarray(0, this.#size)]).toString("base64"),
    });
    [this.#spellings, this.#size] = [[], 0];
  }

  #addLines(ranges: Ranges): void {
    const most = this.#size + MAX_VARINT_BYTES * (ranges.length + 1);
    if (most > this.#lines.length) this.#lines = Buffer.concat([this.#lines], most);
    const [bytes, start] = [this.#lines, this.#size + MAX_VARINT_BYTES];
    let at = start;
    for (let i = 0, end = 0; i < ranges.length; end = ranges[i + 1], i += 2) {
      const length = ranges[i + 1] - ranges[i];
      at = putVarint(bytes, at, 2 * (ranges[i] - end) + Number(length > 1));
      if (length > 1) at = putVarint(bytes, at, length);
    }
    const after = putVarint(bytes, this.#size, at - start);
    bytes.copyWithin(after, start, at);
    this.#size = after + at - start;
  }
}

/** Adds the lines of each word of a block to the list that `listFor` gives for it, if any. */
export function readBlock(data: string, listFor: (spelling: string) => NumberList | undefined): void {
  const bytes = Buffer.from(data, "base64");
  const varints = new Varints(bytes, 2 + bytes.readUInt16LE());
  for (const spelling of bytes.toString("utf8", 2, varints.at).split(" ")) {
    const end = varints.next() + varints.at;
    const list = listFor(spelling);
    for (let line = 0; list && varints.at < end; ) {
      const step = varints.next();
      line += step >>> 1;
      list.push(line);
      line += step & 1 ? varints.next() : 1;
      list.push(line);
    }
    varints.at = end;
  }
}
