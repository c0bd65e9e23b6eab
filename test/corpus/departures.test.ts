// Repositories, branches and tags that leave the answers, and those that must not.
import { rmSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { Home } from "../../src/corpus/home.ts";
import { withInstallation } from "../../src/corpus/installation.ts";
import { readCatalog, writeCatalog } from "../../src/corpus/repositories/catalog.ts";
import { PATIENTLY, serving } from "../front/http/support.ts";
import { tempTree } from "../support/files.ts";
import { mockHost } from "../support/hosts.ts";
import { editList, grepped, openDowse } from "../support/product.ts";
import { bareEnv, makeRemote } from "../support/remotes.ts";
import { embeddedOnly, environmentOf, store } from "../support/store.ts";

const OPEN = { id: 1, name: "acme/open" };
const COPY = { id: 2, name: "acme/copy", fork: true, archived: true };
const VAULT = { id: 3, name: "acme/vault", private: true };
const SAFE = { id: 4, name: "acme/safe", private: true };
const refuse = (_, response) => response.writeHead(400).end();

async function organization(repositories, cluster = store.newCluster?.()) {
  const root = tempTree();
  const remotes = repositories.map(({ name }) => makeRemote({ root, name }));
  for (const [i, { id }] of repositories.entries())
    remotes[i].commit({ [`file${id}.py`]: `def sharedWord${id}(): sharedWord\n` });
  const host = await mockHost("gitea", { repositories, root });
  const dowse = await openDowse({ cluster });
  const env = { ...bareEnv, ...host.env };
  await dowse.addRepository(`${host.url}/acme`, { env, host: "gitea" });
  const sync = async (options) =>
    (await dowse.syncRepositories({ env, ...options })).map(({ name, outcome }) => `${outcome} ${name}`);
  const found = async () => (await dowse.search("sharedWord", { all: true })).hits.map(({ repo }) => repo).sort();
  const setEntry = (more) =>
    editList(dowse, () => JSON.stringify({ version: 1, repositories: [{ gitea: "acme", url: host.url, ...more }] }));
  /** Has the host take another token too, which sees only these. */
  const withOtherToken = (visible) => {
    host.repositories = visible;
    host.intercept = ({ headers }) => {
      headers.authorization &&= `Basic ${btoa("x:dummy-token")}`;
    };
    return { ...env, GITEA_TOKEN: "another" };
  };
  return { host, remotes, dowse, cluster, sync, found, setEntry, withOtherToken };
}

test("what an entry leaves out is in no answer after the next sync, though the host is down", async () => {
  const { host, dowse, sync, found, setEntry } = await organization([OPEN, COPY]);
  const filters = [
    { exclude: "copy" },
    { exclude: "acme/c*" },
    { include: "open" },
    { forks: false },
    { archived: false },
  ];
  for (const filter of filters) {
    host.intercept = refuse;
    await setEntry(filter);
    expect(await sync()).toContain("unreachable acme/copy");
    expect(await found(), JSON.stringify(filter)).toEqual(["acme/open"]);
    host.intercept = undefined;
    await setEntry({});
    expect(await sync()).toEqual(["unchanged acme/copy", "unchanged acme/open"]);
    expect(await found()).toEqual(["acme/copy", "acme/open"]);
  }
  await editList(dowse, () => "version: 1\nrepositories: []\n");
  await sync();
  await expect(found()).rejects.toThrow("there are no named repositories");
  expect(await sync({ prune: true })).toEqual(["removed acme/copy", "removed acme/open"]);
});

test("a branch or tag whose glob was removed is in no answer, though nothing can be fetched", async () => {
  const [remote, dowse] = [makeRemote(), await openDowse()];
  remote.commit({ "a.py": "def on_main(): pass\n", "z.py": "def on_all(): pass\n" });
  for (const name of ["draft", "kept", "tagged"]) {
    remote.git("checkout", "-qb", name, "main");
    remote.commit({ "a.py": `def on_${name}(): pass\n` });
  }
  remote.git("tag", "v1");
  remote.push();
  await dowse.addRepository(remote.url, { env: bareEnv, branches: ["draft", "kept"], tags: ["v*"] });
  const everywhere = { all: true, branches: ["*"] };
  expect(await grepped(dowse, "on_", everywhere)).toHaveLength(5);
  rmSync(remote.url, { recursive: true });
  await editList(dowse, () => JSON.stringify({ version: 1, repositories: [{ git: remote.url, branches: "kept" }] }));
  expect(await dowse.syncRepositories({ env: bareEnv })).toMatchObject([{ outcome: "failed" }]);
  const names = (await grepped(dowse, "on_", everywhere)).map((line) => /on_\w+/.exec(line)[0]);
  expect(names).toEqual(["on_main", "on_kept", "on_all"]);
  const defined = async (name) => (await dowse.def(name, everywhere)).hits.map(({ path }) => path);
  expect([await defined("on_kept"), await defined("on_all"), await defined("on_draft")]).toEqual([
    ["a.py"],
    ["z.py"],
    [],
  ]);
  expect((await dowse.listRepositories())[0].refs.map(({ name }) => name)).toEqual(["main", "kept"]);
});

test("a server tells nothing of a deleted repository, and nothing to the public of one that became private", async () => {
  const { host, dowse, cluster, sync } = await organization([OPEN, COPY, { ...VAULT, private: false }]);
  const rules = `version: 1\npublic-hosts: ["${host.url}"]\n`;
  await withInstallation(dowse.home, cluster, ({ documents }) => documents.update("access.yaml", () => rules));
  const start = (...flags) =>
    serving(["--sync-every", "0", ...flags], { home: dowse.home, env: environmentOf(cluster) });
  const [own, open] = await Promise.all([start(), start("--no-auth")]);
  const answers = async (server) => {
    const asked = [
      ...["search", "grep", "refs"].map((route) => [route, { q: "sharedWord" }]),
      ...["repo:", "sharedW", "file"].map((q) => ["suggest", { q }]),
      ["files", { q: "file" }],
      ["def", { q: "sharedWord2" }],
      ["repos", {}],
    ];
    const replies = await Promise.all(asked.map((request) => server.get(...request)));
    const zoekt = await server.send("/api/list", { method: "POST", body: '{"Q":"r:acme"}' });
    return [...replies, zoekt].map(({ json }) => JSON.stringify({ ...json, sync: undefined })).join();
  };
  const statusOf = async (route, { id, name }, server) =>
    (await server.get(route, { repo: name, path: `file${id}.py` })).status;
  expect(await answers(open)).toMatch(/acme\/copy.*acme\/vault/);

  host.repositories = [OPEN, VAULT];
  host.intercept = (request, response) => request.url.includes(".git/") && refuse(request, response);
  expect(await sync()).toEqual(["unreachable acme/copy", "failed acme/open", "failed acme/vault"]);
  expect(await answers(own)).not.toMatch(/acme\/copy|file2/);
  expect(await answers(own)).toContain("file3");
  expect(await answers(open)).not.toMatch(/acme\/(copy|vault)|file[23]|sharedWord3/);
  for (const route of ["file", "raw", "blame"])
    expect([await statusOf(route, COPY, own), await statusOf(route, VAULT, open)]).toEqual([404, 404]);
  expect(await statusOf("raw", OPEN, open)).toBe(200);

  // As when the organization itself is deleted.
  host.intercept = (_, response) => response.writeHead(404).end();
  await sync();
  expect(await answers(own)).not.toMatch(/acme\/(open|vault)|file[13]/);
});

test("an owner that its host no longer shows leaves the answers as far as the token can tell, and is not pruned", async () => {
  const { host, sync, found } = await organization([OPEN, COPY, VAULT]);
  host.intercept = (_, response) => response.writeHead(404).end();
  expect((await sync({ env: bareEnv, prune: true })).join()).not.toContain("removed");
  expect(await found()).toEqual(["acme/vault"]);
  const left = ["copy", "open", "vault"].map((name) => `unreachable acme/${name}`);
  expect(await sync({ prune: true })).toEqual([...left, `failed ${host.url}/acme`]);
  host.intercept = undefined;
  expect(await sync()).toEqual(left.map((line) => line.replace("unreachable", "unchanged")));
});

embeddedOnly()("a repository leaves the answers, or the public, while the index is being written", async () => {
  const { host, dowse, sync, found } = await organization([OPEN, COPY]);
  const home = new Home(dowse.home);
  host.repositories = [{ ...OPEN, private: true }];
  let syncing: Promise<string[]> | undefined;
  await home.namedIndex.exclusively(async () => {
    syncing = sync();
    await expect.poll(found, PATIENTLY).toEqual(["acme/open"]);
    expect(readCatalog(home.repositories).filter(({ isPublic }) => isPublic)).toEqual([]);
  }, {});
  expect(await syncing).toEqual(["unreachable acme/copy", "unchanged acme/open"]);
});

embeddedOnly()("a long sync asks the host again before it publishes new commits", async () => {
  const { host, remotes, dowse, sync } = await organization([OPEN, COPY]);
  for (const remote of remotes) remote.commit({ "new.txt": "later\n" });
  const [later, now] = [Date.now() + 600_000, vi.spyOn(Date, "now")];
  onTestFinished(() => now.mockRestore());
  host.intercept = ({ url }) => {
    if (!url.includes(".git/")) return;
    host.repositories = [
      { ...OPEN, private: true },
      { ...COPY, id: 9 },
    ];
    now.mockReturnValue(later);
  };
  expect(await sync()).toEqual(["failed acme/copy", "updated acme/open"]);
  expect((await dowse.search("later", { all: true })).hits.map(({ repo }) => repo)).toEqual(["acme/open"]);
  expect(readCatalog(new Home(dowse.home).repositories).find(({ name }) => name === OPEN.name).isPublic).toBe(false);
});

test("a listing without the token prunes nothing, and takes only formerly public repositories out of the answers", async () => {
  const { host, sync, found } = await organization([OPEN, COPY, VAULT]);
  host.repositories = [OPEN, { ...COPY, private: true }, VAULT];
  for (let round = 0; round < 2; round++) {
    const outcomes = await sync({ env: bareEnv, prune: true });
    expect(outcomes).toEqual(["unreachable acme/copy", "unchanged acme/open", "failed acme/vault"]);
    expect(await found()).toEqual(["acme/open", "acme/vault"]);
  }
  expect(await sync()).toEqual(["unchanged acme/copy", "unchanged acme/open", "unchanged acme/vault"]);
  host.repositories = [OPEN, COPY];
  expect(await sync({ prune: true })).toContain("removed acme/vault");
});

test("another token prunes nothing, and takes private repositories out of the answers only if it sees some", async () => {
  const { sync, found, withOtherToken } = await organization([OPEN, VAULT, SAFE]);
  expect((await sync({ env: withOtherToken([OPEN]), prune: true })).join()).not.toMatch(/removed|unreachable/);
  expect(await found()).toHaveLength(3);
  expect(await sync({ env: withOtherToken([OPEN, SAFE]), prune: true })).toContain("unreachable acme/vault");
  expect(await found()).toEqual(["acme/open", "acme/safe"]);
  expect(await sync({ prune: true })).toContain("removed acme/vault");
});

embeddedOnly()(
  "a catalog that notes no tokens hides its unreachable repositories, and prunes only with a token",
  async () => {
    const { host, dowse, sync, found } = await organization([OPEN, COPY, VAULT]);
    const { repositories } = new Home(dowse.home);
    const earlier = readCatalog(repositories).map(({ listedWith, refGlobs, ...known }) =>
      known.name === COPY.name ? { ...known, isUnreachable: true, problem: "its source no longer lists it" } : known,
    );
    await writeCatalog(repositories, earlier);
    host.repositories = [OPEN, VAULT];
    expect(await found()).toEqual(["acme/open", "acme/vault"]);
    expect(await sync({ env: bareEnv, prune: true })).toEqual([
      "unreachable acme/copy",
      "unchanged acme/open",
      "failed acme/vault",
    ]);
    expect(await sync({ prune: true })).toContain("removed acme/copy");
  },
);
