// A repository's rows are stored as a container (files/container.ts) with no chunks of its own.
//
// Columns: `paths`, `directories` and `skipped` are lists of paths, each ended by a NUL. `stamps` is the listing's, and
// `trackedOnly` its `skippedByWalk`. `kinds` has a FileKind per row. A row's text is a series of parts, which are contents of segments:
// `hashes` names all parts in order, and row n has those from `partBounds[n]` up to `partBounds[n + 1]`.
// Facts: the omissions of listing and of reading, the listing's `unlisted` and `localOnly`, and the `revision`.
import { type Listing, STAMP_WIDTH } from "../model/listing.ts";
import type { Omission } from "../model/page.ts";
import { FileKind } from "../model/store.ts";
import { comparePaths, indexOfPath, pathFromBytes, pathToBytes } from "../text/paths.ts";
import { type Columns, Container, writeContainer } from "./files/container.ts";
import type { Sink } from "./files/directory.ts";
import type { StoredFile } from "./files/stored-file.ts";
import { HASH_WIDTH } from "./segment/hashes.ts";

/** Rises when the rules change for which files, or which of their text, are indexed. An older table is updated, not rebuilt. */
export const ROWS_REVISION = 1;

/** What some files turned out to hold. */
export interface FileContents {
  readonly kinds: Uint8Array;
  readonly partBounds: Uint32Array;
  readonly hashes: Uint32Array;
  /** Why each omitted one could not be read. */
  readonly unread: readonly Omission[];
}

/** For a table that is only read, and whose parts are already located in their segments. */
export const NO_HASHES = new Uint32Array(0);

/** Which contents each file of a listing has. */
export interface RowTable extends FileContents {
  readonly listing: Listing;
  /** Made before the first revision: it may list ignored files and git's own, and its text ends at a file's first NUL. */
  readonly isLegacy?: boolean;
}

/** A run of files that follow each other in one `FileContents`. */
interface Run {
  readonly source: FileContents;
  readonly start: number;
  end: number;
}

interface Facts extends Partial<Pick<Listing, "unlisted" | "localOnly">> {
  readonly revision?: number;
  readonly omissions: readonly Omission[];
  readonly unread: readonly Omission[];
}

const encodePaths = (paths: readonly string[]): Buffer => pathToBytes([...paths, ""].join("\0"));

/** One repository's rows, ready to be stored. */
export interface StorableRows {
  /** The contents that they name. They must be among what is written, as the column `hashes`. */
  readonly hashes: Uint32Array;
  write(sink: Sink): void;
}

/** A table, and any further facts and columns for its file. */
export function storableRows(table: RowTable, moreFacts = {}, moreColumns: Columns = {}): StorableRows {
  const { listing, kinds, partBounds, hashes, unread, isLegacy } = table;
  const { omissions, unlisted, localOnly, stamps, skippedByWalk: trackedOnly } = listing;
  const facts: Facts = { revision: isLegacy ? undefined : ROWS_REVISION, omissions, unread, unlisted, localOnly };
  function write(sink: Sink): void {
    const [paths, directories, skipped] = [listing.paths, listing.directories, listing.skipped].map(encodePaths);
    const columns = { paths, directories, skipped, stamps, trackedOnly, kinds, partBounds, hashes };
    writeContainer(sink, { ...moreFacts, ...facts }, { ...moreColumns, ...columns });
  }
  return { hashes, write };
}

export function readRowTable(file: StoredFile): RowTable {
  const container = new Container<Facts>(file);
  const paths = (name: string): string[] => {
    const { buffer, byteOffset, length } = container.column(name, Uint8Array);
    return pathFromBytes(Buffer.from(buffer, byteOffset, length))
      .split("\0")
      .slice(0, -1);
  };
  return {
    listing: {
      paths: paths("paths"),
      directories: paths("directories"),
      skipped: paths("skipped"),
      stamps: container.column("stamps", Float64Array),
      skippedByWalk: container.column("trackedOnly", Uint8Array),
      unlisted: container.facts.unlisted ?? [],
      localOnly: container.facts.localOnly ?? [],
      omissions: container.facts.omissions,
    },
    kinds: container.column("kinds", Uint8Array),
    partBounds: container.column("partBounds", Uint32Array),
    hashes: readRowHashes(file),
    unread: container.facts.unread,
    isLegacy: !container.facts.revision,
  };
}

export const isLegacyTable = (file: StoredFile): boolean => !new Container<Facts>(file).facts.revision;

/** Whether more text would be kept of a row's file now than the table has. */
export const mustReread = ({ isLegacy = false, kinds }: RowTable, row: number): boolean =>
  isLegacy && (kinds[row] === FileKind.binary || kinds[row] === FileKind.partlyBinary);

/** Only the contents that a table names. */
export function readRowHashes(file: StoredFile): Uint32Array {
  return new Container(file).column("hashes", Uint32Array);
}

const CUT_AT_NUL = "an older release indexed it only up to its first NUL; the next index or sync reads it all";

export function omissionsOf({ listing, kinds, unread, isLegacy }: RowTable): Omission[] {
  // A shorter one is binary data that happens to start with a line end.
  const isCut = (row: number): boolean =>
    kinds[row] === FileKind.partlyBinary && listing.stamps[row * STAMP_WIDTH] > 64 << 10;
  const cut = isLegacy
    ? listing.paths.filter((_, row) => isCut(row)).map((path) => ({ path, reason: CUT_AT_NUL }))
    : [];
  return [...listing.omissions, ...unread, ...cut].sort((a, b) => comparePaths(a.path, b.path));
}

/** For each file of a listing, its row in a table if it is unchanged since, and else -1. */
export function unchangedRows(table: RowTable | undefined, { paths, stamps }: Listing): Int32Array {
  const rows = new Int32Array(paths.length).fill(-1);
  if (!table) return rows;
  const { paths: oldPaths, stamps: oldStamps } = table.listing;
  for (let row = 0, old = 0; row < paths.length && old < oldPaths.length; ) {
    if (paths !== oldPaths && paths[row] !== oldPaths[old]) {
      if (comparePaths(paths[row], oldPaths[old]) < 0) row++;
      else old++;
      continue;
    }
    let same = 0;
    while (same < STAMP_WIDTH && stamps[row * STAMP_WIDTH + same] === oldStamps[old * STAMP_WIDTH + same]) same++;
    if (same === STAMP_WIDTH && !mustReread(table, old)) rows[row] = old;
    row++;
    old++;
  }
  return rows;
}

/** The runs end to end. */
function joinRuns(runs: readonly Run[], unread: readonly Omission[]): FileContents {
  const count = runs.reduce((sum, { start, end }) => sum + end - start, 0);
  const parts = runs.reduce(
    (sum, { source, start, end }) => sum + source.partBounds[end] - source.partBounds[start],
    0,
  );
  const kinds = new Uint8Array(count);
  const partBounds = new Uint32Array(count + 1);
  const hashes = new Uint32Array(parts * HASH_WIDTH);
  let row = 0;
  for (const { source, start, end } of runs) {
    const bounds = source.partBounds;
    const shift = partBounds[row] - bounds[start];
    kinds.set(source.kinds.subarray(start, end), row);
    hashes.set(
      source.hashes.subarray(bounds[start] * HASH_WIDTH, bounds[end] * HASH_WIDTH),
      partBounds[row] * HASH_WIDTH,
    );
    for (let from = start; from < end; from++) partBounds[++row] = bounds[from + 1] + shift;
  }
  return { kinds, partBounds, hashes, unread };
}

/** The lists end to end. */
export function joinContents(lists: readonly FileContents[]): FileContents {
  const runs = lists.map((source) => ({ source, start: 0, end: source.kinds.length }));
  const unread = lists.flatMap((list) => list.unread);
  return joinRuns(runs, unread);
}

/** A list of `count` files, each taken from some position of some other list. */
export function gather(
  count: number,
  sourceOf: (row: number) => FileContents,
  indexOf: (row: number) => number,
  unread: readonly Omission[],
): FileContents {
  const runs: Run[] = [];
  let run: Run | undefined;
  for (let row = 0; row < count; row++) {
    const source = sourceOf(row);
    const from = indexOf(row);
    if (run?.source !== source || run.end !== from) {
      run = { source, start: from, end: from };
      runs.push(run);
    }
    run.end++;
  }
  return joinRuns(runs, unread);
}

/** The table of a listing: its `unchanged` rows come from `table`, and the others, in order, from `fresh`. */
export function updatedTable(
  table: RowTable | undefined,
  listing: Listing,
  unchanged: Int32Array,
  fresh: FileContents,
): RowTable {
  const stillUnread = (table?.unread ?? []).filter(({ path }) => unchanged[indexOfPath(listing.paths, path)] >= 0);
  let next = 0;
  const sourceOf = (row: number): FileContents => (table && unchanged[row] >= 0 ? table : fresh);
  const indexOf = (row: number): number => (unchanged[row] >= 0 ? unchanged[row] : next++);
  return { listing, ...gather(unchanged.length, sourceOf, indexOf, [...stillUnread, ...fresh.unread]) };
}
