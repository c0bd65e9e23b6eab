// A parcel is an order for about a megabyte of stored text, in a form that any thread can carry out.
import type { Passages } from "../../model/store.ts";
import { visitChunks } from "../files/chunks.ts";
import { isReadAgain, type Places } from "../files/ring-cache.ts";
import type { StoredFile } from "../files/stored-file.ts";
import { lastAtMost, NumberList } from "../segment/numbers.ts";
import type { Segment } from "../segment/segment.ts";
import { lineCollector } from "./line-collector.ts";

export interface Parcel {
  readonly files: readonly StoredFile[];
  /** Per file, if the parcel is for the thread that has the cache. */
  readonly places?: readonly Places[];
  /** Per block, the start and end of its chunk. */
  readonly spans: Uint32Array;
  /** Per block: its position in `files`, its number, the size of its text, its lines, and how many pieces are taken from it. */
  readonly blocks: Uint32Array;
  /** Per piece: its first line in the block, and its number of lines, or 0 for all the rest. */
  readonly cuts: Uint32Array;
  /** Per piece, as in `Passages`, except that an offset is the block's until the parcel is opened. */
  readonly rows: Uint32Array;
  readonly lines: Uint32Array;
  readonly offsets: Float64Array;
  readonly largestBlock: number;
  /** The size of the blocks' text. */
  readonly bytes: number;
}
const BLOCK_WIDTH = 5;

/** Where a content lies in a row. */
export interface Origin {
  row: number;
  /** What to add to a line number of the segment, and to an offset in it, to get the row's. */
  lineShift: number;
  offsetShift: number;
}

// Packers share these, since each is emptied before its owner lets other code run.
const [spans, blocks, cuts, rows, lines] = Array.from({ length: 5 }, () => new NumberList());
const offsets: number[] = [];

export class ParcelPacker {
  /** The size of the blocks so far. */
  bytes = 0;
  #largestBlock = 0;
  #segments: Segment[] = [];
  /** How many more blocks were read before than were not, or are read whole, which is as quick without a cache. */
  #warmth = 0;
  #segment: Segment | undefined;
  #block = 0;
  /** The line after the last piece. */
  #nextLine = 0;

  constructor() {
    this.#empty();
  }

  /** Adds as many of a segment's lines from `from` up to `to` as lie in one block, and returns the next line. */
  add(segment: Segment, from: number, to: number, origin: Origin): number {
    const { textLines, textOffsets } = segment.text;
    const isOpen = segment === this.#segment && from >= this.#nextLine && from < textLines[this.#block + 1];
    if (!isOpen) this.#open(segment, from, to);
    const block = this.#block;
    const end = Math.min(to, textLines[block + 1]);
    cuts.push(from - textLines[block]);
    cuts.push(end === textLines[block + 1] ? 0 : end - from);
    offsets[rows.length] = textOffsets[block] + origin.offsetShift;
    rows.push(origin.row);
    lines.push(from + origin.lineShift);
    blocks.values[blocks.length - 1]++;
    this.#nextLine = end;
    return end;
  }

  /** It must be called before any other code may run. With `mayUseCache`, a parcel that gains by the cache is given it. */
  take(mayUseCache: boolean): Parcel {
    const pieceOffsets = new Float64Array(rows.length);
    for (let i = 0; i < pieceOffsets.length; i++) pieceOffsets[i] = offsets[i];
    const parcel: Parcel = {
      files: this.#segments.map(({ file }) => file),
      places: mayUseCache && this.#warmth > 0 ? this.#segments.map(({ cachePlaces }) => cachePlaces) : undefined,
      spans: spans.copy(),
      blocks: blocks.copy(),
      cuts: cuts.copy(),
      rows: rows.copy(),
      lines: lines.copy(),
      offsets: pieceOffsets,
      largestBlock: this.#largestBlock,
      bytes: this.bytes,
    };
    this.#empty();
    return parcel;
  }

  #empty(): void {
    for (const list of [spans, blocks, cuts, rows, lines]) list.length = 0;
    this.bytes = this.#largestBlock = this.#warmth = 0;
    this.#segments = [];
    this.#segment = undefined;
  }

  #open(segment: Segment, from: number, to: number): void {
    const { textLines, textOffsets, textPositions } = segment.text;
    const isAhead = segment === this.#segment && from >= this.#nextLine;
    const block = lastAtMost(textLines, from, isAhead ? this.#block : undefined);
    const size = textOffsets[block + 1] - textOffsets[block];
    if (!this.#segments.includes(segment)) this.#segments.push(segment);
    spans.push(textPositions[block]);
    spans.push(textPositions[block + 1]);
    blocks.push(this.#segments.indexOf(segment));
    blocks.push(block);
    blocks.push(size);
    blocks.push(textLines[block + 1] - textLines[block]);
    blocks.push(0);
    const isWhole = from === textLines[block] && to >= textLines[block + 1];
    this.#warmth += !isWhole && isReadAgain(segment.cachePlaces, block) ? 1 : -1;
    this.#largestBlock = Math.max(this.#largestBlock, size);
    this.bytes += size;
    this.#segment = segment;
    this.#block = block;
  }
}

/** A passage for each piece. It uses the parcel up, and its bytes are valid until the next is opened. */
export function openParcel(parcel: Parcel): Passages {
  const { files, places, spans, blocks, cuts, rows, lines, offsets } = parcel;
  const collector = lineCollector(parcel.largestBlock, parcel.bytes);
  const bounds = new Uint32Array(rows.length + 1);
  let at = 0;
  let piece = 0;
  const takePieces = (): void => {
    for (const end = piece + blocks[at + 4]; piece < end; piece++) {
      offsets[piece] += collector.add(cuts[2 * piece], cuts[2 * piece + 1]);
      bounds[piece + 1] = collector.length;
    }
    at += BLOCK_WIDTH;
  };
  const takeStored = (stored: Uint8Array): void => {
    collector.open(stored, places?.[blocks[at]], blocks[at + 1], blocks[at + 2], blocks[at + 3]);
    takePieces();
  };
  while (at < blocks.length) {
    const file = blocks[at];
    if (collector.openCached(places?.[file], blocks[at + 1], blocks[at + 2])) {
      takePieces();
      continue;
    }
    let end = at + BLOCK_WIDTH;
    while (end < blocks.length && blocks[end] === file && !collector.hasCached(places?.[file], blocks[end + 1])) {
      end += BLOCK_WIDTH;
    }
    visitChunks(files[file], spans.subarray((2 * at) / BLOCK_WIDTH, (2 * end) / BLOCK_WIDTH), takeStored);
  }
  return { bytes: collector.bytes(), bounds, rows, lines, offsets };
}
