// A named repository's rows are a row table (../row-table.ts) in which a path may repeat, once for each of its contents.
//
// Further columns: `blobs` has git's id of each row, all of one width, and is empty for a directory. `refSets` and
// `commits` have a position in the fact of the same name for each row; a commit's counts from 1, and 0 is none.
// Further facts: `refs`; `refSets`, each a mask of `refs` in hexadecimal; `commits`; and of a checkout `notCheckedOut`,
// how many of the last omissions of its listing came from git and not from the walk.
// A row of git has its size and its last commit's date for a stamp, and is `skippedByWalk` if it is hidden.

import { type Listing, NOT_WALKED, STAMP_WIDTH } from "../../model/listing.ts";
import type { Omission } from "../../model/page.ts";
import type { Commit, Ref } from "../../model/repositories.ts";
import { FileKind } from "../../model/store.ts";
import { Container } from "../files/container.ts";
import type { StoredFile } from "../files/stored-file.ts";
import type { StorableRows } from "../row-table.ts";
import { type FileContents, gather, isLegacyTable, type RowTable, readRowTable, storableRows } from "../row-table.ts";

interface Facts {
  readonly refs: readonly Ref[];
  readonly refSets: readonly string[];
  readonly commits: readonly Commit[];
  readonly notCheckedOut?: number;
}

export interface RepositoryRows extends Facts {
  readonly table: RowTable;
  readonly blobs: Uint8Array;
  readonly refSetOf: Uint32Array;
  readonly commitOf: Uint32Array;
}

/** Where a file's text is described. It is filled in once the file has been read. */
export interface TextRef {
  source: FileContents | undefined;
  index: number;
  /** Why it is left out, if it is. */
  reason?: string;
}

/** A row in a form that is easy to change. */
export interface Row {
  readonly path: string;
  /** Empty in a directory. */
  readonly blob: string;
  readonly size: number;
  readonly text: TextRef;
  /** A mask of the repository's refs. */
  refs: bigint;
  commit: Commit | undefined;
}

export function readRepositoryRows(file: StoredFile): RepositoryRows {
  const container = new Container<Facts>(file);
  const { refs, refSets, commits, notCheckedOut } = container.facts;
  const [refSetOf, commitOf] = ["refSets", "commits"].map((name) => container.column(name, Uint32Array));
  const blobs = container.column("blobs", Uint8Array);
  return { table: readRowTable(file), refs, refSets, commits, notCheckedOut, blobs, refSetOf, commitOf };
}

/** The refs that stored rows are up to date with. A legacy table is up to date with none. */
export const readRefs = (file: StoredFile): readonly Ref[] =>
  isLegacyTable(file) ? [] : new Container<Facts>(file).facts.refs;

export const storableRepository = ({ table, blobs, refSetOf, commitOf, ...facts }: RepositoryRows): StorableRows =>
  storableRows(table, facts satisfies Facts, { blobs, refSets: refSetOf, commits: commitOf });

export function unpackRows({ table, refSets, commits, blobs, refSetOf, commitOf }: RepositoryRows): Row[] {
  const { paths, stamps } = table.listing;
  const masks = refSets.map((digits) => BigInt(`0x${digits}`));
  const reasons = new Map(table.unread.map(({ path, reason }) => [path, reason]));
  const ids = Buffer.from(blobs.buffer, blobs.byteOffset, blobs.length).toString("hex");
  const width = ids.length / paths.length;
  return paths.map((path, row) => ({
    path,
    blob: ids.slice(row * width, (row + 1) * width),
    size: stamps[row * STAMP_WIDTH],
    text: { source: table, index: row, reason: table.kinds[row] === FileKind.omitted ? reasons.get(path) : undefined },
    refs: masks[refSetOf[row]],
    commit: commits[commitOf[row] - 1],
  }));
}

/** The listing of rows that come from git. */
export function listingOfCommits(rows: readonly Row[], omissions: readonly Omission[]): Listing {
  const stamps = new Float64Array(rows.length * STAMP_WIDTH);
  const skippedByWalk = new Uint8Array(rows.length);
  rows.forEach(({ path, size, commit }, row) => {
    stamps[row * STAMP_WIDTH] = size;
    stamps[row * STAMP_WIDTH + 1] = commit?.date ?? 0;
    skippedByWalk[row] = Number(path.startsWith(".") || path.includes("/."));
  });
  return { paths: rows.map(({ path }) => path), stamps, skippedByWalk, ...NOT_WALKED, localOnly: [], omissions };
}

/** The distinct values of a column, and each row's position among them. */
function interned<Value, Key>(values: readonly Value[], keyOf: (value: Value) => Key): [Value[], Uint32Array] {
  const positions = new Map<Key, number>();
  const distinct: Value[] = [];
  const column = new Uint32Array(values.length);
  values.forEach((value, row) => {
    const key = keyOf(value);
    if (!positions.has(key)) positions.set(key, distinct.push(value) - 1);
    column[row] = positions.get(key) as number;
  });
  return [distinct, column];
}

/** The rows are those of the listing, and their text has been read. */
export function packRows(rows: readonly Row[], listing: Listing, refs: readonly Ref[]): RepositoryRows {
  const unread = rows.flatMap(({ path, text: { reason } }) => (reason ? [{ path, reason }] : []));
  const contents = gather(
    rows.length,
    (row) => rows[row].text.source as FileContents,
    (row) => rows[row].text.index,
    unread,
  );
  const [masks, refSetOf] = interned(
    rows.map((row) => row.refs),
    (mask) => mask,
  );
  const [commits, commitOf] = interned([undefined, ...rows.map((row) => row.commit)], (commit) => commit?.id);
  return {
    table: { listing, ...contents },
    refs,
    refSets: masks.map((mask) => mask.toString(16)),
    commits: commits.slice(1) as Commit[],
    blobs: Buffer.from(rows.map(({ blob }) => blob).join(""), "hex"),
    refSetOf,
    commitOf: commitOf.subarray(1),
  };
}

/** The rows of some of a repository's refs, and the position that each had among all. */
export function rowsOfRefs(all: RepositoryRows, refs: readonly Ref[]): { rows: RepositoryRows; positions: number[] } {
  const bits = refs.map(({ name, kind }) =>
    BigInt(all.refs.findIndex((ref) => ref.name === name && ref.kind === kind)),
  );
  const maskOf = (old: bigint): bigint => bits.reduce((mask, bit, i) => mask | (((old >> bit) & 1n) << BigInt(i)), 0n);
  const kept = unpackRows(all)
    .map((row) => ({ ...row, refs: maskOf(row.refs) }))
    .filter((row) => row.refs !== 0n);
  const rows = packRows(kept, listingOfCommits(kept, all.table.listing.omissions), refs);
  return {
    rows: { ...rows, table: { ...rows.table, isLegacy: all.table.isLegacy } },
    positions: kept.map(({ text }) => text.index),
  };
}
