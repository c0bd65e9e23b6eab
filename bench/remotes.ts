// Bare repositories made from the tree.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { devNull } from "node:os";
import { join } from "node:path";
import type { Workbench } from "./workbench.ts";

const MAX_REPOSITORIES = 1000;
export const GIT_ENV = { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };

function git(gitDir: string, args: readonly string[], input?: string | Buffer): string {
  const env = { ...process.env, ...GIT_ENV };
  return execFileSync("git", ["--git-dir", gitDir, ...args], { input, env, encoding: "utf8", maxBuffer: 2 ** 31 });
}

/** Makes a commit of `changes`, which are lines for `git fast-import`. */
export function commit(gitDir: string, branch: string, changes: readonly (string | Buffer)[], isOnMain: boolean): void {
  const head = `commit refs/heads/${branch}\ncommitter Bench <bench@example.com> now\ndata 0\n${isOnMain ? "from refs/heads/main^0\n" : ""}`;
  const input = Buffer.concat([head, ...changes].map((piece) => Buffer.from(piece)));
  git(gitDir, ["fast-import", "--quiet", "--date-format=now"], input);
}

export const init = (gitDir: string): string => git(gitDir, ["init", "--quiet", "--bare", "--template=", "-b", "main"]);

/** Makes one repository of the whole tree, and gives the change that adds each file. */
export function makeWhole({ tree }: Workbench, gitDir: string): string[] {
  init(gitDir);
  git(gitDir, ["-c", "core.looseCompression=1", "-C", tree, "--work-tree", tree, "add", "--force", "--all"]);
  const files = git(gitDir, ["ls-files", "--stage"]).split("\n").slice(0, -1);
  const changes = files.map((line) => line.replace(/^(\d+ \w+) 0\t(.*)/, "M $1 $2\n"));
  commit(gitDir, "main", changes, false);
  git(gitDir, ["repack", "-adq", "--window=0"]);
  return changes;
}

/** Neighbouring files go together, as a project's do. The repositories borrow their objects from the whole one. */
export function deal(bench: Workbench, whole: string, changes: readonly string[]): string[] {
  const count = Math.min(MAX_REPOSITORIES, changes.length);
  const boundOf = (i: number): number => Math.floor((i * changes.length) / count);
  return Array.from({ length: count }, (_, i) => {
    const gitDir = join(bench.scratch, `part${i}.git`);
    init(gitDir);
    writeFileSync(join(gitDir, "objects/info/alternates"), join(whole, "objects"));
    commit(gitDir, "main", changes.slice(boundOf(i), boundOf(i + 1)), false);
    return gitDir;
  });
}
