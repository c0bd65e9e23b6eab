import type { Omission } from "./page.ts";

/** A file's stamp is four numbers: size, mtime, ctime and inode. Times are in milliseconds. */
export const STAMP_WIDTH = 4;

/**
 * The files of a directory tree at one moment: those that ripgrep searches by default, and whatever else git tracks.
 * Paths are relative to the root, with `/`, and every list is in `comparePaths` order.
 */
export interface Listing {
  readonly paths: readonly string[];
  /** A stamp per path. Its ctime is NaN when it was taken too soon after a write to rule out a second, unseen one. */
  readonly stamps: Float64Array;
  /** Per path, 1 when ripgrep's default walk passes it over and it is listed only because git tracks it. */
  readonly trackedOnly: Uint8Array;
  /** The directories that ripgrep's default walk enters. The root is "". */
  readonly directories: readonly string[];
  /** The entries of those directories that it passes over: hidden, ignored, links. */
  readonly skipped: readonly string[];
  /** What could not be listed, such as a directory that may not be read. */
  readonly omissions: readonly Omission[];
}
