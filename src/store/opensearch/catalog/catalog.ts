import { randomInt } from "node:crypto";
import type { Cluster, SendOptions } from "../connection/cluster.ts";
import { among, type SearchRequestOptions, search, searchAll } from "../connection/searching.ts";
import { BUCKETS, bucketOf, type CatalogDocument, tagOf } from "./record.ts";

/** How many records are written at a time. */
const WRITERS = 16;

/** A repository that is not removed. */
export interface ListedDocument<Info> extends CatalogDocument<Info> {
  readonly known: Info;
}

/** Gives the fields to replace. By giving the revision unchanged it says that only a time in `known` is new. */
export type DocumentUpdate<Info> = (record: CatalogDocument<Info>) => Partial<CatalogDocument<Info>> | undefined;

/** Without `withTimes`, when each was last synced, and its lease, may be out of date. */
export interface CatalogOptions extends SendOptions {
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
      (await this.cluster.update("repositories", tag, apply, { patience: "writing", ...options, refresh })) ?? blank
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
