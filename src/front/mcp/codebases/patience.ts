import { delayOf, PATIENCE_MS } from "../../../engine/first-index.ts";
import type { Progress } from "../../../model/corpus.ts";
import { NotReady } from "../codebase.ts";

/** Ends the wait for a question that has set off long indexing, or waits behind one that has. The indexing goes on. */
export class Patience {
  /** Of each question that is indexing. */
  readonly #progress = new Map<object, Progress>();

  answer<T>(ask: (onProgress: (progress: Progress) => void) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const timer = setInterval(() => {
        const [progress] = this.#progress.values();
        if (progress) reject(new NotReady(delayOf(progress)));
      }, PATIENCE_MS);
      ask((progress) => this.#progress.set(timer, progress))
        .then(resolve, reject)
        .finally(() => {
          clearInterval(timer);
          this.#progress.delete(timer);
        });
    });
  }
}
