// The usual limiters count in fixed windows, which lets twice the limit through where two meet.

import { LRUCache } from "lru-cache";
import { DowseError } from "../../base/errors.ts";

const MINUTE_MS = 60_000;
/** Past this many callers, the one heard from longest ago is forgotten. */
const MAX_CALLERS = 100_000;

/** Lets each caller spend a minute's requests at once, and earn them back evenly. */
export class RateLimit {
  readonly #perMinute: number;
  /** By caller: when all that was spent is earned back. */
  readonly #clearAt = new LRUCache<string, number>({ max: MAX_CALLERS });

  constructor(perMinute: number) {
    this.#perMinute = perMinute;
  }

  /** Counts a request, or throws its refusal. */
  admit(caller: string): void {
    const now = performance.now();
    const owed = Math.max(0, (this.#clearAt.get(caller) ?? now) - now) + MINUTE_MS / this.#perMinute;
    if (owed > MINUTE_MS) {
      const seconds = Math.ceil((owed - MINUTE_MS) / 1000);
      const message = `over ${this.#perMinute} requests a minute; try again in ${seconds} s`;
      throw new DowseError("too-many-requests", message, { retrySeconds: seconds });
    }
    this.#clearAt.set(caller, now + owed);
  }
}
