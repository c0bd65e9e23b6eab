import { DowseError } from "../../base/errors.ts";
import type { Log } from "../../base/log.ts";
import { MAX_QUERIES, MAX_QUERIES_PER_CALLER } from "../../model/limits.ts";
import type { ServeConfig } from "../ask.ts";
import { EngineThread, type QueryOutcome } from "./engine-thread.ts";
import type { Question, ThreadAnswer } from "./protocol.ts";
import type { WriterThread } from "./writer-thread.ts";

/** A query that has run this long is costly. When such hold every thread while others wait, one more is started. */
const COSTLY_MS = 1000;
const SPARE_THREADS = 2;
/** When costly queries have held every thread for this long while others wait, one of them is ended. */
const HOLD_MS = 2000;
const REVIEW_MS = 50;
/** How long a spare thread outlives the need for it. */
const SPARE_MS = 10_000;

export interface EngineSettings {
  readonly threads: number;
  /** For all threads together. */
  readonly cacheBytes: number;
  readonly timeoutMs: number;
}

interface Query {
  readonly question: Question;
  readonly caller: string;
  /** Ends it with this outcome, whether it waits or runs. */
  settle(outcome: QueryOutcome): void;
}

interface Run {
  readonly query: Query;
  /** Infinity while it waits for the writer, as another thread would only wait too. */
  since: number;
}

/** Runs queries on threads, so that none holds up the server, or for long another query. */
export class Engines {
  isReady = false;
  readonly #settings: EngineSettings;
  readonly #writer: WriterThread;
  readonly #log: Log;
  #config: ServeConfig | undefined;
  readonly #threads = new Set<EngineThread>();
  /** The most recently used last. It is the next to be used, as its caches are the warmest. */
  #idle: EngineThread[] = [];
  /** A cancelled query stays here until its thread is free again. */
  readonly #runs = new Map<EngineThread, Run>();
  readonly #waiting = new Set<Query>();
  /** How many queries each caller has, running or waiting. */
  readonly #counts = new Map<string, number>();
  #reviews: NodeJS.Timeout | undefined;
  /** When costly queries last held as many threads as there usually are. */
  #crowdedAt = 0;

  constructor(settings: EngineSettings, writer: WriterThread, log: Log) {
    this.#writer = writer;
    this.#settings = settings;
    this.#log = log;
  }

  get load(): Record<"running" | "waiting" | "threads", number> {
    return { running: this.#runs.size, waiting: this.#waiting.size, threads: this.#threads.size };
  }

  /** Resolves when every thread has opened the index. */
  async start(config: ServeConfig): Promise<void> {
    this.#config = config;
    await Promise.all(Array.from({ length: this.#settings.threads }, () => this.#addThread()));
    if (this.#threads.size === 0) throw new DowseError("storage", "no engine thread could start; the log says why");
    this.#reviews = setInterval(() => this.#review(), REVIEW_MS);
    this.isReady = true;
  }

  /** Queries with the same `caller` share their limits. */
  async ask(question: Question, caller: string, signal: AbortSignal): Promise<ThreadAnswer> {
    this.#admit(caller);
    const { timeoutMs } = this.#settings;
    let settle: Query["settle"] = () => {};
    const outcome = new Promise<QueryOutcome>((resolve) => (settle = resolve));
    const query = { question, caller, settle };
    const timer = setTimeout(() => {
      this.#stop(query, new DowseError("timeout", `the query took over ${timeoutMs / 1000} s; narrow it with filters`));
    }, timeoutMs);
    const leave = (): void => this.#stop(query, new DowseError("unavailable", "the client has gone"));
    signal.addEventListener("abort", leave);
    this.#count(caller, 1);
    this.#waiting.add(query);
    if (signal.aborted) leave();
    this.#dispatch();
    const answer = await outcome;
    clearTimeout(timer);
    signal.removeEventListener("abort", leave);
    this.#count(caller, -1);
    if (answer instanceof DowseError) throw answer;
    return answer;
  }

  async close(): Promise<void> {
    this.isReady = false;
    clearInterval(this.#reviews);
    await Promise.all(Array.from(this.#threads, (thread) => thread.close()));
  }

  #admit(caller: string): void {
    if (!this.isReady)
      throw new DowseError("unavailable", "the index is being built; try again shortly", { retrySeconds: 5 });
    if ((this.#counts.get(caller) ?? 0) >= MAX_QUERIES_PER_CALLER)
      throw new DowseError(
        "too-many-requests",
        `over ${MAX_QUERIES_PER_CALLER} queries at once; wait for their answers`,
      );
    if (this.#waiting.size + this.#runs.size >= MAX_QUERIES)
      throw new DowseError("unavailable", "too many queries are waiting; try again shortly");
  }

  #count(caller: string, change: number): void {
    const count = (this.#counts.get(caller) ?? 0) + change;
    if (count > 0) this.#counts.set(caller, count);
    else this.#counts.delete(caller);
  }

  #stop(query: Query, refusal: DowseError): void {
    this.#waiting.delete(query);
    for (const [thread, run] of this.#runs) if (run.query === query) thread.cancel();
    query.settle(refusal);
  }

  /** Resolves when it is ready or has failed. */
  #addThread(): Promise<void> {
    const { cacheBytes, threads } = this.#settings;
    const config = this.#config as ServeConfig;
    const role = {
      kind: "engine",
      config,
      writer: this.#writer.connect(config),
      cacheBytes: Math.floor(cacheBytes / threads),
    } as const;
    return new Promise((resolve) => {
      const thread: EngineThread = new EngineThread(role, this.#log, {
        onFree: () => {
          this.#runs.delete(thread);
          this.#idle.push(thread);
          this.#retireSpare();
          this.#dispatch();
          resolve();
        },
        onWaiting: (isWaiting) => {
          const run = this.#runs.get(thread);
          if (run) run.since = isWaiting ? Number.POSITIVE_INFINITY : performance.now();
        },
        onExit: () => {
          this.#forget(thread);
          resolve();
        },
      });
      this.#threads.add(thread);
    });
  }

  #forget(thread: EngineThread): void {
    this.#threads.delete(thread);
    this.#runs.delete(thread);
    this.#idle = this.#idle.filter((idle) => idle !== thread);
  }

  #threadsHeldBy(caller: string): number {
    let count = 0;
    for (const { query } of this.#runs.values()) if (query.caller === caller) count++;
    return count;
  }

  /** Of the callers who hold the fewest threads, the query that has waited longest. */
  #next(): Query {
    let [next, fewest] = [undefined as Query | undefined, Number.POSITIVE_INFINITY];
    for (const query of this.#waiting) {
      const held = this.#threadsHeldBy(query.caller);
      if (held < fewest) [next, fewest] = [query, held];
      if (held === 0) break;
    }
    return next as Query;
  }

  #dispatch(): void {
    while (this.#waiting.size > 0 && this.#idle.length > 0) {
      const query = this.#next();
      const [thread] = this.#idle.splice(-1);
      this.#waiting.delete(query);
      this.#runs.set(thread, { query, since: performance.now() });
      thread.ask(query.question, this.#runs.size + this.#waiting.size === 1, query.settle);
    }
  }

  /** Replaces threads that have ended, makes room for what waits behind costly queries, and retires spare threads. */
  #review(): void {
    const { threads } = this.#settings;
    const now = performance.now();
    const olderThan = (age: number): Run[] => [...this.#runs.values()].filter(({ since }) => now - since > age);
    const costly = olderThan(COSTLY_MS).length;
    const isBlocked = this.#waiting.size > 0 && costly === this.#threads.size;
    if (costly >= threads) this.#crowdedAt = now;
    if (this.#threads.size < threads + (isBlocked ? SPARE_THREADS : 0)) {
      void this.#addThread();
    } else if (isBlocked && olderThan(HOLD_MS).length === costly) {
      const weightOf = ({ query }: Run): number => this.#threadsHeldBy(query.caller);
      const [{ query }] = olderThan(HOLD_MS).sort((a, b) => weightOf(b) - weightOf(a) || b.since - a.since);
      this.#stop(
        query,
        new DowseError("unavailable", "too many costly queries are running; narrow it, or try again", {
          retrySeconds: 5,
        }),
      );
    } else {
      this.#retireSpare();
    }
  }

  #retireSpare(): void {
    const [thread] = this.#idle;
    if (!thread || this.#threads.size <= this.#settings.threads || performance.now() - this.#crowdedAt < SPARE_MS)
      return;
    this.#forget(thread);
    void thread.close();
  }
}
