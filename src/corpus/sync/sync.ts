// What a sync takes and gives, whichever store it writes to.

import { DowseError, isDamage } from "../../base/errors.ts";
import type { Environment } from "../../base/platform.ts";
import type { CallOptions } from "../../model/corpus.ts";
import type { Ref } from "../../model/repositories.ts";
import type { FetchOptions } from "../../sources/git/clone.ts";
import type { RepositoryRecord } from "../repositories/catalog.ts";

export const DEFAULT_JOBS = 4;
export const DEFAULT_TIMEOUT_MS = 30 * 60_000;
/** A remote that has sent nothing for this long counts as stalled, and other work goes on without it. */
export const STALL_MS = 2000;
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

/** For the sync of one repository. Each callback says that the sync is now only waiting, so that another may begin. */
export interface RepositorySyncOptions extends SyncOptions {
  /** A webhook or a change on disk has asked for it. It is published without waiting for others. */
  readonly isUrgent?: boolean;
  /** Its remote sends nothing. */
  readonly onStall?: () => void;
  /** It is fetched, and waits to be published with others. */
  readonly onQueued?: () => void;
}

export interface SyncedRepository {
  readonly record: RepositoryRecord;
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

/** Why the sync of one repository failed. */
export type SyncFailure = Pick<RepositoryRecord, "problem" | "awaitsListing">;

/** New commits were fetched, but must not be published yet. */
export class UnconfirmedCommits extends DowseError {
  constructor() {
    super(
      "remote",
      "its new commits wait for a listing, as its host has not confirmed that it is the same repository with the same visibility",
    );
  }
}

/** Why one repository or source failed. An error that concerns them all is thrown again. */
export function failureOf(error: unknown, signal: AbortSignal | undefined): SyncFailure & { readonly problem: string } {
  signal?.throwIfAborted();
  if (!(error instanceof DowseError) || isDamage(error)) throw error;
  return { problem: error.message, awaitsListing: error instanceof UnconfirmedCommits || undefined };
}

/** A repository's record once a sync has ended, well or not. */
export const afterSync = (
  record: RepositoryRecord,
  { problem, awaitsListing }: SyncFailure = {},
): RepositoryRecord => ({
  ...record,
  problem,
  awaitsListing,
  syncedAt: problem ? record.syncedAt : Date.now(),
});

export function resultOf(
  { record: { name, problem }, isChanged }: SyncedRepository,
  before: RepositoryRecord | undefined,
): SyncResult {
  return {
    name,
    outcome: problem ? "failed" : !before?.syncedAt ? "added" : isChanged ? "updated" : "unchanged",
    ...(problem && { reason: problem }),
    ...(before && before.name !== name && { renamedFrom: before.name }),
  };
}

/** Brings a clone up to its remote, and gives its refs. */
export type Fetcher = (
  repository: RepositoryRecord,
  gitDir: string,
  options: RepositorySyncOptions & Pick<FetchOptions, "unless">,
) => Promise<readonly Ref[]>;

/** How many jobs of one host may go on after releasing their slots. Each may be a git process that hangs. */
const MAX_RELEASED = 128;

interface Host {
  readonly waiting: Set<() => void>;
  released: number;
}

/**
 * Runs a few jobs at a time, taking the hosts in turn. A job that only waits, as for a remote that has stalled, releases its
 * slot and goes on, so that it holds up no other.
 */
export class SyncQueue {
  readonly #hosts = new Map<string, Host>();
  #freeSlots: number;

  constructor(slots = DEFAULT_JOBS) {
    this.#freeSlots = slots;
  }

  async run<T>(url: string, job: (release: () => void) => Promise<T>): Promise<T> {
    const name = hostOf(url);
    const host = this.#hosts.get(name) ?? { waiting: new Set(), released: 0 };
    this.#hosts.set(name, host);
    await new Promise<void>((start) => {
      host.waiting.add(start);
      this.#fill();
    });
    let hasSlot = true;
    const release = (): void => {
      if (!hasSlot) return;
      hasSlot = false;
      host.released++;
      this.#freeSlots++;
      this.#fill();
    };
    try {
      return await job(release);
    } finally {
      if (hasSlot) this.#freeSlots++;
      else host.released--;
      hasSlot = false;
      this.#fill();
    }
  }

  #fill(): void {
    for (const [name, host] of this.#hosts) {
      if (this.#freeSlots === 0) return;
      const [start] = host.waiting;
      if (!start || host.released >= MAX_RELEASED) continue;
      host.waiting.delete(start);
      this.#freeSlots--;
      // Moved to the end, where this loop meets it again.
      this.#hosts.delete(name);
      this.#hosts.set(name, host);
      start();
    }
  }
}

/** All paths count as one host. */
const hostOf = (url: string): string => /^(?:\w+:\/\/[^/]*|[^/]+:)/.exec(url)?.[0] ?? "";
