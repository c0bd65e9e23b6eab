import { setTimeout } from "node:timers/promises";
import { reasonOf } from "../../model/errors.ts";
import type { SyncState } from "../../model/repositories.ts";
import type { Known } from "../repositories/catalog.ts";
import type { LazyStore } from "../repositories/lazy-store.ts";
import type { Sharing } from "../repositories/store.ts";
import type { SyncResult } from "../repositories/sync.ts";
import { ALL_REPOSITORIES, type OnState, type Routine } from "./routine.ts";

const POLL_MS = 1000;
const AFTER_FAILURE_MS = 10_000;

/** For a cluster: it syncs its share of what is due, and leaves requests in the catalog for whoever's share they are. */
export class SharedRoutine implements Routine {
  readonly #store: LazyStore;
  readonly #onState: OnState;
  readonly #finishing = new AbortController();
  readonly #underWay = new Set<Promise<void>>();
  #state: SyncState = { isRunning: false, errors: [] };

  /** With `everyMs` 0 it takes no share. */
  constructor(store: LazyStore, everyMs: number, signal: AbortSignal, onState: OnState) {
    this.#store = store;
    this.#onState = onState;
    if (everyMs > 0) this.#track(this.#work(everyMs, signal));
  }

  request(repositories: readonly Known[]): void {
    const wanting = this.#sharing().then((sharing) => sharing.want(repositories));
    this.#track(wanting.catch((error: unknown) => this.#fail(error)));
  }

  async finish(): Promise<void> {
    this.#finishing.abort();
    await Promise.all(this.#underWay);
  }

  async #sharing(): Promise<Sharing> {
    return (await this.#store.get()).sharing as Sharing;
  }

  #track(work: Promise<void>): void {
    this.#underWay.add(work);
    void work.finally(() => this.#underWay.delete(work));
  }

  async #work(everyMs: number, signal: AbortSignal): Promise<void> {
    const { signal: finishing } = this.#finishing;
    while (!finishing.aborted) {
      let waitMs = AFTER_FAILURE_MS;
      try {
        const onStart = (): void => this.#tell({ isRunning: true }, []);
        const { results, errors } = await (await this.#sharing()).syncShare(everyMs, { signal, finishing, onStart });
        const isNews = results.length > 0 || this.#state.isRunning || errors.length !== this.#state.errors.length;
        if (isNews) this.#tell({ isRunning: false, errors, lastAt: new Date().toISOString() }, results);
        waitMs = results.length > 0 ? 0 : POLL_MS;
      } catch (error) {
        if (!signal.aborted) this.#fail(error);
      }
      await setTimeout(waitMs, 0, { signal: finishing }).catch(() => {});
    }
  }

  #fail(error: unknown): void {
    const failure = { name: ALL_REPOSITORIES, reason: reasonOf(error) };
    this.#tell({ isRunning: false, errors: [failure] }, [{ ...failure, outcome: "failed" }]);
  }

  #tell(changes: Partial<SyncState>, results: readonly SyncResult[]): void {
    this.#state = { ...this.#state, ...changes };
    this.#onState(this.#state, results);
  }
}
