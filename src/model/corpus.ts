import type { Audience } from "../base/errors.ts";
import type { Listing } from "./listing.ts";
import type { HistorySource, Repository, RepositoryTable, SyncFreshness, SyncState } from "./repositories.ts";
import type { Scope, Snapshot } from "./store.ts";

/**
 * What one question is answered from: some repositories, and one unchanging table of their files. A directory is a corpus
 * of one repository.
 */
export interface Corpus extends RepositoryTable {
  readonly snapshot: Snapshot;
  /** Its `paths` are the snapshot's rows. */
  readonly listing: Listing;
  /** The rows to search. */
  readonly scope: Scope;
  /** The real, absolute directory that holds the rows' files. Empty if only their stored text can be read. */
  readonly root: string;
  /** What answers leave off the paths of all rows in scope: nothing, or a directory and a slash. */
  readonly prefix: string;
  /** Whether answers put a repository's name before a path, so that a question may do the same. */
  readonly showsNames: boolean;
  /** Says so if repositories that may answer the question are not held, as there are too many. */
  readonly cut?: string;
  historyOf(repository: Repository): HistorySource;
  /** How fresh each repository is. `errors` may name any repository, whoever reads. Undefined if nothing is synced. */
  syncStatus(options: CallOptions): Promise<CorpusSyncStatus | undefined>;
  /** What the files define. Those of `rows` that have no outline yet are parsed first. */
  outlines(rows?: Uint32Array): Promise<Outlines>;
}

/** A corpus whose files stay open until it is released. */
export interface HeldCorpus extends Corpus {
  release(): void;
}

export interface CorpusSyncStatus {
  freshnessOf(repository: Repository): SyncFreshness;
  readonly errors: SyncState["errors"];
}

/** A file's outline is stored as one more text, in the form of `syntax/outline-text.ts`, and is searched as any other. */
export interface Outlines {
  /** It has the corpus's rows. One without an outline has no lines. */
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
