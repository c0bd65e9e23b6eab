import { existsSync } from "node:fs";
import { win32 } from "node:path";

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
