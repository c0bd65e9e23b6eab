import { reserve } from "../../base/assets.ts";
import { cacheBytesFor, RingCache } from "../files/ring-cache.ts";
import type { Pieces } from "./piece-collector.ts";
import { loadTextKernel } from "./piece-collector.ts";
import { type LineRange, MAX_PIECES, READ_BATCH_BYTES } from "./read-batch.ts";
import {
  MAX_SLICE_TEXT_BYTES,
  SLICE_BITS,
  SLICE_BOUNDS_AT,
  SLICE_COUNT_AT,
  SLICE_HEADER_BYTES,
  SLICE_LINE_AT,
  SLICE_OFFSET_AT,
  SLICE_SEGMENT_AT,
} from "./slice-format.ts";

const USUAL_SLICE_BYTES = 400;
/** Places count u32 and must fit one, so the cache starts afresh here. */
const LAST_PLACE = 2 ** 30;

/**
 * Keeps the slices of text blocks that were read last. Whole blocks would take ten times the memory, and longer to store than to
 * read. Its memory holds the tables for gathering, what is gathered, and the ring.
 */
export class SliceCache {
  readonly #kernel = loadTextKernel();
  /** These count u32. */
  readonly #capacity: number;
  readonly #pieces = this.#kernel.HEAP.value / 4;
  readonly #bounds = this.#pieces + 2 * MAX_PIECES;
  readonly #gathered = this.#bounds + MAX_PIECES + 1;
  readonly #start = this.#gathered + (READ_BATCH_BYTES + MAX_SLICE_TEXT_BYTES + this.#kernel.SLACK.value) / 4;
  /** Per hash of a segment and line, the place of the newest slice. Each slice links to the one before it. */
  readonly #newest: Int32Array;
  #ring: RingCache;
  readonly #shorts: Uint16Array;
  readonly #numbers: Int32Array;
  /** Of the piece that was last taken: its size, and its offset in its segment's stream. */
  takenBytes = 0;
  takenOffset = 0;

  constructor(bytes: number) {
    this.#capacity = Math.min(bytes >>> 2, LAST_PLACE / 4);
    this.#ring = new RingCache(this.#capacity, 4);
    this.#newest = new Int32Array(2 ** (32 - Math.clz32(bytes / USUAL_SLICE_BYTES)));
    // Untouched pages cost nothing, while V8 collects all garbage each time that a large memory grows.
    const { buffer } = reserve(this.#kernel.memory, 4 * (this.#start + this.#capacity) + this.#kernel.SLACK.value);
    this.#shorts = new Uint16Array(buffer);
    this.#numbers = new Int32Array(buffer);
  }

  /** A query that would fill over half of it would mainly push out its own slices. */
  hasRoomFor(ranges: number): boolean {
    return ranges * USUAL_SLICE_BYTES <= 2 * this.#capacity;
  }

  /** Loads into the processor's cache what `take` will need for these ranges. The processor overlaps cache misses only in short loops. */
  prefetch(ranges: readonly LineRange[], count: number): void {
    const numbers = this.#numbers;
    const newest = this.#newest;
    const first = this.#gathered;
    const end = first + count;
    for (let i = 0; i < count; i++) numbers[first + i] = this.#hashOf(ranges[i].segment.id, ranges[i].from);
    for (let i = first; i < end; i++) numbers[i] = newest[numbers[i]];
    for (let i = first; i < end; i++) numbers[i] = this.#start + this.#ring.offsetOf(numbers[i]);
    for (let i = first; i < end; i++) numbers[i] = numbers[numbers[i]] + numbers[numbers[i] + 8];
  }

  /** If a range's first line is cached, makes this piece of the lines in that slice, and moves the range's start past them. */
  take(range: LineRange, piece: number): boolean {
    const slice = this.#find(range.segment.id, range.from);
    if (slice < 0) return false;
    const shorts = this.#shorts;
    const numbers = this.#numbers;
    const line = numbers[slice + (SLICE_LINE_AT >> 2)];
    const to = Math.min(range.to, line + shorts[2 * slice + (SLICE_COUNT_AT >> 1)]);
    const bounds = 2 * slice + (SLICE_BOUNDS_AT >> 1) - line;
    const start = shorts[bounds + range.from];
    this.takenBytes = shorts[bounds + to] - start;
    this.takenOffset = (numbers[slice + (SLICE_OFFSET_AT >> 2)] >>> 0) + start;
    numbers[this.#pieces + 2 * piece] = 4 * slice + SLICE_HEADER_BYTES + start;
    numbers[this.#pieces + 2 * piece + 1] = this.takenBytes;
    range.from = to;
    return true;
  }

  /** Makes a piece empty. */
  skip(piece: number): void {
    this.#numbers[this.#pieces + 2 * piece + 1] = 0;
  }

  /** The text of the first pieces, valid until the cache is next used. Nothing may be added between taking them and this. */
  gather(pieces: number): Pieces {
    this.#kernel.gather(4 * this.#pieces, pieces, 4 * this.#bounds, 4 * this.#gathered);
    const { buffer } = this.#numbers;
    const bounds = new Uint32Array(buffer, 4 * this.#bounds, pieces + 1);
    return { bytes: new Uint8Array(buffer, 4 * this.#gathered, bounds[pieces]), bounds };
  }

  /** Adds those that it lacks of some slices, which lie end to end and fill their buffer. */
  add(slices: Uint8Array): void {
    const [shorts, numbers] = [new Uint16Array(slices.buffer), new Int32Array(slices.buffer)];
    for (let slice = 0, end = 0; slice < numbers.length; slice = end) {
      const lineCount = shorts[2 * slice + (SLICE_COUNT_AT >> 1)];
      end += (SLICE_HEADER_BYTES + shorts[2 * slice + (SLICE_BOUNDS_AT >> 1) + lineCount] + 3) >> 2;
      const segment = numbers[slice + (SLICE_SEGMENT_AT >> 2)];
      const line = numbers[slice + (SLICE_LINE_AT >> 2)];
      if (end - slice <= this.#capacity && this.#find(segment, line) < 0)
        this.#keep(numbers.subarray(slice, end), this.#hashOf(segment, line));
    }
  }

  #keep(slice: Int32Array, hash: number): void {
    const place = this.#ring.add(slice.length);
    if (place > LAST_PLACE) {
      this.#ring = new RingCache(this.#capacity, 4);
      this.#newest.fill(0);
      return;
    }
    const at = this.#start + this.#ring.offsetOf(place);
    this.#numbers.set(slice, at);
    this.#numbers[at] = this.#newest[hash];
    this.#newest[hash] = place;
  }

  #hashOf(segment: number, line: number): number {
    return (Math.imul(segment, 0x9e3779b1) + (line >>> SLICE_BITS)) & (this.#newest.length - 1);
  }

  /** Where the slice is that holds a line, or -1. */
  #find(segment: number, line: number): number {
    const numbers = this.#numbers;
    for (let offset = this.#ring.offsetOf(this.#newest[this.#hashOf(segment, line)]); offset >= 0; ) {
      const slice = this.#start + offset;
      const within = (line - numbers[slice + (SLICE_LINE_AT >> 2)]) >>> 0;
      const lineCount = this.#shorts[2 * slice + (SLICE_COUNT_AT >> 1)];
      if (within < lineCount && numbers[slice + (SLICE_SEGMENT_AT >> 2)] === segment) return slice;
      offset = this.#ring.offsetOf(numbers[slice]);
    }
    return -1;
  }
}

let shared: SliceCache | undefined;

/** This thread's, unless it is to cache nothing. */
export function sliceCache(): SliceCache | undefined {
  if (!shared && cacheBytesFor("text") > 0) shared = new SliceCache(cacheBytesFor("text"));
  return shared;
}
