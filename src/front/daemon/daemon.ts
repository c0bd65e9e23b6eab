import { once, setMaxListeners } from "node:events";
import { existsSync, rmSync, utimes, watch } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { runDirectoryOf } from "../../base/home.ts";
import { Dowse } from "../../engine/dowse.ts";
import { tryLock } from "../../store/files/lock.ts";
import { dispatch, engineCommands, loadAll } from "../cli/dispatch.ts";
import { isPrivate, listenHere } from "./address.ts";
import { type Service, serveConnection } from "./connection.ts";
import { lockFileOf, pidFileOf, removeFilesOf, retireSurplus, writePidFile } from "./control.ts";
import { Watchdog } from "./watchdog.ts";

const DEFAULT_IDLE_SECONDS = 3600;
const LOOK_EVERY_MS = 5000;
/** Without its socket nobody could stop it, so it does not wait longer than this for work to end. */
const CLOSE_MS = 5000;

export interface DaemonOptions {
  readonly home: string;
  /** Of its socket. */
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
  const service: Service = {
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
      look();
    },
    stopping: ending.signal,
  };

  // It also lets go of the directory that the first client was in.
  process.chdir(directory);
  rmSync(name, { force: true });
  writePidFile(name);
  const server = await listenHere(name, (socket) => serveConnection(socket, service));
  process.on("SIGTERM", stop).on("SIGINT", stop);
  const hasSocket = (): boolean => existsSync(join(directory, name));
  const look = (): void => {
    if (!hasSocket() || (watchdog.running === 0 && performance.now() - idleSince > idleMs)) stop();
  };
  const timer = setInterval(look, Math.min(LOOK_EVERY_MS, idleMs));
  try {
    // Work in the background would bring a deleted home back before the next look.
    watch(name, look).on("error", () => {});
  } catch {
    // Out of watches, the timer must do.
  }
  onListening();
  watchdog.start();
  warmUp(dowse, roots).catch(() => {});
  try {
    retireSurplus(directory, name);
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
