import type { ClusterSettings } from "../model/cluster.ts";
import type { CallOptions, Corpus } from "../model/corpus.ts";
import type { RepositoryRecord } from "./repositories/catalog.ts";
import type { SyncStatus } from "./repositories/sync-status.ts";

/** A directory that is served by itself, as a repository of this name. */
export interface GivenDirectory {
  readonly name: string;
  /** The indexed tree that holds it, and its path there: "" or a directory and a slash. */
  readonly root: string;
  readonly prefix: string;
}

/** What is served: these directories, or the named repositories if there are none. Plain data, for any thread. */
export interface ServeConfig {
  readonly home: string;
  readonly cluster?: ClusterSettings;
  readonly directories: readonly GivenDirectory[];
}

/** What access rules know of a repository. */
export interface Identity {
  readonly id: string;
  readonly name: string;
  readonly isPublic: boolean;
  readonly isGivenDirectory: boolean;
}

export interface ServedRepository extends Identity {
  /** What the paths of its rows start with. */
  readonly lead: string;
  /** Where git finds its history: in a bare clone, or around a directory. */
  readonly place: { readonly kind: "clone" | "directory"; readonly path: string };
  /** Set for a named repository. */
  readonly known?: RepositoryRecord;
}

export interface ServedView extends Corpus {
  /** With those that have no rows, as they were never synced. */
  readonly repositories: readonly ServedRepository[];
  /** Set for named repositories. It tells of them all, whoever reads. */
  syncStatus?(options: CallOptions): Promise<SyncStatus>;
  release(): void;
}
