// The rows of many repositories as one table, as if each repository were a directory of its name.
import { memoized } from "../../base/memoized.ts";
import { NOT_WALKED, STAMP_WIDTH } from "../../model/listing.ts";
import type { Omission } from "../../model/page.ts";
import type { Ref, Repository, RepositoryTable } from "../../model/repositories.ts";
import type { Scope } from "../../model/store.ts";
import { vcsRangesOf } from "../../sources/vcs.ts";
import { comparePaths } from "../../text/paths.ts";
import { joinContents, omissionsOf as omissionsOfTable, type RowTable } from "../row-table.ts";
import type { RepositoryRows } from "./repository-rows.ts";

/** A repository with more files in Git LFS has one omission for them all, as every answer repeats its omissions. */
const LISTED_LFS_FILES = 20;

export interface Member {
  readonly about: Omit<Repository, "start" | "end" | "refs">;
  readonly rows: RepositoryRows;
}

export interface JoinedRows {
  readonly table: RowTable;
  readonly named: RepositoryTable;
  /** The rows of default branches. */
  readonly scope: Scope;
}

function omissionsOf({ about: { name }, rows: { table, blobs } }: Member): Omission[] {
  // A blob is left unread for no other reason.
  const inLfs = blobs.length > 0 ? table.unread.length : 0;
  const isSummed = inLfs > LISTED_LFS_FILES;
  const listed = omissionsOfTable(isSummed ? { ...table, unread: [] } : table);
  return [
    ...(isSummed ? [{ path: name, reason: `the content of ${inLfs} files is in Git LFS` }] : []),
    ...listed.map(({ path, reason }) => ({ path: path ? `${name}/${path}` : name, reason })),
  ];
}

/** A legacy table of a directory does not say what git ignores. So any uncommitted file counts as ignored, and outside a checkout any hidden one. */
function localOnlyOf({ table: { listing, isLegacy }, refs, commitOf }: RepositoryRows): readonly string[] {
  if (!isLegacy) return listing.localOnly;
  const mayBeIgnored = (path: string, row: number): boolean =>
    commitOf[row] === 0 && (refs.length > 0 || /(^|\/)\./.test(path));
  return listing.paths.filter(mayBeIgnored);
}

/** A commit can hold another version control system's directory, and a legacy table even git's own. */
const vcsRowsOf = memoized(vcsRangesOf);

function refListsOf({ refs, refSets }: RepositoryRows): Ref[][] {
  return refSets.map((digits) => refs.filter((_, i) => ((BigInt(`0x${digits}`) >> BigInt(i)) & 1n) === 1n));
}

const withLeads = new WeakMap<readonly string[], { readonly lead: string; readonly paths: readonly string[] }>();

/** A repository's paths as the joined table has them. Slices of one string take less memory than concatenations. */
function ledPathsOf({ about: { lead }, rows }: Member): readonly string[] {
  const { paths } = rows.table.listing;
  let led = withLeads.get(paths);
  if (led?.lead !== lead) {
    led = { lead, paths: paths.length > 0 ? (lead + paths.join(`\0${lead}`)).split("\0") : [] };
    withLeads.set(paths, led);
  }
  return led.paths;
}

/** If the paths are unchanged it gives the last join's array, by which searching keeps its tables of them. */
function joinPaths(
  members: readonly Member[],
  repositories: readonly Repository[],
  last?: JoinedRows,
): readonly string[] {
  const paths = members.flatMap(ledPathsOf);
  const old = last?.table.listing.paths;
  const isSame =
    old?.length === paths.length &&
    repositories.every(({ name }, i) => name === last?.named.repositories[i]?.name) &&
    paths.every((path, row) => path === old[row]);
  return isSame ? old : paths;
}

/** A repository that has no rows, and why. */
export interface UnindexedRepository {
  readonly about: Member["about"];
  readonly reason: string;
}

export function joinRows(
  unsorted: readonly Member[],
  absent: readonly UnindexedRepository[],
  last?: JoinedRows,
): JoinedRows {
  const members = unsorted.toSorted((a, b) => comparePaths(a.about.name, b.about.name));
  const contents = joinContents(members.map(({ rows }) => rows.table));
  const count = contents.kinds.length;
  let end = 0;
  // The largest column lies in shared memory, so that a server's threads need no copy of it.
  const stamps = new Float64Array(new SharedArrayBuffer(count * STAMP_WIDTH * Float64Array.BYTES_PER_ELEMENT));
  const [skippedByWalk, isDefault, memberOf] = [new Uint8Array(count), new Uint8Array(count), new Uint32Array(count)];
  const isShown = new Uint8Array(count).fill(1);
  const refLists = members.map(({ rows }) => refListsOf(rows));
  const repositories = members.map(({ about, rows }, member): Repository => {
    const { listing } = rows.table;
    const start = end;
    end += listing.paths.length;

    const defaults = refLists[member].map((refs) => Number(refs.length === 0 || refs[0].isDefault));
    for (let row = start; row < end; row++) isDefault[row] = defaults[rows.refSetOf[row - start]];
    for (const range of vcsRowsOf(listing.paths)) {
      for (const mask of [isShown, isDefault]) mask.fill(0, start + range.start, start + range.end);
    }
    stamps.set(listing.stamps, start * STAMP_WIDTH);
    skippedByWalk.set(listing.skippedByWalk, start);
    memberOf.fill(member, start, end);
    return { ...about, refs: rows.refs, start, end };
  });
  for (const { about } of absent) repositories.push({ ...about, refs: [], start: count, end: count });
  const omissions = [
    ...absent.map(({ about, reason }) => ({ path: about.name, reason })),
    ...members.flatMap(omissionsOf),
  ];
  const listing = {
    paths: joinPaths(members, repositories, last),
    stamps,
    skippedByWalk,
    ...NOT_WALKED,
    localOnly: members.flatMap(({ about, rows }) => localOnlyOf(rows).map((path) => `${about.name}/${path}`)),
    omissions,
  };
  const everyRef = isShown.includes(0) ? { start: 0, end: count, mask: isShown } : { start: 0, end: count };
  const own = (row: number): number => row - repositories[memberOf[row]].start;
  return {
    table: { ...contents, listing, unread: [] },
    scope: isDefault.includes(0) ? { start: 0, end: count, mask: isDefault } : everyRef,
    named: {
      repositories,
      everyRef,
      repositoryOf: (row) => repositories[memberOf[row]],
      refsOf: (row) => refLists[memberOf[row]][members[memberOf[row]].rows.refSetOf[own(row)]],
      lastCommitOf(row) {
        const { commits, commitOf } = members[memberOf[row]].rows;
        return commits[commitOf[own(row)] - 1];
      },
    },
  };
}
