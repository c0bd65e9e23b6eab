import { spawn } from "node:child_process";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { LEASE_MS } from "../../src/store/opensearch/catalog/lease.ts";
import { GRACE_MS } from "../../src/store/opensearch/write/sweep.ts";
import { git, tempTree } from "../support/files.ts";
import { bin, editList, grepped, manyLines } from "../support/product.ts";
import { bareEnv, gitHandler, makeRemote, serve } from "../support/remotes.ts";
import { startServer } from "../support/server.ts";
import { installationOf } from "./support/installations.ts";
import { freshCluster, test } from "./support/opensearch.ts";
import { clientOf, documentCount } from "./support/pair.ts";
import { startProxy } from "./support/proxy.ts";

const all = { all: true };
const options = { env: bareEnv };
const eventually = (read) => expect.poll(read, { timeout: 100_000, interval: 200 });
const clonesIn = (home) => readdirSync(home, { recursive: true }).filter((path) => path.endsWith("HEAD")).length;
const versionOf = (n) => ({ a: `version_${n}\n`, b: `version_${n} too\n`, filler: manyLines(300, `v${n}x`) });
const linesOf = (n) => [`a:1:version_${n}`, `b:1:version_${n} too`];

/** Moves this process's clock on. */
function skip(milliseconds) {
  if (!vi.isFakeTimers()) vi.useFakeTimers({ toFake: ["Date"], shouldAdvanceTime: true, now: Date.now() });
  onTestFinished(() => vi.useRealTimers());
  vi.setSystemTime(Date.now() + milliseconds);
}

function start(env, ...args) {
  const home = tempTree();
  const child = spawn(process.execPath, [bin, ...args], { env: { ...bareEnv, ...env, DOWSE_HOME: home } });
  const ended = once(child, "close");
  let log = "";
  child.stderr.on("data", (data) => {
    log += data;
  });
  onTestFinished(() => child.kill("SIGKILL") && ended);
  return { home, child, ended, log: () => log };
}

async function published() {
  const [env, remote] = [freshCluster(), makeRemote()];
  remote.commit(versionOf(0));
  const dowse = await clientOf(env);
  await dowse.addRepository(remote.url, options);
  return { env, remote, dowse, versions: () => grepped(dowse, "version_", all) };
}

test("an indexer that is killed before or after any write leaves one whole commit, and no litter once swept", async () => {
  const { env, remote, dowse, versions } = await published();
  const proxy = await startProxy();
  const isWrite = ({ method, path }) =>
    method === "PUT" || (/_(doc|bulk|refresh|delete_by_query)/.test(path) && method !== "GET");
  let version = 0;
  for (let step = 0, wasKilled = true; wasKilled; step++) {
    remote.commit(versionOf(++version));
    let writes = 0;
    const { child, ended } = start({ ...env, DOWSE_OPENSEARCH_URL: proxy.url }, "repo", "sync");
    proxy.meddle = (request) => {
      if (!isWrite(request) || writes++ < step) return undefined;
      child.kill("SIGKILL");
      return "lose";
    };
    wasKilled = (await ended)[1] === "SIGKILL";
    expect([linesOf(version - 1), linesOf(version)], `write ${step}`).toContainEqual(await versions());
    // Its clock is behind this one's, so it finds no lease of this process in its way.
    skip(LEASE_MS + 60_000);
    await dowse.syncRepositories(options);
    expect(await versions()).toEqual(linesOf(version));
    vi.useRealTimers();
  }
  expect(version).toBeGreaterThan(5);
  await dowse.syncRepositories({ ...options, rebuild: true });
  const littered = await documentCount(env);
  skip(2 * GRACE_MS);
  await dowse.syncRepositories(options);
  const fresh = freshCluster();
  await (await clientOf(fresh)).addRepository(remote.url, options);
  expect(await documentCount(env)).toBeLessThan(Math.min(littered, 3 * (await documentCount(fresh))));
  expect(await versions()).toEqual(linesOf(version));
  await dowse.removeRepository("acme/api");
  expect(await documentCount(env)).toBe(0);
});

/** A command that is stopped as it begins to upload. */
async function stalledAt(env, ...args) {
  const proxy = await startProxy();
  const stalled = start({ ...env, DOWSE_OPENSEARCH_URL: proxy.url }, ...args);
  await new Promise((resolve) => {
    proxy.meddle = ({ path }) => {
      if (!path.endsWith("_bulk")) return undefined;
      stalled.child.kill("SIGSTOP");
      proxy.meddle = undefined;
      resolve();
      return "cut";
    };
  });
  return { ...stalled, proxy };
}

test("an add that stalls does not undo what another has synced meanwhile", async () => {
  const [env, remote] = [freshCluster(), makeRemote()];
  remote.commit(versionOf(0));
  const [stalled, dowse] = [await stalledAt(env, "repo", "add", remote.url), await clientOf(env)];
  skip(LEASE_MS + 60_000);
  await dowse.syncRepositories(options);
  stalled.child.kill("SIGCONT");
  expect((await stalled.ended)[0]).toBe(0);
  expect(await grepped(dowse, "version_", all)).toEqual(linesOf(0));
});

test("what an indexer writes after a removal, and dies, is swept later", async () => {
  const { env, remote, dowse } = await published();
  remote.commit(versionOf(1));
  const { child, ended, proxy } = await stalledAt(env, "repo", "sync");
  await dowse.removeRepository("acme/api");
  proxy.meddle = ({ path }) => (path.endsWith("-words/_refresh") && child.kill("SIGKILL") ? "cut" : undefined);
  child.kill("SIGCONT");
  await ended;
  expect(await documentCount(env)).toBeGreaterThan(0);
  skip(2 * GRACE_MS);
  await dowse.syncRepositories(options);
  expect(await documentCount(env)).toBe(0);
});

test("a repository that three indexers have died of waits for its next turn", async () => {
  const { env, dowse } = await published();
  const { clusterCatalog } = await installationOf(env);
  const [{ tag }] = await clusterCatalog.records();
  await clusterCatalog.change(tag, () => ({ lease: { token: "dead", until: 0 }, deaths: 2, triedAt: 0 }));
  start(env, "indexer");
  await eventually(async () => (await dowse.listRepositories())[0].problem).toContain("3 indexers in a row ended");
});

test("a push that no indexer takes up is a problem after a minute", async () => {
  const { env, dowse } = await published();
  const { clusterCatalog } = await installationOf(env);
  const [{ tag }] = await clusterCatalog.records();
  await clusterCatalog.change(tag, () => ({ wanted: { token: "push", at: Date.now() } }));
  expect(await dowse.listRepositories()).toMatchObject([{ state: "ok" }]);
  skip(61_000);
  expect((await dowse.listRepositories())[0].problem).toContain("waited for an indexer");
  await dowse.syncRepositories(options);
  expect(await dowse.listRepositories()).toMatchObject([{ state: "ok" }]);
});

test("an indexer that stalls past its lease publishes nothing, and clears up after itself", async () => {
  const { env, remote, dowse, versions } = await published();
  remote.commit(versionOf(1));
  const stalled = await stalledAt(env, "repo", "sync");
  remote.commit(versionOf(2));
  skip(LEASE_MS + 60_000);
  expect((await dowse.syncRepositories(options))[0].outcome).toBe("updated");
  const documents = await documentCount(env);
  stalled.child.kill("SIGCONT");
  expect((await stalled.ended)[0]).toBe(0);
  expect(stalled.log()).toContain("1 unchanged");
  expect(await versions()).toEqual(linesOf(2));
  expect(await documentCount(env)).toBe(documents);
  expect((await dowse.listRepositories())[0].state).toBe("ok");
});

test("a query sees one commit to its end, and the next query sees the next", async () => {
  const { env, remote, dowse, versions } = await published();
  const other = await clientOf(env);
  await other.coverAll({}, async ({ snapshot, scope }) => {
    remote.commit(versionOf(1));
    await dowse.syncRepositories({ ...options, rebuild: true });
    expect((await snapshot.words("version0", 1, scope)).map(({ spelling }) => spelling)).toEqual(["version_0"]);
    skip(GRACE_MS);
    await expect(snapshot.words("version0", 0, scope)).rejects.toThrow("has run for over 10 minutes");
  });
  expect(await grepped(other, "version_", all)).toEqual(await versions());
});

test("a small commit writes little, and a machine without a clone makes none while nothing changes", async () => {
  const [env, remote] = [freshCluster(), makeRemote()];
  remote.commit({ large: manyLines(30_000), small: "one\n" });
  const [dowse, other] = [await clientOf(env), await clientOf(env)];
  await dowse.addRepository(remote.url, options);
  const documents = await documentCount(env);
  remote.commit({ small: "two\n" });
  await dowse.syncRepositories(options);
  expect(await documentCount(env)).toBeLessThan(1.02 * documents);
  expect((await other.syncRepositories(options))[0].outcome).toBe("unchanged");
  expect([clonesIn(dowse.home), clonesIn(other.home)]).toEqual([1, 0]);
});

test("a sync that finds no change costs queries nothing, and the list tells its time", async () => {
  const { env, dowse } = await published();
  const proxy = await startProxy();
  const reader = await clientOf(env, { url: proxy.url });
  const [before] = await reader.listRepositories();
  await dowse.syncRepositories(options);
  proxy.seen.length = 0;
  await reader.search("version_0", all);
  expect(proxy.seen.filter(({ path }) => path.includes("-repositories/"))).toHaveLength(1);
  expect((await reader.listRepositories())[0].syncedAt > before.syncedAt).toBe(true);
});

test("a directory is left to the machine that has it", async () => {
  const [dowse, dir, notices] = [await clientOf(freshCluster()), tempTree({ a: "needle\n" }), []];
  await dowse.addRepository(dir, { name: "a/b" });
  rmSync(dir, { recursive: true });
  expect(await dowse.syncRepositories({ onNotice: (notice) => notices.push(notice) })).toEqual([]);
  expect(notices).toEqual([expect.stringContaining("is left to an indexer that has it")]);
  expect(await grepped(dowse, "needle", all)).toEqual(["a:1:needle"]);
});

test("an indexer lists the folders that its machine has, and no others", async () => {
  const [env, folder] = [freshCluster(), tempTree({ "one/a": "needle\n" })];
  git(join(folder, "one"), "init", "-q");
  const dowse = await clientOf(env);
  const repositories = [{ folder, name: "here" }, { folder: join(folder, "absent") }];
  await editList(dowse, () => JSON.stringify({ version: 1, repositories }));
  const { log } = start(env, "indexer");
  await eventually(log).toContain('"name":"here/one","outcome":"added"');
  expect(log()).not.toContain("failed");
});

test("indexers divide the repositories, follow a webhook to any server, and take over from one that leaves", async () => {
  const [env, root] = [freshCluster(), tempTree()];
  const host = await serve(gitHandler(root, undefined));
  const remotes = Array.from({ length: 24 }, (_, i) => makeRemote({ root, name: `acme/r${i}` }));
  for (const remote of remotes) remote.commit({ a: "first\n" });
  const indexers = [start(env, "indexer"), start(env, "indexer")];
  const dowse = await clientOf(env);
  await eventually(async () => (await dowse.status()).at(-1).cluster.indexers).toBe(2);
  const repositories = remotes.map((_, i) => ({ git: `${host.url}/acme/r${i}.git` }));
  await editList(dowse, () => JSON.stringify({ version: 1, repositories }));
  const count = (word) =>
    grepped(dowse, word, all).then(
      ({ length }) => length,
      () => 0,
    );
  await eventually(() => count("first")).toBe(24);
  const shares = indexers.map(({ home }) => clonesIn(home));
  expect(shares[0] + shares[1]).toBe(24);
  expect(Math.min(...shares)).toBeGreaterThan(0);

  const home = tempTree();
  const server = await startServer(home, ["--sync-every", "0"], { ...env, DOWSE_WEBHOOK_SECRET: "secret" });
  onTestFinished(server.stop);
  indexers[0].child.kill("SIGTERM");
  await indexers[0].ended;
  for (const [i, remote] of remotes.entries()) {
    remote.commit({ a: "second\n" });
    const body = JSON.stringify({ repository: { clone_url: repositories[i].git } });
    const signature = `sha256=${createHmac("sha256", "secret").update(body).digest("hex")}`;
    const headers = { "x-github-event": "push", "x-hub-signature-256": signature, "content-type": "application/json" };
    expect((await server.send("/api/v1/webhook", { method: "POST", headers, body })).status).toBe(202);
  }
  await eventually(() => count("second")).toBe(24);
  expect(existsSync(join(home, "workshops"))).toBe(false);
});
