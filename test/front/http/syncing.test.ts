// What a server does while fetches hang, listings fail and the list has mistakes, and what it tells each reader of that.

import { createHmac } from "node:crypto";
import { renameSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { withInstallation } from "../../../src/corpus/installation.ts";
import { keyOf } from "../../../src/corpus/repositories/list-entries.ts";
import { targetsOf } from "../../../src/corpus/sync/sync-service.ts";
import { tempTree } from "../../support/files.ts";
import { mockHost } from "../../support/hosts.ts";
import { commandLine, editList, openDowse, outcomeOf } from "../../support/product.ts";
import { bareEnv, makeRemote } from "../../support/remotes.ts";
import { embeddedOnly, environmentOf, store } from "../../support/store.ts";
import { as, serving } from "./support.ts";

const SECRET = "the secret of the hooks";
const eventually = (read) => expect.poll(read, { timeout: 60_000, interval: 100 });
const isListing = ({ url }) => /^\/api\/.*\/(repos|projects)\?/.test(url);
const rateLimit = (response) => response.writeHead(403, { "retry-after": "3600" }).end();

async function company(names, every = "1h", kind = "gitea") {
  const [root, cluster] = [tempTree(), store.newCluster?.()];
  const repositories = names.map((name, id) => ({ id: id + 1, name: `acme/${name}` }));
  const remotes = Object.fromEntries(names.map((name) => [name, makeRemote({ root, name: `acme/${name}` })]));
  for (const remote of Object.values(remotes)) remote.commit({ "a.txt": "first\n" });
  const host = await mockHost(kind, { repositories, root });
  const dowse = await openDowse({ cluster });
  const env = { ...bareEnv, ...host.env, ...environmentOf(cluster), DOWSE_DAEMON: "0" };
  await dowse.addRepository(`${host.url}/acme`, { env, host: kind });
  const rules = `version: 1\npublic-hosts: ["${host.url}"]\n`;
  await withInstallation(dowse.home, cluster, ({ documents }) => documents.update("access.yaml", () => rules));
  const command = (...args) => outcomeOf(commandLine({ home: dowse.home, env }).start(root, ...args));
  const newReader = async () => as((await command("token", "create", "reader", "--group", "staff")).stdout.trim());

  const held = [];
  /** Leaves these requests unanswered. */
  const hang = (isHeld) => {
    host.intercept = (request, response) => isHeld(request) && held.push(response);
  };
  const letGo = () => {
    host.intercept = undefined;
    for (const response of held.splice(0)) response.writeHead(400).end();
  };

  async function start() {
    const listedBefore = listings();
    const options = { home: dowse.home, env: { ...env, DOWSE_WEBHOOK_SECRET: SECRET } };
    const server = await serving(["--sync-every", every], options);
    // Before the server is stopped, which would wait for them.
    onTestFinished(letGo);
    const deliver = (event, name, repository = {}, more = {}) => {
      const id = host.repositories.find((one) => one.name === `acme/${name}`)?.id;
      const clone_url = `${host.url}/acme/${name}.git`;
      const body = JSON.stringify({ repository: { id, clone_url, ...repository }, ...more });
      const signature = createHmac("sha256", SECRET).update(body).digest("hex");
      const headers = { "x-gitea-event": event, "x-gitea-signature": signature };
      return server.send("/api/v1/webhook", { method: "POST", headers, body });
    };
    const states = async (caller) =>
      (await server.json("repos", {}, caller)).repositories.map(({ name, state }) => `${state} ${name}`);
    /** Waits for the work at its start. On a cluster no repository is due then, as all were just synced. */
    const settled = async () => {
      await eventually(listings).toBeGreaterThan(listedBefore);
      const synced = () => server.metric('dowse_repository_syncs_total{outcome="unchanged"}');
      if (!cluster) await eventually(synced).toBe(names.length);
      await eventually(async () => (await server.json("repos")).sync.isRunning).toBe(false);
    };
    return { ...server, deliver, states, settled };
  }
  const listings = () => host.requests.filter(isListing).length;
  return { root, host, dowse, env, remotes, command, newReader, hang, letGo, start, listings };
}

test("more hanging fetches than jobs, and a hanging listing, hold up no push and no schedule, and are named", async () => {
  const stuck = ["a1", "a2", "a3", "a4", "a5"];
  const { host, remotes, command, newReader, hang, letGo, start, dowse, env } = await company([...stuck, "web"], "1s");
  host.repositories[0].private = true;
  await dowse.syncRepositories({ env, name: "acme/a1" });
  hang((request) => isListing(request) || /^\/acme\/a\d/.test(request.url));
  const scheduled = remotes.web.commit({ "b.txt": "scheduled\n" });
  const [{ paths, json, deliver, states, metric }, reader] = await Promise.all([start(), newReader()]);
  await eventually(() => paths("scheduled")).toEqual(["acme/web/b.txt"]);
  expect((await json("repos")).repositories.at(-1).refs[0].commit).toBe(scheduled);
  for (const name of stuck) await deliver("push", name);
  remotes.web.commit({ "c.txt": "pushed\n" });
  await deliver("push", "web");
  await eventually(() => paths("pushed")).toEqual(["acme/web/c.txt"]);

  await eventually(states).toEqual([...stuck.map((name) => `syncing acme/${name}`), "ok acme/web"]);
  const told = await json("repos", {}, reader);
  expect(told.repositories[0]).toMatchObject({ name: "acme/a2", syncingSince: expect.any(String) });
  expect(JSON.stringify(told)).not.toContain("acme/a1");
  expect((await command("repo", "list")).stdout).toMatch(/acme\/a1 .*\(syncing for /);
  await eventually(() => metric('dowse_repositories{state="syncing"}')).toBe(5);
  await eventually(() => metric("dowse_longest_running_sync_seconds")).toBeGreaterThan(0);
  letGo();
  await eventually(async () => (await json("repos")).sync.errors).toEqual([]);
  await eventually(states).toEqual([...stuck, "web"].map((name) => `ok acme/${name}`));
});

test("a command publishes each repository while another hangs, and a server goes on beside it", async () => {
  const { remotes, hang, letGo, dowse, env, start } = await company(["api", "web"]);
  const { paths, deliver, settled, states } = await start();
  await settled();
  hang(({ url }) => url.startsWith("/acme/api"));
  remotes.web.commit({ "b.txt": "commanded\n" });
  const syncing = dowse.syncRepositories({ env, jobs: 1 });
  await eventually(() => paths("commanded")).toHaveLength(1);
  remotes.web.commit({ "c.txt": "pushed\n" });
  await deliver("push", "web");
  await eventually(() => paths("pushed")).toHaveLength(1);
  await eventually(states).toEqual(["syncing acme/api", "ok acme/web"]);
  const [waited] = await dowse.syncRepositories({ env, name: "acme/api", timeoutMs: 300 });
  expect(waited.reason).toContain("another dowse is still syncing it");
  letGo();
  expect((await syncing).map(({ outcome }) => outcome)).toEqual(["failed", "updated"]);
});

embeddedOnly()(
  "a push fetches its repository alone, and one that says it is private is not served to the public",
  async () => {
    const { host, remotes, newReader, start } = await company(["api", "web"]);
    const [{ paths, json, deliver, settled, log }, reader] = await Promise.all([start(), newReader()]);
    await settled();
    host.intercept = ({ url }, response) => url.startsWith("/api/") && rateLimit(response);
    host.requests.length = 0;
    remotes.api.commit({ "b.txt": "pushed\n" });
    await deliver("push", "api");
    await deliver("push", "unknown");
    await eventually(() => paths("pushed")).toHaveLength(1);
    expect(host.requests.filter(({ url }) => !url.startsWith("/acme/api.git/"))).toEqual([]);
    await eventually(log).toMatch(/"event":"webhook","outcome":"unmatched".*acme\/unknown/);

    remotes.api.commit({ "c.txt": "confidential\n" });
    await deliver("push", "api", { private: true });
    await eventually(() => paths("confidential")).toHaveLength(1);
    expect((await json("search", { q: "confidential" }, reader)).hits).toEqual([]);

    await deliver("push", "web", { private: false, owner: { visibility: "limited" } });
    await eventually(async () => (await json("repos", {}, reader)).repositories).toEqual([]);
  },
);

test("new commits reach the readers of a repository only once its host confirms its id and visibility", async () => {
  const { host, remotes, newReader, start, listings } = await company(["closed", "open", "reused"], "1s", "gitlab");
  const [{ paths, json, states, deliver }, reader] = await Promise.all([start(), newReader()]);
  const publicly = async (q) => (await json("search", { q, exact: true }, reader)).hits?.map(({ repo }) => repo) ?? [];
  const [earlier, held] = [structuredClone(host.repositories), []];
  host.intercept = (request, response) => isListing(request) && held.push(response);
  await eventually(() => held.length).toBe(1);
  host.repositories[0].private = true;
  host.repositories[2].id = 30;
  for (const remote of Object.values(remotes)) remote.commit({ "b.txt": "second\n" });
  await eventually(() => paths("second")).toEqual(["acme/closed/b.txt", "acme/open/b.txt"]);
  await eventually(states).toEqual(["ok acme/closed", "ok acme/open", "failed acme/reused"]);
  expect(await publicly("second")).toEqual(["acme/open"]);

  // The listing that was under way still calls all public. After it, the API answers nothing.
  host.intercept = ({ url }, response) => url.startsWith("/api/") && rateLimit(response);
  const before = listings();
  held[0].end(JSON.stringify(earlier.map(host.itemOf)));
  await eventually(listings).toBeGreaterThan(before);
  remotes.open.commit({ "c.txt": "third\n" });
  await eventually(async () => (await json("repos")).repositories[1].problem).toContain("has not confirmed");
  expect([await publicly("second"), await paths("third")]).toEqual([["acme/open"], []]);
  await deliver("push", "open");
  await eventually(() => publicly("third")).toEqual(["acme/open"]);

  // A listing confirms as well.
  host.intercept = (request, response) => request.url.includes("/projects/") && response.writeHead(404).end();
  remotes.open.commit({ "d.txt": "fourth\n" });
  await eventually(() => paths("fourth")).toEqual(["acme/open/d.txt"]);
  await eventually(() => paths("second")).toContain("acme/reused/b.txt");
  expect(await publicly("second")).not.toContain("acme/closed");
});

embeddedOnly()(
  "events of repositories that come, go and are renamed share a listing, and a reused name is not fetched",
  async () => {
    const { root, host, remotes, start, listings } = await company(["api", "old", "web"]);
    const { send, paths, deliver, settled, states, log } = await start();
    await settled();
    const before = listings();
    makeRemote({ root, name: "acme/new" }).commit({ "a.txt": "created\n" });
    host.repositories = [host.repositories[0], host.repositories[2], { id: 9, name: "acme/new" }];
    await Promise.all([
      deliver("repository", "old", { id: 2 }, { action: "deleted" }),
      ...Array.from({ length: 10 }, () => deliver("repository", "new", {}, { action: "created" })),
    ]);
    await eventually(states).toEqual(["ok acme/api", "ok acme/new", "ok acme/web"]);
    // How many share one depends on how fast they are delivered.
    expect(listings() - before).toBeLessThan(11);

    // Gitea tells of a rename only by the next push.
    remotes.web.commit({ "b.txt": "renamed\n" });
    renameSync(join(root, "acme/web.git"), join(root, "acme/site.git"));
    host.repositories[1].name = "acme/site";
    remotes.api.commit({ "b.txt": "successor\n" });
    host.repositories[0].id = 20;
    await Promise.all([deliver("push", "site"), deliver("push", "api")]);
    await eventually(() => paths("renamed")).toEqual(["acme/site/b.txt"]);
    await eventually(log).toContain('"name":"acme/api","outcome":"added"');
    expect(log()).not.toContain('"name":"acme/api","outcome":"updated"');

    await send("/api/v1/webhook", { method: "POST", headers: { "x-gitea-signature": "0" }, body: "{}" });
    await eventually(log).toContain('"event":"webhook","outcome":"refused","status":401');
  },
);

test("a failed listing and a mistake in the list show on the repositories, until any process finds them mended", async () => {
  const { host, dowse, env, newReader, start } = await company(["api"]);
  const [{ json, settled, metric }, reader] = await Promise.all([start(), newReader()]);
  await settled();
  const told = async (caller) => {
    const { repositories, sync } = await json("repos", {}, caller);
    return [repositories[0].problem, sync?.errors.map(({ reason }) => reason)];
  };
  host.intercept = (request, response) => isListing(request) && response.writeHead(401).end();
  await dowse.syncRepositories({ env });
  const refused = expect.stringContaining("the host answers 401");
  expect([await told(reader), await told()]).toEqual([
    [refused, undefined],
    [refused, [refused]],
  ]);
  expect(await dowse.listRepositories()).toMatchObject([{ state: "failed", problem: refused }]);
  await eventually(() => metric("dowse_sync_errors")).toBe(1);
  host.intercept = undefined;
  await dowse.syncRepositories({ env });
  expect(await told()).toEqual([undefined, []]);

  await editList(dowse, (text) => `${text}  - covert: plans\n`);
  const [problem, errors] = await told();
  expect([problem, errors]).toEqual([expect.stringContaining("has a mistake"), [expect.stringContaining("covert")]]);
  expect(JSON.stringify(await json("repos", {}, reader))).not.toContain("covert");
  await editList(dowse, (text) => text.replace("  - covert: plans\n", ""));
  await eventually(told).toEqual([undefined, []]);
});

embeddedOnly()("a push under a new name, or with a new id, has the owner listed", () => {
  const entry = { kind: "gitea", url: "https://git.example", owner: "acme" };
  const known = {
    id: `${entry.url}#1`,
    entry: keyOf(entry),
    kind: "git",
    ownName: "api",
    location: `${entry.url}/acme/api.git`,
  };
  const targets = (id, name) => {
    const event = { id, urls: [`${entry.url}/acme/${name}.git`], paths: [], isPush: true };
    const { pushed, sources } = targetsOf(event, [known], [entry]);
    return [pushed.length, sources.length];
  };
  expect([targets(1, "api"), targets(1, "site"), targets(2, "api")]).toEqual([
    [1, 0],
    [1, 1],
    [0, 1],
  ]);
});

embeddedOnly()("GitLab's events about projects, which have no address, have their group listed", async () => {
  const { host, start } = await company(["api", "old"], "1h", "gitlab");
  const { send, settled, states } = await start();
  await settled();
  host.repositories.pop();
  const body = JSON.stringify({ event_name: "project_destroy", path_with_namespace: "acme/old", project_id: 2 });
  await send("/api/v1/webhook", { method: "POST", headers: { "x-gitlab-token": SECRET }, body });
  await eventually(states).toEqual(["ok acme/api"]);
});
