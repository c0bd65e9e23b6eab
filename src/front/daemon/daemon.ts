import { once, setMaxListeners } from "node:events";
import { existsSync, rmSync, statSync, utimes, watch } from "node:fs";
import type { Socket } from "node:net";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { tryOr } from "../../base/errors.ts";
import { runDirectoryOf } from "../../base/home.ts";
import { Dowse } from "../../engine/dowse.ts";
import { tryLock } from "../../store/files/lock.ts";
import { nativePath } from "../../text/paths.ts";
import type { ExitStatus, Io, Output } from "../cli/command.ts";
import { dispatch, engineCommands, loadAll } from "../cli/dispatch.ts";
import { lockFileOf, pidFileOf, removeFilesOf, retireOldestDaemons, writePidFile } from "./control.ts";
import { type CommandRequest, Frame, frameReader, headerOf } from "./protocol.ts";
import { isPrivate, listenHere } from "./socket.ts";
import { Watchdog } from "./watchdog.ts";

// The daemon's side of a connection: runs the client's command, and streams its output back.

/** Well above what any system lets a command line and an environment be. */
const MAX_REQUEST_BYTES = 32 << 20;

/** What a connection asks of the daemon. */
interface DaemonService {
  /** Whether the daemon runs the command of this name. */
  serves(name: string): boolean;
  run(request: CommandRequest, io: Io): Promise<ExitStatus>;
  stop(): void;
  /** Stops once no command is running. */
  retire(): void;
  /** Aborted when the daemon begins to end. */
  readonly stopping: AbortSignal;
}

/** Whether a path names what only the caller can read, such as `-` or `<(...)`, or what could block for ever. */
function needsCaller(path: string, cwd: string): boolean {
  const absolute = resolve(cwd, path);
  if (path === "-" || /^\/(dev(?!\/shm\/)|proc)(\/|$)/.test(absolute)) return true;
  const stats = tryOr(undefined, () => statSync(nativePath(absolute), { throwIfNoEntry: false }));
  return stats !== undefined && !stats.isFile() && !stats.isDirectory();
}

/** All that may be a path in a request: an argument, the value in `--flag=PATH` or `-fPATH`, and ripgrep's configuration. */
function pathsIn({ args, env }: CommandRequest): string[] {
  const paths = args.slice(1).map((arg) => arg.replace(/^(--[\w-]+=|-[^-f]*f=?)/, ""));
  return env.RIPGREP_CONFIG_PATH ? [...paths, env.RIPGREP_CONFIG_PATH] : paths;
}

function outputTo(socket: Socket, kind: number, facts: CommandRequest["stdout"], signal: AbortSignal): Output {
  return {
    ...facts,
    async write(data) {
      signal.throwIfAborted();
      const bytes = typeof data === "string" ? Buffer.from(data) : data;
      socket.cork();
      socket.write(headerOf(kind, bytes.length));
      socket.write(bytes);
      socket.uncork();
      if (socket.writableNeedDrain) await once(socket, "drain", { signal });
    },
  };
}

async function answer(socket: Socket, request: CommandRequest, service: DaemonService): Promise<void> {
  const { args, cwd, env, isStdinReadable } = request;
  const decline = (handover: Uint8Array = Buffer.alloc(0)): void =>
    void socket.end(Buffer.concat([headerOf(Frame.declined, handover.length), handover]));
  // A server must be reached with the caller's own certificates and network.
  const isRemote = args.some((arg) => /^--server(=|$)/.test(arg));
  if (!service.serves(args[0]) || isRemote || pathsIn(request).some((path) => needsCaller(path, cwd))) return decline();
  socket.write(headerOf(Frame.accepted, 0));
  const caller = new AbortController();
  const { signal } = caller;
  const leave = (): void => caller.abort();
  // A client that has printed nothing yet then runs the command itself.
  const hangUp = (): void => {
    leave();
    socket.destroy();
  };
  socket.on("close", leave);
  service.stopping.addEventListener("abort", hangUp);
  const leaveToCaller = (handover?: Uint8Array): never => {
    decline(handover);
    caller.abort();
    throw signal.reason;
  };
  const status = await service.run(request, {
    cwd,
    env,
    isStdinReadable,
    signal,
    stdout: outputTo(socket, Frame.stdout, request.stdout, signal),
    stderr: outputTo(socket, Frame.stderr, request.stderr, signal),
    // Only the client has standard input. Unless `-` is among its paths, a command reads that before it writes, so it can
    // still be handed back.
    stdin: leaveToCaller,
    leaveToCaller,
    readyCaller: () => void socket.write(headerOf(Frame.getReady, 0)),
  });
  socket.off("close", leave);
  service.stopping.removeEventListener("abort", hangUp);
  if (!signal.aborted) socket.end(Buffer.concat([headerOf(Frame.exit, 1), Buffer.of(status)]));
}

/** Reads a client's one frame, and does what it says. Whatever makes no sense ends the connection. */
export function serveConnection(socket: Socket, service: DaemonService): void {
  const pieces: Uint8Array[] = [];
  let size = 0;
  let isRead = false;
  const read = frameReader((kind, piece, isLast) => {
    if (isRead) return;
    pieces.push(piece);
    size += piece.length;
    isRead = isLast || size > MAX_REQUEST_BYTES;
    if (kind === Frame.stop) service.stop();
    else if (kind === Frame.retire) service.retire();
    else if (kind !== Frame.run || size > MAX_REQUEST_BYTES) socket.destroy();
    else if (isLast) {
      const respond = async (): Promise<void> => answer(socket, JSON.parse(Buffer.concat(pieces).toString()), service);
      respond().catch(() => socket.destroy());
    }
  });
  socket.on("data", read);
  // The "close" event follows, and aborts the command.
  socket.on("error", () => {});
}

const DEFAULT_IDLE_SECONDS = 3600;
const CHECK_INTERVAL_MS = 5000;
/** A closing daemon has removed its socket and cannot be stopped, so it waits at most this long for its work to end. */
const CLOSE_MS = 5000;

interface DaemonOptions {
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
  // Notices a deleted home at once, as background work would create it again before the next timed check. Without a watch
  // to spare, the timer alone notices it.
  tryOr(undefined, () => watch(name, stopIfUnneeded).on("error", () => {}));
  onListening();
  watchdog.start();
  warmUp(dowse, roots).catch(() => {});
  // If this fails, they end when they have been idle for long enough.
  tryOr(undefined, () => retireOldestDaemons(directory, name));

  await once(ending.signal, "abort");
  clearInterval(timer);
  // With its home gone there is nothing to store into, and storing would bring it back.
  if (!hasSocket()) return;
  server.close();
  removeFilesOf(name);
  await Promise.race([dowse.close(), sleep(CLOSE_MS)]);
}
