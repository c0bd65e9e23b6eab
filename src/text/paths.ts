// A file name is bytes, not always UTF-8. In a path string, a byte that is not UTF-8 stands as the lone surrogate
// U+DC00 plus its value, which no valid name decodes to.
import { isUtf8 } from "node:buffer";
import { fileURLToPath } from "node:url";
import { countWhile } from "./binary-search.ts";

const SLASH = 0x2f;
const ESCAPE = 0xdc00;

export function pathFromBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return bytes.toString("latin1").replace(/[\x80-\xff]+/g, (run, start: number) => {
    let text = "";
    for (let at = start; at < start + run.length; ) {
      const length = [2, 3, 4].find((count) => bytes[at] >= 0xc2 && isUtf8(bytes.subarray(at, at + count)));
      text += length ? bytes.toString("utf8", at, at + length) : String.fromCharCode(ESCAPE + bytes[at]);
      at += length ?? 1;
    }
    return text;
  });
}

export function pathToBytes(path: string): Buffer {
  if (path.isWellFormed()) return Buffer.from(path);
  const pieces = path.split(/(\p{Surrogate})/u);
  return Buffer.concat(
    pieces.map((piece, i) => (i % 2 ? Buffer.of(piece.charCodeAt(0) - ESCAPE) : Buffer.from(piece))),
  );
}

/** A path as `node:fs` must be given it. */
export function nativePath(path: string): string | Buffer {
  return path.isWellFormed() ? path : pathToBytes(path);
}

export const filenameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

/** Whether a path is another or lies below it. Everything lies below "". */
export const isWithin = (inner: string, outer: string): boolean =>
  outer === "" || inner === outer || inner.startsWith(`${outer}/`);

/** Whether a path is one of these names, or lies below one. */
export const isBelowAny = (path: string, names: ReadonlySet<string>): boolean =>
  names.has(path) || (path.includes("/") && isBelowAny(path.slice(0, path.lastIndexOf("/")), names));

/** The order of ripgrep's `--sort path`: by component, and components by their bytes. */
export function comparePaths(a: string, b: string): number {
  const shorter = Math.min(a.length, b.length);
  for (let i = 0; i < shorter; i++) {
    const [x, y] = [a.charCodeAt(i), b.charCodeAt(i)];
    if (x === y) continue;
    if (x === SLASH || y === SLASH) return x === SLASH ? -1 : 1;
    if (x < 0x80 || y < 0x80) return x - y;
    // Beyond ASCII, UTF-16 units do not sort as bytes do.
    const [first, second] = [a, b].map((path) => pathToBytes(path.replaceAll("/", "\0")));
    return Buffer.compare(first, second);
  }
  return a.length - b.length;
}

const countBefore = (paths: readonly string[], path: string): number =>
  countWhile(paths.length, (i) => comparePaths(paths[i], path) < 0);

/** Where a path and all that is below it lie in a sorted list. The empty path is the root. */
export function rangeOfPath(paths: readonly string[], path: string): { start: number; end: number } {
  if (path === "") return { start: 0, end: paths.length };
  const start = countBefore(paths, path);
  const below = `${path}/`;
  const count = countWhile(
    paths.length - start,
    (i) => paths[start + i] === path || paths[start + i].startsWith(below),
  );
  return { start, end: start + count };
}

/** A path's position in a sorted list, or -1. */
export function indexOfPath(paths: readonly string[], path: string): number {
  const index = countBefore(paths, path);
  return paths[index] === path ? index : -1;
}

/** Undefined for a URI that names no file of this machine: one of another scheme, or of another host. */
export function pathOfFileUri(uri: string): string | undefined {
  try {
    return fileURLToPath(uri);
  } catch {
    return undefined;
  }
}
