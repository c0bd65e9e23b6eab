import { fork } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll } from "vitest";
import { isLong } from "../support/effort.ts";

const HEAP_MEGABYTES = 768;
const MOST_MEGABYTES = 1536;
/** Of the processor, for one input. Only a long run is held to it, as it depends on the machine. */
const MOST_SECONDS = 10;
const HANG_MS = 60_000;

async function start(scratch) {
  rmSync(scratch, { recursive: true, force: true });
  const child = fork(new URL("child.ts", import.meta.url), [scratch], {
    execArgv: ["--import=tsx", `--max-old-space-size=${HEAP_MEGABYTES}`],
    serialization: "advanced",
    stdio: ["ignore", "ignore", "pipe", "ipc"],
  });
  let [said, answer] = ["", undefined];
  child.stderr.on("data", (data) => (said += data));
  child.on("message", (message) => answer(message));
  child.on("close", (status, signal) => answer({ fault: `it hung or crashed (${signal ?? status}): ${said}` }));
  const next = () => new Promise((resolve) => (answer = resolve));
  const { fault } = await next();
  if (fault) throw new Error(fault);
  return { child, next };
}

/**
 * Returns what gives an input to a subject, under caps on memory and time. That resolves to the refusal, if there is one,
 * and rejects for anything but an answer or a clear refusal.
 */
export function sandbox() {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "dowse-")));
  let running = null;
  async function stop() {
    const { child } = running ?? {};
    running = null;
    if (child?.kill("SIGKILL")) await once(child, "close");
  }
  afterAll(() => stop().then(() => rmSync(scratch, { recursive: true, force: true })));

  return async (subject, input) => {
    running ??= await start(scratch);
    const { child, next } = running;
    const timer = setTimeout(() => child.kill("SIGKILL"), HANG_MS);
    child.send({ subject, input });
    const { refusal, fault, seconds, megabytes } = await next();
    clearTimeout(timer);
    if (!(megabytes <= MOST_MEGABYTES)) await stop();
    if (fault) throw new Error(fault);
    if (megabytes > MOST_MEGABYTES) throw new Error(`it took ${megabytes} MB`);
    if (isLong && seconds > MOST_SECONDS) throw new Error(`it took ${seconds} s`);
    return refusal;
  };
}
