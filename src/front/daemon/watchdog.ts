// A query hears that its client has gone only when it lets the event loop run. One that does not would keep a core busy, and the
// daemon from answering, for as long as it lasts. So a second thread ends the daemon then. An index is whole at any moment.
import { Worker } from "node:worker_threads";
import { assetPath } from "../../base/assets.ts";
import { errnoOf } from "../../base/errors.ts";

/** The threads share how many commands are running, and then a table of their clients' process ids. */
const RUNNING = 0;
const MAX_CLIENTS = 255;
const CHECK_INTERVAL_MS = 250;
/** How many checks abandoned commands are given to end by themselves. */
const GRACE_CHECKS = 6;

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) !== "ESRCH";
  }
}

/** The watchdog's thread. It sleeps while no command runs. */
export function watchClients(shared: Int32Array): never {
  for (let checks = 0; ; ) {
    if (Atomics.wait(shared, RUNNING, 0) !== "not-equal") checks = 0;
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, CHECK_INTERVAL_MS);
    const gone = shared.slice(RUNNING + 1).filter((pid) => pid > 0 && !isAlive(pid));
    checks = gone.length > 0 && gone.length === Atomics.load(shared, RUNNING) ? checks + 1 : 0;
    if (checks > GRACE_CHECKS) process.kill(process.pid, "SIGKILL");
  }
}

/** Kills this process if every running command belongs to a client that has gone, and they do not end by themselves. */
export class Watchdog {
  readonly #shared = new Int32Array(new SharedArrayBuffer(4 * (1 + MAX_CLIENTS)));

  get running(): number {
    return this.#shared[RUNNING];
  }

  start(): void {
    const thread = new Worker(assetPath("lib/watchdog.cjs"), { workerData: this.#shared });
    thread.on("error", () => {}).unref();
  }

  async during<T>(clientPid: number, run: () => Promise<T>): Promise<T> {
    const shared = this.#shared;
    const slot = shared.indexOf(0, RUNNING + 1);
    Atomics.add(shared, RUNNING, 1);
    if (slot > 0) Atomics.store(shared, slot, clientPid);
    Atomics.notify(shared, RUNNING);
    try {
      return await run();
    } finally {
      if (slot > 0) Atomics.store(shared, slot, 0);
      Atomics.sub(shared, RUNNING, 1);
    }
  }
}
