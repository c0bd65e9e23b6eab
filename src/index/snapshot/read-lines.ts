import type { Pattern } from "../../model/pattern.ts";
import type { Lines, Passages, ReadOptions } from "../../model/store.ts";
import { type Job, newJobId, perJob } from "../../pool/job.ts";
import type { Place, Pool } from "../../pool/pool.ts";
import type { Task } from "../../pool/task.ts";
import { compileMatcher } from "../../text/match/matcher.ts";
import { matchingPassages } from "../../text/passages.ts";
import { type Origin, openParcel, type Parcel, ParcelPacker } from "../text/parcel.ts";
import type { Placement } from "./placement.ts";

/** Only a huge line makes a parcel this large. */
const HEAVY_PARCEL_BYTES = 16 << 20;

interface Order {
  readonly parcel: Parcel;
  readonly filter: Filter | undefined;
}

interface Filter extends Job {
  readonly pattern: Pattern;
}

const matcherOf = perJob(({ pattern }: Filter) => compileMatcher(pattern));

const withBytes = ({ bounds, rows, lines, offsets }: Passages, bytes: Buffer): Passages => ({
  bytes,
  bounds,
  rows,
  lines,
  offsets,
});

export const readLinesTask: Task<Order, Passages> = {
  name: "read lines",
  run({ parcel, filter }) {
    const passages = openParcel(parcel);
    if (filter) return matchingPassages(passages, matcherOf(filter));
    const bytes = Buffer.allocUnsafeSlow(passages.bytes.length);
    bytes.set(passages.bytes);
    return { ...passages, bytes, bounds: passages.bounds.slice() };
  },
  transferable: ({ bytes, offsets }) => [bytes.buffer as ArrayBuffer, offsets.buffer as ArrayBuffer],
};

function* ordersFor(
  placement: Placement,
  { rows, bounds, ranges }: Lines,
  filter: Filter | undefined,
  isCostly: boolean,
): Generator<Order> {
  const { partBounds } = placement.table;
  const packer = new ParcelPacker();
  const origin: Origin = { row: 0, lineShift: 0, offsetShift: 0 };
  for (let i = 0; i < rows.length; i++) {
    origin.row = rows[i];
    let range = bounds[i];
    for (let part = partBounds[rows[i]], line = 1, offset = 0; part < partBounds[rows[i] + 1]; part++) {
      const segment = placement.segments[placement.segmentOf[part]];
      const partEnd = line + placement.lineCount(part);
      origin.lineShift = line - placement.firstLine(part);
      origin.offsetShift = offset - segment.contents.contentOffsets[placement.contentOf[part]];
      for (; range < bounds[i + 1] && ranges[range] < partEnd; range += 2) {
        const to = Math.min(ranges[range + 1], partEnd) - origin.lineShift;
        for (let from = Math.max(ranges[range], line) - origin.lineShift; from < to; ) {
          from = packer.add(segment, from, to, origin);
          if (packer.isFull) yield { parcel: packer.take(!isCostly), filter };
        }
        if (ranges[range + 1] > partEnd) break;
      }
      line = partEnd;
      offset += placement.size(part);
    }
  }
  if (!packer.isEmpty) yield { parcel: packer.take(!isCostly), filter };
}

/** Reads lines of rows, on all cores if there are many. */
export async function* readLines(
  placement: Placement,
  lines: Lines,
  pool: Pool,
  { matching, signal }: ReadOptions,
): AsyncGenerator<Passages> {
  const filter = matching && { id: newJobId(), pattern: matching };
  const isCostly = matching !== undefined && compileMatcher(matching).isCostly;
  const placeOf = ({ parcel }: Order): Place => {
    if (parcel.places) return "here";
    return isCostly || parcel.bytes > HEAVY_PARCEL_BYTES ? "away" : "anywhere";
  };
  for await (const passages of pool.map(readLinesTask, ordersFor(placement, lines, filter, isCostly), {
    signal,
    placeOf,
  })) {
    // A Buffer comes back from another thread as a plain array.
    const { buffer, byteOffset, length } = passages.bytes;
    if (passages.rows.length > 0) yield withBytes(passages, Buffer.from(buffer, byteOffset, length));
  }
}
