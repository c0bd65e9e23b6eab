import type { CallOptions } from "../../model/corpus.ts";

/** Lets callers work one at a time. All who wait hear the progress of the one at work, and what holds it up. */
export class Mutex {
  #last: Promise<unknown> = Promise.resolve();
  readonly #callers = new Set<CallOptions>();
  #waitingFor: string | undefined;

  get isLocked(): boolean {
    return this.#callers.size > 0;
  }

  /** Tells all who wait, and those who join them before the current work ends, what holds it up. */
  announce(message: string): void {
    if (this.isLocked) this.#waitingFor = message;
    for (const caller of this.#callers) caller.onNotice?.(message);
  }

  /** An abort ends the wait at once. */
  run<T>(options: CallOptions, work: (options: CallOptions) => Promise<T>): Promise<T> {
    const { signal, onNotice } = options;
    const caller = { ...options };
    const onProgress: CallOptions["onProgress"] = (progress) => {
      this.#waitingFor = undefined;
      for (const other of this.#callers) other.onProgress?.(progress);
    };
    const onBlocked = (message: string): void => this.announce(message);
    if (this.#waitingFor) onNotice?.(this.#waitingFor);
    return new Promise((resolve, reject) => {
      const leave = (): void => reject(signal?.reason);
      signal?.addEventListener("abort", leave);
      this.#callers.add(caller);
      this.#last = this.#last
        .then(() => {
          signal?.removeEventListener("abort", leave);
          signal?.throwIfAborted();
          return work({ signal, onNotice, onProgress, onBlocked }).finally(() => {
            this.#waitingFor = undefined;
          });
        })
        .then(resolve, reject)
        .finally(() => this.#callers.delete(caller));
    });
  }
}
