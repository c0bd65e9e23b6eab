import type { Audience } from "../base/remedy.ts";
import type { Listing } from "./listing.ts";
import type { NamedRows } from "./repositories.ts";
import type { Scope, Snapshot } from "./store.ts";

/** One directory of an indexed tree, as one query sees it. */
export interface Corpus {
  readonly snapshot: Snapshot;
  /** Its `paths` are the snapshot's rows. */
  readonly listing: Listing;
  /** The tree's real, absolute path. */
  readonly root: string;
  /** What the paths in scope start with: "" for the root, or a directory and a slash. */
  readonly prefix: string;
  /** The rows below `prefix`. */
  readonly scope: Scope;
  /** Set when the view is of all named repositories. Its `root` and `prefix` are then empty. */
  readonly named?: NamedRows;
  /** Set when answers put the repository's name before a path although the view is of one directory. */
  readonly showsName?: true;
  /** Says so if repositories that may answer the question are not held, as there are too many. */
  readonly cut?: string;
  /** What the files define. Those of `rows` that have no outline yet are parsed first. */
  outlines(rows?: Uint32Array): Promise<Outlines>;
}

/** A file's outline is stored as one more text, in the form of `syntax/outline-text.ts`, and is searched as any other. */
export interface Outlines {
  /** It has the view's rows. One without an outline has no lines. */
  readonly snapshot: Snapshot;
  /** Per row, 1 if its language has definitions but it has no outline yet. Undefined if there is no such row. */
  readonly pending: Uint8Array | undefined;
}

/** How far indexing has come. */
export interface Progress {
  /** Unless text is being indexed: before that repositories are fetched, and counted as `files`; after it files are parsed, and perhaps sent to a cluster. */
  readonly phase?: "fetching" | "definitions" | "storing";
  readonly files: number;
  readonly totalFiles: number;
  readonly bytes: number;
  readonly totalBytes: number;
}

/** What every call to the engine takes. */
export interface CallOptions {
  readonly signal?: AbortSignal;
  /** Called now and then while the call has to index. */
  readonly onProgress?: (progress: Progress) => void;
  /** Called with what a user should be told besides the answer, such as that a damaged index is being rebuilt. */
  readonly onNotice?: (message: string) => void;
  /** @internal Hears, in place of `onNotice`, what the call is waiting for. */
  readonly onBlocked?: (message: string) => void;
  /** @internal Hears of each ignore file of a tree that has no effect. It is no notice, as a server must not show its path. */
  readonly onIgnoreFile?: (problem: { readonly path: string; readonly reason: string }) => void;
  /** Whose terms notices use for their advice. Default: those of the command line. */
  readonly audience?: Audience;
}
