import { type Job, newJobId, perJob } from "../../base/pool/job.ts";
import type { Place, Pool } from "../../base/pool/pool.ts";
import type { Task } from "../../base/pool/task.ts";
import type { Pattern } from "../../model/pattern.ts";
import type { Lines, Passages, ReadOptions } from "../../model/store.ts";
import { matchingPassages } from "../../regex/lines.ts";
import { compileMatcher } from "../../regex/matcher.ts";
import { openParcel, type ReadBatch } from "../text/read-batch.ts";
import { ReadBatchBuilder } from "../text/read-batch-builder.ts";
import { sliceCache } from "../text/slice-cache.ts";
import { Feed } from "./feed.ts";
import type { Placement } from "./placement.ts";
import { StretchWalk } from "./stretches.ts";

/** Only a huge line makes a parcel this large. */
const HEAVY_PARCEL_BYTES = 16 << 20;

interface Order {
  readonly parcel: ReadBatch;
  readonly filter: Filter | undefined;
}

interface Filter extends Job {
  readonly pattern: Pattern;
}

const matcherOf = perJob(({ pattern }: Filter) => compileMatcher(pattern));

function copyOf({ bytes, bounds, rows, lines, offsets }: Passages): Passages {
  const copy = Buffer.allocUnsafeSlow(bytes.length);
  copy.set(bytes);
  return { bytes: copy, bounds: bounds.slice(), rows: rows.slice(), lines: lines.slice(), offsets: offsets.slice() };
}

export const readLinesTask: Task<Order, { passages: Passages; slices: Uint8Array }> = {
  name: "read lines",
  run({ parcel, filter }) {
    const { passages, slices } = openParcel(parcel);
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
  function* orders(): Generator<Order> {
    const [packer, feed] = [new ReadBatchBuilder(cache), new Feed(new StretchWalk(placement, lines), cache)];
    const wantsSlices = cache?.hasRoomFor(lines.ranges.length / 2) ?? false;
    while (feed.fill(packer)) yield { parcel: packer.take(wantsSlices), filter };
  }
  const placeOf = ({ parcel }: Order): Place => {
    if (parcel.blocks.length === 0) return "here";
    return isCostly || parcel.bytes > HEAVY_PARCEL_BYTES ? "away" : "anywhere";
  };
  for await (const { passages, slices } of pool.map(readLinesTask, orders(), { signal, placeOf })) {
    if (slices.length > 0) cache?.add(slices);
    // A Buffer comes back from another thread as a plain array.
    const { buffer, byteOffset, length } = passages.bytes;
    if (passages.rows.length > 0) yield { ...passages, bytes: Buffer.from(buffer, byteOffset, length) };
  }
}
