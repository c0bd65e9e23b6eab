import { DowseError } from "../../base/errors.ts";
import type { CallOptions, HeldCorpus } from "../../model/corpus.ts";
import type { Documents } from "../../model/documents.ts";
import type { Repository } from "../../model/repositories.ts";
import type { LazyRepositoryFilter } from "../../model/repository-filter.ts";
import type { IndexStatus } from "../status.ts";
import type { Fetcher, RepositorySyncOptions, SyncedRepository } from "../sync/sync.ts";
import type { RepositoryRecord } from "./catalog.ts";
import { LIST, readList } from "./list.ts";
import type { ListEntry } from "./list-entries.ts";

export interface CorpusOptions extends CallOptions {
  /** Default: any repository. */
  readonly repositoryFilter?: LazyRepositoryFilter;
  /** Ends the reads of this corpus alone, and no work that the next corpus would need too. Default: `signal`. */
  readonly querySignal?: AbortSignal;
  /** Lets a store pass over those that the caller will hide. It hides nothing itself. */
  readonly mayRead?: (repository: Repository) => boolean;
}

/** The parts of a corpus that a store supplies. Unreachable repositories are left out. */
export type NamedRows = Omit<HeldCorpus, "root" | "prefix" | "showsNames" | "historyOf" | "syncStatus"> & {
  readonly catalog: readonly RepositoryRecord[];
};

/** What the catalog is to hold, by id. No repository may be missing from it: only `forget` removes one. */
export interface CatalogRevision {
  readonly catalog: ReadonlyMap<string, RepositoryRecord>;
}

export interface SyncActivity {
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
  /** The list of repositories is one of these. */
  readonly documents: Documents;
  readonly schedule: SyncSchedule;
  /** Where this machine keeps the pages of listings, to ask for them conditionally. */
  readonly listingCache: string;
  catalog(options: CallOptions): Promise<readonly RepositoryRecord[]>;
  /** As their last sync left them, whichever process ran it. The caller must release it. */
  open(options: CorpusOptions): Promise<HeldCorpus>;
  /** Runs `list` once no other process is listing this source, so that an older listing never follows a newer. */
  listing<T>(key: string, options: CallOptions, list: (signal: AbortSignal | undefined) => Promise<T>): Promise<T>;
  /** Changes which repositories there are. `decide` runs under the catalog's lock, and must not wait for a remote. */
  revise<T extends CatalogRevision>(
    decide: (catalog: readonly RepositoryRecord[]) => Promise<T>,
    options: CallOptions,
  ): Promise<T>;
  /** Fetches and publishes one repository. Undefined if it is being synced already, or is gone or unreachable. */
  sync(id: string, fetch: Fetcher, options: RepositorySyncOptions): Promise<SyncedRepository | undefined>;
  /** What all processes are doing about each repository. */
  activity(options: CallOptions): Promise<(repository: RepositoryRecord) => SyncActivity | undefined>;
  /** Builds the index anew from the clones. Only a store with one index for all repositories has it. */
  rebuild?(options: CallOptions): Promise<void>;
  /** What follows syncs: it deletes leftovers, and finds any definitions that are missing. */
  tidy(options: CallOptions & { readonly definitions?: boolean }): Promise<void>;
  /** Removes repositories, and gives their names. A directory's own files are the user's, and stay. */
  forget(isUnwanted: (record: RepositoryRecord) => boolean, options: CallOptions): Promise<string[]>;
  status(options: CallOptions): Promise<IndexStatus>;
  /** Where this machine has its clone, if it has one. */
  cloneOf(repository: RepositoryRecord): string;
  close(): Promise<void>;
}

export const noRepositoriesIn = ({ place }: NamedStore): string =>
  `there are no named repositories${place ? ` in ${place}` : ""}; add one with \`dowse repo add\``;

export interface DueRepository {
  readonly record: RepositoryRecord;
  /** A webhook or a change on disk has asked for it. */
  readonly isUrgent: boolean;
}

/** Which repositories a server or an indexer is to sync. A cluster's indexers share one. With `everyMs` 0 only requests count. */
export interface SyncSchedule {
  /** When all are next due, if they are due together. */
  readonly nextAt?: number;
  /** False for a path that another machine may have. */
  isHere(entry: ListEntry): boolean;
  /** The due repositories that this process is to sync. */
  due(everyMs: number, options: CallOptions): Promise<DueRepository[]>;
  /** Does what `NamedStore.sync` does, if the repository is still due. */
  sync(
    record: RepositoryRecord,
    everyMs: number,
    fetch: Fetcher,
    options: RepositorySyncOptions,
  ): Promise<SyncedRepository | undefined>;
  /** Makes these urgent. */
  want(repositories: readonly RepositoryRecord[]): Promise<void>;
  /** Makes these due. */
  expire(repositories: readonly RepositoryRecord[]): Promise<void>;
  /** Tidies the store when it is time. It is to be called every few seconds. */
  upkeep(everyMs: number, options: CallOptions): Promise<void>;
}

export async function requiredList(store: NamedStore, hasRepositories: boolean): Promise<readonly ListEntry[]> {
  const entries = await readList(store.documents);
  if (entries) return entries;
  const lost = `${store.documents.placeOf(LIST)} is missing; restore it`;
  throw new DowseError("not-found", hasRepositories ? lost : noRepositoriesIn(store));
}
