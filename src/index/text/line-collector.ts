import { type Places, RingCache } from "../files/ring-cache.ts";
import { loadTextKernel } from "./kernel.ts";

const PAGE_BYTES = 1 << 16;
/** It is touched only as it fills, which takes a large tree and queries that return to the same places. */
const CACHE_BYTES = 256 << 20;
/** Lines of a kept block are found by 16-bit offsets. */
const MAX_KEPT_BYTES = 0xffff;
const GROWTH_BYTES = 16 << 20;
/** What the thread's own collector takes at once. Memory cannot shrink, so more goes to one that is then dropped. */
const USUAL_BLOCK_BYTES = 1 << 20;
const USUAL_TOTAL_BYTES = 5 << 20;

/** Collects lines from text blocks, end to end. Its memory holds a block, that block's text, the lines, and the cache. */
export class LineCollector {
  /** The size of the lines so far. */
  length = 0;
  readonly #kernel = loadTextKernel();
  readonly #slack = this.#kernel.SLACK.value;
  readonly #compressed = this.#kernel.HEAP.value;
  readonly #text: number;
  readonly #lines: number;
  readonly #ring: number;
  readonly #cache: RingCache | undefined;
  /** The address of the open block in the cache, or 0, and its size. */
  #kept = 0;
  #keptSize = 0;
  #heap = new Uint8Array(0);

  constructor(blockBytes: number, totalBytes: number, cache?: RingCache) {
    // Text that does not compress grows by a 255th.
    this.#text = this.#compressed + blockBytes + (blockBytes >>> 7) + 2 * this.#slack;
    this.#lines = this.#text + blockBytes + this.#slack;
    this.#ring = this.#lines + totalBytes + this.#slack;
    this.#cache = cache;
    this.#reserve(this.#ring);
  }

  hasCached(places: Places | undefined, block: number): boolean {
    return places !== undefined && this.#cache !== undefined && this.#cache.find(places, block) >= 0;
  }

  /** Opens a block if it is in the cache. */
  openCached(places: Places | undefined, block: number, size: number): boolean {
    const offset = places && this.#cache ? this.#cache.find(places, block) : -1;
    if (offset < 0) return false;
    this.#kept = this.#ring + offset;
    this.#keptSize = size;
    return true;
  }

  /** Opens a block from its stored bytes, and with `places` puts it in the cache. */
  open(stored: Uint8Array, places: Places | undefined, block: number, size: number, lineCount: number): void {
    this.#heap.set(stored, this.#compressed);
    this.#kept = 0;
    if (!places || !this.#cache || size > MAX_KEPT_BYTES) {
      this.#kernel.openBlock(this.#compressed, this.#text, size);
      return;
    }
    const room = size + this.#slack + 2 * (lineCount + 1);
    this.#kept = this.#ring + this.#cache.add(places, block, room);
    this.#keptSize = size;
    if (this.#kept + room + this.#slack > this.#heap.length) this.#reserve(this.#kept + GROWTH_BYTES);
    this.#kernel.openBlock(this.#compressed, this.#kept, size);
    this.#kernel.keepBlock();
  }

  /** Adds `count` lines of the open block from its line `first` on, or all the rest for 0. Returns their offset in it. */
  add(first: number, count: number): number {
    const target = this.#lines + this.length;
    this.length += this.#kept
      ? this.#kernel.copyKeptLines(this.#kept, this.#keptSize, first, count, target)
      : this.#kernel.copyLines(first, count, target);
    return this.#kernel.lastOffset();
  }

  /** Valid until the collector is next used. */
  bytes(): Buffer {
    return Buffer.from(this.#heap.buffer, this.#lines, this.length);
  }

  #reserve(end: number): void {
    const { memory } = this.#kernel;
    memory.grow(Math.max(0, Math.ceil((end - memory.buffer.byteLength) / PAGE_BYTES)));
    this.#heap = new Uint8Array(memory.buffer);
  }
}

let shared: LineCollector | undefined;

/** An empty collector for blocks of up to `blockBytes` of text each and `totalBytes` in all. One may be in use at a time. */
export function lineCollector(blockBytes: number, totalBytes: number): LineCollector {
  if (blockBytes > USUAL_BLOCK_BYTES || totalBytes > USUAL_TOTAL_BYTES)
    return new LineCollector(blockBytes, totalBytes);
  shared ??= new LineCollector(USUAL_BLOCK_BYTES, USUAL_TOTAL_BYTES, new RingCache(CACHE_BYTES));
  shared.length = 0;
  return shared;
}
