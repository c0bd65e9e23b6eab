// Where a work tree is, and where git keeps its files, found without running git.
import { homedir } from "node:os";
import { dirname, resolve } from "node:path";
import { pathFromBytes } from "../text/paths.ts";
import { RuleFiles, realDirectory, realPath } from "./entries.ts";

export function firstLine(files: RuleFiles, path: string): string | undefined {
  const bytes = files.read(path);
  return bytes && pathFromBytes(bytes).split(/\r?\n/, 1)[0];
}

/** What the `.git` file of a linked work tree or a submodule points at, as it is written there. */
export function gitLinkOf(files: RuleFiles, dir: string): string | undefined {
  return firstLine(files, `${dir}/.git`)?.match(/^gitdir: (.+)/)?.[1];
}

/** The git directory of the work tree whose top is `dir`, if it is one. */
export function gitDirOf(dir: string, files = new RuleFiles()): string | undefined {
  const gitDir = resolve(dir, gitLinkOf(files, dir) ?? ".git");
  return files.stat(`${gitDir}/HEAD`) && gitDir;
}

/** The directory that a linked work tree's git directory shares with the repository's other work trees. */
export function sharedDirOf(files: RuleFiles, gitDir: string): string | undefined {
  const shared = firstLine(files, `${gitDir}/commondir`);
  return shared && files.stat(resolve(gitDir, shared)) ? resolve(gitDir, shared) : undefined;
}

/** The user's own ignore file. Like ripgrep, this takes the first `excludesFile` in any section, and follows no includes. */
export function globalExcludesPath(files: RuleFiles, cwd: string): string {
  const { GIT_CONFIG_GLOBAL, GIT_CONFIG_SYSTEM, XDG_CONFIG_HOME } = process.env;
  const home = homedir();
  const settings = `${XDG_CONFIG_HOME || `${home}/.config`}/git`;
  const userConfigs = [GIT_CONFIG_GLOBAL, `${home}/.gitconfig`, `${settings}/config`];
  for (const config of [...userConfigs, GIT_CONFIG_SYSTEM || "/etc/gitconfig"]) {
    const text = config && files.read(resolve(cwd, config))?.toString();
    const path = text?.match(/^[ \t]*excludesfile\s*=\s*"?\s*(\S+?)\s*"?\s*$/im)?.[1];
    if (path) return resolve(cwd, path.split("~").join(home));
  }
  return resolve(cwd, settings, "ignore");
}

export interface WorkTree {
  readonly root: string;
  readonly gitDir: string;
  /** The git directory that all work trees of the repository share. */
  readonly commonDir: string;
}

/** The work tree whose top is `root`. It is not checked that there is one. */
export function workTreeAt(root: string, files: RuleFiles): WorkTree {
  const gitDir = resolve(root, gitLinkOf(files, root) ?? ".git");
  return { root, gitDir, commonDir: sharedDirOf(files, gitDir) ?? gitDir };
}

/** The innermost git work tree around a directory. Its `root` and `commonDir` are real paths. */
export function findWorkTree(dir: string): WorkTree | undefined {
  const files = new RuleFiles();
  for (let root = realDirectory(dir); ; root = dirname(root)) {
    const gitDir = gitDirOf(root, files);
    if (gitDir) return { root, gitDir, commonDir: realPath(sharedDirOf(files, gitDir) ?? gitDir) };
    if (root === dirname(root)) return undefined;
  }
}
