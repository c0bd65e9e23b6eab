// The only place that starts git. It names the repository by `--git-dir`, which skips git's check of who owns it, so a
// repository's configuration is never trusted. Its hooks and file system monitor are off, and git can reach no remote
// unless `isRemote` is set, which is for dowse's own clones alone.
//
// Filters cannot be turned off as a whole, as a configuration names them freely. So a command that is run on a checkout
// must not read work tree files through git's conversions (`status`, `diff`, `ls-files -m`, `blame` without a commit),
// and must turn off what it would start for output (`--no-textconv`, `--no-show-signature`).

import { type ChildProcess, spawn } from "node:child_process";
import { devNull } from "node:os";
import { Readable } from "node:stream";
import { DowseError, errnoOf, ignoreExpected, reasonOf } from "../../base/errors.ts";
import type { Environment } from "../../base/platform.ts";
import { programPath } from "../../base/platform.ts";
import { pathFromBytes, pathToBytes } from "../../text/paths.ts";
import { type Credentials, PROTOCOLS, redact } from "./url.ts";

export interface GitOptions {
  /** By default this process's. */
  readonly env?: Environment;
  readonly signal?: AbortSignal;
}

export interface GitRunOptions extends GitOptions {
  /** The top of the checkout, where git then runs. */
  readonly workTree?: string;
  /** Lets git reach the remote that its arguments name. */
  readonly isRemote?: boolean;
  readonly input?: string | Buffer | Readable;
  /** An exit status besides 0 that is no failure. */
  readonly okStatus?: number;
  /** Settings, passed by the environment. */
  readonly config?: readonly (readonly [key: string, value: string])[];
  /** Offered to this origin alone, in place of the user's helpers, which would store them. */
  readonly login?: Credentials & { readonly origin: string };
  /** Makes the error from what git printed, with secrets removed, and from its exit status. */
  readonly explain?: (stderr: string, status: unknown) => DowseError;
}

/** Of git's variables only those on reaching a remote are inherited. The rest name a repository, change output or trace secrets. */
const CLEARED = /^GIT_(?!CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_|VALUE_)|EXEC_PATH|SSH|SSL_|PROXY_|HTTP_)/i;
const HELPER = `!f() { test "$1" != get || printf 'username=%s\\npassword=%s\\n' "$DOWSE_GIT_USER" "$DOWSE_GIT_PASSWORD"; }; f`;
const KEPT_STDERR = 16_384;
/** Before git 2.36, any other value of `core.fsmonitor` names a program, even `false`. */
const NO_PROGRAMS = [
  ["core.hooksPath", devNull],
  ["core.fsmonitor", ""],
];
/**
 * A partial clone starts `git fetch` for an object that it lacks, and older releases ignore GIT_NO_LAZY_FETCH. This invalid
 * setting ends that fetch before it writes the clone's configuration or looks at a remote. No other command reads it.
 */
const NO_FETCH = ["fetch.parallel", "-1"];

/** Serves a repository on this machine, which is read with the same distrust. Git hands that process none of our settings. */
export const LOCAL_UPLOAD_PACK = `GIT_ALLOW_PROTOCOL=none git ${[...NO_PROGRAMS, NO_FETCH].map(([key, value]) => `-c '${key}=${value}'`).join(" ")} upload-pack`;

function environmentOf({ env = process.env, config = [], login, isRemote }: GitRunOptions): NodeJS.ProcessEnv {
  const settings = [...NO_PROGRAMS, ...(isRemote ? [] : [NO_FETCH]), ...config];
  if (login) settings.push(...["", HELPER].map((helper) => [`credential.${login.origin}.helper`, helper]));
  const inherited = Number(env.GIT_CONFIG_COUNT) || 0;
  return {
    ...Object.fromEntries(Object.entries(env).filter(([name]) => !CLEARED.test(name))),
    ...Object.fromEntries(
      settings.flatMap(([key, value], i) => [
        [`GIT_CONFIG_KEY_${inherited + i}`, key],
        [`GIT_CONFIG_VALUE_${inherited + i}`, value],
      ]),
    ),
    GIT_CONFIG_COUNT: String(inherited + settings.length),
    GIT_ALLOW_PROTOCOL: isRemote ? PROTOCOLS.join(":") : "none",
    GIT_NO_LAZY_FETCH: "1",
    GIT_OPTIONAL_LOCKS: "0",
    // For an `upload-pack` that is run directly. A fetch sets its own.
    GIT_PROTOCOL: isRemote ? undefined : "version=2",
    GIT_NO_REPLACE_OBJECTS: "1",
    GIT_TERMINAL_PROMPT: "0",
    GIT_ASKPASS: "",
    SSH_ASKPASS_REQUIRE: "never",
    GCM_INTERACTIVE: "never",
    LC_ALL: "C",
    DOWSE_GIT_USER: login?.username,
    DOWSE_GIT_PASSWORD: login?.password,
  };
}

function endGroup(child: ChildProcess): void {
  try {
    if (child.pid) process.kill(process.platform === "win32" ? child.pid : -child.pid, "SIGKILL");
  } catch {
    // It has ended by itself.
  }
  child.stdout?.destroy();
  child.stderr?.destroy();
}

/** Whether git failed for want of an object, as it does in a partial clone. */
export const lacksObjects = (stderr: string): boolean =>
  /lazy fetching disabled|promisor|fetch\.parallel|cannot read blob|bad tree object|unable to read (tree|[0-9a-f]{40})/i.test(
    stderr,
  );

/** The most telling line of git's error output: ssh's and the server's come before git's own summary. */
export function gistOf(stderr: string): string {
  const lines = stderr.split(/[\r\n]+/).filter((line) => line.trim() && !/^(warning|hint):|^@/i.test(line));
  return (lines[0] ?? "git failed").replace(/^(fatal|error|remote): /i, "").replace(/\p{Cc}|[.\s]+$/gu, "");
}

export const unreadable = (gitDir: string, why: string): DowseError =>
  new DowseError("storage", `cannot read the clone ${gitDir}: ${why}; delete it and sync again`);

/** What git prints, as it comes. Git and all that it started end when the reader stops or the signal aborts. */
export async function* streamGit(
  gitDir: string,
  args: readonly string[],
  run: GitRunOptions,
): AsyncGenerator<Buffer, void> {
  const { signal, login, workTree } = run;
  signal?.throwIfAborted();
  // A session of its own has no terminal for ssh to prompt on, and can be ended as a whole.
  const detached = process.platform !== "win32";
  const place = [`--git-dir=${gitDir}`, ...(workTree ? ["-C", workTree, `--work-tree=${workTree}`] : [])];
  const child = spawn(programPath("git", run.env ?? process.env), [...place, ...args], {
    env: environmentOf(run),
    detached,
    windowsHide: true,
  });
  const ended = new Promise<number | null | Error>((resolve) => child.on("error", resolve).on("close", resolve));
  if (child.pid === undefined) throw cannotStart(await ended);
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    if (stderr.length < KEPT_STDERR) stderr += text;
  });
  // If git stops reading, its exit status says why.
  child.stdin.on("error", () => {});
  if (run.input instanceof Readable) run.input.pipe(child.stdin);
  else child.stdin.end(run.input);
  const stop = () => endGroup(child);
  signal?.addEventListener("abort", stop);
  let status: Awaited<typeof ended> | undefined;
  try {
    yield* child.stdout;
    status = await ended;
  } catch (error) {
    signal?.throwIfAborted();
    throw error;
  } finally {
    signal?.removeEventListener("abort", stop);
    if (status === undefined) stop();
    await ended;
  }
  signal?.throwIfAborted();
  if (status === 0 || status === run.okStatus) return;
  stderr = redact(login ? stderr.replaceAll(login.password || login.username, "***") : stderr);
  throw run.explain?.(stderr, status) ?? unreadable(gitDir, gistOf(stderr));
}

function cannotStart(error: unknown): DowseError {
  const why = errnoOf(error) === "ENOENT" ? "it is not on PATH; install git 2.31 or later" : reasonOf(error);
  return new DowseError("not-found", `cannot run git: ${why}`, { cause: error });
}

/** All that git prints, a character for each byte. */
export async function runGit(gitDir: string, args: readonly string[], run: GitRunOptions): Promise<string> {
  let output = "";
  for await (const chunk of streamGit(gitDir, args, run)) output += chunk.toString("latin1");
  return output;
}

/** What git prints, or undefined if it fails. */
export function tryGit(gitDir: string, args: readonly string[], run: GitRunOptions): Promise<string | undefined> {
  return runGit(gitDir, args, run).catch(ignoreExpected);
}

// Git's output is read as Latin-1, which keeps every byte, and only the names that are not ASCII are decoded again.

const NOT_ASCII = /\P{ASCII}/u;

export const fromRaw = (raw: string): string => (NOT_ASCII.test(raw) ? pathFromBytes(Buffer.from(raw, "latin1")) : raw);

export const toRaw = (name: string): string => (NOT_ASCII.test(name) ? pathToBytes(name).toString("latin1") : name);

export const linesOf = (output: string): string[] => output.split("\n").slice(0, -1);

export const asInput = (lines: readonly string[]): Buffer =>
  Buffer.from(lines.map((line) => `${line}\n`).join(""), "latin1");
