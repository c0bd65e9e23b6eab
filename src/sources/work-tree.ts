import { dirname, resolve } from "node:path";

import { realDirectory, realPath } from "./entries.ts";
import { gitDirOf, sharedDirOf } from "./rules/git-files.ts";
import { RuleFiles } from "./rules/ignore-file.ts";
import { FileSelector } from "./walk.ts";

export interface WorkTree {
  readonly root: string;
  /** The git directory that all work trees of the repository share. */
  readonly commonDir: string;
}

/** The innermost git work tree around a directory, by real paths. */
export function findWorkTree(dir: string): WorkTree | undefined {
  const files = new RuleFiles();
  for (let root = realDirectory(dir); ; root = dirname(root)) {
    const gitDir = gitDirOf(files, root);
    if (gitDir) return { root, commonDir: realPath(sharedDirOf(files, gitDir) ?? gitDir) };
    if (root === dirname(root)) return undefined;
  }
}

/** Whether the files that ripgrep would search in a directory exceed this size. Stops as soon as they do. */
export function holdsMoreThan(dir: string, bytes: number): boolean {
  const files = new RuleFiles();
  let total = 0;
  for (const path of new FileSelector({ cwd: dir }).walk("", () => {})) {
    total += files.stat(resolve(dir, path))?.size ?? 0;
    if (total > bytes) return true;
  }
  return false;
}
