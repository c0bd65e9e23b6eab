import { type Dirent, lstatSync, readdirSync, readFileSync, realpathSync, type Stats, statSync } from "node:fs";
import { DowseError, errnoOf, reasonOf, tryOr } from "../base/errors.ts";
import { comparePaths, nativePath, pathFromBytes, pathToBytes } from "../text/paths.ts";

export type EntryKind = Pick<Stats, "isFile" | "isDirectory" | "isSymbolicLink">;
export type DirectoryEntry = EntryKind & { readonly name: string };

/** A directory's entries in `comparePaths` order. */
export function readEntries(dir: string): DirectoryEntry[] {
  let entries = dir.isWellFormed() ? readdirSync(dir, { withFileTypes: true }) : undefined;
  // Strings are much the faster, but lose the bytes of a name that is not UTF-8.
  if (!entries || entries.some(({ name }) => name.includes("\ufffd"))) {
    const raw: Dirent<Buffer>[] = readdirSync(pathToBytes(dir), { withFileTypes: true, encoding: "buffer" });
    entries = raw.map((entry) => Object.assign(entry, { name: pathFromBytes(entry.name) }));
  }
  return entries.sort((a, b) => comparePaths(a.name, b.name));
}

export function realPath(path: string): string {
  return pathFromBytes(realpathSync.native(nativePath(path), "buffer"));
}

/** The real path of a directory that a user named. */
export function realDirectory(dir: string): string {
  try {
    const real = realPath(dir);
    if (statSync(nativePath(real)).isDirectory()) return real;
    throw new Error("not a directory");
  } catch (cause) {
    throw new DowseError("not-found", `cannot open the directory ${dir}: ${reasonOf(cause)}`, { cause });
  }
}

/** Whether a call failed because nothing is at its path any more. */
export function isGone(error: unknown): boolean {
  return errnoOf(error) === "ENOENT" || errnoOf(error) === "ENOTDIR";
}

/** What is at a path, without following a link. Throws if that cannot be found out. */
export function statsAt(path: string): Stats | undefined {
  try {
    return lstatSync(nativePath(path), { throwIfNoEntry: false });
  } catch (error) {
    if (isGone(error)) return undefined;
    throw error;
  }
}

/** A relative path's directory, which is "" at the top, and its name. */
export function splitPath(path: string): [dir: string, name: string] {
  const slash = path.lastIndexOf("/");
  return [path.slice(0, Math.max(slash, 0)), path.slice(slash + 1)];
}

export function joinPath(dir: string, name: string): string {
  return dir === "" ? name : `${dir}/${name}`;
}

/** Looks at files that rules come from. As in ripgrep, one that cannot be read counts as absent. */
export class RuleFiles {
  readonly #onConsult: ((path: string) => void) | undefined;

  /** `onConsult` hears of each path before it is looked at, whether or not it exists. */
  constructor(onConsult?: (path: string) => void) {
    this.#onConsult = onConsult;
  }

  stat(path: string): Stats | undefined {
    this.#onConsult?.(path);
    return tryOr(undefined, () => statSync(nativePath(path), { throwIfNoEntry: false }));
  }

  read(path: string): Buffer | undefined {
    // Reading a pipe or a device might never end.
    return this.stat(path)?.isFile() ? tryOr(undefined, () => readFileSync(nativePath(path))) : undefined;
  }
}
