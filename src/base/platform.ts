// What differs between operating systems: separators, inodes, files that are held open, and the search for programs.
import { type BigIntStats, existsSync, statSync } from "node:fs";
import { delimiter, posix, resolve, win32 } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { errnoOf } from "./errors.ts";

type Paths = typeof posix;

/** A default import would add the bundler's code for interoperation to the thin client. */
const native: Paths = process.platform === "win32" ? win32 : posix;

/** Paths within a tree have forward slashes on every platform: in the index, in globs and in answers. */
export const withSlashes = (path: string, { sep }: Paths = native): string => path.replaceAll(sep, "/");

/** The way from a directory to a path. It is absolute if they lie on different drives. */
export const pathFrom = (dir: string, path: string, paths: Paths = native): string =>
  withSlashes(paths.relative(dir, path), paths);

/** A path from a directory that it is or lies in. Undefined for any other. */
export function pathInside(dir: string, path: string, paths: Paths = native): string | undefined {
  const way = pathFrom(dir, path, paths);
  return paths.isAbsolute(way) || `${way}/`.startsWith("../") ? undefined : way;
}

/** An absolute path as a URL holds it, before escaping: `/C:/src` for a drive, and `//host/share` for a share. */
export const urlPathOf = (path: string, paths: Paths = native): string =>
  withSlashes(path, paths).replace(/^(?!\/)/, "/");

/** Equal for two names of one file. It takes big integers, since the numbers of NTFS, among others, outgrow a double. */
export const inodeOf = ({ dev, ino }: BigIntStats): string => `${dev}:${ino}`;

/** With the rounded number too, which is what a listing keeps. */
export const identityOf = (stats: BigIntStats) => ({ ino: Number(stats.ino), inode: inodeOf(stats) });

// Windows refuses to replace a file while another process has it open, as readers, editors and virus scanners briefly do.
// A file that is deleted while it is open stays listed there, and refuses everything until it is closed.

const PAUSES_MS = [5, 10, 20, 40, 80, 160, 320, 640, 1280];

export const mayBeHeld = (error: unknown, platform = process.platform): boolean =>
  platform === "win32" && ["EPERM", "EACCES", "EBUSY"].includes(errnoOf(error) ?? "");

/** Repeats a rename until nobody holds its files, for up to 2.5 seconds. graceful-fs does so only by patching all of `fs`. */
export async function onceReleased(rename: () => unknown, platform = process.platform): Promise<void> {
  for (let attempt = 0; ; attempt++) {
    try {
      await rename();
      return;
    } catch (error) {
      if (attempt === PAUSES_MS.length || !mayBeHeld(error, platform)) throw error;
    }
    await sleep(PAUSES_MS[attempt]);
  }
}

export type Environment = Readonly<Record<string, string | undefined>>;

/**
 * What to give `spawn` for a program's name. Windows looks in the working directory before PATH, as the `which` package
 * does, so a searched tree could bring its own git.exe.
 */
export function programPath(name: string, env: Environment): string {
  return process.platform === "win32" ? windowsProgramPath(name, env, existsSync) : name;
}

export function windowsProgramPath(name: string, env: Environment, exists: (path: string) => boolean): string {
  if (win32.basename(name) !== name) return name;
  const [, list = ""] = Object.entries(env).find(([variable]) => variable.toUpperCase() === "PATH") ?? [];
  const folders = list.replaceAll('"', "").split(";").filter(win32.isAbsolute);
  const files = win32.extname(name) ? [name, `${name}.exe`] : [`${name}.com`, `${name}.exe`];
  const paths = folders.flatMap((folder) => files.map((file) => win32.join(folder, file)));
  // Nothing lies below Node's own executable, so `spawn` fails there as for any missing program.
  return paths.find(exists) ?? win32.join(process.execPath, name);
}

/** The absolute path of the git that `PATH` leads to. It is the same inside a hook or an alias as outside. */
export function findGit(env: Environment, cwd = "."): string | undefined {
  if (process.platform === "win32") return programPath("git", env);
  const dirs = (env.PATH ?? "/usr/bin:/bin").split(delimiter);
  // git puts its own directory of programs, which holds a copy of it, before its children's path.
  while (dirs.length > 1 && dirs[0] === env.GIT_EXEC_PATH) dirs.shift();
  for (const dir of env.GIT_EXEC_PATH ? [...dirs, env.GIT_EXEC_PATH] : dirs) {
    try {
      const path = dir.startsWith("/") ? `${dir}/git` : resolve(cwd, dir, "git");
      const stats = statSync(path, { throwIfNoEntry: false });
      if (stats?.isFile() && stats.mode & 0o111) return path;
    } catch {
      // A shell passes over such a directory too.
    }
  }
  return undefined;
}
