import { EventEmitter, once } from "node:events";
import { MessageChannel, type MessagePort, type Worker } from "node:worker_threads";
import { detailOf, type Log } from "../../base/log.ts";
import type { SyncResult } from "../../corpus/sync/sync.ts";
import type { HostEvent, SyncFigures } from "../../corpus/sync/sync-service.ts";
import { ALL_REPOSITORIES } from "../../corpus/sync/sync-status.ts";
import type { SyncState } from "../../model/repositories.ts";
import type { ServeConfig } from "../ask.ts";
import { type FromWriter, startThread, type ToWriter } from "./protocol.ts";

/** After the thread has failed, syncing rests for this long. Queries start a new thread at once. */
const RESTART_MS = 60_000;
const FIGURES_MS = 2000;

/** The HTTP thread's handle on the writer thread, which starts when it is first needed. */
export class WriterThread {
  state: SyncState = { isRunning: false, errors: [] };

  #worker: Worker | undefined;
  /** Set from the start of syncing to its end, even while it rests. */
  #everyMs: number | undefined;
  #restart: NodeJS.Timeout | undefined;
  readonly #replies = new EventEmitter().setMaxListeners(0);
  readonly #log: Log;
  readonly #onResult: (result: SyncResult) => void;

  constructor(log: Log, onResult: (result: SyncResult) => void) {
    this.#log = log;
    this.#onResult = onResult;
  }

  /** A port through which one engine thread reads the indexes. It closes if this thread fails. */
  connect(config: ServeConfig): MessagePort {
    const { port1: port, port2 } = new MessageChannel();
    this.#started(config).postMessage({ kind: "connect", port } satisfies ToWriter, [port]);
    return port2;
  }

  /** With `everyMs` 0 it syncs only what is requested. */
  startSyncing(config: ServeConfig, everyMs: number): void {
    [this.#everyMs, this.#restart] = [everyMs, undefined];
    this.#started(config);
    this.#send({ kind: "start syncing", everyMs });
  }

  /** Begins no more syncs. Queries go on. */
  stopSyncing(): void {
    clearTimeout(this.#restart);
    if (this.#everyMs !== undefined) this.#send({ kind: "stop syncing" });
    this.#everyMs = undefined;
  }

  /** Has whatever the event is about synced soon. */
  notify(event: HostEvent): void {
    if (this.#everyMs !== undefined && !this.#restart) this.#send({ kind: "event", event });
    else this.#log("webhook", { outcome: "failed", reason: "syncing is not running" });
  }

  /** Undefined if the store does not answer in time. */
  async figures(): Promise<SyncFigures | undefined> {
    if (!this.#worker) return undefined;
    this.#send({ kind: "figures" });
    const [figures] = await once(this.#replies, "figures", { signal: AbortSignal.timeout(FIGURES_MS) }).catch(() => []);
    return figures;
  }

  /** The engine threads must have ended. */
  async close(): Promise<void> {
    this.stopSyncing();
    this.#send({ kind: "close" });
    await new Promise((resolve) => (this.#worker ? this.#worker.on("exit", resolve) : resolve(0)));
  }

  #send(message: ToWriter): void {
    this.#worker?.postMessage(message);
  }

  #started(config: ServeConfig): Worker {
    this.#worker ??= startThread({ kind: "writer", config })
      .on("message", (message: FromWriter) => this.#receive(message))
      .on("error", (error) => {
        this.#log("error", { detail: detailOf(error) });
        this.#worker = undefined;
        const everyMs = this.#everyMs;
        if (everyMs === undefined) return;
        this.state = { isRunning: false, errors: [{ name: ALL_REPOSITORIES, reason: error.message }] };
        this.#restart ??= setTimeout(() => this.startSyncing(config, everyMs), RESTART_MS);
      });
    return this.#worker;
  }

  #receive(message: FromWriter): void {
    if ("webhook" in message) this.#log("webhook", message.webhook);
    else if ("notice" in message) this.#log("notice", { message: message.notice });
    else if ("figures" in message) this.#replies.emit("figures", message.figures);
    else {
      this.state = message.state;
      for (const result of message.results) {
        if (result.outcome !== "unchanged") this.#log("sync", result);
        this.#onResult(result);
      }
    }
  }
}
