import type { Pattern } from "../../model/pattern.ts";
import type { Lines, Passages, ReadOptions } from "../../model/store.ts";
import { type Job, newJobId, perJob } from "../../pool/job.ts";
import type { Place, Pool } from "../../pool/pool.ts";
import type { Task } from "../../pool/task.ts";
import { compileMatcher } from "../../text/match/matcher.ts";
import { matchingPassages } from "../../text/passages.ts";
import type { Segment } from "../segment/segment.ts";
import { openParcel, type Parcel, ParcelPacker } from "../text/parcel.ts";
import type { Placement } from "./placement.ts";
import { StretchWalk } from "./stretches.ts";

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

/** Returns whether there was anything left to pack. */
function fill(packer: ParcelPacker, walk: StretchWalk<Segment>): boolean {
  const { stretch } = walk;
  while (!packer.isFull && (stretch.from < stretch.to || walk.advance())) packer.add(stretch);
  return !packer.isEmpty;
}

function* ordersFor(
  placement: Placement,
  lines: Lines,
  filter: Filter | undefined,
  isCostly: boolean,
): Generator<Order> {
  const [packer, walk] = [new ParcelPacker(), new StretchWalk(placement, lines)];
  while (fill(packer, walk)) yield { parcel: packer.take(!isCostly), filter };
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
