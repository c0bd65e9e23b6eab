import type { Worker } from "node:worker_threads";
import type { Duty } from "../../engine/keeping/keeper.ts";
import { ALL_REPOSITORIES } from "../../engine/keeping/routine.ts";
import type { SyncResult } from "../../engine/repositories/sync.ts";
import type { SyncState } from "../../model/repositories.ts";
import { detailOf, type Log } from "../log.ts";
import type { FromKeeper, ToKeeper } from "./protocol.ts";
import { startThread } from "./start.ts";

const RESTART_MS = 60_000;

/** The HTTP thread's handle on the thread that syncs the named repositories. */
export class KeeperThread {
  state: SyncState = { isRunning: false, errors: [] };
  #worker: Worker | undefined;
  #restart: NodeJS.Timeout | undefined;
  readonly #log: Log;
  readonly #onResult: (result: SyncResult) => void;

  constructor(log: Log, onResult: (result: SyncResult) => void) {
    this.#log = log;
    this.#onResult = onResult;
  }

  start(duty: Duty): void {
    this.#worker = startThread({ kind: "keeper", duty })
      .on("message", ({ state, results }: FromKeeper) => {
        this.state = state;
        for (const result of results) {
          if (result.outcome !== "unchanged") this.#log("sync", result);
          this.#onResult(result);
        }
      })
      .on("error", (error) => {
        this.#log("error", { detail: detailOf(error) });
        this.state = { isRunning: false, errors: [{ name: ALL_REPOSITORIES, reason: error.message }] };
        this.#worker = undefined;
        this.#restart = setTimeout(() => this.start(duty), RESTART_MS);
      });
  }

  /** Has the repositories with any of these addresses synced soon. */
  pushed(urls: readonly string[]): void {
    this.#worker?.postMessage({ pushed: urls } satisfies ToKeeper);
  }

  async close(): Promise<void> {
    this.#worker?.postMessage("close" satisfies ToKeeper);
    await new Promise((resolve) => (this.#worker ? this.#worker.on("exit", resolve) : resolve(0)));
    clearTimeout(this.#restart);
  }
}
