import { isIPv6 } from "node:net";
import { DowseError } from "../../base/errors.ts";

const MOST_FAILURES = 20;
const WINDOW_MS = 60_000;

/** One subscriber has a whole /64 of IPv6. */
function networkOf(address: string): string {
  if (!isIPv6(address) || address.includes(".")) return address;
  const [head, tail = []] = address.split("::").map((half) => half.split(":").filter(Boolean));
  const groups = [...head, ...Array(8 - head.length - tail.length).fill("0"), ...tail];
  return groups
    .slice(0, 4)
    .map((group) => Number.parseInt(group, 16))
    .join(":");
}

/** Counts each client's failed sign-ins, and forgets them all once a minute. */
export class Attempts {
  readonly #failures = new Map<string, number>();
  #windowEnd = 0;

  /** Refuses a client that has failed too often. */
  check(address: string): void {
    if (this.#failuresOf(address) < MOST_FAILURES) return;
    const seconds = Math.ceil((this.#windowEnd - Date.now()) / 1000);
    throw new DowseError("too-many-requests", `too many failed sign-ins; try again in ${seconds} s`, {
      retrySeconds: seconds,
    });
  }

  fail(address: string): void {
    const failures = this.#failuresOf(address);
    if (this.#failures.size === 0) this.#windowEnd = Date.now() + WINDOW_MS;
    this.#failures.set(networkOf(address), failures + 1);
  }

  #failuresOf(address: string): number {
    if (this.#failures.size > 0 && Date.now() >= this.#windowEnd) this.#failures.clear();
    return this.#failures.get(networkOf(address)) ?? 0;
  }
}
