// Paths within a tree have forward slashes on every platform: in the index, in globs and in answers.
import native, { type PlatformPath } from "node:path";

export const withSlashes = (path: string, { sep }: PlatformPath = native): string => path.replaceAll(sep, "/");

/** The way from a directory to a path. It is absolute if they lie on different drives. */
export const pathFrom = (dir: string, path: string, paths = native): string =>
  withSlashes(paths.relative(dir, path), paths);

/** A path from a directory that it is or lies in. Undefined for any other. */
export function pathInside(dir: string, path: string, paths = native): string | undefined {
  const way = pathFrom(dir, path, paths);
  return paths.isAbsolute(way) || `${way}/`.startsWith("../") ? undefined : way;
}

/** An absolute path as a URL holds it, before escaping: `/C:/src` for a drive, and `//host/share` for a share. */
export const urlPathOf = (path: string, paths = native): string => withSlashes(path, paths).replace(/^(?!\/)/, "/");
