import { availableParallelism } from "node:os";
import { pathToFileURL } from "node:url";
import type { Tinypool } from "tinypool";
import { assetPath } from "./assets.ts";
import { type Assignment, type Task, unwrap } from "./task.ts";

const MAX_THREADS = 12;
const IDLE_MS = 60_000;
/** A job that has kept the calling thread busy for this long is worth what threads cost to start and to talk to. */
const LOCAL_MS = 20;
/** Inputs under way per thread, so that none waits while its last output is being consumed. */
const READ_AHEAD = 3;

export interface MapOptions<Input> {
  readonly signal?: AbortSignal;
  /** Whether an input is too much to try on the calling thread, which must stay free for other callers. */
  readonly isHeavy?: (input: Input) => boolean;
}

/** Runs tasks on all cores. Threads start on first use and end when idle. */
export class Pool {
  readonly size = Math.min(availableParallelism(), MAX_THREADS);
  #threads: Promise<Tinypool> | undefined;

  /** Runs a task on a worker thread. Aborting ends that thread, wherever it is. */
  async run<Input, Output>(task: Task<Input, Output>, input: Input, signal?: AbortSignal): Promise<Output> {
    this.#threads ??= this.#start();
    const threads = await this.#threads;
    try {
      return unwrap(await threads.run({ task: task.name, input } satisfies Assignment, { signal })) as Output;
    } catch (error) {
      signal?.throwIfAborted();
      throw error;
    }
  }

  /**
   * The outputs of a task for each input, in order, computed only a little ahead of their consumer.
   * A short job never leaves the calling thread.
   */
  async *map<Input, Output>(
    task: Task<Input, Output>,
    inputs: Iterable<Input>,
    { signal, isHeavy }: MapOptions<Input> = {},
  ): AsyncGenerator<Output> {
    const underWay: Promise<Output>[] = [];
    let localMs = 0;
    for (const input of inputs) {
      signal?.throwIfAborted();
      if (underWay.length === 0 && localMs < LOCAL_MS && !isHeavy?.(input)) {
        const start = performance.now();
        const output = await task.run(input);
        localMs += performance.now() - start;
        yield output;
        continue;
      }
      // A signal of its own for each run, as Node warns of more than ten listeners on one.
      const output = this.run(task, input, signal && AbortSignal.any([signal]));
      // Its failure is reported when its turn comes, and not at all if the consumer has left.
      output.catch(() => {});
      underWay.push(output);
      if (underWay.length >= this.size * READ_AHEAD) yield await (underWay.shift() as Promise<Output>);
    }
    for (const output of underWay) yield await output;
  }

  async close(): Promise<void> {
    const threads = this.#threads;
    this.#threads = undefined;
    await (await threads)?.destroy();
  }

  async #start(): Promise<Tinypool> {
    const { Tinypool } = await import("tinypool");
    const filename = pathToFileURL(assetPath("worker.js")).href;
    return new Tinypool({ filename, minThreads: 0, maxThreads: this.size, idleTimeout: IDLE_MS, execArgv: [] });
  }
}
