// A pack is to a cluster what a segment is to the embedded index: contents as one stream of lines, which never change.
// It belongs to one repository, and its name is never used again. Besides its words it has these blobs, all deflated:
//
//   NAME      a `Pack`
//   NAME.N    page N of its text: PAGE_BYTES of the stream, wherever that cuts a line, so no line is too long to store
//
// A head's `PublishedRows` are a pack of its own, whose pages are the pieces of that one value. A value is JSON, in which a
// typed array is `{ "Uint32Array": BASE64 }` or the like, little-endian. A listing's `skippedByWalk` is stored as `trackedOnly`.

import { deflateRawSync, inflateRawSync } from "node:zlib";
import type { Listing } from "../../../model/listing.ts";
import type { RepositoryRows } from "../../named/repository-rows.ts";
import type { Locations, SegmentLike } from "../../snapshot/placement.ts";

export const PAGE_BYTES = 16 << 10;

export interface Pack extends SegmentLike {
  readonly name: string;
  /** Per page, and for the end, how many lines end before it. */
  readonly pageLines: Uint32Array;
}

/** Where the parts of rows are, among the packs of these names. */
export interface PackLocations extends Locations {
  readonly packs: readonly string[];
  /** Row n has the parts from `partBounds[n]` up to `partBounds[n + 1]`. */
  readonly partBounds: Uint32Array;
}

/** A repository at one moment. Its rows have no hashes, which only indexers need. */
export interface PublishedRows {
  readonly rows: RepositoryRows;
  readonly text: PackLocations;
  readonly outlines: PackLocations;
}

export const pageId = (pack: string, page: number): string => `${pack}.${page}`;

const ARRAYS = { Uint8Array, Int32Array, Uint32Array, Float64Array };

export function encode(value: Pack | PublishedRows): Buffer {
  const text = JSON.stringify(value, (key, part: unknown) => {
    if (key === "listing") {
      const { skippedByWalk, ...others } = part as Listing;
      return { ...others, trackedOnly: skippedByWalk };
    }
    if (!ArrayBuffer.isView(part)) return part;
    return { [part.constructor.name]: Buffer.from(part.buffer, part.byteOffset, part.byteLength).toString("base64") };
  });
  return deflateRawSync(text);
}

/** A reviver would be called for every path. */
function revived(value: unknown): unknown {
  if (typeof value !== "object" || value === null || Array.isArray(value)) return value;
  const entries = Object.entries(value);
  const type = ARRAYS[entries[0]?.[0] as keyof typeof ARRAYS];
  if (type) return new type(new Uint8Array(Buffer.from(entries[0][1], "base64")).buffer);
  return Object.fromEntries(
    entries.map(([key, part]) => [key === "trackedOnly" ? "skippedByWalk" : key, revived(part)]),
  );
}

export function decode<Value extends Pack | PublishedRows>(bytes: Buffer): Value {
  const value = revived(JSON.parse(inflateRawSync(bytes).toString())) as Value;
  const table = "rows" in value ? value.rows.table : undefined;
  if (table && !table.listing.localOnly)
    Object.assign(table, { isLegacy: true, listing: { ...table.listing, unlisted: [], localOnly: [] } });
  return value;
}
