// The built command, with a code host, a provider and a proxy: what somebody may read, from the rules to the answers.
import { request } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { tempTree } from "../support/files.ts";
import { mockHost } from "../support/hosts.ts";
import { commandLine, outcomeOf } from "../support/product.ts";
import { bareEnv, makeRemote } from "../support/remotes.ts";
import { startProvider } from "./provider.ts";
import { Browser, bearer, listen, setRules } from "./support.ts";

async function company() {
  const root = tempTree();
  makeRemote({ root, name: "acme/api" }).commit({
    "open.go": "package a\n\n// by ada@acme.test\nfunc sharedName() {}\n",
  });
  makeRemote({ root, name: "acme/vault" }).commit({ "hidden.py": "def sharedName():\n    sharedNameHidden()\n" });
  const repositories = [
    { id: 1, name: "acme/api" },
    { id: 2, name: "acme/vault" },
  ];
  const host = await mockHost("gitea", { root, repositories });
  const { home } = commandLine();
  const start = (env, ...args) =>
    commandLine({ home, env: { ...bareEnv, DOWSE_DAEMON: "0", ...env } }).start(root, ...args);
  const dowse = (...args) => outcomeOf(start({}, ...args));
  expect((await dowse("repo", "add", `gitea:${host.url}/acme`)).status).toBe(0);
  async function serve(env, ...flags) {
    const child = start(env, "serve", "--port", "0", "--sync-every", "0", ...flags);
    const ended = outcomeOf(child);
    const stop = () => {
      child.kill();
      return ended;
    };
    onTestFinished(stop);
    const output = { stdout: "", stderr: "" };
    for (const name of ["stdout", "stderr"]) child[name].on("data", (data) => (output[name] += data));
    const ready = () => output.stdout && /"ready","url":"([^"]+)/.exec(output.stderr)?.[1];
    const url = await Promise.race([vi.waitUntil(ready, 60_000), ended.then(({ stderr }) => expect.fail(stderr))]);
    return { link: output.stdout.trim(), url, stop };
  }
  return { root, home, host, dowse, serve };
}

const reposIn = async (response) => (await response.json()).hits.map(({ repo }) => repo);

test("somebody who signs in reads their repository, through a rename, and nothing of another", async () => {
  const { root, home, host, dowse, serve } = await company();
  setRules(home, "rules:\n  - groups: [backend]\n    repositories: [acme/api]\n");
  const proxy = await listen();
  const provider = await startProvider(`${proxy.url}/code`, { ada: { name: "Ada", groups: ["backend"] } });
  const flags = Object.entries({ ...provider.settings.flags, "public-url": `${proxy.url}/code` });
  const { link, url, stop } = await serve(provider.settings.env, ...flags.map(([name, value]) => `--${name}=${value}`));
  proxy.handler = (incoming, outgoing) => {
    const relay = (answer) => answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    incoming.pipe(request(url + incoming.url, { method: incoming.method, headers: incoming.headers }, relay));
  };
  const browser = new Browser();
  provider.next = "ada";
  expect(await (await browser.open(`${link}api/v1/me`)).json()).toMatchObject({ name: "Ada", isAdmin: false });
  const { token } = await (await browser.api(`${link}auth/tokens`, "POST", { name: "laptop" })).json();
  const admin = (await dowse("token", "create", "admin", "--admin")).stdout.trim();
  const ask = (path, secret = token) => fetch(`${link}api/v1/${path}`, { headers: bearer(secret) });
  const questions = ["search", "def", "refs", "grep", "suggest"].map((route) => `${route}?q=sharedName`);
  for (const path of [...questions, "search?q=sharedNameHiden", "suggest?q=repo:", "files?q=", "repos"]) {
    expect(await (await ask(path, admin)).text(), path).toMatch(/vault|hidden/i);
    expect(await (await ask(path)).text(), path).not.toMatch(/vault|hidden/i);
  }
  for (const route of ["file", "raw", "lines", "blame"]) {
    const path = `${route}?repo=acme/vault&path=hidden.py`;
    expect([(await ask(path, admin)).status, (await ask(path)).status]).toEqual([200, 404]);
  }

  makeRemote({ root, name: "acme/core" }).commit({ "open.go": "sharedName\n" });
  host.repositories = [
    { id: 1, name: "acme/core" },
    { id: 3, name: "acme/api" },
  ];
  await dowse("repo", "sync");
  expect(await reposIn(await ask("search?q=sharedName"))).toEqual(["acme/core"]);
  await dowse("access", "rebind", "acme/api");
  expect(await reposIn(await ask("search?q=sharedName"))).toEqual(["acme/api"]);
  await dowse("token", "revoke", "--user", "sub:ada");
  expect((await ask("me")).status).toBe(401);
  const { stdout, stderr } = await stop();
  for (const secret of [token, admin, ...Object.values(provider.settings.env), "code="])
    expect(stdout + stderr).not.toContain(secret);
});

test("without sign-in a host's word does not make a repository public, and addresses are masked", async () => {
  const { home, serve } = await company();
  const { link } = await serve({}, "--no-auth");
  const ask = (path) => fetch(`${link}api/v1/${path}`);
  expect(await reposIn(await ask("search?q=sharedName"))).toEqual([]);
  setRules(home, "public: [acme/api]\n");
  expect(await reposIn(await ask("search?q=sharedName"))).toEqual(["acme/api"]);
  for (const path of [
    "search?q=by",
    "grep?q=by",
    ...["file", "raw", "blame"].map((route) => `${route}?repo=acme/api&path=open.go`),
  ]) {
    const text = await (await ask(path)).text();
    expect([text.includes("******@****.***"), /\w@\w/.test(text)], path).toEqual([true, false]);
  }
});
