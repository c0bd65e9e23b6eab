import { reasonOf } from "../../model/errors.ts";
import type { SyncState } from "../../model/repositories.ts";
import { collectGarbage } from "../../pool/garbage.ts";
import type { Known } from "../repositories/catalog.ts";
import type { LazyStore } from "../repositories/lazy-store.ts";
import { Repositories } from "../repositories/repositories.ts";
import type { SyncResult } from "../repositories/sync.ts";
import { ALL_REPOSITORIES, type OnState, type Routine } from "./routine.ts";

/** Each sync asks its host for a listing, so this many repositories are synced sooner with all the rest. */
const MAX_SINGLE_SYNCS = 16;
const ALL = undefined;
/** The rows of all repositories stay open for so long, in case another sync follows. */
const REST_MS = 5000;

/** For the embedded index: one sync at a time. What is asked for during one is joined for the next. */
export class SoleRoutine implements Routine {
  readonly #store: LazyStore;
  readonly #everyMs: number;
  readonly #signal: AbortSignal;
  readonly #onState: OnState;
  readonly #due = new Set<string | typeof ALL>();
  readonly #errors = new Map<string, string>();
  #isFinishing = false;
  #schedule: NodeJS.Timeout | undefined;
  #rest: NodeJS.Timeout | undefined;
  #resting: Promise<void> | undefined;
  #running: Promise<void> | undefined;
  #times: Pick<SyncState, "lastAt" | "nextAt"> = {};

  /** With `everyMs` 0 there is no schedule. Otherwise all are synced now, and so long after each time. */
  constructor(store: LazyStore, everyMs: number, signal: AbortSignal, onState: OnState) {
    this.#store = store;
    this.#everyMs = everyMs;
    this.#signal = signal;
    this.#onState = onState;
    if (everyMs > 0) this.#request(ALL);
  }

  request(repositories: readonly Known[]): void {
    for (const { name } of repositories) this.#request(name);
  }

  async finish(): Promise<void> {
    this.#isFinishing = true;
    await this.#running;
    clearTimeout(this.#schedule);
    clearTimeout(this.#rest);
    await this.#resting;
  }

  #request(name: string | typeof ALL): void {
    if (this.#isFinishing) return;
    this.#due.add(name);
    this.#running ??= this.#drain();
  }

  async #drain(): Promise<void> {
    clearTimeout(this.#rest);
    do {
      const name = this.#due.has(ALL) || this.#due.size > MAX_SINGLE_SYNCS ? ALL : [...this.#due][0];
      if (name === ALL) this.#due.clear();
      else this.#due.delete(name);
      this.#tell(true, []);
      this.#record(name, await this.#sync(name));
    } while (this.#due.size > 0 && !this.#isFinishing);
    this.#running = undefined;
    this.#rest = setTimeout(() => this.#letGo(), REST_MS);
  }

  /** What cannot be closed is of no more use either way. */
  #letGo(): void {
    this.#resting = this.#store.rest().then(collectGarbage, () => {});
  }

  async #sync(name: string | typeof ALL): Promise<SyncResult[]> {
    const signal = this.#signal;
    try {
      return await new Repositories(await this.#store.get()).sync(name, { signal });
    } catch (error) {
      return signal.aborted ? [] : [{ name: name ?? ALL_REPOSITORIES, outcome: "failed", reason: reasonOf(error) }];
    }
  }

  #record(synced: string | typeof ALL, results: readonly SyncResult[]): void {
    this.#times = { ...this.#times, lastAt: new Date().toISOString() };
    if (synced === ALL) this.#errors.clear();
    for (const { name, reason } of results) {
      if (reason) this.#errors.set(name, reason);
      else this.#errors.delete(name);
    }
    if (synced === ALL && this.#everyMs > 0) {
      clearTimeout(this.#schedule);
      this.#schedule = setTimeout(() => this.#request(ALL), this.#everyMs);
      this.#times = { ...this.#times, nextAt: new Date(Date.now() + this.#everyMs).toISOString() };
    }
    this.#tell(false, results);
  }

  #tell(isRunning: boolean, results: readonly SyncResult[]): void {
    const errors = Array.from(this.#errors, ([name, reason]) => ({ name, reason }));
    this.#onState({ isRunning, ...this.#times, errors }, results);
  }
}
