import { loadKernel, reserve } from "../../base/assets.ts";
import { MAX_CACHED_LINES, SLICE_BITS, SLICE_HEADER_BYTES } from "./slice-format.ts";

/** What assembly/main.ts exports. */
interface TextKernel {
  readonly memory: WebAssembly.Memory;
  readonly HEAP: { readonly value: number };
  readonly SLACK: { readonly value: number };
  openBlock(compressed: number, target: number, size: number): void;
  decodeBlock(): void;
  setPieces(cuts: number, starts: number, bounds: number, lines: number): void;
  takePieces(first: number, end: number): void;
  cutSlices(
    first: number,
    end: number,
    target: number,
    segment: number,
    line: number,
    count: number,
    offset: number,
  ): number;
  gather(pieces: number, count: number, bounds: number, target: number): void;
}

export const loadTextKernel = (): TextKernel => loadKernel<TextKernel>("text");

/** Room for a vocabulary block, in either form. */
const SMALL_BLOCK_BYTES = 16 << 10;
let small: { readonly kernel: TextKernel; readonly heap: Uint8Array; readonly start: number } | undefined;

/** All of a small block, valid until the next call. */
export function decompress(stored: Uint8Array, size: number): Uint8Array {
  if (!small) {
    const kernel = loadTextKernel();
    kernel.memory.grow(1);
    small = { kernel, heap: new Uint8Array(kernel.memory.buffer), start: kernel.HEAP.value };
  }
  const { kernel, heap, start } = small;
  heap.set(stored, start);
  kernel.openBlock(start, start + SMALL_BLOCK_BYTES, size);
  kernel.decodeBlock();
  return new Uint8Array(heap.buffer, start + SMALL_BLOCK_BYTES, size);
}

/** The size of the collector that a thread keeps. WebAssembly memory cannot shrink, so a larger batch gets a temporary one. */
const USUAL: BatchSize = { largestBlock: 1 << 20, bytes: 2 << 20, pieces: 1 << 12 };
const MAX_HEADER_BYTES_OF_PIECE = ((MAX_CACHED_LINES >> SLICE_BITS) + 1) * (SLICE_HEADER_BYTES + 3);

/** How much a collector is to take. */
export interface BatchSize {
  /** The size of the text of one block, and of all. */
  readonly largestBlock: number;
  readonly bytes: number;
  readonly pieces: number;
}

/** Pieces of text, end to end. Piece `i` is `bytes` from `bounds[i]` up to `bounds[i + 1]`. */
export interface Pieces {
  readonly bytes: Uint8Array;
  readonly bounds: Uint32Array;
}

/**
 * Collects pieces of text blocks. Its memory holds the tables of assembly/main.ts, a block, that block's text, the pieces, and
 * the slices around them.
 */
class PieceCollector {
  readonly #kernel = loadTextKernel();
  /** These three count u32, and the others bytes. */
  readonly #cuts = this.#kernel.HEAP.value / 4;
  readonly #starts: number;
  readonly #bounds: number;
  readonly #compressed: number;
  readonly #text: number;
  readonly #lines: number;
  readonly #slices: number;
  readonly #heap: Uint8Array;
  readonly #numbers: Uint32Array;
  #slicesEnd = 0;
  #added = 0;

  constructor({ largestBlock, bytes, pieces }: BatchSize) {
    const slack = this.#kernel.SLACK.value;
    this.#starts = this.#cuts + 2 * pieces;
    this.#bounds = this.#starts + pieces;
    this.#compressed = 4 * (this.#bounds + pieces + 1);
    // Text that does not compress grows by a 255th.
    this.#text = this.#compressed + largestBlock + (largestBlock >>> 7) + 2 * slack;
    this.#lines = this.#text + largestBlock + slack;
    this.#slices = this.#lines + bytes + slack;
    const sliceBytes = Math.min(bytes, USUAL.bytes) + pieces * MAX_HEADER_BYTES_OF_PIECE;
    this.#heap = reserve(this.#kernel.memory, this.#slices + sliceBytes + slack);
    this.#numbers = new Uint32Array(this.#heap.buffer);
    this.#kernel.setPieces(4 * this.#cuts, 4 * this.#starts, 4 * this.#bounds, this.#lines);
  }

  /** Per piece, `cuts` has its first line in its block, and its number of lines, or 0 for all the rest. */
  start(cuts: Uint32Array): this {
    this.#numbers.set(cuts, this.#cuts);
    this.#added = 0;
    this.#slicesEnd = this.#slices;
    return this;
  }

  /** Adds the pieces up to `end` from a block's stored bytes. */
  addStored(stored: Uint8Array, size: number, end: number): void {
    this.#heap.set(stored, this.#compressed);
    this.#kernel.openBlock(this.#compressed, this.#text, size);
    this.#kernel.takePieces(this.#added, end);
    this.#added = end;
  }

  /** Cuts out the slices around the pieces from `first` on, which are those of the last block. */
  slice(first: number, segment: number, firstLine: number, lineCount: number, offset: number): void {
    this.#slicesEnd = this.#kernel.cutSlices(
      first,
      this.#added,
      this.#slicesEnd,
      segment,
      firstLine,
      lineCount,
      offset,
    );
  }

  /** Adds the pieces up to `end`, whose text is at hand. */
  addGiven({ bytes, bounds }: Pieces, end: number): void {
    const numbers = this.#numbers;
    const shift = numbers[this.#bounds + this.#added] - bounds[this.#added];
    this.#heap.set(bytes.subarray(bounds[this.#added], bounds[end]), this.#lines + bounds[this.#added] + shift);
    for (; this.#added < end; this.#added++) {
      numbers[this.#starts + this.#added] = 0;
      numbers[this.#bounds + this.#added + 1] = bounds[this.#added + 1] + shift;
    }
  }

  /** The pieces, where each starts in its block, and the slices. All are valid until the collector is next used. */
  finish(): Pieces & { starts: Uint32Array; slices: Uint8Array } {
    const bounds = this.#numbers.subarray(this.#bounds, this.#bounds + this.#added + 1);
    return {
      bytes: this.#heap.subarray(this.#lines, this.#lines + bounds[this.#added]),
      bounds,
      starts: this.#numbers.subarray(this.#starts, this.#starts + this.#added),
      slices: this.#heap.subarray(this.#slices, this.#slicesEnd),
    };
  }
}

let shared: PieceCollector | undefined;

/** A collector that can take this much. One may be in use at a time. */
export function pieceCollector(load: BatchSize): PieceCollector {
  if (load.largestBlock > USUAL.largestBlock || load.bytes > USUAL.bytes || load.pieces > USUAL.pieces)
    return new PieceCollector(load);
  shared ??= new PieceCollector(USUAL);
  return shared;
}
