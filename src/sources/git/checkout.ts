import { existsSync } from "node:fs";
import type { Omission } from "../../model/page.ts";
import type { Commit } from "../../model/repositories.ts";
import { nativePath } from "../../text/paths.ts";
import type { WorkTree } from "../work-tree.ts";
import { lastCommits } from "./history.ts";
import { type GitOptions, linesOf, runGit } from "./run.ts";
import { blobIds } from "./trees.ts";

export const isSparse = (gitDir: string): boolean => existsSync(`${gitDir}/info/sparse-checkout`);

const NOT_CHECKED_OUT = "it is not checked out";
const LISTED_ABSENT = 10;

/** The directories and files of a commit that a sparse checkout, or a clone without a checkout, does not have on disk. */
export function notCheckedOut(root: string, gitDir: string, committed: Iterable<string>): Omission[] {
  if (!isSparse(gitDir) && existsSync(`${gitDir}/index`)) return [];
  const onDisk = new Map<string, boolean>();
  for (const path of committed) {
    for (const { index } of `${path}/`.matchAll(/\//g)) {
      const start = path.slice(0, index);
      if (!onDisk.has(start)) onDisk.set(start, existsSync(nativePath(`${root}/${start}`)));
      if (!onDisk.get(start)) break;
    }
  }
  const absent = [...onDisk].flatMap(([path, exists]) => (exists ? [] : path));
  // Every answer repeats its omissions.
  return absent.length > LISTED_ABSENT
    ? [{ path: absent[0], reason: `${NOT_CHECKED_OUT}, nor are ${absent.length - 1} other paths` }]
    : absent.map((path) => ({ path, reason: NOT_CHECKED_OUT }));
}

/** The last commits of a few files, for those that are on disk as `commit` has them. */
export async function lastCommitsOnDisk(
  { root, gitDir }: WorkTree,
  commit: string,
  wanted: readonly string[],
  options: GitOptions,
): Promise<Map<string, Commit>> {
  // A name that is not UTF-8 cannot be an argument.
  const only = wanted.filter((path) => path.isWellFormed()).map((path) => `:(top,literal)${path}`);
  if (only.length === 0) return new Map();
  const committed = [...(await blobIds(gitDir, commit, { ...options, only }))];
  // A filter would be a program that the repository's settings name.
  const hashing = ["hash-object", "--no-filters", "--", ...committed.map(([path]) => `${root}/${path}`)];
  const onDisk = linesOf(await runGit(gitDir, hashing, options));
  const unchanged = committed.filter(([, blob], i) => onDisk[i] === blob);
  const [paths, blobs] = [unchanged.map(([path]) => path), unchanged.map(([, blob]) => blob)];
  const commits = await lastCommits(gitDir, commit, { paths, blobs }, { ...options, only });
  return new Map(paths.map((path, i) => [path, commits[i]]));
}
