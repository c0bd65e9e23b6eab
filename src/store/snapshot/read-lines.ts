import type { Pool, ThreadAffinity } from "../../base/pool/pool.ts";
import { type Job, newJobId, perJob, type Task } from "../../base/pool/task.ts";
import type { Pattern } from "../../model/pattern.ts";
import type { Lines, Passages, ReadOptions } from "../../model/store.ts";
import { matchingPassages } from "../../regex/lines.ts";
import { compileMatcher } from "../../regex/matcher.ts";
import type { Segment } from "../segment/segment.ts";
import { type LineRange, type ReadBatch, readBatch } from "../text/read-batch.ts";
import { ReadBatchBuilder } from "../text/read-batch-builder.ts";
import { type SliceCache, sliceCache } from "../text/slice-cache.ts";
import { LineRangeCursor } from "./line-range-cursor.ts";
import type { Placement } from "./placement.ts";

const PREFETCHED_RANGES = 64;

/** Fills batches from a cursor. It looks some ranges ahead, so that the cache can prefetch those together. */
class BatchFiller {
  readonly #cursor: LineRangeCursor<Segment>;
  readonly #cache: SliceCache | undefined;
  readonly #ahead: LineRange[] = [];
  #next = 0;
  #count = 0;

  constructor(cursor: LineRangeCursor<Segment>, cache: SliceCache | undefined) {
    this.#cursor = cursor;
    this.#cache = cache;
  }

  /** Returns whether there was anything left to pack. */
  fill(builder: ReadBatchBuilder): boolean {
    while (!builder.isFull && (this.#next < this.#count || this.#lookAhead())) {
      const range = this.#ahead[this.#next];
      builder.add(range);
      if (range.from === range.to) this.#next++;
    }
    return !builder.isEmpty;
  }

  #lookAhead(): boolean {
    const ahead = this.#ahead;
    let count = 0;
    for (; count < PREFETCHED_RANGES && this.#cursor.advance(); count++) {
      const { segment, from, to, row, lineShift, offsetShift } = this.#cursor.range;
      ahead[count] = { segment, from, to, row, lineShift, offsetShift };
    }
    this.#cache?.prefetch(ahead, count);
    this.#next = 0;
    this.#count = count;
    return count > 0;
  }
}

/** Only a huge line makes a batch this large. */
const HEAVY_BATCH_BYTES = 16 << 20;

interface ReadRequest {
  readonly batch: ReadBatch;
  readonly filter: LineFilter | undefined;
}

interface LineFilter extends Job {
  readonly pattern: Pattern;
}

const matcherOf = perJob(({ pattern }: LineFilter) => compileMatcher(pattern));

function copyOf({ bytes, bounds, rows, lines, offsets }: Passages): Passages {
  const copy = Buffer.allocUnsafeSlow(bytes.length);
  copy.set(bytes);
  return { bytes: copy, bounds: bounds.slice(), rows: rows.slice(), lines: lines.slice(), offsets: offsets.slice() };
}

export const readLinesTask: Task<ReadRequest, { passages: Passages; slices: Uint8Array }> = {
  name: "read lines",
  run({ batch, filter }) {
    const { passages, slices } = readBatch(batch);
    return {
      passages: filter ? matchingPassages(passages, matcherOf(filter)) : copyOf(passages),
      slices: slices.slice(),
    };
  },
  transferable: ({ passages, slices }) =>
    [passages.bytes, passages.offsets, slices].map(({ buffer }) => buffer as ArrayBuffer),
};

/** Reads lines of rows, on all cores if there are many. */
export async function* readLines(
  placement: Placement,
  lines: Lines,
  pool: Pool,
  { matching, signal }: ReadOptions,
): AsyncGenerator<Passages> {
  const filter = matching && { id: newJobId(), pattern: matching };
  const isCostly = matching !== undefined && compileMatcher(matching).isCostly;
  const cache = isCostly ? undefined : sliceCache();
  function* requests(): Generator<ReadRequest> {
    const builder = new ReadBatchBuilder(cache);
    const filler = new BatchFiller(new LineRangeCursor(placement, lines), cache);
    const wantsSlices = cache?.hasRoomFor(lines.ranges.length / 2) ?? false;
    while (filler.fill(builder)) yield { batch: builder.take(wantsSlices), filter };
  }
  const placeOf = ({ batch }: ReadRequest): ThreadAffinity => {
    if (batch.blocks.length === 0) return "here";
    return isCostly || batch.bytes > HEAVY_BATCH_BYTES ? "away" : "anywhere";
  };
  for await (const { passages, slices } of pool.map(readLinesTask, requests(), { signal, placeOf })) {
    if (slices.length > 0) cache?.add(slices);
    // A Buffer comes back from another thread as a plain array.
    const { buffer, byteOffset, length } = passages.bytes;
    if (passages.rows.length > 0) yield { ...passages, bytes: Buffer.from(buffer, byteOffset, length) };
  }
}
