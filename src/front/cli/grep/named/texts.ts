// Searches whole stored texts, for the output that matching lines alone cannot give.

import { spanningLines } from "../../../../corpus/line-sets.ts";
import type { Snapshot } from "../../../../model/store.ts";
import { placeFor } from "../../../../ops/grep/files.ts";
import { grepTexts, type Scan, type Texts } from "../run/batch.ts";
import type { Scanner } from "../run/scanner.ts";

const BATCH_BYTES = 2 ** 20;
/** Texts are read and then searched in waves, which bounds memory. They start small, so that first results come at once. */
const MAX_WAVE_BYTES = 32 * BATCH_BYTES;
/** What a file counts for beside its text. */
const FILE_BYTES = 256;

export interface StoredFile {
  readonly row: number;
  /** As it is printed. */
  readonly path: string;
  /** How much of it is to be read: all, or nothing if it cannot match. */
  readonly size: number;
}

function* groupsOf(files: readonly StoredFile[], mostBytes: number): Generator<StoredFile[]> {
  for (let start = 0, limit = BATCH_BYTES; start < files.length; limit = Math.min(2 * limit, mostBytes)) {
    let end = start;
    for (let bytes = 0; end < files.length && bytes < limit; end++) bytes += files[end].size + FILE_BYTES;
    yield files.slice(start, end);
    start = end;
  }
}

async function piecesByRow(
  snapshot: Snapshot,
  files: readonly StoredFile[],
  signal: AbortSignal,
): Promise<Map<number, Buffer[]>> {
  const pieces = new Map(files.filter(({ size }) => size > 0).map(({ row }) => [row, [] as Buffer[]]));
  const spans = Array.from(
    Uint32Array.from(pieces.keys()).sort(),
    (row) => [row, 1, snapshot.rows.lineCount(row) + 1] as const,
  );
  for await (const { bytes, bounds, rows } of snapshot.read(spanningLines(spans), { signal })) {
    for (let i = 0; i < rows.length; i++) pieces.get(rows[i])?.push(bytes.subarray(bounds[i], bounds[i + 1]));
  }
  return pieces;
}

function* batchesOf(scan: Scan, files: readonly StoredFile[], pieces: ReadonlyMap<number, Buffer[]>): Generator<Texts> {
  for (const batch of groupsOf(files, BATCH_BYTES)) {
    const bounds = [0];
    for (const { size } of batch) bounds.push(bounds[bounds.length - 1] + size);
    const bytes = Buffer.allocUnsafeSlow(bounds[batch.length]);
    batch.forEach(({ row }, i) => {
      let at = bounds[i];
      // The index ends every line, even a last one that the file does not.
      for (const piece of pieces.get(row) ?? []) at += piece.copy(bytes, at, 0, bounds[i + 1] - at);
    });
    yield { scan, paths: batch.map(({ path }) => path), bytes, bounds };
  }
}

/** Searches and prints these files in their order, on all cores. */
export async function searchTexts(scanner: Scanner, snapshot: Snapshot, files: readonly StoredFile[]): Promise<void> {
  const { scan, pool, io, submatches } = scanner.parts;
  const placeOf = ({ bytes }: Texts) => (bytes.length > 4 * BATCH_BYTES ? "away" : placeFor(submatches.matcher));
  for (const wave of groupsOf(files, MAX_WAVE_BYTES)) {
    const batches = batchesOf(scan, wave, await piecesByRow(snapshot, wave, io.signal));
    for await (const printed of pool.map(grepTexts, batches, { signal: io.signal, placeOf })) {
      await scanner.append(printed);
      if (scanner.printer.isSatisfied) return;
    }
  }
}
