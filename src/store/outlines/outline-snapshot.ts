import type { Pool } from "../../base/pool/pool.ts";
import { HASH_WIDTH } from "../segment/hashes.ts";
import type { Segment } from "../segment/segment.ts";
import { locate } from "../snapshot/placement.ts";
import { SegmentSnapshot } from "../snapshot/segment-snapshot.ts";
import { dialectsOf, type OutlineKeys } from "./outline-keys.ts";
import type { Unparsed } from "./parse-files.ts";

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
  const hashes = new Uint32Array(keys.hashes.length);
  let count = 0;
  for (let row = 0, key = 0; row < kinds.length; row++) {
    if (key < keys.rows.length && keys.rows[key] === row) {
      if (segmentOf[key] < 0) {
        pending[row] = 1;
      } else {
        for (let i = 0; i < HASH_WIDTH; i++) hashes[count * HASH_WIDTH + i] = keys.hashes[key * HASH_WIDTH + i];
        segmentOf[count] = segmentOf[key];
        contentOf[count++] = contentOf[key];
      }
      key++;
    }
    partBounds[row + 1] = count;
  }
  const table = { listing, kinds, partBounds, hashes: hashes.subarray(0, count * HASH_WIDTH), unread: [] };
  const locations = { segmentOf: segmentOf.subarray(0, count), contentOf: contentOf.subarray(0, count) };
  const snapshot = new SegmentSnapshot(table, segments, pool, locations);
  return { snapshot, pending: count < keys.rows.length ? pending : undefined };
}

/** The files of the rows that `isWanted`, each text once. It is given a row and its position among the keys. */
export function unparsedOf(
  { table, placement, rows }: SegmentSnapshot,
  keys: OutlineKeys,
  isWanted: (row: number, key: number) => boolean,
): Unparsed[] {
  const dialects = dialectsOf(rows.paths);
  const files = new Map<string, Unparsed>();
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
