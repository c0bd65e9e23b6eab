import { spawn } from "node:child_process";
import { readdirSync } from "node:fs";
import type { Command } from "../commands/command.ts";
import { collectFlags } from "../commands/flags/collect.ts";
import type { Dowse } from "../engine/dowse.ts";
import { DowseError } from "../model/errors.ts";
import { runDirectoryOf } from "../model/home.ts";
import { assetPath } from "../pool/assets.ts";
import { connectIn, isPrivate, SOCKET_ENDING } from "./address.ts";
import { Frame, headerOf } from "./protocol.ts";

const START_MS = 2000;
const STOP_MS = 10_000;

/** Starts a daemon, and waits until it listens or has given up. If it cannot start, commands go on without it. */
export function startDaemon(home: string, roots: readonly string[]): Promise<void> {
  // The caller's flags for Node, such as a debugger's port, are not the daemon's; and only a cluster needs certificates.
  const { NODE_OPTIONS, NODE_EXTRA_CA_CERTS, ...env } = process.env;
  if (env.DOWSE_OPENSEARCH_URL) env.NODE_EXTRA_CA_CERTS = NODE_EXTRA_CA_CERTS;
  const daemon = spawn(process.execPath, [assetPath("lib/daemon.cjs"), home, ...roots], {
    detached: true,
    windowsHide: true,
    env,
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

/** Whether a daemon was there. Its connection closes when its process ends. */
function stopDaemon(directory: string, name: string): Promise<boolean> {
  return new Promise((resolve, reject) => {
    let wasThere = false;
    const socket = connectIn(directory, name);
    socket.on("connect", () => {
      wasThere = true;
      socket.write(headerOf(Frame.stop, 0));
    });
    socket.setTimeout(STOP_MS, () => {
      reject(new DowseError("closed", "the daemon does not answer; end the process named dowse-daemon"));
      socket.destroy();
    });
    socket.on("error", () => {}).on("close", () => resolve(wasThere));
    socket.resume();
  });
}

export const stopCommand: Command<Dowse> = {
  name: "stop",
  summary: "End the daemon that keeps indexes open and watches their trees",
  usage: "",
  details: "The next search starts it again, unless DOWSE_DAEMON=0 is set.",
  examples: [["dowse stop", "Give back the daemon's memory and watches"]],
  flags: {},
  async run(args, io, { home }) {
    if (collectFlags(args, this).positionals.length > 0)
      throw new DowseError("bad-argument", "stop takes no arguments");
    const directory = runDirectoryOf(home);
    const sockets = isPrivate(directory) ? readdirSync(directory).filter((name) => name.endsWith(SOCKET_ENDING)) : [];
    const stopped = await Promise.all(sockets.map((name) => stopDaemon(directory, name)));
    await io.stderr.write(stopped.includes(true) ? "Stopped the daemon\n" : "No daemon is running\n");
    return 0;
  },
};
