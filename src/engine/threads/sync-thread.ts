import type { Worker } from "node:worker_threads";
import { detailOf, type Log } from "../../base/log.ts";
import type { HostEvent } from "../../corpus/sync/host-events.ts";
import type { SyncResult } from "../../corpus/sync/sync.ts";
import type { SyncConfig, SyncFigures } from "../../corpus/sync/sync-service.ts";
import { ALL_REPOSITORIES } from "../../corpus/sync/sync-status.ts";
import type { SyncState } from "../../model/repositories.ts";
import type { FromKeeper, ToKeeper } from "./protocol.ts";
import { startThread } from "./start.ts";

const RESTART_MS = 60_000;
const FIGURES_MS = 2000;
/** The HTTP thread's handle on the thread that syncs the named repositories. */
export class SyncThread {
  #state: SyncState = { isRunning: false, errors: [] };
  #worker: Worker | undefined;
  #restart: NodeJS.Timeout | undefined;
  readonly #awaitingFigures = new Set<(figures?: SyncFigures) => void>();
  readonly #log: Log;
  readonly #onResult: (result: SyncResult) => void;

  constructor(log: Log, onResult: (result: SyncResult) => void) {
    this.#log = log;
    this.#onResult = onResult;
  }

  start(duty: SyncConfig): void {
    this.#worker = startThread({ kind: "keeper", duty })
      .on("message", (message: FromKeeper) => this.#receive(message))
      .on("error", (error) => {
        this.#log("error", { detail: detailOf(error) });
        this.#state = { isRunning: false, errors: [{ name: ALL_REPOSITORIES, reason: error.message }] };
        this.#worker = undefined;
        this.#restart = setTimeout(() => this.start(duty), RESTART_MS);
      });
  }

  /** Has whatever the event is about synced soon. */
  notify(event: HostEvent): void {
    if (this.#worker) this.#worker.postMessage(event satisfies ToKeeper);
    else this.#log("webhook", { outcome: "failed", reason: "syncing is not running" });
  }

  get state(): SyncState {
    return this.#state;
  }

  /** Undefined if the store does not answer in time. */
  figures(): Promise<SyncFigures | undefined> {
    return new Promise((resolve) => {
      const answer = (figures?: SyncFigures): void => {
        clearTimeout(timer);
        this.#awaitingFigures.delete(answer);
        resolve(figures);
      };
      const timer = setTimeout(answer, this.#worker ? FIGURES_MS : 0);
      this.#awaitingFigures.add(answer);
      this.#worker?.postMessage("figures" satisfies ToKeeper);
    });
  }

  async close(): Promise<void> {
    this.#worker?.postMessage("close" satisfies ToKeeper);
    await new Promise((resolve) => (this.#worker ? this.#worker.on("exit", resolve) : resolve(0)));
    clearTimeout(this.#restart);
  }

  #receive(message: FromKeeper): void {
    if ("webhook" in message) this.#log("webhook", message.webhook);
    else if ("figures" in message) for (const answer of this.#awaitingFigures) answer(message.figures);
    else {
      this.#state = message.state;
      for (const result of message.results) {
        if (result.outcome !== "unchanged") this.#log("sync", result);
        this.#onResult(result);
      }
    }
  }
}
