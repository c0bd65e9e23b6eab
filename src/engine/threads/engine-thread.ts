import type { Worker } from "node:worker_threads";
import { DowseError } from "../../base/errors.ts";
import { detailOf, type Log } from "../../base/log.ts";
import {
  type EngineRole,
  type FromEngine,
  type Question,
  startThread,
  type ThreadAnswer,
  type ToEngine,
} from "./protocol.ts";

/** How long a cancelled query may go on before its thread is ended. A new thread must make its tables again. */
const CANCEL_MS = 1000;
/** How long a thread may take to close. */
const CLOSE_MS = 5000;

const ENDED = new DowseError("internal", "an engine thread ended in the middle of a query");
const OUT_OF_MEMORY = new DowseError("too-large", "the query needs too much memory; narrow it, or ask for less");

export type QueryOutcome = ThreadAnswer | DowseError;

export interface ThreadEvents {
  /** It has started, or is done with a question. */
  onFree(): void;
  /** Its query has begun to wait for the writer, or goes on. */
  onWaiting(isWaiting: boolean): void;
  onExit(): void;
}

/** The HTTP thread's handle on an engine thread, which takes one question at a time. */
export class EngineThread {
  readonly exited: Promise<unknown>;
  readonly #worker: Worker;
  readonly #events: ThreadEvents;
  readonly #log: Log;
  #settle: ((outcome: QueryOutcome) => void) | undefined;
  /** Set once the thread is to be ended, unless it obeys first. */
  #ending: NodeJS.Timeout | undefined;
  #isEnded = false;

  constructor(role: EngineRole, log: Log, events: ThreadEvents) {
    this.#events = events;
    this.#log = log;
    this.#worker = startThread(role)
      .on("message", (message: FromEngine) => this.#receive(message))
      .on("error", (error: NodeJS.ErrnoException) => {
        log("error", { detail: detailOf(error) });
        this.#finish(error.code === "ERR_WORKER_OUT_OF_MEMORY" ? OUT_OF_MEMORY : ENDED);
      });
    this.exited = new Promise((resolve) => this.#worker.on("exit", resolve)).then(() => {
      this.#finish(ENDED);
      events.onExit();
    });
  }

  /** `isAlone` says that no other query runs or waits, so that it may use all cores. */
  ask(question: Question, isAlone: boolean, settle: (outcome: QueryOutcome) => void): void {
    this.#settle = settle;
    this.#send({ ...question, isAlone });
  }

  /** Stops the query under way, whose outcome nobody hears. */
  cancel(): void {
    this.#settle = undefined;
    this.#send("cancel");
    this.#endIn(CANCEL_MS);
  }

  close(): Promise<unknown> {
    this.#isEnded = true;
    this.#send("close");
    this.#endIn(CLOSE_MS);
    return this.exited;
  }

  #send(message: ToEngine): void {
    this.#worker.postMessage(message);
  }

  #endIn(milliseconds: number): void {
    this.#ending ??= setTimeout(() => {
      this.#isEnded = true;
      void this.#worker.terminate();
    }, milliseconds).unref();
  }

  #receive(message: FromEngine): void {
    if (message.kind === "notice") this.#log("notice", { message: message.message });
    if (message.kind === "waiting") this.#events.onWaiting(message.isWaiting);
    if (message.kind === "notice" || message.kind === "waiting" || this.#isEnded) return;
    if (message.kind === "answer") this.#finish(message);
    if (message.kind === "failure") this.#finish(new DowseError(...message.error));
    this.#events.onFree();
  }

  #finish(outcome: QueryOutcome): void {
    clearTimeout(this.#ending);
    this.#settle?.(outcome);
    [this.#settle, this.#ending] = [undefined, undefined];
  }
}
