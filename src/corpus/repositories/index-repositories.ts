import { isDeepStrictEqual } from "node:util";
import { ignoreExpected } from "../../base/errors.ts";
import { type Listing, STAMP_WIDTH } from "../../model/listing.ts";
import type { Ref } from "../../model/repositories.ts";
import { realDirectory } from "../../sources/entries.ts";
import { headOf, lastCommits, notCheckedOut, redatedBetween } from "../../sources/git/history.ts";
import { blobIds } from "../../sources/git/objects.ts";
import type { GitOptions } from "../../sources/git/run.ts";
import { emptyPart, splice } from "../../sources/listing/splice.ts";
import { LiveListing } from "../../sources/live-listing.ts";
import { gitDirOf } from "../../sources/work-tree.ts";
import { changesOf } from "../../store/commit/tree-index.ts";
import type { NamedIndex } from "../../store/named/named-index.ts";
import type { ReadingList } from "../../store/named/reading-list.ts";
import { packRows, type RepositoryRows, type Row, unpackRows } from "../../store/named/repository-rows.ts";
import { HASH_WIDTH } from "../../store/segment/hashes.ts";
import { DEFAULT_JOBS, failureOf, type SyncOptions } from "../sync/sync.ts";
import type { RepositoryRecord } from "./catalog.ts";
import { draftGitRows, forgetCutOffCommits, type RowsDraft } from "./git-rows.ts";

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
  const paths = undated.map(({ path }) => path);
  const files = { paths, blobs: paths.map((path) => blobs.get(path) as string) };
  const commits = await lastCommits(gitDir, commit, files, options);
  for (const [i, row] of undated.entries()) row.commit = commits[i];
}

/**
 * A stored listing without the omissions that git told of, which no walk finds again. Older rows do not say which those
 * are, so they differ from the next walk and are stored anew, once.
 */
function asWalked({ table: { listing }, notCheckedOut }: RepositoryRows): Listing {
  return notCheckedOut ? { ...listing, omissions: listing.omissions.slice(0, -notCheckedOut) } : listing;
}

interface DirectoryRowOptions extends GitOptions {
  /** The index leaves this machine, so it is not to hold what git ignores. */
  readonly isShared?: boolean;
}

/** Its files on disk. In a git checkout, those that are as committed get their last commit. Undefined if nothing has changed. */
async function draftDirectoryRows(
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
        ignoreExpected(error);
      }
      return {
        ...packRows(rows, { ...listing, omissions }, refs),
        notCheckedOut: omissions.length - listing.omissions.length,
      };
    },
  };
}

/** Repositories are indexed together, so that they share segments, in waves of about this many files, which bounds memory. */
const WAVE_FILES = 200_000;

/** Does the work for each item, a few at a time, until `isEnough`. Items that are taken leave the list. */
async function drain<Item>(
  items: Item[],
  jobs: number,
  work: (item: Item) => Promise<void>,
  isEnough = (): boolean => false,
): Promise<void> {
  const takeItems = async (): Promise<void> => {
    while (items.length > 0 && !isEnough()) await work(items.shift() as Item);
  };
  // All must have ended before a failure lets go of the lock.
  for (const outcome of await Promise.allSettled(Array.from({ length: Math.min(jobs, items.length) }, takeItems))) {
    if (outcome.status === "rejected") throw outcome.reason;
  }
}

/** A directory gets new rows for a file that was only touched, or is too recent for its timestamps to be trusted. */
const isSame = (a: RepositoryRows, b: RepositoryRows): boolean =>
  JSON.stringify(a.refs) === JSON.stringify(b.refs) &&
  isDeepStrictEqual([a.table.hashes, a.table.listing.paths], [b.table.hashes, b.table.listing.paths]);

/**
 * Makes the index hold what these clones and directories do. It tells, by id, which changed and why any failed: those keep
 * their old rows. It needs the index's lock, and reaches no network.
 */
export async function indexRepositories(
  repositories: readonly RepositoryRecord[],
  index: NamedIndex,
  cloneOf: (id: string) => string,
  options: DirectoryRowOptions & SyncOptions,
): Promise<{ changed: Set<string>; problems: Map<string, string> }> {
  const [changed, problems, jobs] = [new Set<string>(), new Map<string, string>(), options.jobs ?? DEFAULT_JOBS];
  const draftOf = async ({ id, kind, location, refs }: RepositoryRecord, reading: ReadingList) => {
    if (kind === "directory") return draftDirectoryRows(location, index.rowsOf(id), reading, options);
    if (!refs || JSON.stringify(refs) === JSON.stringify(index.refsOf(id))) return undefined;
    return draftGitRows(cloneOf(id), index.rowsOf(id), refs, reading, options);
  };
  const fail = (id: string, error: unknown): undefined =>
    void problems.set(id, failureOf(error, options.signal).problem);
  // A blob that several repositories share is read from just one clone. If that is broken, each is tried again alone.
  const suspects: RepositoryRecord[] = [];
  const makeWave = async (waiting: RepositoryRecord[], reading: ReadingList): Promise<Map<string, RepositoryRows>> => {
    const drafts: [RepositoryRecord, RowsDraft][] = [];
    let files = 0;
    const addDraft = async (repository: RepositoryRecord): Promise<void> => {
      const draft = await draftOf(repository, reading).catch((error) => fail(repository.id, error));
      if (draft) drafts.push([repository, draft]);
      files += draft?.rows.length ?? 0;
    };
    await drain(waiting, jobs, addDraft, () => files >= WAVE_FILES);
    await reading.read(options);
    const finished = new Map<string, RepositoryRows>();
    await drain([...drafts], jobs, async ([repository, draft]) => {
      const { id } = repository;
      const unread = draft.rows.find(({ text }) => !text.source);
      if (unread && drafts.length > 1) suspects.push(repository);
      else if (unread) problems.set(id, String(unread.text.reason));
      const rows = unread ? undefined : await draft.finish().catch((error) => fail(id, error));
      if (rows) finished.set(id, rows);
      if (rows && !(draft.old && isSame(draft.old, rows))) changed.add(id);
    });
    return finished;
  };
  const waiting = [...repositories];
  while (waiting.length > 0) await index.update(options, (reading) => makeWave(waiting, reading));
  for (const repository of suspects) await index.update(options, (reading) => makeWave([repository], reading));
  return { changed, problems };
}
