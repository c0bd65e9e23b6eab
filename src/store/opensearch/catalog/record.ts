import { createHash } from "node:crypto";
import type { Omission } from "../../../model/page.ts";
import type { Ref, Totals } from "../../../model/repositories.ts";

/** A process compares its copy of the catalog with the cluster in this many buckets. */
export const BUCKETS = 1024;

/** Where a repository's rows are: in so many blobs of a pack of their own. */
export interface RowsAddress {
  readonly pack: string;
  readonly blobs: number;
}

/** What is published of a repository. Replacing it is what makes a commit visible. */
export interface Head {
  readonly rows: RowsAddress;
  /** The packs of words and text, by the name of what each was made from. */
  readonly packs: Readonly<Record<string, string>>;
  /** Differs when the same files would be indexed otherwise. */
  readonly recipe: string;
  /** Equal for heads of the same files, refs and commits. */
  readonly fingerprint: string;
  /** This and the fields below describe it while its rows are not loaded. */
  readonly refs: readonly Ref[];
  readonly totals: Totals;
  readonly languages: readonly string[];
  readonly omissions: readonly Omission[];
}

/** A document of the index `repositories`. Times are in milliseconds since 1970. */
export interface CatalogDocument<Info> {
  readonly tag: string;
  readonly bucket: number;
  /** Random numbers: one is drawn anew for each change that answers show, and one also when only a time or the lease changes. */
  readonly revision: number;
  readonly pulse: number;
  /** What the repository is. Absent once it is removed. The document stays, so that its epochs never start over. */
  readonly known?: Info;
  readonly head?: Head;
  /** Rises with every lease. All that is written under a lease carries its epoch. */
  readonly epoch: number;
  readonly lease?: { readonly token: string; readonly until: number; readonly since?: number };
  /** How many holders in a row have not ended their lease. */
  readonly deaths?: number;
  /** The last epoch that its holder ended itself. */
  readonly releasedEpoch?: number;
  /** When its last sync began. */
  readonly triedAt?: number;
  /** The last request of a webhook, and the token of the last one that a sync has served. */
  readonly wanted?: { readonly token: string; readonly at: number };
  readonly served?: string;
  /** Packs that queries may still be reading. An entry with none stands for what a failed sync may have left. */
  readonly retired?: readonly { readonly packs: readonly string[]; readonly at: number }[];
}

/** The id of a repository's document, and what its other documents are tagged with. Its own id may be too long. */
export const tagOf = (id: string): string => createHash("sha256").update(id).digest("hex").slice(0, 20);

export const bucketOf = (tag: string): number => Number.parseInt(tag.slice(0, 4), 16) % BUCKETS;

export const packsOf = (head: Head | undefined): string[] =>
  head ? [head.rows.pack, ...Object.values(head.packs)] : [];

/** Whether a request for a sync is still to be served. */
export const isWanted = ({ wanted, served }: CatalogDocument<unknown>): boolean => !!wanted && wanted.token !== served;
