import type { CallOptions, HeldCorpus } from "../../model/corpus.ts";
import type { Documents } from "../../model/documents.ts";
import type { Repository } from "../../model/repositories.ts";
import type { Purpose } from "../../model/repository-filter.ts";
import type { IndexStatus } from "../status.ts";
import type { RepositoryRecord } from "./catalog.ts";
import type { Entry } from "./entries.ts";
import type { Fetcher } from "./fetching.ts";
import type { RepositorySyncOptions, Synced } from "./sync.ts";

export interface ViewOptions extends CallOptions, Purpose {
  /** Ends the reads of this corpus alone, and no work that the next corpus would need too. Default: `signal`. */
  readonly querySignal?: AbortSignal;
  /** Lets a store pass over those that the caller will hide. It hides nothing itself. */
  readonly mayRead?: (repository: Repository) => boolean;
}

/** What a store knows of a corpus. It has nothing of the unreachable repositories. */
export type NamedRows = Omit<HeldCorpus, "root" | "prefix" | "showsNames" | "historyOf" | "syncStatus"> & {
  readonly catalog: readonly RepositoryRecord[];
};

/** What the catalog is to hold, by id. It has all that it had. */
export interface Revision {
  readonly catalog: ReadonlyMap<string, RepositoryRecord>;
}

export interface Activity {
  /** Of the sync that is under way. */
  readonly startedAt?: number;
  /** Of a request that no indexer has taken up. */
  readonly requestedAt?: number;
}

/**
 * Where the named repositories are kept: in the embedded index, or in a cluster. While it waits for a remote, a process
 * holds only the lock of that one source or repository.
 */
export interface NamedStore {
  /** Where it is, for messages, unless that is DOWSE_HOME. */
  readonly place?: string;
  /** Their list is one of these. */
  readonly documents: Documents;
  readonly schedule: Schedule;
  /** Where this machine keeps the pages of listings, to ask for them conditionally. */
  readonly listingCache: string;
  catalog(options: CallOptions): Promise<readonly RepositoryRecord[]>;
  /** As their last sync left them, whichever process ran it. The caller must release it. */
  view(options: ViewOptions): Promise<HeldCorpus>;
  /** Runs `list` once no other process is listing this source, so that an older listing never follows a newer. */
  listing<T>(key: string, options: CallOptions, list: (signal: AbortSignal | undefined) => Promise<T>): Promise<T>;
  /** Changes which repositories there are. `decide` is asked once no other process can, and must not wait for a remote. */
  revise<T extends Revision>(
    decide: (catalog: readonly RepositoryRecord[]) => Promise<T>,
    options: CallOptions,
  ): Promise<T>;
  /** Fetches and publishes one repository. Undefined if it is being synced already, or is gone or unreachable. */
  sync(id: string, fetch: Fetcher, options: RepositorySyncOptions): Promise<Synced | undefined>;
  /** What all processes are doing about each repository. */
  activity(options: CallOptions): Promise<(repository: RepositoryRecord) => Activity | undefined>;
  /** Set if all share one index. It makes that anew from the clones. */
  rebuild?(options: CallOptions): Promise<void>;
  /** What follows syncs: it deletes leftovers, and finds any definitions that are missing. */
  tidy(options: CallOptions & { readonly definitions?: boolean }): Promise<void>;
  /** Gives the names of those that went. Directories are the user's, and stay. */
  forget(isUnwanted: (known: RepositoryRecord) => boolean, options: CallOptions): Promise<string[]>;
  status(options: CallOptions): Promise<IndexStatus>;
  /** Where this machine has its clone, if it has one. */
  cloneOf(repository: RepositoryRecord): string;
  close(): Promise<void>;
}

export const noRepositoriesIn = ({ place }: NamedStore): string =>
  `there are no named repositories${place ? ` in ${place}` : ""}; add one with \`dowse repo add\``;

export interface Due {
  readonly known: RepositoryRecord;
  /** A webhook or a change on disk has asked for it. */
  readonly isUrgent: boolean;
}

/** Which repositories a server or an indexer is to sync. A cluster's indexers share one. With `everyMs` 0 only requests count. */
export interface Schedule {
  /** When all are next due, if they are due together. */
  readonly nextAt?: number;
  /** False for a path that another machine may have. */
  isHere(entry: Entry): boolean;
  /** This process's share of what is due. */
  due(everyMs: number, options: CallOptions): Promise<Due[]>;
  /** As the store's, if the repository is still due. */
  sync(
    known: RepositoryRecord,
    everyMs: number,
    fetch: Fetcher,
    options: RepositorySyncOptions,
  ): Promise<Synced | undefined>;
  /** Makes these urgent. */
  want(repositories: readonly RepositoryRecord[]): Promise<void>;
  /** Makes these due. */
  expire(repositories: readonly RepositoryRecord[]): Promise<void>;
  /** Tidies the store when it is time. It is to be called every few seconds. */
  upkeep(everyMs: number, options: CallOptions): Promise<void>;
}
