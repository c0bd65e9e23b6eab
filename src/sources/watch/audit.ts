// Some changes cause no event: a write through mmap, or through a new hard link to a file that has no watch of its own, and
// a mount. Comparing all stamps now and then bounds how long those go unseen.

import { readFileSync } from "node:fs";
import { setImmediate as yieldToEvents } from "node:timers/promises";
import { tryOr } from "../../base/errors.ts";
import type { Listing } from "../../model/listing.ts";
import { isAsListed } from "../listing/stamps.ts";

/** Comparing a file takes a few microseconds, so this keeps audits to a small fraction of one percent of a core. */
const STALE_MS_PER_FILE = 2;
const MIN_STALE_MS = 4000;
/** A query compares this many files in a fraction of a millisecond, which costs less than waking up for them. */
const FEW_FILES = 32;
/** The share of the allowed time after which the background begins, so that it is done before a query has to wait. */
const HEAD_START = 0.75;
/** The background stops for a tree that nobody has asked about for this long. */
const UNUSED_MS = 3_600_000;
const FILES_PER_YIELD = 256;

/** The lines of the mount table that mention a path below a directory. */
function mountsBelow(dir: string): string {
  const escaped = dir.replace(/[ \t\n\\]/g, (char) => `\\${char.charCodeAt(0).toString(8).padStart(3, "0")}`);
  const lines = tryOr("", () => readFileSync("/proc/self/mountinfo", "utf8")).split("\n");
  return lines.filter((line) => line.includes(` ${escaped}/`)).join();
}

/** Compares a watched tree with its listing: in the background, and for a query if the last time is too long ago. */
export class Audit {
  readonly #root: string;
  readonly #onDifference: (path: string) => void;
  #listing: Listing | undefined;
  #mounts = "";
  /** When the last comparison of all files began. */
  #comparedAt = 0;
  #usedAt = 0;
  #running: Promise<void> | undefined;
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(root: string, onDifference: (path: string) => void) {
    this.#root = root;
    this.#onDifference = onDifference;
  }

  /** A scan of the whole tree begins, which stands in for an audit. */
  restart(): void {
    this.#comparedAt = this.#usedAt = performance.now();
    this.#mounts = mountsBelow(this.#root);
  }

  /** Takes the result of each update. */
  follow(listing: Listing): void {
    this.#listing = listing;
    this.#schedule();
  }

  /** Once it resolves, every difference that is older than the allowed time has been reported. */
  async catchUp(): Promise<void> {
    this.#usedAt = performance.now();
    if (this.#usedAt - this.#comparedAt > this.#allowedMs()) await this.#run();
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
  }

  #allowedMs(): number {
    const files = this.#listing?.paths.length ?? 0;
    return Math.max(STALE_MS_PER_FILE * files, files > FEW_FILES ? MIN_STALE_MS : 0);
  }

  #schedule(): void {
    if (this.#timer || this.#isClosed || this.#allowedMs() < MIN_STALE_MS) return;
    const wake = (): void => {
      this.#timer = undefined;
      if (performance.now() - this.#usedAt < UNUSED_MS) void this.#run();
    };
    const dueAt = this.#comparedAt + HEAD_START * this.#allowedMs();
    this.#timer = setTimeout(wake, Math.max(0, dueAt - performance.now())).unref();
  }

  #run(): Promise<void> {
    this.#running ??= this.#compare().finally(() => {
      this.#running = undefined;
      this.#schedule();
    });
    return this.#running;
  }

  async #compare(): Promise<void> {
    const listing = this.#listing;
    if (!listing) return;
    const { paths } = listing;
    const startedAt = performance.now();
    if (mountsBelow(this.#root) !== this.#mounts) this.#onDifference("");
    for (let row = 0; row < paths.length && !this.#isClosed; row++) {
      if (!isAsListed(this.#root, listing, row)) this.#onDifference(paths[row]);
      if ((row + 1) % FILES_PER_YIELD === 0) await yieldToEvents();
    }
    this.#comparedAt = Math.max(this.#comparedAt, startedAt);
  }
}
