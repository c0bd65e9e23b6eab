// Several threads fill segments of their own from one list of batches, each taking the next when it is free.

import { Pool } from "../../base/pool/pool.ts";
import type { Task } from "../../base/pool/task.ts";
import type { CallOptions } from "../../model/corpus.ts";
import { DiskDirectory, storing } from "../files/directory.ts";
import { BUILDER_BYTES, type ContentSink, writeSegments } from "./segment-series.ts";

/** More work than this would keep the calling thread from other queries for too long. */
export const LOCAL_WORK_BYTES = 2 << 20;
/** The memory that all builders together may take. */
const ALL_BUILDERS_BYTES = 1024 << 20;
const MIN_BATCH_BYTES = 1 << 20;
/** A batch's hashes and kinds are kept as objects until it ends, so this bounds their memory. */
const MAX_BATCH_BYTES = 256 << 20;
const PROGRESS_MS = 100;

/** Counts what a builder has worked through. */
export type OnRead = (files: number, bytes: number) => void;

/** Makes what one thread does with each batch, given what all batches have in common. */
export type Builder<Common, Batch, Result> = (
  common: Common,
  contents: ContentSink,
  onRead: OnRead,
) => (batch: Batch) => Result | Promise<Result>;

interface BuildJob<Common, Batch> {
  readonly common: Common;
  readonly batches: readonly Batch[];
  readonly directory: string;
  readonly budget: number;
  /** Shared by all threads: the next batch to take, and the files and bytes read. */
  readonly counters: BigInt64Array;
}
const [NEXT_BATCH, FILES_READ, BYTES_READ] = [0, 1, 2];

interface ThreadOutput<Result> {
  readonly segments: string[];
  readonly results: Map<number, Result>;
}

export type BuildTask<Common, Batch, Result> = Task<BuildJob<Common, Batch>, ThreadOutput<Result>>;

export function buildTask<Common, Batch, Result>(
  name: string,
  builder: Builder<Common, Batch, Result>,
): BuildTask<Common, Batch, Result> {
  const run = async ({
    common,
    batches,
    directory,
    budget,
    counters,
  }: BuildJob<Common, Batch>): Promise<ThreadOutput<Result>> => {
    const count = (counter: number, more: number): number => Number(Atomics.add(counters, counter, BigInt(more)));
    const onRead: OnRead = (files, bytes) => {
      if (files > 0) count(FILES_READ, files);
      if (bytes > 0) count(BYTES_READ, bytes);
    };
    const results = new Map<number, Result>();
    const segments = await writeSegments(new DiskDirectory(directory), budget, async (contents) => {
      const build = builder(common, contents, onRead);
      for (let batch = count(NEXT_BATCH, 1); batch < batches.length; batch = count(NEXT_BATCH, 1)) {
        results.set(batch, await build(batches[batch]));
      }
    });
    return { segments, results };
  };
  return { name, run: (job) => storing(job.directory, () => run(job)) };
}

/** Runs `work` with threads of its own: queries do not wait for them, and their memory goes back when they end. */
export async function withBuilders<T>(work: (pool: Pool) => Promise<T>): Promise<T> {
  const pool = new Pool();
  return work(pool).finally(() => pool.close());
}

export interface BuildWork<Common, Batch> {
  readonly common: Common;
  /** The size of each item. */
  readonly sizes: readonly number[];
  /** What an item costs besides its bytes, in bytes. */
  readonly itemWeight: number;
  /** Less is not worth a thread's start, nor one more segment for every query to visit. */
  readonly bytesPerThread: number;
  /** The share of a thread's memory that is left for its segment. Default: all. */
  readonly segmentShare?: number;
  batchOf(start: number, end: number): Batch;
}

export interface BuildOptions extends CallOptions {
  /** Leaves half of the cores to queries. */
  readonly isBackground?: boolean;
}

/** Large batches first, as neighbours share their words, and small ones last, so that all threads end together. */
function batchesOf<Batch>(
  { sizes, itemWeight, batchOf }: BuildWork<unknown, Batch>,
  weight: number,
  threads: number,
): Batch[] {
  const batches: Batch[] = [];
  for (let start = 0, end = 0, left = weight; start < sizes.length; start = end) {
    const until = left - Math.min(Math.max(MIN_BATCH_BYTES, left / (3 * threads)), MAX_BATCH_BYTES);
    while (end < sizes.length && left > until) left -= sizes[end++] + itemWeight;
    batches.push(batchOf(start, end));
  }
  return batches;
}

/** Does the work on all cores. Gives the names of the new segments in `directory`, and the batches' results in order. */
export function buildOnAllCores<Common, Batch, Result>(
  task: BuildTask<Common, Batch, Result>,
  work: BuildWork<Common, Batch>,
  directory: string,
  { signal, onProgress, isBackground }: BuildOptions,
): Promise<{ segments: string[]; results: Result[] }> {
  return withBuilders(async (pool) => {
    const [totalFiles, totalBytes] = [work.sizes.length, work.sizes.reduce((sum, size) => sum + size, 0)];
    const weight = totalBytes + totalFiles * work.itemWeight;
    const threads = Math.min(
      isBackground ? Math.ceil(pool.size / 2) : pool.size,
      Math.ceil(weight / work.bytesPerThread),
    );
    const budget = Math.min(BUILDER_BYTES, ALL_BUILDERS_BYTES / threads) * (work.segmentShare ?? 1);
    const counters = new BigInt64Array(new SharedArrayBuffer(24));
    const job = { common: work.common, batches: batchesOf(work, weight, threads), directory, budget, counters };
    const report = (files: number, bytes: number): void => onProgress?.({ files, totalFiles, bytes, totalBytes });
    const timer = setInterval(() => report(Number(counters[FILES_READ]), Number(counters[BYTES_READ])), PROGRESS_MS);
    const running = pool.collect(task, Array(threads).fill(job), { signal, placeOf: () => "away" });
    const shares = await running.finally(() => clearInterval(timer));
    report(totalFiles, totalBytes);
    const results = shares.flatMap((share) => [...share.results]).sort(([a], [b]) => a - b);
    return { segments: shares.flatMap((share) => share.segments), results: results.map(([, result]) => result) };
  });
}
