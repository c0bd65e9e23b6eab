// An outline is stored under a hash of what it was made from: the file's text, its dialect and the extractor's version.
// So it is shared as the text is, and whether a file needs parsing is known without reading it.
import { memoized } from "../../base/memoized.ts";
import type { Pool } from "../../base/pool/pool.ts";
import { FileKind } from "../../model/store.ts";
import { dialectOf, EXTRACTOR_VERSION } from "../../syntax/dialects.ts";
import { NO_HASHES, type RowTable } from "../row-table.ts";
import { HASH_WIDTH, hashOf, joinHashes } from "../segment/hashes.ts";
import type { Segment } from "../segment/segment.ts";
import { locate } from "../snapshot/placement.ts";
import { SegmentSnapshot } from "../snapshot/segment-snapshot.ts";
import type { UnparsedFile } from "./parse-files.ts";

/** Per path, its dialect or -1. */
const dialectsOf = memoized((paths: readonly string[]) => Int8Array.from(paths, (path) => dialectOf(path) ?? -1));

export interface OutlineKeys {
  /** The rows that can have an outline, ascending. */
  readonly rows: Uint32Array;
  readonly hashes: Uint32Array;
}

export function outlineKeysOf({ listing, kinds, partBounds, hashes: parts }: RowTable): OutlineKeys {
  const dialects = dialectsOf(listing.paths);
  const rows = new Uint32Array(kinds.length);
  const hashes = new Uint32Array(kinds.length * HASH_WIDTH);
  let count = 0;
  for (let row = 0; row < kinds.length; row++) {
    const partCount = partBounds[row + 1] - partBounds[row];
    if (dialects[row] < 0 || partCount === 0 || kinds[row] === FileKind.omitted) continue;
    const [from, to] = [partBounds[row] * HASH_WIDTH, count * HASH_WIDTH];
    if (partCount === 1) for (let i = 0; i < HASH_WIDTH; i++) hashes[to + i] = parts[from + i];
    else hashes.set(joinHashes([hashOf(Buffer.copyBytesFrom(parts, from, partCount * HASH_WIDTH))]), to);
    hashes[to + HASH_WIDTH - 1] ^= (EXTRACTOR_VERSION << 8) | dialects[row];
    rows[count++] = row;
  }
  return { rows: rows.subarray(0, count), hashes: hashes.subarray(0, count * HASH_WIDTH) };
}

/** The outlines that some segments have for the rows of a snapshot of text. */
export interface OutlineSnapshot {
  readonly snapshot: SegmentSnapshot;
  /** Per row, 1 if it lacks its outline. Undefined if none does. */
  readonly pending: Uint8Array | undefined;
}

export function outlineSnapshotOf(
  text: SegmentSnapshot,
  keys: OutlineKeys,
  segments: readonly Segment[],
  pool: Pool,
): OutlineSnapshot {
  const { listing, kinds } = text.table;
  const { segmentOf, contentOf } = locate(keys.hashes, segments);
  const pending = new Uint8Array(kinds.length);
  const partBounds = new Uint32Array(kinds.length + 1);
  let count = 0;
  for (let row = 0, key = 0; row < kinds.length; row++) {
    if (key < keys.rows.length && keys.rows[key] === row) {
      if (segmentOf[key] < 0) {
        pending[row] = 1;
      } else {
        segmentOf[count] = segmentOf[key];
        contentOf[count++] = contentOf[key];
      }
      key++;
    }
    partBounds[row + 1] = count;
  }
  const table = { listing, kinds, partBounds, hashes: NO_HASHES, unread: [] };
  const locations = { segmentOf: segmentOf.subarray(0, count), contentOf: contentOf.subarray(0, count) };
  const snapshot = new SegmentSnapshot(table, segments, pool, locations);
  return { snapshot, pending: count < keys.rows.length ? pending : undefined };
}

/** The files of the rows that `isWanted`, each text once. It is given a row and its position among the keys. */
export function unparsedOf(
  { table, placement, rows }: SegmentSnapshot,
  keys: OutlineKeys,
  isWanted: (row: number, key: number) => boolean,
): UnparsedFile[] {
  const dialects = dialectsOf(rows.paths);
  const files = new Map<string, UnparsedFile>();
  for (let key = 0; key < keys.rows.length; key++) {
    const row = keys.rows[key];
    if (!isWanted(row, key)) continue;
    const hash = [...keys.hashes.subarray(key * HASH_WIDTH, (key + 1) * HASH_WIDTH)];
    const parts: number[] = [];
    for (let part = table.partBounds[row]; part < table.partBounds[row + 1]; part++) {
      parts.push(placement.segmentOf[part], placement.contentOf[part]);
    }
    files.set(hash.join(), { hash, dialect: dialects[row], size: rows.size(row), parts });
  }
  return [...files.values()];
}
