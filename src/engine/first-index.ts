import { setTimeout } from "node:timers/promises";
import type { CallOptions, Progress } from "../model/corpus.ts";
import type { Dowse } from "./dowse.ts";

/** A small project is indexed sooner, and its first question gets an answer instead of a report. */
export const INDEXING_TIMEOUT_MS = 2000;

/** Indexes a directory in the background, for a caller who must not wait for that. */
export class FirstIndex {
  /** Settles when text is searchable, or cannot be made so. A question then meets the same failure, and tells of it. */
  readonly done: Promise<void>;
  isDone = false;
  #progress: Progress | undefined;

  constructor(dowse: Dowse, dir: string, options: Omit<CallOptions, "signal"> = {}) {
    const onProgress = (progress: Progress): void => {
      this.#progress = progress;
      options.onProgress?.(progress);
    };
    const finish = (): void => {
      this.isDone = true;
    };
    this.done = dowse.prepare({ ...options, dir, onProgress }).then(finish, finish);
  }

  /** Nothing if the index is ready, or is after a short wait. Otherwise how far it has come, as a sentence. */
  async delay(): Promise<string | undefined> {
    if (!this.isDone) await Promise.race([this.done, setTimeout(INDEXING_TIMEOUT_MS, undefined, { ref: false })]);
    return this.isDone ? undefined : delayOf(this.#progress);
  }
}

export const percentOf = ({ bytes, totalBytes }: Progress): number =>
  Math.min(99, Math.floor((100 * bytes) / Math.max(1, totalBytes)));

export function delayOf(progress: Progress | undefined): string {
  const state = progress ? `${percentOf(progress)}% of ${progress.totalFiles} files` : "listing files";
  return `the index${progress?.phase === "definitions" ? " of definitions" : ""} is still being built (${state})`;
}
