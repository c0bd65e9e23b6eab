import type { SyncState } from "../../model/repositories.ts";
import type { Known } from "../repositories/catalog.ts";
import type { SyncResult } from "../repositories/sync.ts";

export type OnState = (state: SyncState, results: readonly SyncResult[]) => void;

/** When the named repositories are synced. */
export interface Routine {
  /** Has these synced soon. */
  request(repositories: readonly Known[]): void;
  /** Begins no more syncs, and returns once the one under way has ended. */
  finish(): Promise<void>;
}

export const ALL_REPOSITORIES = "all repositories";
