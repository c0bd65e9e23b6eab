// Starts and stops daemons, and keeps the pid and lock files that lie beside their sockets.

import { spawn } from "node:child_process";
import { readdirSync, readFileSync, readlinkSync, rmSync, statSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join, resolve } from "node:path";
import { assetPath } from "../../base/assets.ts";
import { badArgument, DowseError, errnoOf, reasonOf, tryOr } from "../../base/errors.ts";
import { runDirectoryOf } from "../../base/home.ts";
import { findGit } from "../../base/platform.ts";
import type { Dowse } from "../../engine/dowse.ts";
import { tryLock } from "../../store/files/lock.ts";
import type { Command, Io } from "../cli/command.ts";
import { collectFlags } from "../cli/flags/parse.ts";
import { sharedVariables, socketName } from "./identity.ts";
import { Frame, headerOf } from "./protocol.ts";
import { connectIn, isPrivate, SOCKET_ENDING } from "./socket.ts";

const START_MS = 2000;
/** How long a daemon is given to store its changes and end, before it is killed. */
const STOP_MS = 3000;
/** Each distinct environment gets its own daemon (see identity.ts), and each daemon holds memory and watches. */
const MAX_DAEMONS = 4;

type CallerEnvironment = Pick<Io, "env" | "cwd">;
type Limits = Record<string, { readonly soft: number | "unlimited" } | undefined>;

/**
 * Whether this process has resource limits that a daemon must not inherit. A limit on CPU time would add up over all its
 * callers. The limits on sizes are harmless on Linux alone, where they are part of the socket's name.
 */
function isTooLimited(): boolean {
  // Otherwise the report does a DNS look-up for each open socket.
  Object.assign(process.report, { excludeNetwork: true });
  const { userLimits = {} } = process.report.getReport() as { userLimits?: Limits };
  const sizes = process.platform === "linux" ? [] : ["file_size_blocks", "virtual_memory_kbytes"];
  return ["cpu_time_seconds", ...sizes].some((name) => typeof userLimits[name]?.soft === "number");
}

function environmentFor(caller: CallerEnvironment, home: string): NodeJS.ProcessEnv {
  const git = findGit(caller.env, caller.cwd);
  // The rest of the path is for a git that is a script.
  const path = (process.env.PATH ?? "").split(delimiter).map((dir) => resolve(caller.cwd, dir));
  return {
    ...Object.fromEntries(sharedVariables(caller)),
    PATH: (git ? [dirname(git), ...path] : path).join(delimiter),
    DOWSE_HOME: home,
    DOWSE_IDLE_SECONDS: caller.env.DOWSE_IDLE_SECONDS,
  };
}

/** Starts a daemon, and waits until it listens or has given up. If it cannot start, commands go on without it. */
export async function startDaemon(home: string, caller: CallerEnvironment, roots: readonly string[]): Promise<void> {
  if (isTooLimited()) return;
  const daemon = spawn(process.execPath, [assetPath("lib/daemon.cjs"), home, socketName(caller), ...roots], {
    detached: true,
    windowsHide: true,
    env: environmentFor(caller, home),
    stdio: ["ignore", "pipe", "ignore"],
  });
  return new Promise((resolve) => {
    const leave = (): void => {
      daemon.stdout.destroy();
      daemon.unref();
      resolve();
    };
    daemon.on("error", leave).stdout.on("data", leave).on("end", leave);
    setTimeout(leave, START_MS).unref();
  });
}

/** The file beside a socket that says which process listens on it. Its time of modification is that of the daemon's last use. */
export const pidFileOf = (socket: string): string => `${socket}.pid`;
/** A daemon holds this lock for as long as it runs. */
export const lockFileOf = (socket: string): string => `${socket}.lock`;

export function removeFilesOf(socket: string): void {
  for (const file of [socket, pidFileOf(socket), lockFileOf(socket)]) rmSync(file, { force: true });
}

const socketsIn = (directory: string): string[] =>
  isPrivate(directory) ? readdirSync(directory).filter((name) => name.endsWith(SOCKET_ENDING)) : [];

/** Removes what a killed daemon has left, and says whether it did. */
function removeIfDead(socket: string): boolean {
  const release = tryLock(lockFileOf(socket));
  if (!release) return false;
  try {
    removeFilesOf(socket);
  } finally {
    release();
  }
  return true;
}

/** Makes room for the daemon `own`, by retiring those that were used longest ago. */
export function retireOldestDaemons(directory: string, own: string): void {
  const usedAt = (name: string): number =>
    statSync(pidFileOf(join(directory, name)), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const others = socketsIn(directory).filter((name) => name !== own && !removeIfDead(join(directory, name)));
  for (const name of others.sort((a, b) => usedAt(b) - usedAt(a)).slice(MAX_DAEMONS - 1)) {
    connectIn(directory, name)
      .on("error", () => {})
      .end(headerOf(Frame.retire, 0));
  }
}

/** Containers may share a home, and the same id is another process in each. */
const pidNamespace = (): string => (process.platform === "linux" ? readlinkSync("/proc/self/ns/pid") : "");

export function writePidFile(socket: string): void {
  writeFileSync(pidFileOf(socket), JSON.stringify({ pid: process.pid, namespace: pidNamespace() }));
}

function readPidFile(socket: string): number | undefined {
  return tryOr(undefined, () => {
    const { pid, namespace } = JSON.parse(readFileSync(pidFileOf(socket), "utf8"));
    return namespace === pidNamespace() && pid > 0 ? pid : undefined;
  });
}

/** Resolves to whether a daemon was running, once its process has ended and so closed the connection. */
function stopDaemon(directory: string, name: string): Promise<boolean> {
  const path = join(directory, name);
  // Read first, since a daemon that is ending removes the file.
  const pid = readPidFile(path);
  return new Promise((resolve, reject) => {
    let [wasThere, wasKilled] = [false, false];
    const socket = connectIn(directory, name);
    const kill = (): void => {
      wasThere = true;
      try {
        if (!pid || wasKilled) throw new Error("it does not answer");
        wasKilled = process.kill(pid, "SIGKILL");
        removeFilesOf(path);
        socket.setTimeout(STOP_MS);
      } catch (error) {
        const remedy = "end the process named dowse-daemon";
        if (errnoOf(error) === "ESRCH") resolve(true);
        else reject(new DowseError("closed", `cannot stop the daemon: ${reasonOf(error)}; ${remedy}`));
        socket.destroy();
      }
    };
    socket.on("connect", () => {
      wasThere = true;
      socket.write(headerOf(Frame.stop, 0));
    });
    socket.setTimeout(STOP_MS).on("timeout", kill);
    // EAGAIN says that its queue of connections is full.
    socket.on("error", (error) => errnoOf(error) === "EAGAIN" && kill());
    socket.on("close", () => resolve(wasThere));
    socket.resume();
  });
}

export const stopCommand: Command<Dowse> = {
  name: "stop",
  summary: "End the daemon that keeps indexes open and watches their trees",
  usage: "",
  details: "It ends every daemon of DOWSE_HOME. The next search starts one again, unless DOWSE_DAEMON=0 is set.",
  examples: [["dowse stop", "Give back the daemon's memory and watches"]],
  flags: {},
  async run(args, io, { home }) {
    if (collectFlags(args, this).positionals.length > 0) throw badArgument("stop takes no arguments");
    const directory = runDirectoryOf(home);
    const stopped = await Promise.all(socketsIn(directory).map((name) => stopDaemon(directory, name)));
    await io.stderr.write(stopped.includes(true) ? "Stopped the daemon\n" : "No daemon is running\n");
    return 0;
  },
};
