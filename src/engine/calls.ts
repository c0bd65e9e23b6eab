import { setMaxListeners } from "node:events";
import { DowseError } from "../base/errors.ts";
import type { CallOptions } from "../model/corpus.ts";
import type { Batches } from "../ops/grep/iterator.ts";

/** The calls that are under way. Closing ends them first, so that none holds or opens anything afterwards. */
export class Calls {
  readonly #closing = new AbortController();
  readonly #running = new Set<Promise<unknown>>();
  /** How to end each iterator that has begun and not ended. */
  readonly #iterating = new Set<() => Promise<unknown>>();

  constructor() {
    setMaxListeners(0, this.#closing.signal);
  }

  /** Refuses a call after closing, or one that is cancelled already. */
  admit({ signal }: CallOptions): void {
    this.#closing.signal.throwIfAborted();
    signal?.throwIfAborted();
  }

  /** `work` gets the options with a signal that closing aborts too. */
  async run<Options extends CallOptions, T>(given: Options, work: (options: Options) => Promise<T>): Promise<T> {
    this.admit(given);
    const { options, unlink } = this.#link(given);
    try {
      return await this.#track(work(options));
    } finally {
      unlink();
    }
  }

  /** Like `run`. The call starts with the first `next`. */
  iterate<Options extends CallOptions, Item>(given: Options, work: (options: Options) => Batches<Item>): Batches<Item> {
    let started: { batches: Batches<Item>; unlink(): void } | undefined;
    const end = async (): Promise<IteratorReturnResult<undefined>> => {
      await started?.batches.return();
      started?.unlink();
      this.#iterating.delete(end);
      return { done: true, value: undefined };
    };
    const next: Batches<Item>["next"] = async () => {
      try {
        this.admit(given);
        if (!started) {
          const { options, unlink } = this.#link(given);
          started = { batches: work(options), unlink };
          this.#iterating.add(end);
        }
        const result = await started.batches.next();
        return result.done ? await end() : result;
      } catch (error) {
        await end();
        throw error;
      }
    };
    return { next, return: end };
  }

  async close(): Promise<void> {
    this.#closing.abort(new DowseError("closed", "this Dowse is closed; open another with Dowse.open()"));
    await Promise.allSettled([...this.#running, ...Array.from(this.#iterating, (end) => end())]);
  }

  #track<T>(running: Promise<T>): Promise<T> {
    this.#running.add(running);
    return running.finally(() => this.#running.delete(running));
  }

  /** `AbortSignal.any` would leave something of every call on the signal of closing, which lives as long as a daemon. */
  #link<Options extends CallOptions>(given: Options): { options: Options; unlink(): void } {
    const { signal: closing } = this.#closing;
    if (!given.signal) return { options: { ...given, signal: closing }, unlink() {} };
    const [sources, either] = [[given.signal, closing], new AbortController()];
    const abort = (): void => either.abort(sources.find(({ aborted }) => aborted)?.reason);
    for (const source of sources) source.addEventListener("abort", abort);
    return {
      options: { ...given, signal: either.signal },
      unlink() {
        for (const source of sources) source.removeEventListener("abort", abort);
      },
    };
  }
}
