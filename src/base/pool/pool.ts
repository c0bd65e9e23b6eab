// The pools on npm keep one queue for all callers and leave the calling thread idle. Here a job has threads to itself, so
// that a slow one holds up no other and can be stopped, and the calling thread works too, as most jobs are over sooner
// than a thread could start.
import { setMaxListeners } from "node:events";
import { availableParallelism } from "node:os";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { assetPath } from "../assets.ts";
import { DowseError } from "../errors.ts";
import type { Task, TaskRequest, TaskResult } from "./task.ts";

const MAX_CORES = 12;
/** How many jobs can have all the threads that they want. Any other gets one, as those may wait on a pager for ever. */
const FULL_JOBS = 4;
const IDLE_MS = 60_000;
/** How long a thread may take over work that nobody wants any more, before it is ended instead of kept. */
const GRACE_MS = 200;
/** How long the calling thread works alone before it calls on an idle thread, and before it starts one. */
const ALONE_MS = { idle: 2, new: 15 };
/** How long it works without giving other callers a turn. */
const TURN_MS = 10;
/** Tasks given to a thread at once, so that it never waits for the next. */
const THREAD_LOAD = 3;

/** Where an input is to be worked on: it needs what the calling thread has, or could keep that thread for too long. */
export type ThreadAffinity = "here" | "away" | "anywhere";

interface MapOptions<Input> {
  readonly signal?: AbortSignal;
  /** Default: anywhere. */
  readonly placeOf?: (input: Input) => ThreadAffinity;
}

interface Slot<Output> {
  readonly output: Output | Promise<Output>;
  isDone: boolean;
}

function slotOf<Output>(output: Promise<Output>): Slot<Output> {
  const slot = { output, isDone: false };
  // A failure is reported when its turn comes, and not at all if the consumer has left.
  const settle = (): void => {
    slot.isDone = true;
  };
  output.then(settle, settle);
  return slot;
}

function listen(signal: AbortSignal, onAbort: () => void): void {
  // A query has many jobs at once, and Node would print a warning at the eleventh.
  setMaxListeners(0, signal);
  signal.addEventListener("abort", onAbort);
}

/** Runs tasks on all cores. Threads start when they are needed and end when idle. */
export class Pool {
  readonly size = Math.min(availableParallelism(), MAX_CORES);
  /** False while all cores are known to be busy. Then only work that must be done elsewhere starts a thread. */
  hasSpareCores = true;
  readonly #threads = new Set<Thread>();
  readonly #idle = new Map<Thread, NodeJS.Timeout>();

  /** Runs a task on a worker thread. Aborting ends that thread, wherever it is. */
  async run<Input, Output>(task: Task<Input, Output>, input: Input, signal?: AbortSignal): Promise<Output> {
    const [output] = await this.collect(task, [input], { signal, placeOf: () => "away" });
    return output;
  }

  async collect<Input, Output>(
    task: Task<Input, Output>,
    inputs: Iterable<Input>,
    options?: MapOptions<Input>,
  ): Promise<Output[]> {
    const outputs: Output[] = [];
    for await (const output of this.map(task, inputs, options)) outputs.push(output);
    return outputs;
  }

  /** The outputs of a task for each input, in order, computed only a little ahead of their consumer. */
  async *map<Input, Output>(
    task: Task<Input, Output>,
    inputs: Iterable<Input>,
    { signal, placeOf }: MapOptions<Input> = {},
  ): AsyncGenerator<Output> {
    const team: Thread[] = [];
    const slots: Slot<Output>[] = [];
    const stop = (): void => {
      for (const thread of team) if (thread.load > 0) void thread.end(signal?.reason);
    };
    let aloneMs = 0;
    let turnStart = performance.now();
    let isListening = false;
    try {
      for (const input of inputs) {
        const place = placeOf?.(input) ?? "anywhere";
        let thread: Thread | undefined;
        if (place === "away") thread = await this.#threadFor(team, signal);
        else if (place === "anywhere") thread = this.#helperFor(team, aloneMs);
        signal?.throwIfAborted();
        if (thread) {
          if (signal && !isListening) listen(signal, stop);
          isListening = true;
          slots.push(slotOf(thread.run(task, input)));
        } else {
          const start = performance.now();
          slots.push({ output: await task.run(input), isDone: true });
          if (place === "anywhere") aloneMs += performance.now() - start;
          if (team.length > 0 || performance.now() - turnStart > TURN_MS) {
            await nextTurn();
            turnStart = performance.now();
          }
        }
        while (slots[0]?.isDone || slots.length >= 2 * THREAD_LOAD * this.size)
          yield await (slots.shift() as Slot<Output>).output;
      }
      for (const { output } of slots) yield await output;
    } finally {
      if (isListening) signal?.removeEventListener("abort", stop);
      for (const thread of team) this.#release(thread);
    }
  }

  async close(): Promise<void> {
    await Promise.all(Array.from(this.#threads, (thread) => this.#end(thread)));
  }

  /** A thread of the team that can start on more at once, if the job has gone on long enough to have one. */
  #helperFor(team: Thread[], aloneMs: number): Thread | undefined {
    while (
      this.hasSpareCores &&
      team.length < this.size - 1 &&
      aloneMs > (this.#idle.size > 0 ? ALONE_MS.idle : ALONE_MS.new)
    ) {
      if (!this.#addThread(team)) break;
    }
    const thread = leastLoaded(team.filter(({ isReady }) => isReady));
    return thread && thread.load < THREAD_LOAD ? thread : undefined;
  }

  async #threadFor(team: Thread[], signal: AbortSignal | undefined): Promise<Thread> {
    for (;;) {
      if (team.length < this.size && team.every(({ load }) => load > 0)) this.#addThread(team, team.length === 0);
      const thread = leastLoaded(team) as Thread;
      if (thread.load < THREAD_LOAD) return thread;
      await Promise.race(team.map((busy) => busy.progress()));
      signal?.throwIfAborted();
    }
  }

  #addThread(team: Thread[], isNeeded = false): boolean {
    const [idle] = this.#idle.keys();
    if (!idle && !isNeeded && this.#threads.size >= FULL_JOBS * this.size) return false;
    const thread = idle ?? new Thread();
    clearTimeout(this.#idle.get(thread));
    this.#idle.delete(thread);
    this.#threads.add(thread);
    team.push(thread);
    return true;
  }

  #release(thread: Thread): void {
    if (thread.isEnded) {
      this.#threads.delete(thread);
      return;
    }
    const timer = setTimeout(() => this.#end(thread), thread.load > 0 ? GRACE_MS : IDLE_MS).unref();
    if (thread.load === 0) {
      this.#idle.set(thread, timer);
      return;
    }
    void thread.progress().then(() => {
      clearTimeout(timer);
      this.#release(thread);
    });
  }

  #end(thread: Thread): Promise<void> {
    clearTimeout(this.#idle.get(thread));
    this.#idle.delete(thread);
    this.#threads.delete(thread);
    return thread.end();
  }
}

function leastLoaded(threads: readonly Thread[]): Thread | undefined {
  return threads.reduce((least, thread) => (thread.load < least.load ? thread : least), threads[0]);
}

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
