// A parcel is an order for about a megabyte of stored text, in a form that any thread can carry out.
import type { Passages } from "../../model/store.ts";
import { visitChunks } from "../files/chunks.ts";
import { isReadAgain, type Places } from "../files/ring-cache.ts";
import type { StoredFile } from "../files/stored-file.ts";
import type { Segment } from "../segment/segment.ts";
import { type Load, lineCollector } from "./line-collector.ts";

export interface Parcel extends Load {
  readonly files: readonly StoredFile[];
  /** Per file, if the parcel is for the thread that has the cache. */
  readonly places?: readonly Places[];
  /** Per block: its position in `files`, its number, the size of its text, its lines, and the piece after its last. */
  readonly blocks: Uint32Array;
  /** Per block, the start and end of its chunk. */
  readonly spans: Uint32Array;
  /** Per piece: its first line in the block, and its number of lines, or 0 for all the rest. */
  readonly cuts: Uint32Array;
  /** Per piece, as in `Passages`, except that an offset is the block's until the parcel is opened. */
  readonly rows: Uint32Array;
  readonly lines: Uint32Array;
  readonly offsets: Float64Array;
}
const BLOCK_WIDTH = 5;

/** Stored lines from `from` up to `to`, which lie in one part of a row. */
export interface Stretch<Held = Segment> {
  holder: Held;
  from: number;
  to: number;
  row: number;
  /** What to add to a line number of the holder, and to an offset in it, to get the row's. */
  lineShift: number;
  offsetShift: number;
}

const PARCEL_BYTES = 1 << 20;
const WARM_PARCEL_BYTES = 4 << 20;
/** A parcel ends at this many, so that its tables need not grow. */
const MAX_PIECES = 1 << 12;

// Packers share these, since each is emptied before its owner lets other code run.
const blocks = new Uint32Array(BLOCK_WIDTH * MAX_PIECES);
const spans = new Uint32Array(2 * MAX_PIECES);
const cuts = new Uint32Array(2 * MAX_PIECES);
const rows = new Uint32Array(MAX_PIECES);
const lines = new Uint32Array(MAX_PIECES);
const offsets = new Float64Array(MAX_PIECES);

export class ParcelPacker {
  #bytes = 0;
  #pieces = 0;
  #blocks = 0;
  #largestBlock = 0;
  #segments: Segment[] = [];
  /** How many more blocks were read before than were not, or are read whole, which is as quick without a cache. */
  #warmth = 0;
  #segment: Segment | undefined;
  #file = 0;
  /** Of the last block: its first line, the line after its last, and its offset. */
  #firstLine = 0;
  #endLine = 0;
  #offset = 0;
  /** The line after the last piece. */
  #nextLine = 0;

  get isEmpty(): boolean {
    return this.#pieces === 0;
  }

  /** Whether it is time to take the parcel. One from the cache costs far less, and so may be larger. */
  get isFull(): boolean {
    return this.#pieces === MAX_PIECES || this.#bytes >= (this.#warmth > 0 ? WARM_PARCEL_BYTES : PARCEL_BYTES);
  }

  /** Takes off the start of a stretch as many lines as lie in one block. */
  add(stretch: Stretch): void {
    const { holder: segment, from, to } = stretch;
    if (segment !== this.#segment || from < this.#nextLine || from >= this.#endLine) this.#open(segment, from, to);
    const piece = this.#pieces++;
    const end = Math.min(to, this.#endLine);
    cuts[2 * piece] = from - this.#firstLine;
    cuts[2 * piece + 1] = end === this.#endLine ? 0 : end - from;
    offsets[piece] = this.#offset + stretch.offsetShift;
    rows[piece] = stretch.row;
    lines[piece] = from + stretch.lineShift;
    blocks[BLOCK_WIDTH * this.#blocks - 1] = piece + 1;
    this.#nextLine = stretch.from = end;
  }

  /** It must be called before any other code may run. With `mayUseCache`, a parcel that gains by the cache is given it. */
  take(mayUseCache: boolean): Parcel {
    const pieces = this.#pieces;
    const parcel: Parcel = {
      files: this.#segments.map(({ file }) => file),
      places: mayUseCache && this.#warmth > 0 ? this.#segments.map(({ cachePlaces }) => cachePlaces) : undefined,
      blocks: blocks.slice(0, BLOCK_WIDTH * this.#blocks),
      spans: spans.slice(0, 2 * this.#blocks),
      cuts: cuts.slice(0, 2 * pieces),
      rows: rows.slice(0, pieces),
      lines: lines.slice(0, pieces),
      offsets: offsets.slice(0, pieces),
      largestBlock: this.#largestBlock,
      bytes: this.#bytes,
      pieces,
    };
    this.#bytes = this.#pieces = this.#blocks = this.#largestBlock = this.#warmth = 0;
    this.#segments = [];
    this.#segment = undefined;
    return parcel;
  }

  #open(segment: Segment, from: number, to: number): void {
    const { textLines, textOffsets, textPositions } = segment.text;
    const block = segment.findBlock(from);
    if (segment !== this.#segment) {
      if (!this.#segments.includes(segment)) this.#segments.push(segment);
      this.#file = this.#segments.indexOf(segment);
      this.#segment = segment;
    }
    this.#firstLine = textLines[block];
    this.#endLine = textLines[block + 1];
    this.#offset = textOffsets[block];
    const size = textOffsets[block + 1] - this.#offset;
    const at = this.#blocks++;
    spans[2 * at] = textPositions[block];
    spans[2 * at + 1] = textPositions[block + 1];
    blocks[BLOCK_WIDTH * at] = this.#file;
    blocks[BLOCK_WIDTH * at + 1] = block;
    blocks[BLOCK_WIDTH * at + 2] = size;
    blocks[BLOCK_WIDTH * at + 3] = this.#endLine - this.#firstLine;
    const isWhole = from === this.#firstLine && to >= this.#endLine;
    this.#warmth += !isWhole && isReadAgain(segment.cachePlaces, block) ? 1 : -1;
    this.#largestBlock = Math.max(this.#largestBlock, size);
    this.#bytes += size;
  }
}

/** A passage for each piece. It uses the parcel up, and its bytes and bounds are valid until the next is opened. */
export function openParcel(parcel: Parcel): Passages {
  const { files, places, spans, blocks, rows, lines, offsets } = parcel;
  const collector = lineCollector(parcel).start(parcel.cuts);
  let at = 0;
  const addStored = (stored: Uint8Array): void => {
    collector.add(stored, places?.[blocks[at]], blocks[at + 1], blocks[at + 2], blocks[at + 3], blocks[at + 4]);
    at += BLOCK_WIDTH;
  };
  while (at < blocks.length) {
    const file = blocks[at];
    if (collector.addCached(places?.[file], blocks[at + 1], blocks[at + 2], blocks[at + 4])) {
      at += BLOCK_WIDTH;
      continue;
    }
    let end = at + BLOCK_WIDTH;
    while (end < blocks.length && blocks[end] === file && !collector.hasCached(places?.[file], blocks[end + 1])) {
      end += BLOCK_WIDTH;
    }
    visitChunks(files[file], spans.subarray((2 * at) / BLOCK_WIDTH, (2 * end) / BLOCK_WIDTH), addStored);
  }
  const { bytes, bounds, starts } = collector.finish();
  for (let piece = 0; piece < starts.length; piece++) offsets[piece] += starts[piece];
  return { bytes, bounds, rows, lines, offsets };
}
