import type { StoredFile } from "../files/stored-file.ts";
import type { Segment } from "../segment/segment.ts";
import {
  BLOCK_WIDTH,
  Block,
  type LineRange,
  MAX_PIECES,
  READ_BATCH_BYTES,
  type ReadBatch,
  readBatch,
} from "./read-batch.ts";
import type { SliceCache } from "./slice-cache.ts";
import { MAX_CACHED_LINES } from "./slice-format.ts";

// Builders share these, since each is emptied before its owner lets other code run.
const blocks = new Uint32Array(BLOCK_WIDTH * MAX_PIECES);
const spans = new Uint32Array(2 * MAX_PIECES);
const cuts = new Uint32Array(2 * MAX_PIECES);
const rows = new Uint32Array(MAX_PIECES);
const lines = new Uint32Array(MAX_PIECES);
const offsets = new Float64Array(MAX_PIECES);

/** Packs ranges into one batch after another. Lines that are cached go in as text, and the others as blocks to read. */
export class ReadBatchBuilder {
  readonly #cache: SliceCache | undefined;
  #files = new Map<number, StoredFile>();
  #bytes = 0;
  #pieces = 0;
  #blocks = 0;
  #largestBlock = 0;
  #hasGiven = false;
  /** Of the last block: its segment, its first line, the line after its last, and its offset. */
  #segment: Segment | undefined;
  #firstLine = 0;
  #endLine = 0;
  #offset = 0;
  /** The line after the last piece. */
  #nextLine = 0;

  constructor(cache?: SliceCache) {
    this.#cache = cache;
  }

  get isEmpty(): boolean {
    return this.#pieces === 0;
  }

  get isFull(): boolean {
    return this.#pieces === MAX_PIECES || this.#bytes >= READ_BATCH_BYTES;
  }

  /** Adds a range's first lines, as many as lie in one slice of the cache or else in one block, and moves its start past them. */
  add(range: LineRange): void {
    const { segment, from, to } = range;
    const cache = this.#cache;
    const piece = this.#pieces++;
    rows[piece] = range.row;
    lines[piece] = from + range.lineShift;
    if (from >= this.#endLine || from < this.#nextLine || segment !== this.#segment) {
      if (to - from <= MAX_CACHED_LINES && cache?.take(range, piece)) {
        offsets[piece] = cache.takenOffset + range.offsetShift;
        this.#bytes += cache.takenBytes;
        this.#hasGiven = true;
        this.#endLine = 0;
        return;
      }
      this.#open(segment, from, piece);
    }
    cache?.skip(piece);
    const end = Math.min(to, this.#endLine);
    cuts[2 * piece] = from - this.#firstLine;
    cuts[2 * piece + 1] = end === this.#endLine ? 0 : end - from;
    offsets[piece] = this.#offset + range.offsetShift;
    blocks[BLOCK_WIDTH * (this.#blocks - 1) + Block.endPiece] = piece + 1;
    this.#nextLine = range.from = end;
  }

  /** It must be called before any other code may run. A batch of cached text only is valid until the cache is next used. */
  take(wantsSlices: boolean): ReadBatch {
    const pieces = this.#pieces;
    const isCached = this.#blocks === 0;
    const own = <List extends Uint8Array | Uint32Array | Float64Array>(list: List, end = list.length): List =>
      (isCached ? list.subarray(0, end) : list.slice(0, end)) as List;
    const given = this.#hasGiven ? this.#cache?.gather(pieces) : undefined;
    const batch: ReadBatch = {
      files: this.#files,
      blocks: own(blocks, BLOCK_WIDTH * this.#blocks),
      spans: own(spans, 2 * this.#blocks),
      cuts: own(cuts, 2 * pieces),
      given: given && { bytes: own(given.bytes), bounds: own(given.bounds) },
      wantsSlices,
      rows: own(rows, pieces),
      lines: own(lines, pieces),
      offsets: own(offsets, pieces),
      largestBlock: this.#largestBlock,
      bytes: this.#bytes,
      pieces,
    };
    this.#bytes = this.#pieces = this.#blocks = this.#largestBlock = 0;
    this.#hasGiven = false;
    this.#files = new Map();
    this.#segment = undefined;
    return batch;
  }

  #open(segment: Segment, from: number, piece: number): void {
    const { textLines, textOffsets, textPositions } = segment.text;
    const block = segment.findBlock(from);
    if (segment !== this.#segment) this.#files.set(segment.id, segment.file);
    this.#segment = segment;
    this.#firstLine = textLines[block];
    this.#endLine = textLines[block + 1];
    this.#offset = textOffsets[block];
    const size = textOffsets[block + 1] - this.#offset;
    spans[2 * this.#blocks] = textPositions[block];
    spans[2 * this.#blocks + 1] = textPositions[block + 1];
    const at = BLOCK_WIDTH * this.#blocks++;
    blocks[at + Block.segment] = segment.id;
    blocks[at + Block.size] = size;
    blocks[at + Block.firstLine] = this.#firstLine;
    blocks[at + Block.lineCount] = this.#endLine - this.#firstLine;
    blocks[at + Block.offset] = this.#offset;
    blocks[at + Block.firstPiece] = piece;
    this.#largestBlock = Math.max(this.#largestBlock, size);
    this.#bytes += size;
  }
}

/** All of a content. It is written to the start of `room`, if that is given. */
export function textOf(segment: Segment, content: number, room?: Buffer): Buffer {
  const { contentLines, contentSizes } = segment.contents;
  const text = room?.subarray(0, contentSizes[content]) ?? Buffer.allocUnsafe(contentSizes[content]);
  const builder = new ReadBatchBuilder();
  const [from, to] = [contentLines[content], contentLines[content + 1]];
  const range = { segment, from, to, row: 0, lineShift: 0, offsetShift: 0 };
  for (let at = 0; range.from < to; ) {
    while (range.from < to && !builder.isFull) builder.add(range);
    at += readBatch(builder.take(false)).passages.bytes.copy(text, at);
  }
  return text;
}
