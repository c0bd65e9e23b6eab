import { existsSync } from "node:fs";
import { buffer } from "node:stream/consumers";
import { DowseError, errnoOf, ignoreExpected, reasonOf } from "../../base/errors.ts";
import { comparePaths, nativePath, pathFromBytes } from "../../text/paths.ts";
import { RuleFiles, realPath, splitPath } from "../entries.ts";
import { isSparse } from "../git/history.ts";
import { readBlobs } from "../git/objects.ts";
import { gistOf, lacksObjects, streamGit } from "../git/run.ts";
import { gitDirOf } from "../work-tree.ts";
import { PolledFiles } from "./stamps.ts";

/** What git tracks in a work tree and its submodules. */
export interface TrackedFiles {
  /** In `comparePaths` order. */
  readonly paths: readonly string[];
  /** The `.gitignore` files that a sparse checkout has only in git's index, by the absolute path of their directory. */
  readonly absentIgnores?: ReadonlyMap<string, Buffer>;
  /** Why git could not say. */
  readonly failure?: string;
  /** The answer holds until one of these changes. */
  readonly sources: PolledFiles;
}

const TIMEOUT_MS = 60_000;
/** Git's exit status for an option that it does not know. */
const BAD_USAGE = 129;
/** Git writes tree objects as it expands a sparse index. With this and `--sparse` it lists what is not checked out as `DIR/`. */
const KEEP_SPARSE = [["sparse.expectFilesOutsideOfPatterns", "true"]] as const;

/** Nothing is tracked unless `root` is the top of a work tree. */
export async function readTracked(root: string): Promise<TrackedFiles> {
  const sources = new PolledFiles();
  const gitDir = consultIndexes(new RuleFiles((path) => sources.add(path)), root, new Set());
  if (!gitDir) return { paths: [], sources };
  try {
    const paths = (await listFiles(gitDir, root, ["--recurse-submodules"])).filter((path) => !path.endsWith("/"));
    const absentIgnores = isSparse(gitDir) ? await readAbsentIgnores(gitDir, root) : undefined;
    return { paths: paths.sort(comparePaths), absentIgnores, sources };
  } catch (error) {
    const why = errnoOf(Object(error).cause) === "ENOENT" ? "git is not installed" : reasonOf(error);
    return { paths: [], failure: `hidden and ignored files that git tracks are left out: ${why}`, sources };
  }
}

/** Looks at the index of a work tree and those of its submodules. Gives its git directory, if it has an index. */
function consultIndexes(files: RuleFiles, dir: string, seen: Set<string>): string | undefined {
  const gitDir = gitDirOf(dir);
  files.stat(`${dir}/.git`);
  const index = files.stat(`${gitDir ?? `${dir}/.git`}/index`);
  if (!gitDir || !index || seen.has(realPath(gitDir))) return undefined;
  seen.add(realPath(gitDir));
  const modules = files.read(`${dir}/.gitmodules`)?.toString() ?? "";
  // The configuration says which submodules are active.
  if (modules) files.stat(`${gitDir}/config`);
  for (const [, path] of modules.matchAll(/^[ \t]*path[ \t]*=[ \t]*"?([^"\r\n]+)/gm)) {
    consultIndexes(files, `${dir}/${path.trimEnd()}`, seen);
  }
  return gitDir;
}

async function listFiles(gitDir: string, root: string, args: readonly string[]): Promise<string[]> {
  const explain = (stderr: string, status: unknown): DowseError =>
    new DowseError(
      status === BAD_USAGE ? "bad-argument" : "storage",
      lacksObjects(stderr) ? "the repository lacks some of its objects" : gistOf(stderr),
    );
  const run = { workTree: root, signal: AbortSignal.timeout(TIMEOUT_MS), config: KEEP_SPARSE, explain };
  const list = async (...flags: string[]): Promise<string[]> =>
    pathFromBytes(await buffer(streamGit(gitDir, ["ls-files", "-z", ...flags, ...args], run)))
      .split("\0")
      .slice(0, -1);
  return list("--sparse").catch((error: unknown) => {
    // The flag came with git 2.35.
    if (error instanceof DowseError && error.code === "bad-argument") return list();
    throw error;
  });
}

async function readAbsentIgnores(gitDir: string, root: string): Promise<Map<string, Buffer>> {
  const absent = (await listFiles(gitDir, root, ["-t", "--stage", "--", ":(glob)**/.gitignore"])).flatMap((line) => {
    const [, id, path] = /^S 100\d+ (\w+) \d\t(.*\.gitignore)$/s.exec(line) ?? [];
    if (!id) return [];
    const [dir] = splitPath(`${root}/${path}`);
    return { id, dir, isOnDisk: existsSync(nativePath(dir)) };
  });
  // Reading ends at the first blob that a partial clone lacks, and git fetches only those of directories that exist.
  absent.sort((a, b) => Number(b.isOnDisk) - Number(a.isOnDisk));
  const texts = new Map<string, Buffer>();
  const ids = absent.map(({ id }) => id);
  try {
    for await (const { pieces } of readBlobs(gitDir, ids)) texts.set(absent[texts.size].dir, await buffer(pieces));
  } catch (error) {
    ignoreExpected(error);
  }
  return texts;
}

/** The paths that are in only one of two sorted lists. */
export function differingPaths(before: readonly string[], after: readonly string[]): string[] {
  const differing: string[] = [];
  let [i, j] = [0, 0];
  while (i < before.length && j < after.length) {
    if (before[i] === after[j]) [i, j] = [i + 1, j + 1];
    else differing.push(comparePaths(before[i], after[j]) < 0 ? before[i++] : after[j++]);
  }
  return differing.concat(before.slice(i), after.slice(j));
}
