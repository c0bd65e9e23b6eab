import type { Pool, ThreadAffinity } from "../../base/pool/pool.ts";
import type { Task } from "../../base/pool/task.ts";
import type { Directory } from "../files/directory.ts";
import { type StoredFile, spansOf, visitChunks } from "../files/stored-file.ts";
import { NO_LINES } from "../postings/line-set.ts";
import { Postings } from "../postings/postings.ts";
import { readRowHashes, readRowTable } from "../row-table.ts";
import { numbersFrom } from "../segment/numbers.ts";
import { Segment } from "../segment/segment.ts";
import { blockCountOf } from "../segment/vocabulary.ts";
import { locate, Placement } from "../snapshot/placement.ts";
import { openSegments, readCommitted, readListed, releaseAll } from "./manifest.ts";

/** Reads every chunk of a segment. */
export const verifySegmentTask: Task<StoredFile, void> = {
  name: "verify segment",
  run(file) {
    const segment = new Segment(file.path, file);
    const visitAll = (positions: Uint32Array): void =>
      visitChunks(file, spansOf(positions, numbersFrom(0, positions.length - 1)), () => {});
    const postings = new Postings(segment);
    visitAll(segment.text.textPositions);
    visitAll(segment.grams.gramPositions);
    segment.vocabularyBlocks.visit(numbersFrom(0, blockCountOf(segment)), (block) => postings.addWords(block, -1));
    postings.within(NO_LINES);
  },
};

/**
 * Checks every checksum of an index, and of text also that every row's is there, as only outlines may be missing. Throws
 * `damaged-index` at the first fault.
 */
export async function verifyIndex(
  directory: Directory,
  of: "text" | "outlines",
  pool: Pool,
  signal?: AbortSignal,
): Promise<void> {
  const readTable = (file: StoredFile) => (of === "text" ? readRowTable(file) : void readRowHashes(file));
  const { tables, segments } = readCommitted(directory, (manifest) => ({
    tables: manifest.repositories.flatMap(({ rows }) => readListed(directory, rows, readTable) ?? []),
    segments: openSegments(directory, manifest.segments, []),
  }));
  try {
    for (const table of tables) new Placement(table, segments, locate(table.hashes, segments));
    const files = segments.map(({ file }) => file);
    const placeOf = ({ size }: StoredFile): ThreadAffinity => (size > 8 << 20 ? "away" : "here");
    await pool.collect(verifySegmentTask, files, { signal, placeOf });
  } finally {
    releaseAll(segments);
  }
}
