import { buffer } from "node:stream/consumers";
import { DowseError, errnoOf, reasonOf } from "../../model/errors.ts";
import { comparePaths, pathFromBytes } from "../../text/paths.ts";
import { realPath } from "../entries.ts";
import { gistOf, lacksObjects, streamGit } from "../git/run.ts";
import { gitDirOf } from "../rules/git-files.ts";
import { RuleFiles } from "../rules/ignore-file.ts";
import { PolledFiles } from "./stamps.ts";

/** What git tracks in a work tree and its submodules. */
export interface Tracked {
  /** In `comparePaths` order. */
  readonly paths: readonly string[];
  /** Why git could not say. */
  readonly failure?: string;
  /** The answer holds until one of these changes. */
  readonly sources: PolledFiles;
}

const TIMEOUT_MS = 60_000;
/** Git writes tree objects as it expands a sparse index. With this and `--sparse` it lists what is not checked out as `DIR/`. */
const KEEP_SPARSE = [["sparse.expectFilesOutsideOfPatterns", "true"]] as const;

/** Nothing is tracked unless `root` is the top of a work tree. */
export async function readTracked(root: string): Promise<Tracked> {
  const sources = new PolledFiles();
  const gitDir = consultIndexes(new RuleFiles((path) => sources.add(path)), root, new Set());
  if (!gitDir) return { paths: [], sources };
  try {
    const paths = splitPaths(await listFiles(gitDir, root)).filter((path) => !path.endsWith("/"));
    return { paths: paths.sort(comparePaths), sources };
  } catch (error) {
    const why = errnoOf(Object(error).cause) === "ENOENT" ? "git is not installed" : reasonOf(error);
    return { paths: [], failure: `hidden and ignored files that git tracks are left out: ${why}`, sources };
  }
}

/** Looks at the index of a work tree and those of its submodules. Gives its git directory, if it has an index. */
function consultIndexes(files: RuleFiles, dir: string, seen: Set<string>): string | undefined {
  const gitDir = gitDirOf(new RuleFiles(), dir);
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

async function listFiles(gitDir: string, root: string): Promise<Buffer> {
  const explain = (said: string): DowseError =>
    new DowseError("storage", lacksObjects(said) ? "the repository lacks some of its objects" : gistOf(said));
  const run = { workTree: root, signal: AbortSignal.timeout(TIMEOUT_MS), config: KEEP_SPARSE, explain };
  const list = (...flags: string[]): Promise<Buffer> =>
    buffer(streamGit(gitDir, ["ls-files", "-z", "--recurse-submodules", ...flags], run));
  return list("--sparse").catch((error: unknown) => {
    // The flag came with git 2.35.
    if (reasonOf(error).includes("unknown option")) return list();
    throw error;
  });
}

function splitPaths(output: Buffer): string[] {
  const paths = output.toString().split("\0").slice(0, -1);
  if (!paths.some((path) => path.includes("\ufffd"))) return paths;
  const raw = output.toString("latin1").split("\0");
  return paths.map((path, i) => (path.includes("\ufffd") ? pathFromBytes(Buffer.from(raw[i], "latin1")) : path));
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
