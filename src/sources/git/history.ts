import { existsSync } from "node:fs";
import type { Omission } from "../../model/page.ts";
import type { Commit, Ref } from "../../model/repositories.ts";
import { nativePath } from "../../text/paths.ts";
import { RuleFiles } from "../entries.ts";
import { sharedDirOf, type WorkTree } from "../work-tree.ts";
import { blobIds, type PathspecOptions, type TreeFiles } from "./objects.ts";
import { fromRaw, type GitOptions, linesOf, runGit, streamGit, toRaw, tryGit, unreadable } from "./run.ts";

// With -c a merge lists the files that differ from all of its parents. So every file's content is listed by some commit.
const CHANGES = [
  ..."-c log.follow=false log -z -c --root --no-renames".split(" "),
  // Whatever the user's or the checkout's configuration says.
  ..."--no-color --no-show-signature --no-notes --no-use-mailmap --no-relative -O/dev/null".split(" "),
];
const LOG = [...CHANGES, "--raw", "--no-abbrev", "--ignore-missing", "--encoding=UTF-8", "--format=%H%n%at%n%ae%n%an"];

/** The last commit of a file that is as committed, but older than the history at hand. Known by its empty id. */
const UNKNOWN_COMMIT: Commit = { id: "", author: "", email: "", date: 0 };

/**
 * For each of these files of `commit`, in their order, the latest commit that gave it its content. A change that a merge
 * threw away does not count. The history of `since`, which may be any commit or a lost one, is walked only for files
 * that no later commit accounts for. Files of one commit share one object. In a shallow
 * repository, an older file has `UNKNOWN_COMMIT`.
 */
export async function lastCommits(
  gitDir: string,
  commit: string,
  { paths, blobs }: Pick<TreeFiles, "paths" | "blobs">,
  { since, only = [], ...options }: PathspecOptions & { readonly since?: string } = {},
): Promise<Commit[]> {
  const found = new Array<Commit>(paths.length);
  const open = new Map(paths.map((path, i) => [toRaw(path), i]));

  async function walk(range: string[]): Promise<void> {
    let [unfinished, header, change] = ["", "", ""];
    let current: Commit | undefined;
    for await (const chunk of streamGit(gitDir, [...LOG, "--end-of-options", ...range, "--", ...only], options)) {
      const fields = (unfinished + chunk.toString("latin1")).split("\0");
      unfinished = fields.pop() as string;
      // A header is followed by pairs: ":MODES... IDS... STATUS" and a path. The last id is the resulting one.
      for (const field of fields) {
        if (change) {
          const i = open.get(field);
          if (i !== undefined && change.endsWith(blobs[i], change.lastIndexOf(" "))) {
            current ??= parseHeader(header);
            found[i] = current;
            open.delete(field);
          }
          change = "";
        } else if (/^\n?:/.test(field)) change = field;
        else if (field) [header, current] = [field, undefined];
      }
      if (open.size === 0) return;
    }
  }

  if (open.size > 0 && since) await walk([commit, `^${since}`]);
  if (open.size > 0) await walk([commit]);
  if (open.size > 0) throw unreadable(gitDir, `the history of ${commit} lacks ${open.size} of its files`);
  const cutOff = found.length > 0 ? await shallowCommits(gitDir, options) : undefined;
  return found.map((last) => (cutOff?.has(last.id) ? UNKNOWN_COMMIT : last));
}

function parseHeader(header: string): Commit {
  const [id, seconds, email, author] = Buffer.from(header, "latin1").toString().split("\n");
  return { id, author, email, date: Number(seconds) * 1000 };
}

/** The commits at which a shallow repository's history is cut off. Git shows each as if it had added all of its files. */
export async function shallowCommits(gitDir: string, options: GitOptions): Promise<Set<string>> {
  const files = new RuleFiles();
  const input = files.read(`${sharedDirOf(files, gitDir) ?? gitDir}/shallow`);
  if (!input?.length) return new Set();
  // A true first commit may be listed as well, but it names no parent.
  const commits = await runGit(gitDir, ["cat-file", "--batch", "--buffer"], { ...options, input });
  return new Set(Array.from(commits.matchAll(/^(\w+) commit \d+\ntree \w+\nparent /gm), ([, id]) => id));
}

/**
 * Tells which files may have another last commit at `to` than at `from`: those that a commit of only one of the two
 * histories changes, even if a later one changes them back. If `from` is lost, that is all of them.
 */
export async function redatedBetween(
  gitDir: string,
  from: string,
  to: string,
  options: GitOptions,
): Promise<(path: string) => boolean> {
  if (from === to) return () => false;
  const args = [...CHANGES, "--name-only", "--format=", "--end-of-options", `${from}...${to}`, "--"];
  const names = await tryGit(gitDir, args, options);
  const paths = new Set(names?.split("\0"));
  return (path) => names === undefined || paths.has(toRaw(path));
}

/** The URL of a checkout's remote `origin`, as git would use it. It may hold credentials. */
export async function originUrlOf(gitDir: string, options: GitOptions): Promise<string | undefined> {
  const [url] = linesOf((await tryGit(gitDir, ["remote", "get-url", "origin"], options)) ?? "");
  return url && fromRaw(url);
}

/** What a checkout has checked out. Its name is HEAD if that is no branch, and there is none before the first commit. */
export async function headOf(gitDir: string, options: GitOptions): Promise<Ref | undefined> {
  const answer = await tryGit(gitDir, ["rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--"], options);
  const [commit, name] = linesOf(answer ?? "");
  return name
    ? { name: fromRaw(name).replace(/^refs\/heads\//, ""), kind: "branch", commit, isDefault: true }
    : undefined;
}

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
