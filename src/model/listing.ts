import type { Omission } from "./page.ts";

/** A file's stamp is four numbers: size, mtime, ctime and inode. Times are in milliseconds. */
export const STAMP_WIDTH = 4;

/**
 * The files of a directory tree at one moment: those that are neither hidden nor ignored, and whatever else git tracks.
 * It also says how ripgrep's default walk differs from that, so that `grep` can answer from it.
 * Paths are relative to the root, with `/`, and every list is in `comparePaths` order.
 */
export interface Listing {
  readonly paths: readonly string[];
  /** A stamp per path. Its ctime is NaN when it was taken too soon after a write to rule out a second, unseen one. */
  readonly stamps: Float64Array;
  /** Per path, 1 when ripgrep's default walk passes it over. Most such files are listed only because git tracks them. */
  readonly skippedByWalk: Uint8Array;
  /** The directories that are listed and that ripgrep's default walk enters. The root is "". */
  readonly directories: readonly string[];
  /** The entries of those directories that it passes over: hidden, ignored, links. */
  readonly skipped: readonly string[];
  /** The entries of those directories that it takes, though they are not listed: git ignores them, or they are git's own. */
  readonly unlisted: readonly string[];
  /** The files, and the omissions, that git ignores and an `.ignore` file brings back. No server shows them. */
  readonly localOnly: readonly string[];
  /** What could not be listed, such as a directory that may not be read. */
  readonly omissions: readonly Omission[];
}

/** For rows that no walk of a directory gave. */
export const NOT_WALKED = { directories: [], skipped: [], unlisted: [] } as const satisfies Partial<Listing>;
