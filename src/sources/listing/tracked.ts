import { execFile } from "node:child_process";
import { dirname } from "node:path";
import { promisify } from "node:util";
import { errnoOf, reasonOf } from "../../model/errors.ts";
import { programPath } from "../../platform/programs.ts";
import { comparePaths, pathFromBytes } from "../../text/paths.ts";
import { realPath } from "../entries.ts";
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
/** Variables that point git at some repository, as they do inside a hook. */
const REPOSITORY_VARIABLE = /^GIT_(?!CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_|VALUE_)|EXEC_PATH)/;

/** Nothing is tracked unless `root` is the top of a work tree. */
export async function readTracked(root: string): Promise<Tracked> {
  const sources = new PolledFiles();
  if (!consultIndexes(new RuleFiles((path) => sources.add(path)), root, new Set())) return { paths: [], sources };
  try {
    return { paths: splitPaths(await listFiles(root)).sort(comparePaths), sources };
  } catch (error) {
    return { paths: [], failure: `hidden and ignored files that git tracks are left out: ${explain(error)}`, sources };
  }
}

/** Looks at the index of a work tree and those of its submodules. Tells whether it has one. */
function consultIndexes(files: RuleFiles, dir: string, seen: Set<string>): boolean {
  const gitDir = gitDirOf(new RuleFiles(), dir);
  files.stat(`${dir}/.git`);
  const index = files.stat(`${gitDir ?? `${dir}/.git`}/index`);
  if (!gitDir || !index || seen.has(realPath(gitDir))) return false;
  seen.add(realPath(gitDir));
  const modules = files.read(`${dir}/.gitmodules`)?.toString() ?? "";
  // The configuration says which submodules are active.
  if (modules) files.stat(`${gitDir}/config`);
  for (const [, path] of modules.matchAll(/^[ \t]*path[ \t]*=[ \t]*"?([^"\r\n]+)/gm)) {
    consultIndexes(files, `${dir}/${path.trimEnd()}`, seen);
  }
  return true;
}

async function listFiles(root: string): Promise<Buffer> {
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !REPOSITORY_VARIABLE.test(name))),
    GIT_TERMINAL_PROMPT: "0",
    GIT_OPTIONAL_LOCKS: "0",
    GIT_NO_LAZY_FETCH: "1",
    // If this repository is broken, git is not to answer for one around it.
    GIT_CEILING_DIRECTORIES: dirname(root),
  };
  // A repository's own configuration could name any program as its file system monitor.
  const args = ["-c", "core.fsmonitor=false", "ls-files", "-z", "--recurse-submodules"];
  const options = { cwd: root, env, encoding: "buffer", maxBuffer: Infinity, timeout: TIMEOUT_MS } as const;
  return (await promisify(execFile)(programPath("git", env), args, { ...options, windowsHide: true })).stdout;
}

function splitPaths(output: Buffer): string[] {
  const paths = output.toString().split("\0").slice(0, -1);
  if (!paths.some((path) => path.includes("\ufffd"))) return paths;
  const raw = output.toString("latin1").split("\0");
  return paths.map((path, i) => (path.includes("\ufffd") ? pathFromBytes(Buffer.from(raw[i], "latin1")) : path));
}

function explain(error: unknown): string {
  if (errnoOf(error) === "ENOENT") return "git is not installed";
  const said = error instanceof Error && "stderr" in error ? String(error.stderr).trim() : "";
  return (said || reasonOf(error)).split("\n", 1)[0];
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
