import { execFileSync } from "node:child_process";
import { chmodSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { git, tempTree } from "../../support/files.ts";
import { commandLine } from "../../support/product.ts";
import { startServer, TOKEN } from "../../support/server.ts";

export const PATIENTLY = { timeout: 20_000, interval: 25 };

/** A server that ends with the test, and the command with the same home and token. */
export async function serving(args, { home = tempTree(), env } = {}) {
  const server = await startServer(home, args, env);
  onTestFinished(() => server.stop());
  const json = async (...request) => (await server.get(...request)).json;
  const paths = async (q) => (await json("search", { q, exact: true })).hits.map(({ repo, path }) => `${repo}/${path}`);
  return { ...server, home, json, paths };
}

export const commandIn = (home) => commandLine({ home, env: { DOWSE_DAEMON: "0", DOWSE_TOKEN: TOKEN } }).run;

export const as = (token) => ({ headers: token ? { authorization: `Bearer ${token}` } : {} });

/** A server on which `blame` holds its thread until it is released, as a costly query would. */
export async function servingSlowBlame(args) {
  const dir = tempTree({ "a.txt": "word\n" });
  for (const args of [
    ["init", "-q"],
    ["add", "."],
    ["commit", "-qm", "a"],
  ])
    git(dir, ...args);
  const [tools, started] = [tempTree(), tempTree()];
  const wait = `touch ${started}/$$; until [ -e ${tools}/released ] || [ ! -d ${tools} ]; do sleep 0.02; done`;
  const real = execFileSync("sh", ["-c", "command -v git"], { encoding: "utf8" }).trim();
  writeFileSync(join(tools, "git"), `#!/bin/sh\ncase "$*" in *blame*) ${wait};; esac\nexec ${real} "$@"\n`);
  chmodSync(join(tools, "git"), 0o755);
  const server = await serving([dir, ...args], { env: { PATH: `${tools}:${process.env.PATH}` } });
  const isAlive = (pid) => {
    try {
      return process.kill(Number(pid), 0);
    } catch {
      return false;
    }
  };
  return {
    ...server,
    dir,
    blame: (options) => server.get("blame", { repo: basename(dir), path: "a.txt" }, options),
    untilHeld: (count) => expect.poll(() => readdirSync(started).filter(isAlive).length, PATIENTLY).toBe(count),
    release: () => writeFileSync(join(tools, "released"), ""),
  };
}
