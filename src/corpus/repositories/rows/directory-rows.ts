// A named directory's rows are its files on disk. In a git checkout, those that are as committed also get their last commit.

import { DowseError } from "../../../base/errors.ts";
import { type Listing, STAMP_WIDTH } from "../../../model/listing.ts";
import type { Ref } from "../../../model/repositories.ts";
import { realDirectory } from "../../../sources/entries.ts";
import { headOf, lastCommits, notCheckedOut, redatedBetween } from "../../../sources/git/history.ts";
import { blobIds } from "../../../sources/git/objects.ts";
import type { GitOptions } from "../../../sources/git/run.ts";
import { emptyPart, splice } from "../../../sources/listing/splice.ts";
import { LiveListing } from "../../../sources/live-listing.ts";
import { gitDirOf } from "../../../sources/work-tree.ts";
import { changesOf } from "../../../store/commit/tree-index.ts";
import type { ReadingList } from "../../../store/named/reading-list.ts";
import { packRows, type RepositoryRows, type Row, unpackRows } from "../../../store/named/repository-rows.ts";
import { HASH_WIDTH } from "../../../store/segment/hashes.ts";
import { forgetCutOffCommits, type RowsDraft } from "./git-rows.ts";

/** The id that git would give a file, if it is stored as it is and in one part. */
function blobOf({ text: { source, index } }: Row): string | undefined {
  if (!source || source.partBounds[index + 1] - source.partBounds[index] !== 1) return undefined;
  return Buffer.copyBytesFrom(source.hashes, source.partBounds[index] * HASH_WIDTH, HASH_WIDTH).toString("hex");
}

async function dateCommitted(
  rows: readonly Row[],
  gitDir: string,
  { commit }: Ref,
  former: Ref | undefined,
  blobs: ReadonlyMap<string, string>,
  options: GitOptions,
): Promise<void> {
  const isStale = await redatedBetween(gitDir, former?.commit ?? commit, commit, options);
  const undated = rows.filter((row) => {
    const isCommitted = blobs.has(row.path) && blobs.get(row.path) === blobOf(row);
    if (!isCommitted || isStale(row.path)) row.commit = undefined;
    return isCommitted && !row.commit?.id;
  });
  if (undated.length === 0) return;
  const paths = undated.map(({ path }) => path);
  const commits = await lastCommits(
    gitDir,
    commit,
    { paths, blobs: paths.map((path) => blobs.get(path) as string) },
    options,
  );
  for (const [i, row] of undated.entries()) row.commit = commits[i];
}

/**
 * A stored listing without the omissions that git told of, which no walk finds again. Older rows do not say which those
 * are, so they differ from the next walk and are stored anew, once.
 */
function asWalked({ table: { listing }, notCheckedOut }: RepositoryRows): Listing {
  return notCheckedOut ? { ...listing, omissions: listing.omissions.slice(0, -notCheckedOut) } : listing;
}

export interface DirectoryRowOptions extends GitOptions {
  /** The index leaves this machine, so it is not to hold what git ignores. */
  readonly isShared?: boolean;
}

/** Undefined if nothing has changed. */
export async function draftDirectoryRows(
  path: string,
  old: RepositoryRows | undefined,
  reading: ReadingList,
  options: DirectoryRowOptions,
): Promise<RowsDraft | undefined> {
  const root = realDirectory(path);
  const walked = old && asWalked(old);
  const whole = await new LiveListing(root, walked).current();
  const listing = options.isShared ? splice(whole, whole.localOnly.map(emptyPart)) : whole;
  const { unchanged, paths: changed } = changesOf(old?.table, listing);
  const gitDir = gitDirOf(root);
  const head = gitDir === undefined ? undefined : await headOf(gitDir, options);
  const refs = head ? [head] : [];
  const isUnchanged = old && !old.table.isLegacy && listing === walked && changed.length === 0;
  if (isUnchanged && JSON.stringify(refs) === JSON.stringify(old.refs)) return undefined;
  const oldRows = old ? unpackRows(old) : [];
  const place = { kind: "directory", path: root } as const;
  const refMask = BigInt(refs.length);
  const rows = listing.paths.map((name, row): Row => {
    const kept = oldRows[unchanged[row]];
    if (kept) return Object.assign(kept, { refs: refMask });
    const size = listing.stamps[row * STAMP_WIDTH];
    return { path: name, blob: "", size, text: reading.file(place, name, size), refs: refMask, commit: undefined };
  });
  return {
    old,
    rows,
    async finish() {
      if (!gitDir || !head) return packRows(rows, listing, refs);
      const omissions = [...listing.omissions];
      try {
        if (old?.table.isLegacy) await forgetCutOffCommits(rows, gitDir, options);
        const blobs = await blobIds(gitDir, head.commit, options);
        omissions.push(...notCheckedOut(root, gitDir, blobs.keys()));
        await dateCommitted(rows, gitDir, head, old?.refs[0], blobs, options);
      } catch (error) {
        // The files are searchable even where git cannot read their history.
        if (!(error instanceof DowseError)) throw error;
      }
      return {
        ...packRows(rows, { ...listing, omissions }, refs),
        notCheckedOut: omissions.length - listing.omissions.length,
      };
    },
  };
}
