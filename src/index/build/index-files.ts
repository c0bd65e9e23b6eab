import type { CallOptions } from "../../model/view.ts";
import { Pool } from "../../pool/pool.ts";
import type { Task } from "../../pool/task.ts";
import { DiskDirectory } from "../files/directory.ts";
import { storing } from "../files/storage-error.ts";
import { type FileContents, joinRuns } from "../row-table.ts";
import { HashIndex } from "../segment/hashes.ts";
import { readFiles } from "./read-files.ts";
import { BUILDER_BYTES, writeSegments } from "./segment-series.ts";

/** More work than this would keep the calling thread from other queries for too long. */
export const LOCAL_WORK_BYTES = 2 << 20;
/** The memory that all builders together may take. */
const ALL_BUILDERS_BYTES = 1024 << 20;
/** Less is not worth a thread's start, nor one more segment for every query to visit. */
const BYTES_PER_THREAD = 16 << 20;
const MIN_BATCH_BYTES = 1 << 20;
/** Opening and hashing a file takes as long as indexing this much text. */
const FILE_WEIGHT = 2048;
const PROGRESS_MS = 100;

/** Files below a root, and the size of each. */
export interface FileSet {
  readonly root: string;
  readonly paths: readonly string[];
  readonly sizes: readonly number[];
}

interface Job {
  readonly root: string;
  /** Each batch's paths, joined by NUL, which is many times cheaper to send than a list. */
  readonly batches: readonly string[];
  readonly known: readonly Uint32Array[];
  readonly directory: string;
  readonly budget: number;
  /** Shared by all threads: the next batch to take, and the files and bytes read. */
  readonly counters: BigInt64Array;
}
const [NEXT_BATCH, FILES_READ, BYTES_READ] = [0, 1, 2];

interface Share {
  readonly segments: string[];
  readonly batches: Map<number, FileContents>;
}

export const indexFilesTask: Task<Job, Share> = {
  name: "index files",
  run: ({ root, batches, known, directory, budget, counters }) =>
    storing(directory, () => {
      const count = (counter: number, more: number): number => Number(Atomics.add(counters, counter, BigInt(more)));
      const onRead = (files: number, bytes: number): number =>
        files ? count(FILES_READ, files) : count(BYTES_READ, bytes);
      const done = new Map<number, FileContents>();
      const segments = writeSegments(new DiskDirectory(directory), budget, (contents) => {
        const reading = { root, known: known.map((hashes) => new HashIndex(hashes)), contents, onRead };
        for (let batch = count(NEXT_BATCH, 1); batch < batches.length; batch = count(NEXT_BATCH, 1)) {
          done.set(batch, readFiles(batches[batch].split("\0"), reading));
        }
      });
      return { segments, batches: done };
    }),
};

/** How much work these files are, in bytes of text. */
export const weightOf = ({ sizes }: FileSet): number => sizes.reduce((sum, size) => sum + size + FILE_WEIGHT, 0);

/** Large batches first, as neighbours share their words, and small ones last, so that all threads end together. */
function batchesOf(files: FileSet, threads: number): string[] {
  const batches: string[] = [];
  for (let start = 0, end = 0, left = weightOf(files); start < files.paths.length; start = end) {
    const until = left - Math.max(MIN_BATCH_BYTES, left / (3 * threads));
    while (end < files.paths.length && left > until) left -= files.sizes[end++] + FILE_WEIGHT;
    batches.push(files.paths.slice(start, end).join("\0"));
  }
  return batches;
}

/** Runs `work` with threads of its own: queries do not wait for them, and their memory goes back when they end. */
export async function withBuilders<T>(work: (pool: Pool) => Promise<T>): Promise<T> {
  const pool = new Pool();
  return work(pool).finally(() => pool.close());
}

/** Reads files on all cores, and writes those of their contents that are not `known` to new segments in a directory. */
export function indexFiles(
  files: FileSet,
  known: readonly Uint32Array[],
  directory: string,
  { signal, onProgress }: CallOptions,
): Promise<{ segments: string[]; contents: FileContents }> {
  return withBuilders(async (pool) => {
    const threads = Math.min(pool.size, Math.ceil(weightOf(files) / BYTES_PER_THREAD));
    const budget = Math.min(BUILDER_BYTES, ALL_BUILDERS_BYTES / threads);
    const counters = new BigInt64Array(new SharedArrayBuffer(24));
    const job: Job = { root: files.root, batches: batchesOf(files, threads), known, directory, budget, counters };
    const [totalFiles, totalBytes] = [files.paths.length, files.sizes.reduce((sum, size) => sum + size, 0)];
    const report = (): void =>
      onProgress?.({
        files: Number(counters[FILES_READ]),
        totalFiles,
        bytes: Number(counters[BYTES_READ]),
        totalBytes,
      });
    const timer = setInterval(report, PROGRESS_MS);
    const running = pool.collect(indexFilesTask, Array(threads).fill(job), { signal, placeOf: () => "away" });
    const shares = await running.finally(() => clearInterval(timer));
    onProgress?.({ files: totalFiles, totalFiles, bytes: totalBytes, totalBytes });
    const batches = shares.flatMap((share) => [...share.batches]).sort(([a], [b]) => a - b);
    const runs = batches.map(([, source]) => ({ source, start: 0, end: source.kinds.length }));
    const unread = runs.flatMap(({ source }) => source.unread);
    return { segments: shares.flatMap((share) => share.segments), contents: joinRuns(runs, unread) };
  });
}
