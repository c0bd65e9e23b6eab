// What `dowse index` and `dowse status` tell of an index.

import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Corpus } from "../model/corpus.ts";
import { type Listing, STAMP_WIDTH } from "../model/listing.ts";
import type { Omission } from "../model/page.ts";
import { FileKind } from "../model/store.ts";
import type { DiskDirectory } from "../store/files/directory.ts";
import { omissionsOf, type RowTable } from "../store/row-table.ts";
import type { Home } from "./home.ts";

export interface IndexSummary {
  /** The tree's real path. */
  readonly root: string;
  readonly files: number;
  /** Those of them that are binary, and found by their paths only. */
  readonly binaryFiles: number;
  /** The size of the others. */
  readonly bytes: number;
  readonly omissions: readonly Omission[];
}

/** Counts of the files in languages that have definitions. */
export interface DefinitionsStatus {
  readonly parsed: number;
  /** Not parsed yet. A query parses those that it needs. */
  readonly pending: number;
  /** Those of the parsed in which definitions near a syntax error may be missing. */
  readonly withErrors: number;
  /** Those that the parser gave up on. They are searched as text. */
  readonly omissions: readonly Omission[];
}

export interface TreeStatus extends IndexSummary {
  /** When its rows were last stored, as an ISO 8601 time. */
  readonly indexedAt: string;
  /** "watching": followed by events. "rescanning": open, but events cannot be had or trusted. "none": not open here. */
  readonly watcher: "watching" | "rescanning" | "none";
  readonly definitions: DefinitionsStatus;
}

export interface IndexStatus {
  readonly directory: string;
  /** Its size on disk, and how much of that is definitions. */
  readonly bytes: number;
  readonly definitionBytes: number;
  /** More than one if they are work trees of one git repository. */
  readonly trees: readonly TreeStatus[];
  /** In place of trees, for the index of the named repositories. Its `files` are those of all branches. */
  readonly repositories?: Omit<IndexSummary, "root"> & {
    readonly count: number;
    readonly definitions: DefinitionsStatus;
  };
  /** In place of those, if the named repositories are in a cluster. `directory` is then its address, and `bytes` leaves out replicas. */
  readonly cluster?: {
    readonly repositories: number;
    /** Of all branches. */
    readonly files: number;
    readonly bytes: number;
    /** How many are keeping it fresh now. */
    readonly indexers: number;
    readonly omissions: readonly Omission[];
  };
  /** What is wrong with it, if anything was found. */
  readonly damage?: string;
}

export function countsOf(
  kinds: Uint8Array,
  { stamps }: Listing,
): Pick<IndexSummary, "files" | "binaryFiles" | "bytes"> {
  let [binaryFiles, bytes] = [0, 0];
  for (const [row, kind] of kinds.entries()) {
    if (kind === FileKind.binary) binaryFiles++;
    else if (kind !== FileKind.omitted) bytes += stamps[row * STAMP_WIDTH];
  }
  return { files: kinds.length, binaryFiles, bytes };
}

export function summaryOf(root: string, table: RowTable): IndexSummary {
  return { root, ...countsOf(table.kinds, table.listing), omissions: omissionsOf(table) };
}

function sizeOf({ path }: DiskDirectory): number {
  const names = existsSync(path) ? readdirSync(path) : [];
  return names.reduce((sum, name) => sum + (statSync(join(path, name), { throwIfNoEntry: false })?.size ?? 0), 0);
}

export async function definitionsOf(corpus: Corpus): Promise<DefinitionsStatus> {
  const { OutlineLookup } = await import("./outlines.ts");
  const { snapshot, pending } = await corpus.outlines();
  const scope = { start: 0, end: snapshot.rows.paths.length };
  return {
    parsed: snapshot.rows.paths.filter((_, row) => snapshot.rows.lineCount(row) > 0).length,
    pending: pending?.reduce((sum, isPending) => sum + isPending, 0) ?? 0,
    ...(await new OutlineLookup(corpus, undefined).faults(scope)),
  };
}

/** The status of an index, so far as its size tells it. */
export function sizesOf(directory: DiskDirectory, home: Home): IndexStatus {
  const definitionBytes = sizeOf(home.outlinesOf(directory));
  return { directory: directory.path, bytes: sizeOf(directory) + definitionBytes, definitionBytes, trees: [] };
}
