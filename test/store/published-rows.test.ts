import { inflateRawSync } from "node:zlib";
import { expect, test } from "vitest";
import { EMPTY_LISTING } from "../../src/sources/listing/splice.ts";
import { decode, encode } from "../../src/store/opensearch/format/blobs.ts";

test("a cluster stores a listing under the keys that earlier releases read", () => {
  const published = { rows: { table: { listing: { ...EMPTY_LISTING, skippedByWalk: Uint8Array.of(1) } } } };
  const bytes = encode(published);
  const stored = JSON.parse(inflateRawSync(bytes).toString()).rows.table.listing;
  const keys = "directories localOnly omissions paths skipped stamps trackedOnly unlisted";
  expect(Object.keys(stored).sort().join(" ")).toBe(keys);
  expect(decode(bytes)).toEqual(published);
});
