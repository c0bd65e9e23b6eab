// Real servers for tests and benchmarks: installed from conda-forge, run on loopback, and deleted with their data when they end.
import { execFile, spawn } from "node:child_process";
import { chownSync, existsSync, readdirSync, rmSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";

const NOBODY = 65_534;
/** Only ends a wait that would never be over. */
const START_TIMEOUT_MS = 300_000;

/** These servers refuse to run as root. They then run as `nobody`, who cannot read root's home. */
const isRoot = process.getuid?.() === 0;
const cache = isRoot ? "/var/cache" : process.env.XDG_CACHE_HOME || join(homedir(), ".cache");

/** Options for `spawn`. */
export const unprivileged = isRoot ? { uid: NOBODY, gid: NOBODY } : {};

/** Lets a server write to a directory and all that is in it. */
export function handOver(dir: string): void {
  if (!isRoot) return;
  for (const name of ["", ...readdirSync(dir, { recursive: true, encoding: "utf8" })])
    chownSync(join(dir, name), NOBODY, NOBODY);
}

/** Installs the package that has this name in small letters, once for each user. Gives the directory that holds it. */
export async function install(name: string, version: string, ...flags: string[]): Promise<string> {
  const prefix = join(cache, `dowse-${name.toLowerCase()}`, version);
  if (existsSync(prefix)) return prefix;
  console.error(`Installing ${name} ${version} in ${prefix}`);
  // Only a whole installation gets the name.
  const partial = `${prefix}.${process.pid}`;
  const wanted = ["--override-channels", "--channel", "conda-forge", ...flags, `${name.toLowerCase()}=${version}`];
  try {
    await mkdir(dirname(prefix), { recursive: true });
    const create = ["create", "--yes", "--quiet", "--prefix", partial, ...wanted];
    await promisify(execFile)("micromamba", create, { maxBuffer: 1 << 26 });
    await rename(partial, prefix);
  } catch (error) {
    // Another process may have been quicker.
    if (existsSync(prefix)) return prefix;
    const { code, syscall, message } = error as NodeJS.ErrnoException;
    const isMissing = code === "ENOENT" && syscall?.startsWith("spawn");
    throw new Error(`cannot install ${name}: ${isMissing ? "micromamba is not on PATH" : message.trim()}`);
  } finally {
    await rm(partial, { recursive: true, force: true });
  }
  return prefix;
}

export interface Service {
  readonly pid: number;
  /** Shuts it down in good order, and deletes its data. */
  stop(): Promise<void>;
  /** Ends it as a crash would, and deletes its data. */
  kill(): Promise<void>;
}

interface ServiceOptions<Ready> {
  readonly name: string;
  readonly command: readonly string[];
  /** Where it runs and keeps its data. */
  readonly home: string;
  readonly env: NodeJS.ProcessEnv;
  /** How to reach it, or undefined while it is starting. */
  readonly probe: () => Promise<Ready | undefined>;
}

/** It ends with this process at the latest. */
export async function startService<Ready>(options: ServiceOptions<Ready>): Promise<Ready & Service> {
  const { name, command, home, env, probe } = options;
  const child = spawn(command[0], command.slice(1), {
    cwd: home,
    env,
    stdio: ["ignore", "pipe", "pipe"],
    ...unprivileged,
  });
  let output = "";
  const keep = (chunk: unknown): void => {
    output = `${output}${chunk}`.slice(-4000);
  };
  for (const stream of [child.stdout, child.stderr]) stream.on("data", keep);
  child.on("error", keep);

  const discard = (): void => {
    child.kill("SIGKILL");
    rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    process.off("exit", discard);
  };
  process.on("exit", discard);
  const ended = new Promise((resolve) => child.on("close", resolve)).then(discard);
  const end = (signal: NodeJS.Signals) => (): Promise<void> => {
    child.kill(signal);
    return ended;
  };

  const deadline = Date.now() + START_TIMEOUT_MS;
  while (child.exitCode === null && child.signalCode === null && Date.now() < deadline) {
    const ready = await probe();
    if (ready) return { ...ready, pid: child.pid as number, stop: end("SIGTERM"), kill: end("SIGKILL") };
    await sleep(200);
  }
  await end("SIGKILL")();
  throw new Error(`${name} did not start. The end of its output:\n${output}`);
}

/** The body of `npm run NAME [PORT]`: starts a server to try dowse on, until Ctrl-C. */
export async function runByHand(start: (port: number) => Promise<void>): Promise<void> {
  // Exiting, unlike dying of the signal, ends the server and deletes its data.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit());
  try {
    const [port = "0"] = process.argv.slice(2);
    if (!/^\d+$/.test(port) || Number(port) > 65_535)
      throw new Error(`${port} is not a port; give a number up to 65535`);
    await start(Number(port));
  } catch (error) {
    console.error((error as Error).message);
    process.exit(1);
  }
}
