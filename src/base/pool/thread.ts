import { Worker } from "node:worker_threads";
import { assetPath } from "../assets.ts";
import { DowseError } from "../errors.ts";
import type { Task, TaskRequest, TaskResult } from "./task.ts";

interface Waiter {
  /** Resolves once it has its outcome, whichever. */
  readonly settled: Promise<unknown>;
  resolve(output: unknown): void;
  reject(error: unknown): void;
}

/** Tasks keep few objects. By default V8 would hold 48 MB for new ones, and with a limit of 2 GB or more let old ones grow fourfold. */
const HEAP = { maxYoungGenerationSizeMb: 24, maxOldGenerationSizeMb: 2000 };

/** A worker thread. It keeps the process alive only while it has work. */
export class Thread {
  isReady = false;
  isEnded = false;
  // The caller's flags for Node, such as a loader or `--input-type`, are not meant for this script.
  readonly #worker = new Worker(assetPath("lib/worker.cjs"), { execArgv: [], resourceLimits: HEAP });
  readonly #waiters: Waiter[] = [];
  #reason: unknown;

  constructor() {
    this.#worker.on("message", (outcome: TaskResult) => this.#receive(outcome));
    this.#worker.on("error", (error) => this.end(error));
    this.#worker.unref();
  }

  /** How many tasks it has not finished. */
  get load(): number {
    return this.#waiters.length;
  }

  run<Input, Output>(task: Task<Input, Output>, input: Input): Promise<Output> {
    if (this.isEnded) return Promise.reject(this.#reason);
    this.#worker.postMessage({ task: task.name, input } satisfies TaskRequest);
    this.#worker.ref();
    let settle = {} as Omit<Waiter, "settled">;
    const output = new Promise((resolve, reject) => {
      settle = { resolve, reject };
    });
    this.#waiters.push({ ...settle, settled: output.catch(() => {}) });
    return output as Promise<Output>;
  }

  /** Resolves when its load next falls, or at once if it has none. */
  async progress(): Promise<void> {
    await this.#waiters[0]?.settled;
  }

  /** Stops it wherever it is. Its tasks fail once it can do no more. */
  async end(reason: unknown = new DowseError("closed", "the work was stopped before it was done")): Promise<void> {
    this.isEnded = true;
    this.#reason = reason;
    await this.#worker.terminate();
    for (const waiter of this.#waiters.splice(0)) waiter.reject(reason);
  }

  #receive(outcome: TaskResult): void {
    const waiter = this.isReady ? this.#waiters.shift() : undefined;
    this.isReady = true;
    if (this.load === 0 && !this.isEnded) this.#worker.unref();
    if ("output" in outcome) waiter?.resolve(outcome.output);
    else waiter?.reject("failure" in outcome ? new DowseError(...outcome.failure) : outcome.error);
  }
}
