import type { Scope } from "./store.ts";

/** A branch or a tag, as it was when its repository was last synced. */
export interface Ref {
  /** Without `refs/heads/` or `refs/tags/`. */
  readonly name: string;
  readonly kind: "branch" | "tag";
  readonly commit: string;
  readonly isDefault: boolean;
}

export interface Commit {
  readonly id: string;
  readonly author: string;
  readonly email: string;
  /** The author's, in milliseconds since 1970. */
  readonly date: number;
}

/** How much a repository holds. */
export interface Totals {
  /** Of all its branches and tags. */
  readonly rows: number;
  readonly bytes: number;
  readonly lines: number;
  /** Of its default branch. */
  readonly defaultRows: number;
  readonly defaultLines: number;
  /** The date of the latest commit that changed one of its files, or 0. */
  readonly changedAt: number;
}

/** A repository of a corpus, with the rows from `start` up to `end`. */
export interface Repository {
  /** It outlasts a rename, so access rules bind to it. */
  readonly id: string;
  /** `org/name`, or a directory's own name. */
  readonly name: string;
  readonly start: number;
  readonly end: number;
  /** What the paths of its rows have before the path within it: its name and a slash, or nothing if it is alone. */
  readonly lead: string;
  /** Set if its rows follow this directory as it changes. They then hold no commits, as each would outdate them. */
  readonly directory?: string;
  readonly isFork: boolean;
  readonly isArchived: boolean;
  /** Its host says that anybody may read it. */
  readonly isPublic?: boolean;
  /** The default branch first. None for a directory that is no git checkout. */
  readonly refs: readonly Ref[];
  /** Its page on its code host. */
  readonly url: string | undefined;
  /** Set if the corpus does not hold its rows, since they cannot answer the question that it was opened for. */
  readonly elsewhere?: Totals;
  /** The permanent link to a file there, or to a line of it. `path` is relative to the repository. */
  linkTo(commit: string, path: string, line?: number): string | undefined;
}

/** Which repository, refs and commit each row belongs to. Neighbouring rows have the same path where branches differ in a file. */
export interface RepositoryTable {
  /** In the order of their rows. Those that are not indexed come last, with none. */
  readonly repositories: readonly Repository[];
  /** The rows of all branches and tags. A corpus's own scope has only those of default branches. */
  readonly everyRef: Scope;
  repositoryOf(row: number): Repository;
  /** Those that have this row's content at its path, in the repository's order. Rows with the same ones share the list. */
  refsOf(row: number): readonly Ref[];
  /** The commit that gave the file its content. None outside git, or for a checkout's file that is not committed as it is. */
  lastCommitOf(row: number): Commit | undefined;
}

export const REPOSITORY_STATES = ["ok", "pending", "syncing", "failed", "unreachable"] as const;

export interface RepositoryInfo {
  readonly name: string;
  /** Its git URL or its directory. */
  readonly source: string;
  /** Its page on its code host. */
  readonly url?: string;
  /**
   * "pending": not synced yet. "syncing": its sync has run for over 2 seconds. "failed": it keeps its old results.
   * "unreachable": it is in no answer.
   */
  readonly state: (typeof REPOSITORY_STATES)[number];
  /** Why it may be stale: its own sync has failed, or its source's listing, or the list has a mistake. */
  readonly problem?: string;
  readonly isFork: boolean;
  readonly isArchived: boolean;
  /** The default branch first. */
  readonly refs: readonly Ref[];
  /** On its default branch. */
  readonly files: number;
  /** Of its last good sync, as an ISO 8601 time. */
  readonly syncedAt?: string;
  /** When the sync that is under way began. */
  readonly syncingSince?: string;
}

export type SyncFreshness = Pick<RepositoryInfo, "state" | "problem" | "syncedAt" | "syncingSince">;

/** Where git finds a repository's history: in a bare clone, or around a directory. */
export interface HistorySource {
  readonly kind: "clone" | "directory";
  readonly path: string;
}

/** How a server's syncing fares. */
export interface SyncState {
  readonly isRunning: boolean;
  /** As ISO 8601 times. */
  readonly lastAt?: string;
  readonly nextAt?: string;
  /** Those that still stand: of the list, of sources and of repositories. */
  readonly errors: readonly { readonly name: string; readonly reason: string }[];
}

export interface BlameCommit extends Omit<Commit, "date"> {
  /** An ISO 8601 time. */
  readonly date: string;
  readonly summary: string;
}

export interface BlameRange {
  readonly from: number;
  readonly to: number;
  /** None for lines that are not committed. */
  readonly commit: BlameCommit | null;
  /** The lines are older than the history that a shallow clone holds. `commit` is then null. */
  readonly isBeforeHistory?: boolean;
}
