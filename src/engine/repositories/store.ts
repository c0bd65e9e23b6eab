import type { Documents } from "../../model/documents.ts";
import type { Purpose } from "../../model/need.ts";
import type { CallOptions } from "../../model/view.ts";
import type { IndexStatus } from "../status.ts";
import type { HeldView } from "../trees/tree.ts";
import type { Known } from "./catalog.ts";
import type { Selector } from "./survey.ts";
import type { SyncOptions, SyncResult } from "./sync.ts";

export interface ViewOptions extends CallOptions, Purpose {
  /** Ends the reads of this view alone, and no work that the next view would need too. Default: `signal`. */
  readonly querySignal?: AbortSignal;
  /** The view's catalog is to tell when each was last synced, which a store may otherwise let lag. */
  readonly withTimes?: boolean;
  /** Lets a store pass over those that the caller will hide. It hides nothing itself. */
  readonly mayRead?: (repository: Known) => boolean;
}

export interface NamedHeldView extends HeldView {
  /** Without the unreachable ones, of which a view has nothing. */
  readonly catalog: readonly Known[];
}

/** Where the named repositories are kept: in the embedded index, or in a cluster. */
export interface NamedStore {
  /** Where it is, for messages, unless that is DOWSE_HOME. */
  readonly place?: string;
  /** Their list is one of these. */
  readonly documents: Documents;
  catalog(options: CallOptions): Promise<readonly Known[]>;
  /** As their last sync left them, whichever process ran it. The caller must release it. */
  view(options: ViewOptions): Promise<NamedHeldView>;
  /** `select` is asked once no other process can change which repositories there are. */
  sync(select: Selector, options: SyncOptions): Promise<SyncResult[]>;
  /** Gives the names of those that went. Directories are the user's, and stay. */
  forget(isUnwanted: (known: Known) => boolean, options: CallOptions): Promise<string[]>;
  status(options: CallOptions): Promise<IndexStatus>;
  /** Where this machine has its clone, if it has one. */
  cloneOf(repository: Known): string;
  /** Set if other machines may sync them too. */
  readonly sharing?: Sharing;
  close(): Promise<void>;
}

export const noRepositoriesIn = ({ place }: NamedStore): string =>
  `there are no named repositories${place ? ` in ${place}` : ""}; add one with \`dowse repo add\``;

export interface ShareOptions extends SyncOptions {
  /** Once it is aborted no more repositories are begun. */
  readonly finishing?: AbortSignal;
  /** Called if there is any to sync. */
  readonly onStart?: () => void;
}

export interface Round {
  readonly results: SyncResult[];
  /** All that no later sync has cured, on any machine. */
  readonly errors: readonly { readonly name: string; readonly reason: string }[];
}

export interface Sharing {
  /** Syncs some of the repositories that are this machine's to sync now. It is to be called every few seconds. */
  syncShare(everyMs: number, options: ShareOptions): Promise<Round>;
  /** Asks whoever syncs these to do it soon. */
  want(repositories: readonly Known[]): Promise<void>;
}
