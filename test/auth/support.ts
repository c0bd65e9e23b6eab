import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { getRequestListener } from "@hono/node-server";
import { Hono } from "hono";
import { onTestFinished, vi } from "vitest";
import { openAccess } from "../../src/auth/access.ts";
import { Home } from "../../src/corpus/home.ts";
import { openInstallation } from "../../src/corpus/installation.ts";
import { writeCatalog } from "../../src/corpus/repositories/catalog.ts";
import { accessCommand } from "../../src/front/admin/access.ts";
import { clusterCommand } from "../../src/front/admin/cluster.ts";
import { tokenCommand } from "../../src/front/admin/token.ts";
import { dispatch } from "../../src/front/cli/dispatch.ts";
import { clusterSettingsOf } from "../../src/model/cluster.ts";
import { tempTree } from "../support/files.ts";
import { testIo } from "../support/io.ts";

export const TOKEN = "a-token-that-is-long-enough";
export const bearer = (token) => ({ authorization: `Bearer ${token}` });

/** A server on loopback, whose `handler` can be set once its address is known. */
export async function listen() {
  const endpoint = { url: "", handler: undefined, server: createServer((...args) => endpoint.handler(...args)) };
  await new Promise((resolve) => endpoint.server.listen(0, "127.0.0.1", resolve));
  endpoint.url = `http://127.0.0.1:${endpoint.server.address().port}`;
  onTestFinished(() => {
    endpoint.server.closeAllConnections();
    endpoint.server.close();
  });
  return endpoint;
}

/** An application behind the guard that answers everything with the principal. Given an `endpoint`, it takes that over. */
export async function guarded({ home = tempTree(), env = { DOWSE_TOKEN: TOKEN }, flags = {}, endpoint } = {}) {
  const log = [];
  const installation = await openInstallation(home, clusterSettingsOf(env));
  onTestFinished(() => installation.close());
  const access = await openAccess({ installation, env, flags, warn: (line) => log.push(line) });
  onTestFinished(() => access.close());
  const app = new Hono().basePath(access.basePath).route("/", access.routes).use(access.guard);
  app.all("*", (c) => c.json(c.get("principal")));
  endpoint ??= await listen();
  endpoint.handler = getRequestListener(app.fetch);
  const ask = (path, headers = {}, init = {}) => fetch(endpoint.url + path, { headers, redirect: "manual", ...init });
  return { home, log, installation, access, endpoint, url: endpoint.url, ask };
}

/** Follows redirects and keeps cookies, which as in a browser all ports of the host share. */
export class Browser {
  cookies = new Map();

  get cookie() {
    return Array.from(this.cookies, (pair) => pair.join("=")).join("; ");
  }

  async step(url, { headers, ...init } = {}) {
    const response = await fetch(url, {
      headers: { accept: "text/html", cookie: this.cookie, ...headers },
      redirect: "manual",
      ...init,
    });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line);
      if (value) this.cookies.set(name, value);
      else this.cookies.delete(name);
    }
    return response;
  }

  /** Stops short of an address that holds `until`, and gives that. */
  async open(url, init, until) {
    const response = await this.step(url, init);
    if (!response.headers.has("location")) return response;
    const next = new URL(response.headers.get("location"), url).href;
    return until && new URL(next).pathname.includes(until) ? next : this.open(next, undefined, until);
  }

  api(url, method = "GET", body) {
    return this.step(url, { method, body: JSON.stringify(body), headers: { accept: "application/json" } });
  }
}

/** Makes these the named repositories, given as ids by name, or as what the catalog has of them. */
export function setRepositories(home, repositories) {
  const directory = new Home(home).repositories;
  mkdirSync(directory.path, { recursive: true });
  const entries = Object.entries(repositories).map(([name, id]) => ({
    name,
    ...(typeof id === "string" ? { id } : id),
  }));
  return writeCatalog(directory, entries);
}

export const setRules = (home, text) => writeFileSync(join(home, "access.yaml"), `version: 1\n${text}`);

const commands = {
  token: async () => tokenCommand,
  access: async () => accessCommand,
  cluster: async () => clusterCommand(() => Promise.reject(new Error("only the built command syncs"))),
};

export async function runWith({ home, env }, ...args) {
  const io = testIo({ cwd: home, env });
  const status = await dispatch(commands, args, io, { home });
  return { status, stdout: io.text(), stderr: io.errors() };
}

export const run = (home, ...args) => runWith({ home }, ...args);

export const makeToken = async (home, ...args) => (await run(home, "token", "create", "test", ...args)).stdout.trim();

export function passHours(hours) {
  const now = Date.now() + hours * 3_600_000;
  vi.useFakeTimers({ toFake: ["Date"], now });
  onTestFinished(() => void vi.useRealTimers());
}
