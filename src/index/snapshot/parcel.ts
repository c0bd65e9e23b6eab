// A parcel is an order for about a megabyte of stored text, in a form that any thread can carry out.
import type { Passages } from "../../model/store.ts";
import { visitChunks } from "../files/chunks.ts";
import type { StoredFile } from "../files/stored-file.ts";
import { lastAtMost } from "../segment/numbers.ts";
import type { Segment } from "../segment/segment.ts";
import { LineCollector } from "../segment/text-blocks.ts";

/** Blocks that follow each other in the order and lie in one file. */
interface BlockRun {
  readonly file: StoredFile;
  /** Per block, the start and end of its chunk. */
  readonly spans: number[];
}

export interface Parcel {
  readonly runs: BlockRun[];
  /** Per block: the size of its text, and how many pieces are taken from it. */
  readonly blocks: number[];
  /** Per piece: its first line in the block, its lines or 0 for the rest, its row, its line there, and the block's offset there. */
  readonly pieces: number[];
  largestBlock: number;
  /** The size of the pieces at most. */
  bytes: number;
}
const PIECE_WIDTH = 5;

const emptyParcel = (): Parcel => ({ runs: [], blocks: [], pieces: [], largestBlock: 0, bytes: 0 });

/** Where a content lies in a row. */
export interface Origin {
  row: number;
  /** What to add to a line number of the segment, and to an offset in it, to get the row's. */
  lineShift: number;
  offsetShift: number;
}

export class ParcelPacker {
  #parcel = emptyParcel();
  #segment: Segment | undefined;
  #block = 0;
  /** The line after the last piece. */
  #nextLine = 0;

  get bytes(): number {
    return this.#parcel.bytes;
  }

  /** Adds as many of a segment's lines from `from` up to `to` as lie in one block, and returns the next line. */
  add(segment: Segment, from: number, to: number, origin: Origin): number {
    const { textLines, textOffsets } = segment.text;
    const isOpen = segment === this.#segment && from >= this.#nextLine && from < textLines[this.#block + 1];
    if (!isOpen) this.#open(segment, from);
    const block = this.#block;
    const { blocks, pieces } = this.#parcel;
    const end = Math.min(to, textLines[block + 1]);
    const count = end === textLines[block + 1] ? 0 : end - from;
    pieces.push(
      from - textLines[block],
      count,
      origin.row,
      from + origin.lineShift,
      textOffsets[block] + origin.offsetShift,
    );
    blocks[blocks.length - 1]++;
    this.#nextLine = end;
    return end;
  }

  take(): Parcel {
    const parcel = this.#parcel;
    this.#parcel = emptyParcel();
    this.#segment = undefined;
    return parcel;
  }

  #open(segment: Segment, line: number): void {
    const { textLines, textOffsets, textPositions } = segment.text;
    const parcel = this.#parcel;
    const isSame = segment === this.#segment;
    const isNext = isSame && line >= textLines[this.#block + 1] && line < textLines[this.#block + 2];
    const block = isNext ? this.#block + 1 : lastAtMost(textLines, line);
    if (!isSame) parcel.runs.push({ file: segment.file, spans: [] });
    parcel.runs[parcel.runs.length - 1].spans.push(textPositions[block], textPositions[block + 1]);
    const size = textOffsets[block + 1] - textOffsets[block];
    parcel.blocks.push(size, 0);
    parcel.largestBlock = Math.max(parcel.largestBlock, size);
    parcel.bytes += size;
    this.#segment = segment;
    this.#block = block;
  }
}

/** A passage for each piece. Their bytes are valid until the next parcel is opened. */
export function openParcel({ runs, blocks, pieces, largestBlock, bytes }: Parcel): Passages {
  const count = pieces.length / PIECE_WIDTH;
  const bounds = new Uint32Array(count + 1);
  const rows = new Uint32Array(count);
  const lines = new Uint32Array(count);
  const offsets = new Float64Array(count);
  const collector = new LineCollector(largestBlock, bytes);
  let [block, piece] = [0, 0];
  const takePieces = (compressed: Uint8Array): void => {
    collector.open(compressed, blocks[block]);
    for (const end = piece + blocks[block + 1]; piece < end; piece++) {
      const at = piece * PIECE_WIDTH;
      offsets[piece] = pieces[at + 4] + collector.add(pieces[at], pieces[at + 1]);
      rows[piece] = pieces[at + 2];
      lines[piece] = pieces[at + 3];
      bounds[piece + 1] = collector.length;
    }
    block += 2;
  };
  for (const { file, spans } of runs) visitChunks(file, spans, takePieces);
  return { bytes: collector.bytes(), bounds, rows, lines, offsets };
}
