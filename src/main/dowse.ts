#!/usr/bin/env node
// The command. Node's own start is most of its time, so it loads nothing but what reaches the daemon, and the rest of the
// program only if no daemon answers.
import { existsSync, readFileSync } from "node:fs";
import { homeOf, runDirectoryOf } from "../base/home.ts";
import { type DaemonReply, sendCommand } from "../front/daemon/client.ts";
import type { CommandRequest } from "../front/daemon/protocol.ts";
import { commandArguments, currentDirectory, describe, isStdinReadable, STDERR, STDOUT, writeAll } from "./caller.ts";
import { byteCodePathOf, loadBundle } from "./compiled.ts";
import type * as Local from "./local.ts";

function fail(message: string): never {
  writeAll(STDERR, Buffer.from(`dowse: ${message}\n`));
  process.exit(2);
}

const request: CommandRequest = {
  args: commandArguments(),
  cwd: currentDirectory() ?? fail("the current directory no longer exists; change to one that does"),
  // Each look at `process.env` is a call into the system's library.
  env: { ...process.env },
  pid: process.pid,
  isStdinReadable: isStdinReadable(),
  stdout: describe(STDOUT),
  stderr: describe(STDERR),
};
// Loading node:os is put off, as HOME is nearly always set.
const home = homeOf(process.env, () => process.env.HOME || (require("node:os") as typeof import("node:os")).homedir());

async function loadLocal(): Promise<typeof Local> {
  const bundle = `${__dirname}/lib/local.cjs`;
  const byteCode = byteCodePathOf(bundle);
  return loadBundle<typeof Local>(bundle, existsSync(byteCode) ? readFileSync(byteCode) : undefined).exports;
}

let local: Promise<typeof Local> | undefined;

async function runHere(startsDaemon: boolean, handover: Uint8Array | undefined): Promise<number> {
  return (await (local ?? loadLocal())).runLocally(request, home, startsDaemon, handover);
}

function conclude(reply: DaemonReply, handover?: Uint8Array): void {
  if (typeof reply === "number") process.exit(reply);
  // Whatever escapes a command is a line too, and not a stack trace.
  if (!process.env.DOWSE_DEBUG) process.on("uncaughtException", (error) => fail(error.message));
  runHere(reply === "absent", handover).then(conclude, (error: Error) => fail(error.message));
}

function askDaemon(): void {
  const caller = {
    stdout: (bytes: Uint8Array) => writeAll(STDOUT, bytes),
    stderr: (bytes: Uint8Array) => writeAll(STDERR, bytes),
    getReady() {
      local = loadLocal();
      // What fails here fails again when it is needed.
      local.then(({ loadWriting }) => loadWriting()).catch(() => {});
    },
  };
  try {
    sendCommand(runDirectoryOf(home), request, caller, conclude);
  } catch {
    // A home that may not be entered, or a sandbox without /proc: the command needs no daemon.
    conclude("declined");
  }
}

if (process.env.DOWSE_DAEMON !== "0") askDaemon();
else conclude("declined");
