import { type Listing, STAMP_WIDTH } from "../../model/listing.ts";
import { indexOfPath } from "../../text/paths.ts";
import type { FileSet } from "../build/index-files.ts";
import { readFiles } from "../build/read-files.ts";
import { segmentsInMemory } from "../build/segment-series.ts";
import { type FileContents, type RowTable, unchangedRows } from "../row-table.ts";
import type { Segment } from "../segment/segment.ts";

/** How a listing differs from a table. */
export interface Changes {
  /** Per file, its row in the table, or -1 if it is one of `files`. */
  readonly unchanged: Int32Array;
  /** Those that must be read. */
  readonly files: FileSet;
}

export function changesOf(root: string, table: RowTable | undefined, listing: Listing, retry: boolean): Changes {
  const unchanged = unchangedRows(table, listing);
  for (const { path } of retry && table ? table.unread : []) {
    const row = indexOfPath(listing.paths, path);
    if (row >= 0) unchanged[row] = -1;
  }
  const paths: string[] = [];
  const sizes: number[] = [];
  for (let row = unchanged.indexOf(-1); row >= 0; row = unchanged.indexOf(-1, row + 1)) {
    paths.push(listing.paths[row]);
    sizes.push(listing.stamps[row * STAMP_WIDTH]);
  }
  return { unchanged, files: { root, paths, sizes } };
}

/** Reads a few files on this thread, and keeps the contents that no `known` segment has in segments in memory. */
export async function indexInMemory(
  { root, paths }: FileSet,
  known: readonly Segment[],
): Promise<{ segments: Segment[]; contents: FileContents }> {
  let read: FileContents | undefined;
  const segments = await segmentsInMemory((contents) => {
    read = readFiles(root, paths, { known: known.map(({ byHash }) => byHash), contents });
  });
  return { segments, contents: read as FileContents };
}
