import { once, setMaxListeners } from "node:events";
import { existsSync, rmSync, utimes, watch } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { runDirectoryOf } from "../../base/home.ts";
import { Dowse } from "../../engine/dowse.ts";
import { tryLock } from "../../store/files/lock.ts";
import { dispatch, engineCommands, loadAll } from "../cli/dispatch.ts";
import { type DaemonService, serveConnection } from "./connection.ts";
import { lockFileOf, pidFileOf, removeFilesOf, retireOldestDaemons, writePidFile } from "./control.ts";
import { isPrivate, listenHere } from "./socket.ts";
import { Watchdog } from "./watchdog.ts";

const DEFAULT_IDLE_SECONDS = 3600;
const CHECK_INTERVAL_MS = 5000;
/** A closing daemon has removed its socket and cannot be stopped, so it waits at most this long for its work to end. */
const CLOSE_MS = 5000;

export interface DaemonOptions {
  readonly home: string;
  /** The name of its socket. */
  readonly name: string;
  /** Trees to open ahead of the first query. */
  readonly roots: readonly string[];
  /** Called once clients can connect. */
  readonly onListening: () => void;
}

/** Opens what the next query will probably need. Whatever fails here fails again for it, and is told then. */
async function warmUp(dowse: Dowse, roots: readonly string[]): Promise<void> {
  await loadAll(engineCommands);
  for (const root of roots) await dowse.coverPartially(root, {}, async () => {}).catch(() => {});
  await dowse.tidy();
}

/** Answers clients until it is stopped, idle, or without its socket. Returns at once if another daemon does so already. */
export async function runDaemon({ home, name, roots, onListening }: DaemonOptions): Promise<void> {
  const directory = runDirectoryOf(home);
  if (!tryLock(lockFileOf(join(directory, name))) || !isPrivate(directory)) return;
  const dowse = await Dowse.open({ home });
  let idleMs = 1000 * (Number(process.env.DOWSE_IDLE_SECONDS) || DEFAULT_IDLE_SECONDS);
  const ending = new AbortController();
  setMaxListeners(0, ending.signal);
  const stop = (): void => ending.abort();
  const watchdog = new Watchdog();
  let idleSince = performance.now();
  const service: DaemonService = {
    serves: (command) => Object.hasOwn(engineCommands, command) && !ending.signal.aborted,
    run: ({ args, pid }, io) =>
      watchdog
        .during(pid, () => dispatch(engineCommands, args, io, dowse))
        .finally(() => {
          idleSince = performance.now();
          setImmediate(() => utimes(pidFileOf(name), new Date(), new Date(), () => {}));
        }),
    stop,
    retire() {
      idleMs = 0;
      stopIfUnneeded();
    },
    stopping: ending.signal,
  };

  // This also releases the first client's working directory, which could otherwise not be unmounted or removed.
  process.chdir(directory);
  rmSync(name, { force: true });
  writePidFile(name);
  const server = await listenHere(name, (socket) => serveConnection(socket, service));
  process.on("SIGTERM", stop).on("SIGINT", stop);
  const hasSocket = (): boolean => existsSync(join(directory, name));
  const stopIfUnneeded = (): void => {
    if (!hasSocket() || (watchdog.running === 0 && performance.now() - idleSince > idleMs)) stop();
  };
  const timer = setInterval(stopIfUnneeded, Math.min(CHECK_INTERVAL_MS, idleMs));
  try {
    // Notices a deleted home at once. Background work would create it again before the next timed check.
    watch(name, stopIfUnneeded).on("error", () => {});
  } catch {
    // Without a watch to spare, the timer alone notices it.
  }
  onListening();
  watchdog.start();
  warmUp(dowse, roots).catch(() => {});
  try {
    retireOldestDaemons(directory, name);
  } catch {
    // They end when they have been idle for long enough.
  }

  await once(ending.signal, "abort");
  clearInterval(timer);
  // With its home gone there is nothing to store into, and storing would bring it back.
  if (!hasSocket()) return;
  server.close();
  removeFilesOf(name);
  await Promise.race([dowse.close(), sleep(CLOSE_MS)]);
}
