import { randomInt } from "node:crypto";
import type { Cluster, SendOptions } from "../connection/cluster.ts";
import { among, search, searchAll } from "../connection/searching.ts";
import { BUCKETS, bucketOf, type RepositoryRecord, tagOf } from "./record.ts";

/** How many records are written at a time. */
const WRITERS = 16;

/** A repository that is not removed. */
export interface Listed<Known> extends RepositoryRecord<Known> {
  readonly known: Known;
}

export type Change<Known> = (record: RepositoryRecord<Known>) => Partial<RepositoryRecord<Known>> | undefined;

const SUM = { sum: { sum: { field: "revision" } } };
type Summed = { readonly sum: { readonly value: number } };

/**
 * The records of all repositories. A process keeps a copy, and compares the sum of its revisions with the cluster's: in
 * all, and if that differs, bucket by bucket. So it needs no clock, and misses no change that a replica showed late.
 */
export class ClusterCatalog<Known extends { readonly id: string }> {
  readonly cluster: Cluster;
  readonly #buckets = Array.from({ length: BUCKETS }, () => ({ sum: 0, listed: [] as Listed<Known>[] }));
  #sum = 0;
  #records: readonly Listed<Known>[] = [];
  #known: readonly Known[] = [];
  #updating: Promise<unknown> = Promise.resolve();

  constructor(cluster: Cluster) {
    this.cluster = cluster;
  }

  /** With every change that was refreshed before the call. The same array until one of them changes. */
  async records(options: SendOptions = {}): Promise<readonly Listed<Known>[]> {
    const all = { size: 0, track_total_hits: false, aggs: SUM };
    const { sum } = (await search<never, Summed>(this.cluster, "repositories", all, options)).aggregations;
    if (sum.value === this.#sum) return this.#records;
    // One at a time, so that an older answer never overwrites a newer.
    const updating = this.#updating.then(() => (sum.value === this.#sum ? undefined : this.#update(options)));
    this.#updating = updating.catch(() => {});
    await updating;
    return this.#records;
  }

  /** What the repositories of `records` are. */
  async current(options: SendOptions = {}): Promise<readonly Known[]> {
    await this.records(options);
    return this.#known;
  }

  /** Changes one record, unless `change` gives undefined, and gives it as it then is. See `Cluster.update`. */
  async change(
    tag: string,
    change: Change<Known>,
    options: SendOptions = {},
    refresh = true,
  ): Promise<RepositoryRecord<Known>> {
    const blank: RepositoryRecord<Known> = { tag, bucket: bucketOf(tag), revision: 0, epoch: 0 };
    const apply = (record = blank): RepositoryRecord<Known> | undefined => {
      const changes = change(record);
      if (!changes) return undefined;
      const isNews = Object.keys(changes).some((key) => !["lease", "epoch", "retired"].includes(key));
      return { ...record, ...changes, revision: isNews ? randomInt(1, 2 ** 31) : record.revision };
    };
    return (
      (await this.cluster.update("repositories", tag, apply, { patience: "writing", ...options, refresh })) ?? blank
    );
  }

  /** Changes many records, each by itself. */
  async changeAll(changes: Iterable<readonly [id: string, Change<Known>]>, options: SendOptions = {}): Promise<void> {
    const waiting = [...changes];
    if (waiting.length === 0) return;
    const write = async (): Promise<void> => {
      for (let next = waiting.pop(); next; next = waiting.pop())
        await this.change(tagOf(next[0]), next[1], options, false);
    };
    await Promise.all(Array.from({ length: WRITERS }, write));
    await this.cluster.refresh("repositories", options);
  }

  /** Adds those that it lacks. */
  adopt(repositories: readonly Known[], options: SendOptions = {}): Promise<void> {
    return this.changeAll(
      repositories.map((known) => [known.id, (record) => (record.known ? undefined : { known })]),
      options,
    );
  }

  async #update(options: SendOptions): Promise<void> {
    type ByBucket = { buckets: { buckets: (Summed & { key: number })[] } };
    const aggs = { buckets: { terms: { field: "bucket", size: BUCKETS }, aggs: SUM } };
    const { aggregations } = await search<never, ByBucket>(this.cluster, "repositories", { size: 0, aggs }, options);
    const sums = new Map(aggregations.buckets.buckets.map(({ key, sum }) => [key, sum.value]));
    const stale = [...this.#buckets.keys()].filter((bucket) => this.#buckets[bucket].sum !== (sums.get(bucket) ?? 0));
    if (stale.length === 0) return;
    const fresh = new Map(stale.map((bucket) => [bucket, { sum: 0, listed: [] as Listed<Known>[] }]));
    const body = { query: among("bucket", stale), sort: ["tag"] };
    type Hit = { _source: RepositoryRecord<Known> };
    for await (const hits of searchAll<Hit>(this.cluster, "repositories", body, options)) {
      for (const { _source: record } of hits) {
        const bucket = fresh.get(record.bucket) as { sum: number; listed: Listed<Known>[] };
        bucket.sum += record.revision;
        if (record.known) bucket.listed.push({ ...record, known: record.known });
      }
    }
    for (const [number, bucket] of fresh) this.#buckets[number] = bucket;
    this.#sum = this.#buckets.reduce((sum, bucket) => sum + bucket.sum, 0);
    this.#records = this.#buckets.flatMap(({ listed }) => listed);
    this.#known = this.#records.map(({ known }) => known);
  }
}
