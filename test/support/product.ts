import { spawn, spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { assetPath } from "../../src/base/assets.ts";
import { withInstallation } from "../../src/corpus/installation.ts";
import { Dowse } from "../../src/main/library.ts";
import { tempTree } from "./files.ts";
import { store } from "./store.ts";

export const bin = assetPath("dowse.cjs");

const clusters = new WeakMap();

/** The library with a home of its own, closed when the test ends. */
export async function openDowse(options = {}) {
  const { cluster = store.newCluster?.() ?? null } = options;
  const dowse = await Dowse.open({ home: tempTree(), ...options, cluster });
  clusters.set(dowse, cluster);
  onTestFinished(() => dowse.close());
  return dowse;
}

/** What the library's `grep` finds, as `path:line:text`. */
export async function grepped(dowse, pattern, options) {
  const found = [];
  for await (const { path, lines } of dowse.grep(pattern, options)) {
    for (const { line, text } of lines) found.push(`${path}:${line}:${text}`);
  }
  return found;
}

/** Replaces the text of the repository list, in either store. */
export const editList = (dowse, edit) =>
  withInstallation(dowse.home, clusters.get(dowse), ({ documents }) =>
    documents.update("repositories.yaml", (list) => edit(list?.text)),
  );

export const pathsOf = (page) => page.hits.map(({ path }) => path).sort();

/** The files of a home's only index. */
export function indexFiles(home) {
  const [name] = readdirSync(join(home, "indexes"));
  const directory = join(home, "indexes", name);
  return readdirSync(directory)
    .filter((file) => file !== "lock")
    .map((file) => join(directory, file));
}

/** The built command with a home of its own. Its daemon, unless `env` turns that off, is stopped when the test ends. */
export function commandLine({ home = tempTree(), env: extra = {} } = {}) {
  const env = { PATH: process.env.PATH, HOME: process.env.HOME, DOWSE_HOME: home, ...extra };
  const stdio = ["ignore", "pipe", "pipe"];
  const run = (cwd, ...args) => {
    const options = { cwd, env, stdio, encoding: "utf8", maxBuffer: 2 ** 30 };
    const { status, stdout, stderr } = spawnSync(process.execPath, [bin, ...args], options);
    return { status, stdout, stderr };
  };
  const start = (cwd, ...args) => spawn(process.execPath, [bin, ...args], { cwd, env, stdio });
  /** Runs a shell command in which `dowse` is the command. */
  const shell = (cwd, script) => {
    const define = `dowse() { "${process.execPath}" "${bin}" "$@"; }`;
    const { status, stdout, stderr } = spawnSync("bash", ["-c", `${define}; ${script}`], {
      cwd,
      env,
      stdio,
      encoding: "utf8",
    });
    return { status, stdout, stderr };
  };
  onTestFinished(() => void run("/", "stop"));
  return { home, run, start, shell };
}

/** A started command's status and output, once it has ended. */
export function outcomeOf(child) {
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) {
    child[name].on("data", (data) => {
      output[name] += data;
    });
  }
  return new Promise((resolve) => child.on("close", (status) => resolve({ status, ...output })));
}

/** Text of `count` lines in which nearly every word is new. It is enough work to leave the calling thread from 40,000. */
export function manyLines(count, tag = "w") {
  const word = (n) => tag + (Math.imul(n, 2654435761) >>> 0).toString(36);
  return Array.from(
    { length: count },
    (_, n) => `int ${word(n)} = lookup(${word(n >> 3)}, "line ${n + 1}"); // filler\n`,
  ).join("");
}
