import { createHash, randomInt } from "node:crypto";
import type { Omission } from "../../../model/page.ts";
import type { Ref, Totals } from "../../../model/repositories.ts";
import {
  among,
  type Cluster,
  type SearchRequestOptions,
  type SendOptions,
  search,
  searchAll,
} from "../connection/cluster.ts";

/** A process compares its copy of the catalog with the cluster in this many buckets. */
const BUCKETS = 1024;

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

/** How many records are written at a time. */
const WRITERS = 16;

/** A repository that is not removed. */
export interface ListedDocument<Info> extends CatalogDocument<Info> {
  readonly known: Info;
}

/** Gives the fields to replace. By giving the revision unchanged it says that only a time in `known` is new. */
export type DocumentUpdate<Info> = (record: CatalogDocument<Info>) => Partial<CatalogDocument<Info>> | undefined;

/** Without `withTimes`, when each was last synced, and its lease, may be out of date. */
interface CatalogOptions extends SendOptions {
  readonly withTimes?: boolean;
}

const MARKS = ["revision", "pulse"] as const;
type Mark = (typeof MARKS)[number];
type Sums = Record<Mark, number>;
type Summed = Record<Mark, { readonly value: number }>;
type Bucket<Info> = Sums & { readonly listed: ListedDocument<Info>[]; readonly unswept: CatalogDocument<Info>[] };

const emptyBucket = <Info>(): Bucket<Info> => ({ revision: 0, pulse: 0, listed: [], unswept: [] });
const randomMark = (): number => randomInt(1, 2 ** 31);
const sumOf = (mark: Mark) => ({ [mark]: { sum: { field: mark } } });
/** A replica that has not refreshed yet would make a commit vanish that the caller has already seen. */
const FROM_PRIMARY = { preference: "_primary_first" };

/**
 * The records of all repositories. A process keeps a copy, and compares the sum of its revisions with the cluster's: in
 * all, and if that differs, bucket by bucket. So it needs no clock, and misses no change that a replica showed late.
 */
export class ClusterCatalog<Info extends { readonly id: string }> {
  readonly cluster: Cluster;
  readonly #buckets = Array.from({ length: BUCKETS }, emptyBucket<Info>);
  readonly #sums: Sums = { revision: 0, pulse: 0 };
  #records: readonly ListedDocument<Info>[] = [];
  #known: readonly Info[] | undefined;
  #updating: Promise<unknown> = Promise.resolve();

  constructor(cluster: Cluster) {
    this.cluster = cluster;
  }

  /** With every change that was refreshed before the call. The same array until one of them changes. */
  async records({ withTimes, ...given }: CatalogOptions = {}): Promise<readonly ListedDocument<Info>[]> {
    if (!(await this.cluster.hasIndexes())) return this.#records;
    const [mark, options] = [withTimes ? "pulse" : "revision", { ...given, ...FROM_PRIMARY }] as const;
    const all = { size: 0, track_total_hits: false, aggs: sumOf(mark) };
    const { value } = (await search<never, Summed>(this.cluster, "repositories", all, options)).aggregations[mark];
    if (value === this.#sums[mark]) return this.#records;
    // One at a time, so that an older answer never overwrites a newer.
    const updating = this.#updating.then(() => (value === this.#sums[mark] ? undefined : this.#update(mark, options)));
    this.#updating = updating.catch(() => {});
    await updating;
    return this.#records;
  }

  /** The `known` of each of `records`. */
  async current(options: CatalogOptions = {}): Promise<readonly Info[]> {
    await this.records(options);
    this.#known ??= this.#records.map(({ known }) => known);
    return this.#known;
  }

  /** Those of the last `records` that were removed, and not yet swept for the last time. */
  get unswept(): CatalogDocument<Info>[] {
    return this.#buckets.flatMap(({ unswept }) => unswept);
  }

  /** Changes one record, unless `change` gives undefined, and gives it as it then is. See `Cluster.update`. */
  async change(
    tag: string,
    change: DocumentUpdate<Info>,
    options: SendOptions = {},
    refresh = true,
  ): Promise<CatalogDocument<Info>> {
    const blank: CatalogDocument<Info> = { tag, bucket: bucketOf(tag), revision: 0, pulse: 0, epoch: 0 };
    const apply = (record = blank): CatalogDocument<Info> | undefined => {
      const changes = change(record);
      if (!changes) return undefined;
      const isOfSweep = Object.keys(changes).every((key) => key === "retired");
      const isNews = "known" in changes || ("head" in changes && changes.head !== record.head);
      return {
        ...record,
        ...(isNews && { revision: randomMark() }),
        ...changes,
        ...(!isOfSweep && { pulse: randomMark() }),
      };
    };
    return (
      (await this.cluster.update("repositories", tag, apply, { retryAs: "writing", ...options, refresh })) ?? blank
    );
  }

  /** Changes many records, each by itself. */
  async changeAll(
    changes: Iterable<readonly [tag: string, DocumentUpdate<Info>]>,
    options: SendOptions = {},
  ): Promise<void> {
    const waiting = [...changes];
    if (waiting.length === 0) return;
    const write = async (): Promise<void> => {
      for (let next = waiting.pop(); next; next = waiting.pop()) await this.change(next[0], next[1], options, false);
    };
    await Promise.all(Array.from({ length: WRITERS }, write));
    await this.cluster.refresh("repositories", options);
  }

  /** Adds a record for each repository that has none. */
  adopt(repositories: readonly Info[], options: SendOptions = {}): Promise<void> {
    return this.changeAll(
      repositories.map((known) => [tagOf(known.id), (record) => (record.known ? undefined : { known })]),
      options,
    );
  }

  async #update(mark: Mark, options: SearchRequestOptions): Promise<void> {
    type ByBucket = { buckets: { buckets: (Summed & { key: number })[] } };
    const aggs = { buckets: { terms: { field: "bucket", size: BUCKETS }, aggs: sumOf(mark) } };
    const { aggregations } = await search<never, ByBucket>(this.cluster, "repositories", { size: 0, aggs }, options);
    const sums = new Map(aggregations.buckets.buckets.map((bucket) => [bucket.key, bucket[mark].value]));
    const stale = [...this.#buckets.keys()].filter((bucket) => this.#buckets[bucket][mark] !== (sums.get(bucket) ?? 0));
    if (stale.length === 0) return;
    const fresh = new Map(stale.map((bucket) => [bucket, emptyBucket<Info>()]));
    const old = new Map(stale.flatMap((bucket) => this.#buckets[bucket].listed.map((record) => [record.tag, record])));
    const body = { query: among("bucket", stale), sort: ["tag"] };
    type Hit = { _source: CatalogDocument<Info> };
    for await (const hits of searchAll<Hit>(this.cluster, "repositories", body, options)) {
      for (const { _source: record } of hits) {
        const [bucket, last] = [fresh.get(record.bucket) as Bucket<Info>, old.get(record.tag)];
        for (const name of MARKS) bucket[name] += record[name];
        if (record.known) bucket.listed.push(last?.pulse === record.pulse ? last : (record as ListedDocument<Info>));
        else if (record.retired?.length) bucket.unswept.push(record);
      }
    }
    for (const [number, bucket] of fresh) this.#buckets[number] = bucket;
    for (const name of MARKS) this.#sums[name] = this.#buckets.reduce((sum, bucket) => sum + bucket[name], 0);
    this.#records = ([] as ListedDocument<Info>[]).concat(...this.#buckets.map(({ listed }) => listed));
    this.#known = undefined;
  }
}
