// A read batch says how to read about a megabyte of stored text. It is plain data, so any thread can do the reading.
import type { Passages } from "../../model/store.ts";
import { type StoredFile, visitChunks } from "../files/stored-file.ts";
import type { Segment } from "../segment/segment.ts";
import { type BatchSize, type Pieces, pieceCollector } from "./piece-collector.ts";

export const READ_BATCH_BYTES = 1 << 20;
/** A batch ends at this many, so that its tables need not grow. */
export const MAX_PIECES = 1 << 12;

/** The columns of `ReadBatch.blocks`. A block's pieces are those from `firstPiece` up to `endPiece`. */
export const Block = {
  segment: 0,
  size: 1,
  firstLine: 2,
  lineCount: 3,
  offset: 4,
  firstPiece: 5,
  endPiece: 6,
} as const;
export const BLOCK_WIDTH = 7;

export interface ReadBatch extends BatchSize {
  /** By the ids of their segments. */
  readonly files: ReadonlyMap<number, StoredFile>;
  readonly blocks: Uint32Array;
  /** Per block, the start and end of its chunk. */
  readonly spans: Uint32Array;
  /** Per piece of a block: its first line in the block, and its number of lines, or 0 for all the rest. */
  readonly cuts: Uint32Array;
  /** The text of the pieces that are of no block, since they were cached. */
  readonly given: Pieces | undefined;
  /** Whether to cut out slices for the cache. */
  readonly wantsSlices: boolean;
  /** Per piece, as in `Passages`, except that an offset is the block's until the batch is read. */
  readonly rows: Uint32Array;
  readonly lines: Uint32Array;
  readonly offsets: Float64Array;
}

/** Stored lines from `from` up to `to`, which lie in one part of a row. */
export interface LineRange<Stored = Segment> {
  segment: Stored;
  from: number;
  to: number;
  row: number;
  /** What to add to a line number of the segment, and to an offset in it, to get the row's. */
  lineShift: number;
  offsetShift: number;
}

const NO_SLICES = new Uint8Array(0);

function collect(batch: ReadBatch): Pieces & { slices: Uint8Array } {
  const { files, spans, blocks, given, wantsSlices, offsets } = batch;
  const collector = pieceCollector(batch).start(batch.cuts);
  let at = 0;
  let nextPiece = 0;
  const addBlock = (stored: Uint8Array): void => {
    const first = blocks[at + Block.firstPiece];
    if (given && nextPiece < first) collector.addGiven(given, first);
    nextPiece = blocks[at + Block.endPiece];
    collector.addStored(stored, blocks[at + Block.size], nextPiece);
    if (wantsSlices) {
      const [segment, offset] = [blocks[at + Block.segment], blocks[at + Block.offset]];
      collector.slice(first, segment, blocks[at + Block.firstLine], blocks[at + Block.lineCount], offset);
    }
    at += BLOCK_WIDTH;
  };
  while (at < blocks.length) {
    const segment = blocks[at + Block.segment];
    let end = at + BLOCK_WIDTH;
    while (end < blocks.length && blocks[end + Block.segment] === segment) end += BLOCK_WIDTH;
    visitChunks(
      files.get(segment) as StoredFile,
      spans.subarray((2 * at) / BLOCK_WIDTH, (2 * end) / BLOCK_WIDTH),
      addBlock,
    );
  }
  if (given) collector.addGiven(given, batch.pieces);
  const collected = collector.finish();
  const { starts } = collected;
  for (let piece = 0; piece < starts.length; piece++) offsets[piece] += starts[piece];
  return collected;
}

/** A passage for each piece, and the slices. A batch can be read only once, and the result is valid until any other text is read. */
export function readBatch(batch: ReadBatch): { passages: Passages; slices: Uint8Array } {
  const { blocks, given, rows, lines, offsets } = batch;
  const { bytes, bounds, slices } = given && blocks.length === 0 ? { ...given, slices: NO_SLICES } : collect(batch);
  return {
    passages: { bytes: Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), bounds, rows, lines, offsets },
    slices,
  };
}
