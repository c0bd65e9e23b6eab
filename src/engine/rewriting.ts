// Where a rewrite is recorded, and where its undo looks.

import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { DowseError } from "../base/errors.ts";
import type { Home } from "../corpus/home.ts";
import type { HeldCorpus } from "../model/corpus.ts";
import type { LazyRepositoryFilter } from "../model/repository-filter.ts";
import { refusePaths } from "../ops/match/paths.ts";
import type { Resources } from "../ops/operation.ts";
import {
  beginWrite,
  endWrite,
  type JournaledTree,
  journaledTreeAt,
  journaledTreeOf,
  undoRewrite,
} from "../ops/rewrite/disk/history.ts";
import { hashOf } from "../ops/rewrite/edits/edit.ts";
import { executePlan } from "../ops/rewrite/execute.ts";
import { deserializePlan, StalePlanError, serializePlan } from "../ops/rewrite/handover.ts";
import type { Change, RewriteOptions, RewriteReport, UndoOptions, UndoReport } from "../ops/rewrite/types.ts";
import { realDirectory } from "../sources/entries.ts";
import { findWorkTree } from "../sources/work-tree.ts";

/** Undefined if the plans must be made again. */
async function writeHandedOver(
  bytes: Uint8Array,
  home: Home,
  options: RewriteOptions,
): Promise<RewriteReport | undefined> {
  const planned = deserializePlan(bytes);
  try {
    return await executePlan(planned, journaledTreeAt(planned.root, home), options);
  } catch (error) {
    if (error instanceof StalePlanError) return undefined;
    throw error;
  }
}

/** Where an undo in a directory looks: its work tree, or outside git the nearest directory that was ever rewritten. */
function rewrittenAround(dir: string, home: Home): JournaledTree | undefined {
  const workTree = findWorkTree(dir)?.root;
  for (let root = workTree ?? dir; ; root = dirname(root)) {
    if (existsSync(home.journalsOf(root).path)) return journaledTreeAt(root, home);
    if (workTree || root === dirname(root)) return undefined;
  }
}

interface RewriteResources extends Resources {
  open(filter: LazyRepositoryFilter): Promise<HeldCorpus>;
}

type Options = RewriteOptions & { readonly all?: boolean; readonly dir?: string };

export async function rewrite(change: Change, options: Options, resources: RewriteResources): Promise<RewriteReport> {
  if (options.all && options.write)
    throw new DowseError("bad-argument", "--all only makes patches; apply each in a checkout with `git apply`");
  if (options.all) refusePaths("--all", options.paths);
  const earlier = options.write && rewrittenAround(realDirectory(options.dir ?? "."), resources.home);
  if (!earlier) return planAndExecute(change, options, resources);
  // The daemon and its caller have the same id for a write that one hands to the other.
  const id = hashOf(Buffer.from(JSON.stringify(change))).slice(0, 16);
  let isHandedOver = false;
  const { handOver: leave } = options;
  const handOver: Options["handOver"] =
    leave &&
    ((plans) => {
      isHandedOver = true;
      return leave(plans);
    });
  await beginWrite(earlier, id);
  try {
    return await planAndExecute(change, { ...options, handOver }, resources);
  } finally {
    if (!isHandedOver && !options.signal?.aborted) await endWrite(earlier, id);
  }
}

async function planAndExecute(change: Change, options: Options, resources: RewriteResources): Promise<RewriteReport> {
  const { home, pool, open } = resources;
  const report = options.handedOver && (await writeHandedOver(options.handedOver, home, options));
  if (report) return report;
  // A handed-over write and an undo need none of the search.
  const { prepareRewrite } = await import("../ops/rewrite/plan/prepare.ts");
  const { filter, plan } = prepareRewrite(change, options);
  const corpus = await open(filter);
  try {
    const tree = journaledTreeOf(corpus, home);
    const planned = await plan(corpus, tree, pool);
    if (tree && options.handOver) options.handOver(await serializePlan(tree.root, planned));
    return await executePlan(planned, tree, options);
  } finally {
    corpus.release();
  }
}

/** An index is not needed. */
export function undo(typed: string, options: UndoOptions, home: Home): Promise<UndoReport> {
  const dir = realDirectory(typed);
  const tree = rewrittenAround(dir, home);
  if (!tree) throw new DowseError("not-found", `there is no rewrite of ${findWorkTree(dir)?.root ?? dir} to undo`);
  return undoRewrite(tree, dir, options);
}
