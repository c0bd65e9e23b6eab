// OpenSearch's own limits and failures, and dowse's budget: none may lose a match unnoticed.
import { expect } from "vitest";
import { among, search } from "../../src/store/opensearch/connection/cluster.ts";
import { tempTree } from "../support/files.ts";
import { commandLine, grepped, manyLines } from "../support/product.ts";
import { startServer } from "../support/server.ts";
import { administrator, installationOf } from "./support/installations.ts";
import { freshCluster, test, url } from "./support/opensearch.ts";
import { askIndex, clientOf, inBothStores } from "./support/pair.ts";
import { startProxy } from "./support/proxy.ts";

const all = { all: true };
const reposOf = ({ hits }) => hits.map(({ repo }) => repo);
const rejected = { error: { type: "rejected_execution_exception", reason: "queue is full" } };

/** Meddles with the first few requests to an endpoint. */
function atFirst(count, endpoint, fate) {
  let left = count;
  return (request) => (request.path.endsWith(endpoint) && left-- > 0 ? fate(request) : undefined);
}

test("more blocks than the result window, more alternatives than clauses, and more typos than expansions", async () => {
  const letters = [..."abcdefghijklmnopqrstuvwxyz"];
  const typos = letters.flatMap((a) => letters.map((b) => `zebra${a}fish${b}`));
  const numbered = Array.from({ length: 340_000 }, (_, i) => `q${i}needle`);
  const long = "長".repeat(80);
  const files = {
    typos: typos.join("\n"),
    numbered: numbered.join("\n"),
    long: `${long}\n${"w".repeat(40_000)}tail\n`,
  };
  const { env, embedded, clustered } = await inBothStores([[tempTree(files), { name: "a/b" }]]);
  expect((await askIndex(env, "words", "_count")).count).toBeGreaterThan(10_000);
  const [expected, actual] = await Promise.all(
    [embedded, clustered].map(async (dowse) => [
      (await dowse.search("needle", all)).hits[0].moreLines,
      (await dowse.search("zebrafish", all)).hits[0].moreLines,
      (await grepped(dowse, numbered.filter((_, i) => i % 200 === 0).join("|"), all)).length,
      (await dowse.search(`${long.slice(1)}短`, all)).total.typo,
      (await dowse.search("wwtail", all)).total.direct,
    ]),
  );
  expect(expected).toEqual([339_997, expect.toSatisfy((count) => count > 670), 1700, 1, 1]);
  expect(actual).toEqual(expected);
  const { cluster } = await installationOf(env);
  const query = among("keys", numbered.slice(0, 70_000));
  const found = await search(cluster, "words", { query, size: 0, track_total_hits: true }, {});
  expect(found.hits.total.value).toBeGreaterThan(70_000 / 32);
});

test("writes that are refused, whole or item by item, are sent again", async () => {
  const [env, proxy] = [freshCluster(), await startProxy()];
  const dowse = await clientOf(env, { url: proxy.url });
  const fates = [
    () => ({ status: 429, body: rejected }),
    () => "lose",
    ({ body }) => ({
      status: 200,
      body: { items: body.match(/^\{"index"/gm).map(() => ({ index: { status: 429, ...rejected } })) },
    }),
  ];
  proxy.meddle = atFirst(3, "_bulk", (request) => fates.shift()(request));
  await dowse.addRepository(tempTree({ a: manyLines(5000) }), { name: "a/b" });
  expect(fates).toEqual([]);
  expect(await grepped(dowse, "lookup", all)).toHaveLength(5000);
});

test("an item that is refused for good fails its repository, which keeps its last commit", async () => {
  const [env, dir] = [freshCluster(), tempTree({ a: "first\n" })];
  const dowse = await clientOf(env);
  await dowse.addRepository(dir, { name: "a/b" });
  const block = (isBlocked) =>
    fetch(`${url}/${env.DOWSE_OPENSEARCH_PREFIX}-blobs/_settings`, {
      method: "PUT",
      headers: { "content-type": "application/json" },
      body: JSON.stringify({ "blocks.write": isBlocked }),
    });
  await block(true);
  expect(await dowse.syncRepositories({ rebuild: true })).toEqual([
    { name: "a/b", outcome: "failed", reason: expect.stringMatching(/cluster_block_exception.*lift the block/) },
  ]);
  expect(await grepped(dowse, "first", all)).toEqual(["a:1:first"]);
  await block(false);
  expect((await dowse.syncRepositories({ rebuild: true }))[0].outcome).toBe("unchanged");
  expect(await grepped(dowse, "first", all)).toEqual(["a:1:first"]);
});

test("half an answer is asked for again, and is an error if that is all there is", async () => {
  const [env, proxy] = [freshCluster(), await startProxy()];
  await (await clientOf(env)).addRepository(tempTree({ a: "needle\n" }), { name: "a/b" });
  const nothing = { hits: { total: { value: 0 }, hits: [] } };
  const failure = { reason: { type: "no_shard_available_action_exception" } };
  for (const [endpoint, body] of [
    ["-words/_search", { ...nothing, _shards: { total: 2, successful: 1, failed: 1, failures: [failure] } }],
    ["-words/_search", { ...nothing, timed_out: true, _shards: { total: 2, successful: 2, failed: 0 } }],
    ["-blobs/_mget", { docs: [{ error: failure.reason }] }],
  ]) {
    proxy.meddle = atFirst(2, endpoint, () => ({ status: 200, body }));
    expect(await grepped(await clientOf(env, { url: proxy.url }), "needle", all)).toEqual(["a:1:needle"]);
  }
  proxy.meddle = atFirst(1000, "-words/_search", () => ({
    status: 200,
    body: { ...nothing, _shards: { total: 2, successful: 1 } },
  }));
  await expect((await clientOf(env, { url: proxy.url })).search("needle", all)).rejects.toThrow(
    /not all shards answered.*health/,
  );
});

test("a call that is aborted during a request rejects, and throws nothing else", async () => {
  const [env, proxy, stop] = [freshCluster(), await startProxy(), new AbortController()];
  const dowse = await clientOf(env, { url: proxy.url });
  await dowse.addRepository(tempTree({ a: "needle\n" }), { name: "a/b" });
  proxy.meddle = atFirst(1, "-words/_search", () => stop.abort(new Error("enough")) ?? "hang");
  await expect(dowse.search("needle", { ...all, signal: stop.signal })).rejects.toThrow("enough");
  expect(reposOf(await dowse.search("needle", all))).toEqual(["a/b"]);
});

test("an index that an operator has split takes the old one's place", async () => {
  const env = freshCluster();
  await (await clientOf(env)).addRepository(tempTree({ a: "needle\n" }), { name: "a/b" });
  const [alias, headers] = [`${env.DOWSE_OPENSEARCH_PREFIX}-words`, { "content-type": "application/json" }];
  const actions = [{ add: { index: `${alias}-split`, alias } }, { remove_index: { index: `${alias}-v1` } }];
  for (const [method, path, body] of [
    ["PUT", `${alias}/_settings`, { "blocks.write": true }],
    [
      "POST",
      `${alias}-v1/_split/${alias}-split`,
      { settings: { "index.number_of_shards": 2, "index.blocks.write": null } },
    ],
    ["GET", `_cluster/health/${alias}-split?wait_for_status=green`],
    ["POST", "_aliases", { actions }],
  ])
    expect((await fetch(`${url}/${path}`, { method, headers, body: JSON.stringify(body) })).status, path).toBe(200);
  const dowse = await clientOf(env);
  expect(reposOf(await dowse.search("needle", all))).toEqual(["a/b"]);
  expect((await dowse.syncRepositories({ rebuild: true }))[0].outcome).toBe("unchanged");
});

test.each(["cut", "hang"])("a node that is down (%s) is passed over", async (fate) => {
  const [env, dead] = [freshCluster(), await startProxy()];
  dead.meddle = () => fate;
  const dowse = await clientOf(env, { url: `${dead.url},${url}` });
  await dowse.addRepository(tempTree({ a: "needle\n" }), { name: "a/b" });
  expect(await grepped(dowse, "needle", all)).toEqual(["a:1:needle"]);
  expect(dead.seen.length).toBeGreaterThan(0);
});

test("text that the cluster has lost is an error, which a rebuild cures", async () => {
  const env = freshCluster();
  await (await clientOf(env)).addRepository(tempTree({ a: "needle\n" }), { name: "a/b" });
  await askIndex(env, "blobs", "_refresh");
  await askIndex(env, "blobs", "_delete_by_query", { query: { match_all: {} } });
  const dowse = await clientOf(env);
  await expect(dowse.search("needle", all)).rejects.toThrow("dowse repo sync --rebuild");
  await dowse.syncRepositories({ rebuild: true });
  expect(reposOf(await dowse.search("needle", all))).toEqual(["a/b"]);
});

test("if an index of words is lost, repositories are named as left out until they are synced", async () => {
  const env = freshCluster();
  await (await clientOf(env)).addRepository(tempTree({ a: "needle\n" }), { name: "a/b" });
  await fetch(`${url}/${env.DOWSE_OPENSEARCH_PREFIX}-words-v1`, { method: "DELETE" });
  const dowse = await clientOf(env);
  expect(await dowse.search("needle", all)).toMatchObject({ hits: [], omissions: [{ path: "a/b" }] });
  await dowse.syncRepositories();
  expect(await dowse.search("needle", all)).toMatchObject({ hits: [{ repo: "a/b" }], omissions: [] });
});

test("past the budget the likeliest repositories are kept and the rest is named, whatever a reader may not see", async () => {
  const env = { ...freshCluster(), DOWSE_OPENSEARCH_BUDGET: "110" };
  const dowse = await clientOf(env);
  for (const [name, text] of Object.entries({
    "a/part": "reparseConfigFile()",
    "b/part": "xparseConfig()",
    "c/use": "parseConfig()",
    "d/none": "other()",
    "e/definition": "def parseConfig(): pass",
  }))
    await dowse.addRepository(tempTree({ "a.py": `${text}\n` }), { name });
  const page = await dowse.search("parseConfig", all);
  expect(reposOf(page)).toEqual(["e/definition", "c/use"]);
  expect(page.omissions).toEqual([
    { path: ".", reason: expect.stringMatching(/^2 more repositories .* at most 110 files/) },
  ]);
  const omissions = [];
  await grepped(dowse, "parseConfig", { ...all, onOmission: (omission) => omissions.push(omission) });
  expect(omissions).toEqual(page.omissions);
  expect(reposOf(await dowse.search('"def parseConfig("', all))).toEqual(["e/definition"]);
  const cut = commandLine({ env }).run("/", "rewrite", "--all", "--check", "--regex", "parseConfig.{9}", "y");
  expect([cut.status, cut.stderr]).toEqual([2, expect.stringContaining("2 more repositories")]);
  expect(await dowse.search("parseConfig repo:part", all)).toMatchObject({ total: { direct: 2 }, omissions: [] });

  const admin = administrator(env);
  await admin.put("rules", "version: 1\nrules:\n  - { groups: [parts], repositories: [a/part, b/part] }\n");
  const headers = { authorization: `Bearer ${await admin.makeToken("--group", "parts")}` };
  const server = await startServer(tempTree(), ["--sync-every", "0"], env);
  const { json } = await server.get("search", { q: "parseConfig" }, { headers }).finally(server.stop);
  expect([reposOf(json), json.omissions]).toEqual([["a/part", "b/part"], []]);
});

test("the indexes of a later version are refused", async () => {
  const env = freshCluster();
  const alias = `${env.DOWSE_OPENSEARCH_PREFIX}-words`;
  const body = JSON.stringify({
    settings: { auto_expand_replicas: "0-all" },
    aliases: { [alias]: {} },
    mappings: { _meta: { version: 2 } },
  });
  await fetch(`${url}/${alias}-v2`, { method: "PUT", headers: { "content-type": "application/json" }, body });
  await expect((await clientOf(env)).listRepositories()).rejects.toThrow(/a later dowse wrote .*; upgrade dowse/);
});
