import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import type { DiskDirectory } from "../index/files/directory.ts";
import { OutlineIndex } from "../index/outlines/outline-index.ts";
import type { SegmentSnapshot } from "../index/snapshot/segment-snapshot.ts";
import { readManifest } from "../index/store/manifest.ts";
import { type IndexSummary, summaryOf } from "../index/store/summary.ts";
import { TreeIndex } from "../index/store/tree-index.ts";
import { isDamage } from "../model/errors.ts";
import type { Omission } from "../model/page.ts";
import type { Pool } from "../pool/pool.ts";
import type { Home } from "./home.ts";
import type { Trees } from "./trees.ts";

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
  /** What is wrong with it, if anything was found. */
  readonly damage?: string;
}

function sizeOf({ path }: DiskDirectory): number {
  const names = existsSync(path) ? readdirSync(path) : [];
  return names.reduce((sum, name) => sum + (statSync(join(path, name), { throwIfNoEntry: false })?.size ?? 0), 0);
}

async function definitionsOf(text: SegmentSnapshot, index: OutlineIndex): Promise<DefinitionsStatus> {
  const { OutlineLookup } = await import("../search/definitions/outlines.ts");
  const outlines = await index.snapshot(text, undefined, {});
  try {
    const { listing } = text.table;
    const scope = { start: 0, end: listing.paths.length };
    const view = { snapshot: text, listing, root: "", prefix: "", scope, outlines: async () => outlines };
    return {
      parsed: outlines.snapshot.table.partBounds[scope.end],
      pending: outlines.pending?.reduce((sum, isPending) => sum + isPending, 0) ?? 0,
      ...(await new OutlineLookup(view, undefined).faults(scope)),
    };
  } finally {
    outlines.snapshot.release();
  }
}

/** What is stored in an index. It changes nothing, and does not count as a use. */
export async function statusOf(
  directory: DiskDirectory,
  home: Home,
  { open }: Trees,
  pool: Pool,
): Promise<IndexStatus> {
  const definitionBytes = sizeOf(home.outlinesOf(directory));
  const status = { directory: directory.path, bytes: sizeOf(directory) + definitionBytes, definitionBytes };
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
          definitions: await definitionsOf(index.snapshot, outlines),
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
