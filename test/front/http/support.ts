import { onTestFinished } from "vitest";
import { tempTree } from "../../support/files.ts";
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
