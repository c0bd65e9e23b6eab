import { DowseError } from "../../base/errors.ts";
import type { CallOptions } from "../../model/corpus.ts";
import type { Environment } from "../../sources/git/run.ts";
import type { RepositoryRecord } from "./catalog.ts";

export const DEFAULT_JOBS = 4;
export const DEFAULT_TIMEOUT_MS = 30 * 60_000;
/** A timer cannot wait for 25 days. */
const MAX_TIMEOUT_MS = 24 * 86_400_000;

export interface SyncOptions extends CallOptions {
  /** Removes the repositories that are unreachable. */
  readonly prune?: boolean;
  /** How many are fetched at a time, besides those that have stalled. Default: 4. */
  readonly jobs?: number;
  /** The time limit for fetching one. Default: 30 minutes. */
  readonly timeoutMs?: number;
  /** Indexes them anew, even if they have not changed. */
  readonly rebuild?: boolean;
  /** False returns once text is searchable. A cluster shows a commit only with its definitions. */
  readonly definitions?: boolean;
  /** Where tokens and git's settings come from. Default: this process's environment. */
  readonly env?: Environment;
}

/** For the sync of one repository. Each callback tells that it only waits now, so that another may begin. */
export interface RepositorySyncOptions extends SyncOptions {
  /** A webhook or a change on disk has asked for it. It is published without waiting for others. */
  readonly isUrgent?: boolean;
  /** Its remote sends nothing. */
  readonly onStall?: () => void;
  /** It is fetched, and waits to be published with others. */
  readonly onQueued?: () => void;
}

export interface Synced {
  readonly known: RepositoryRecord;
  readonly isChanged: boolean;
}

export function checkSyncOptions({ jobs = DEFAULT_JOBS, timeoutMs = 1 }: SyncOptions): void {
  if (!Number.isInteger(jobs) || jobs < 1)
    throw new DowseError("bad-argument", `jobs must be a whole number from 1, not ${jobs}`);
  if (!(timeoutMs > 0 && timeoutMs <= MAX_TIMEOUT_MS))
    throw new DowseError("bad-argument", `timeout must be above 0 and at most 24 days, not ${timeoutMs / 1000} s`);
}

/** How one repository fared, or one source that could not be listed. */
export interface SyncResult {
  readonly name: string;
  readonly outcome: "added" | "updated" | "unchanged" | "failed" | "unreachable" | "removed";
  /** Why it failed, and keeps its old results, or why it is unreachable, and in no answer. */
  readonly reason?: string;
  readonly renamedFrom?: string;
}

/** What is known of a repository once a sync has ended, well or with a problem. */
export const afterSync = (known: RepositoryRecord, problem: string | undefined): RepositoryRecord => ({
  ...known,
  problem,
  syncedAt: problem ? known.syncedAt : Date.now(),
});

export function resultOf(
  { known: { name, problem }, isChanged }: Synced,
  before: RepositoryRecord | undefined,
): SyncResult {
  return {
    name,
    outcome: problem ? "failed" : !before?.syncedAt ? "added" : isChanged ? "updated" : "unchanged",
    ...(problem && { reason: problem }),
    ...(before && before.name !== name && { renamedFrom: before.name }),
  };
}
