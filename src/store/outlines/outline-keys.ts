// An outline is stored under a hash of what it was made from: the file's text, its dialect and the extractor's version.
// So it is shared as the text is, and whether a file needs parsing is known without reading it.
import { FileKind } from "../../model/store.ts";
import { dialectOf, EXTRACTOR_VERSION } from "../../syntax/dialects.ts";
import type { RowTable } from "../row-table.ts";
import { HASH_WIDTH, hashOf, joinHashes } from "../segment/hashes.ts";

const dialectsByPaths = new WeakMap<readonly string[], Int8Array>();

/** Per path, its dialect or -1. */
export function dialectsOf(paths: readonly string[]): Int8Array {
  const dialects = dialectsByPaths.get(paths) ?? Int8Array.from(paths, (path) => dialectOf(path) ?? -1);
  dialectsByPaths.set(paths, dialects);
  return dialects;
}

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
