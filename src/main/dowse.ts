#!/usr/bin/env node
// The command. Node's own start is most of its time, so it loads nothing but what reaches the daemon, and the rest of the
// program only if no daemon answers.
import { existsSync, readFileSync } from "node:fs";
import { ask, type Reply } from "../daemon/client.ts";
import type { Request } from "../daemon/protocol.ts";
import { homeOf, runDirectoryOf } from "../model/home.ts";
import { byteCodePathOf, loadBundle } from "./compiled.ts";
import { commandArguments, currentDirectory } from "./invocation.ts";
import type * as Local from "./local.ts";
import { describe, isStdinReadable, STDERR, STDOUT, writeAll } from "./streams.ts";

function fail(message: string): never {
  writeAll(STDERR, Buffer.from(`dowse: ${message}\n`));
  process.exit(2);
}

const request: Request = {
  args: commandArguments(),
  cwd: currentDirectory() ?? fail("the current directory no longer exists; change to one that does"),
  env: process.env,
  isStdinReadable: isStdinReadable(),
  stdout: describe(STDOUT),
  stderr: describe(STDERR),
};
// Loading node:os is put off, as HOME is nearly always set.
const home = homeOf(process.env, () => process.env.HOME || (require("node:os") as typeof import("node:os")).homedir());

async function runHere(startsDaemon: boolean, handover: Uint8Array | undefined): Promise<number> {
  const bundle = `${__dirname}/lib/local.cjs`;
  const byteCode = byteCodePathOf(bundle);
  const { exports } = loadBundle<typeof Local>(bundle, existsSync(byteCode) ? readFileSync(byteCode) : undefined);
  return exports.runLocally(request, home, startsDaemon, handover);
}

function conclude(reply: Reply, handover?: Uint8Array): void {
  if (typeof reply === "number") process.exit(reply);
  // Whatever escapes a command is a line too, and not a stack trace.
  if (!process.env.DOWSE_DEBUG) process.on("uncaughtException", (error) => fail(error.message));
  runHere(reply === "absent", handover).then(conclude, (error: Error) => fail(error.message));
}

function askDaemon(): void {
  const writers = {
    stdout: (bytes: Uint8Array) => writeAll(STDOUT, bytes),
    stderr: (bytes: Uint8Array) => writeAll(STDERR, bytes),
  };
  try {
    ask(runDirectoryOf(home), request, writers, conclude);
  } catch {
    // A home that may not be entered, or a sandbox without /proc: the command needs no daemon.
    conclude("declined");
  }
}

if (process.env.DOWSE_DAEMON !== "0") askDaemon();
else conclude("declined");
