import { reserve } from "../../pool/assets.ts";
import { cacheBytesFor, type Places, RingCache } from "../files/ring-cache.ts";
import { loadTextKernel } from "./kernel.ts";

/** Lines of a kept block are found by 16-bit offsets. */
const MAX_KEPT_BYTES = 0xffff;
const GROWTH_BYTES = 16 << 20;
/** What the thread's own collector takes at once. Memory cannot shrink, so more goes to one that is then dropped. */
const USUAL: Load = { largestBlock: 1 << 20, bytes: 5 << 20, pieces: 1 << 12 };

/** How much a collector is to take. */
export interface Load {
  /** The size of the text of one block, and of all. */
  readonly largestBlock: number;
  readonly bytes: number;
  readonly pieces: number;
}

/**
 * Collects pieces of text blocks, end to end. Its memory holds the tables of assembly/main.ts, a block, that block's text, the
 * pieces, and the cache.
 */
export class LineCollector {
  readonly #kernel = loadTextKernel();
  readonly #slack = this.#kernel.SLACK.value;
  /** These four count u32, and the others bytes. */
  readonly #cuts = this.#kernel.HEAP.value / 4;
  readonly #kept: number;
  readonly #starts: number;
  readonly #bounds: number;
  readonly #compressed: number;
  readonly #text: number;
  readonly #lines: number;
  readonly #ring: number;
  readonly #cache: RingCache | undefined;
  /** How many pieces were added, and how many of those are copied. The others lie in the cache, and wait to go together. */
  #added = 0;
  #taken = 0;
  #heap = new Uint8Array(0);
  #numbers = new Uint32Array(0);

  constructor({ largestBlock, bytes, pieces }: Load, cache?: RingCache) {
    this.#kept = this.#cuts + 2 * pieces;
    this.#starts = this.#kept + 2 * pieces;
    this.#bounds = this.#starts + pieces;
    this.#compressed = 4 * (this.#bounds + pieces + 1);
    // Text that does not compress grows by a 255th.
    this.#text = this.#compressed + largestBlock + (largestBlock >>> 7) + 2 * this.#slack;
    this.#lines = this.#text + largestBlock + this.#slack;
    this.#ring = this.#lines + bytes + this.#slack;
    this.#cache = cache;
    this.#reserve(this.#ring);
    this.#kernel.setPieces(4 * this.#cuts, 4 * this.#starts, 4 * this.#bounds, this.#lines);
  }

  /** Per piece, `cuts` has its first line in its block, and its number of lines, or 0 for all the rest. */
  start(cuts: Uint32Array): this {
    this.#numbers.set(cuts, this.#cuts);
    this.#added = this.#taken = 0;
    return this;
  }

  hasCached(places: Places | undefined, block: number): boolean {
    return places !== undefined && this.#cache !== undefined && this.#cache.find(places, block) >= 0;
  }

  /** Adds the pieces up to `end` from a block, if it is in the cache. */
  addCached(places: Places | undefined, block: number, size: number, end: number): boolean {
    const offset = places && this.#cache ? this.#cache.find(places, block) : -1;
    if (offset < 0) return false;
    const numbers = this.#numbers;
    for (let piece = this.#added; piece < end; piece++) {
      numbers[this.#kept + 2 * piece] = this.#ring + offset;
      numbers[this.#kept + 2 * piece + 1] = size;
    }
    this.#added = end;
    return true;
  }

  /** Adds the pieces up to `end` from a block's stored bytes, and with `places` puts it in the cache. */
  add(
    stored: Uint8Array,
    places: Places | undefined,
    block: number,
    size: number,
    lineCount: number,
    end: number,
  ): void {
    // This block may overwrite those that wait.
    this.#takeWaiting();
    this.#heap.set(stored, this.#compressed);
    if (places && this.#cache && size <= MAX_KEPT_BYTES) {
      const room = size + this.#slack + 2 * (lineCount + 1);
      const kept = this.#ring + this.#cache.add(places, block, room);
      if (kept + room + this.#slack > this.#heap.length) this.#reserve(kept + GROWTH_BYTES);
      this.#kernel.openBlock(this.#compressed, kept, size);
      this.#kernel.keepBlock();
      this.addCached(places, block, size, end);
      return;
    }
    this.#kernel.openBlock(this.#compressed, this.#text, size);
    this.#kernel.takePieces(this.#taken, end);
    this.#added = this.#taken = end;
  }

  /** The pieces, their bounds, and where each starts in its block. All are valid until the collector is next used. */
  finish(): { bytes: Buffer; bounds: Uint32Array; starts: Uint32Array } {
    this.#takeWaiting();
    const { buffer } = this.#heap;
    const bounds = new Uint32Array(buffer, 4 * this.#bounds, this.#added + 1);
    const starts = new Uint32Array(buffer, 4 * this.#starts, this.#added);
    return { bytes: Buffer.from(buffer, this.#lines, bounds[this.#added]), bounds, starts };
  }

  #takeWaiting(): void {
    if (this.#taken < this.#added) this.#kernel.takeKeptPieces(this.#taken, this.#added, 4 * this.#kept);
    this.#taken = this.#added;
  }

  #reserve(end: number): void {
    this.#heap = reserve(this.#kernel.memory, end);
    this.#numbers = new Uint32Array(this.#heap.buffer);
  }
}

let shared: LineCollector | undefined;

/** A collector that can take this much. One may be in use at a time. */
export function lineCollector(load: Load): LineCollector {
  if (load.largestBlock > USUAL.largestBlock || load.bytes > USUAL.bytes || load.pieces > USUAL.pieces)
    return new LineCollector(load);
  shared ??= new LineCollector(USUAL, new RingCache(cacheBytesFor("text")));
  return shared;
}
