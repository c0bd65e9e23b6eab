import { existsSync, statSync } from "node:fs";
import { delimiter, resolve, win32 } from "node:path";

type Environment = Readonly<Record<string, string | undefined>>;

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
