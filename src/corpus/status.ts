import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { isDamage } from "../base/errors.ts";
import type { Pool } from "../base/pool/pool.ts";
import type { Corpus } from "../model/corpus.ts";
import type { Omission } from "../model/page.ts";
import { readManifest } from "../store/commit/manifest.ts";
import { countsOf, type IndexSummary, summaryOf } from "../store/commit/summary.ts";
import { TreeIndex } from "../store/commit/tree-index.ts";
import type { DiskDirectory } from "../store/files/directory.ts";
import { OutlineIndex } from "../store/outlines/outline-index.ts";
import type { SegmentSnapshot } from "../store/snapshot/segment-snapshot.ts";
import { directoryCorpus } from "./directories/directory-corpus.ts";
import type { Trees } from "./directories/trees.ts";
import type { Home } from "./home.ts";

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

function sizeOf({ path }: DiskDirectory): number {
  const names = existsSync(path) ? readdirSync(path) : [];
  return names.reduce((sum, name) => sum + (statSync(join(path, name), { throwIfNoEntry: false })?.size ?? 0), 0);
}

async function definitionsOf(corpus: Corpus): Promise<DefinitionsStatus> {
  const { OutlineLookup } = await import("./outlines.ts");
  const { snapshot, pending } = await corpus.outlines();
  const scope = { start: 0, end: snapshot.rows.paths.length };
  return {
    parsed: snapshot.rows.paths.filter((_, row) => snapshot.rows.lineCount(row) > 0).length,
    pending: pending?.reduce((sum, isPending) => sum + isPending, 0) ?? 0,
    ...(await new OutlineLookup(corpus, undefined).faults(scope)),
  };
}

async function treeDefinitionsOf(text: SegmentSnapshot, index: OutlineIndex): Promise<DefinitionsStatus> {
  const outlines = await index.outlinesOf(text, undefined, {});
  const corpus = directoryCorpus(
    { snapshot: text, listing: text.table.listing, outlines: async () => outlines },
    "",
    "",
  );
  return definitionsOf(corpus).finally(() => outlines.snapshot.release());
}

function sizesOf(directory: DiskDirectory, home: Home): Pick<IndexStatus, "directory" | "bytes" | "definitionBytes"> {
  const definitionBytes = sizeOf(home.outlinesOf(directory));
  return { directory: directory.path, bytes: sizeOf(directory) + definitionBytes, definitionBytes };
}

export async function namedStatusOf(corpus: Corpus, home: Home): Promise<IndexStatus> {
  const { kinds, omissions } = corpus.snapshot.rows;
  const count = corpus.repositories.length;
  const repositories = {
    count,
    ...countsOf(kinds, corpus.listing),
    omissions,
    definitions: await definitionsOf(corpus),
  };
  return { ...sizesOf(home.namedIndex, home), trees: [], repositories };
}

/** What is stored in an index. It changes nothing, and does not count as a use. */
export async function statusOf(
  directory: DiskDirectory,
  home: Home,
  { open }: Trees,
  pool: Pool,
): Promise<IndexStatus> {
  const status = sizesOf(directory, home);
  const trees: TreeStatus[] = [];
  try {
    for (const { key, committedAt } of readManifest(directory).repositories) {
      const index = new TreeIndex(directory, key, pool);
      const outlines = new OutlineIndex(home.outlinesOf(directory), key, pool);
      try {
        await index.load();
        if (!index.snapshot) continue;
        trees.push({
          ...summaryOf(key, index.snapshot.table),
          indexedAt: new Date(committedAt).toISOString(),
          watcher: open.get(key)?.watcher ?? "none",
          definitions: await treeDefinitionsOf(index.snapshot, outlines),
        });
      } finally {
        outlines.close();
        index.close();
      }
    }
    return { ...status, trees };
  } catch (error) {
    if (!isDamage(error)) throw error;
    return { ...status, trees: [], damage: error.message };
  }
}
