// Servers that share nothing but the cluster: each has a home of its own.
import { readdirSync } from "node:fs";
import { expect, onTestFinished } from "vitest";
import { Credentials } from "../../src/auth/credentials/credentials.ts";
import { tagOf } from "../../src/store/opensearch/catalog/catalog.ts";
import { startProvider } from "../auth/provider.ts";
import { Browser, bearer, guarded, listen, passHours, TOKEN } from "../auth/support.ts";
import { tempTree } from "../support/files.ts";
import { startServer } from "../support/server.ts";
import { administrator, installationOf } from "./support/installations.ts";
import { freshCluster, test, url } from "./support/opensearch.ts";
import { startProxy } from "./support/proxy.ts";

const rulesGiving = (name) => `version: 1\nrules:\n  - { groups: [backend], repositories: [${name}] }\n`;
const idsOf = async (response) => Object.keys((await response.json()).grant.ids);

async function company({ env: more = { DOWSE_TOKEN: TOKEN }, flags = { "public-url": "https://code.test" } } = {}) {
  const [env, proxy] = [freshCluster(), await startProxy()];
  const { clusterCatalog } = await installationOf(env);
  await clusterCatalog.adopt(["api", "web"].map((id) => ({ id, name: `acme/${id}` })));
  const admin = administrator(env);
  await admin.put("rules", rulesGiving("acme/api"));
  const start = () => guarded({ env: { ...env, DOWSE_OPENSEARCH_URL: proxy.url, ...more }, flags });
  const servers = [await start(), await start()];
  const askAll = (headers) => Promise.all(servers.map(({ ask }) => ask("/api/v1/me", headers)));
  const statuses = async (headers) => (await askAll(headers)).map(({ status }) => status);
  const grants = async (headers) => Promise.all((await askAll(headers)).map(idsOf));
  return { ...admin, proxy, clusterCatalog, servers, askAll, statuses, grants };
}

test("tokens, sessions and rules hold on every server from its next request", async () => {
  const { dowse, put, makeToken, servers, statuses, grants } = await company();
  const token = await makeToken("--group", "backend");
  expect(await grants(bearer(token))).toEqual([["api"], ["api"]]);
  await put("rules", rulesGiving("acme/web"));
  expect(await grants(bearer(token))).toEqual([["web"], ["web"]]);
  expect((await dowse("access", "show", "--group", "backend")).stdout).toBe("acme/web\n");

  const [owner, builder] = [new Browser(), new Browser()];
  await owner.open(`${servers[0].url}/?token=${TOKEN}`);
  await builder.open(`${servers[1].url}/?token=${token}`);
  const cookies = [owner, builder].map(({ cookie }) => ({ cookie }));
  expect([...(await statuses(cookies[0])), ...(await statuses(cookies[1]))]).toEqual([200, 200, 200, 200]);
  await owner.step(`${servers[1].url}/auth/sign-out`, { method: "POST" });
  await dowse("token", "revoke", "test");
  for (const headers of [...cookies, bearer(token)]) expect(await statuses(headers)).toEqual([401, 401]);
  expect(servers.flatMap(({ home }) => readdirSync(home))).toEqual([]);
});

test("a name stays with its repository through a rename, until it is passed on", async () => {
  const { dowse, makeToken, clusterCatalog, grants } = await company();
  const token = bearer(await makeToken("--group", "backend"));
  const rename = (id, name) => [tagOf(id), () => ({ known: { id, name } })];
  await clusterCatalog.changeAll([rename("api", "acme/core"), rename("web", "acme/api")]);
  expect(await grants(token)).toEqual([["api"], ["api"]]);
  expect((await dowse("access", "check")).stderr).toMatch(/-state\/access\.yaml:3: acme\/api is now named acme\/core/);
  await dowse("access", "rebind", "acme/api");
  expect(await grants(token)).toEqual([["web"], ["web"]]);
});

test("a single sign-on begins on one server and ends on another", async () => {
  const balancer = await listen();
  const provider = await startProvider(balancer.url, { ada: { groups: ["backend"] } });
  const flags = { ...provider.settings.flags, "public-url": balancer.url };
  const { dowse, servers, statuses, grants } = await company({ env: provider.settings.env, flags });
  const browser = new Browser();
  provider.next = "ada";
  balancer.handler = servers[0].endpoint.handler;
  const callback = await browser.open(`${balancer.url}/`, undefined, "callback");
  balancer.handler = servers[1].endpoint.handler;
  expect(await idsOf(await browser.open(callback))).toEqual(["api"]);
  const { token } = await (await browser.api(`${balancer.url}/auth/tokens`, "POST", { name: "laptop" })).json();
  const ways = [{ cookie: browser.cookie }, bearer(token)];
  for (const headers of ways) expect(await grants(headers)).toEqual([["api"], ["api"]]);
  expect((await dowse("access", "list")).stdout).toMatch(/^sub:ada .* groups: backend\n$/);
  await dowse("token", "revoke", "--user", "sub:ada");
  for (const headers of ways) expect(await statuses(headers)).toEqual([401, 401]);
});

test("servers take turns with a refresh token, and a leaver is out on all of them", async () => {
  const [balancer, accounts] = [await listen(), { ada: { groups: ["backend"] } }];
  const provider = await startProvider(balancer.url, accounts);
  const flags = { ...provider.settings.flags, "public-url": balancer.url };
  const { servers, statuses, grants } = await company({ env: provider.settings.env, flags });
  const browser = new Browser();
  provider.next = "ada";
  balancer.handler = servers[0].endpoint.handler;
  await browser.open(`${balancer.url}/`);
  const { token } = await (await browser.api(`${balancer.url}/auth/tokens`, "POST", { name: "laptop" })).json();
  const ways = [{ cookie: browser.cookie }, bearer(token)];
  for (const [groups, ids] of [
    [[], []],
    [["backend"], ["api"]],
  ]) {
    accounts.ada.groups = groups;
    passHours(1);
    expect((await Promise.all(ways.map(grants))).flat()).toEqual(Array(4).fill(ids));
  }
  expect(provider.grants).toEqual(["authorization_code", "refresh_token", "refresh_token"]);

  const client = await provider.provider.Client.find("dowse");
  client.backchannelLogoutUri = `${servers[1].url}/auth/backchannel-logout`;
  await client.backchannelLogout("ada");
  expect(await Promise.all(ways.map(statuses))).toEqual([
    [401, 401],
    [200, 200],
  ]);
  delete accounts.ada;
  passHours(1);
  expect(await statuses(ways[1])).toEqual([401, 401]);
});

test("tokens in a copy of the state index are held until they are released", async () => {
  const [env, restored] = [freshCluster(), freshCluster()];
  const token = bearer(await administrator(env).makeToken("--admin"));
  const { dowse, put } = administrator(restored);
  await put("rules", rulesGiving("acme/api"));
  const [from, to] = [env, restored].map(({ DOWSE_OPENSEARCH_PREFIX }) => `${DOWSE_OPENSEARCH_PREFIX}-state`);
  await fetch(`${url}/${from}/_refresh`, { method: "POST" });
  const { hits } = await (await fetch(`${url}/${from}/_search`)).json();
  for (const { _id, _source } of hits.hits) {
    const init = { method: "PUT", headers: { "content-type": "application/json" }, body: JSON.stringify(_source) };
    await fetch(`${url}/${to}/_doc/${encodeURIComponent(_id)}`, init);
  }
  const { ask, log } = await guarded({ env: { ...restored, DOWSE_TOKEN: TOKEN } });
  expect([(await ask("/", token)).status, log[0]]).toEqual([401, expect.stringContaining("are held (1)")]);
  await dowse("token", "release", "--all");
  expect((await ask("/", token)).status).toBe(200);
});

test("a request asks for three stamps at once, and fetches no text", async () => {
  const { makeToken, proxy, servers } = await company();
  const token = bearer(await makeToken("--group", "backend"));
  await servers[0].ask("/", token);
  proxy.seen.length = 0;
  await servers[0].ask("/", token);
  // The servers' own polls may be among them.
  expect(proxy.seen.filter(({ path }) => !/_(mget|search)$/.test(path))).toEqual([]);
  const asked = proxy.seen.filter(({ body }) => body.includes("credentials"));
  expect(asked.map(({ body }) => JSON.parse(body).ids.length)).toEqual([3]);
});

test("many sign-ins at once lose no session", async () => {
  const env = freshCluster();
  const both = [new Credentials(await installationOf(env)), new Credentials(await installationOf(env))];
  const people = Array.from({ length: 100 }, (_, i) => ({ issuer: "id", subject: `${i}`, name: `${i}`, groups: [] }));
  const secrets = await Promise.all(people.map((person, i) => both[i % 2].startSession(person, "realm", 600)));
  const found = await Promise.all(secrets.map((secret) => both[0].findSession(secret, "realm")));
  expect(found.map(({ identity }) => identity.person)).toEqual(people);
});

test.each(["cut", "hang"])("without its cluster (%s) a server lets nobody in, says why, and recovers", async (fate) => {
  const { makeToken, proxy, servers, askAll, statuses } = await company();
  const tokens = [await makeToken("--group", "backend"), await makeToken("--admin")].map(bearer);
  const open = await guarded({
    env: { ...freshCluster(), DOWSE_OPENSEARCH_URL: proxy.url },
    flags: { "no-auth": true },
  });
  // A server without indexes would wait a whole minute for their listing.
  if (fate === "hang") await open.installation.cluster.hasIndexes(true);
  for (const token of tokens) expect(await statuses(token)).toEqual([200, 200]);
  proxy.meddle = () => fate;
  for (const response of (await Promise.all([...tokens.map(askAll), open.ask("/")])).flat()) {
    const { message } = (await response.json()).error;
    expect([response.status, message]).toEqual([503, expect.stringContaining("cannot use its OpenSearch cluster")]);
    expect(message).not.toContain("127.0.0.1");
  }
  expect(servers[0].log.join()).toContain(`OpenSearch at ${proxy.url} cannot be reached`);
  proxy.meddle = undefined;
  for (const token of tokens) expect(await statuses(token)).toEqual([200, 200]);
});

test("a generated token holds on its own server alone, and the log says so", async () => {
  const { servers, statuses } = await company({ env: {} });
  const token = new URL(servers[0].access.link(servers[0].url)).searchParams.get("token");
  expect(await statuses(bearer(token))).toEqual([200, 401]);
  expect(servers[0].log.join()).toContain("give all the same DOWSE_TOKEN");
});

test("directories are served without a word to the cluster", async () => {
  const proxy = await startProxy();
  const env = { ...freshCluster(), DOWSE_OPENSEARCH_URL: proxy.url };
  const server = await startServer(tempTree(), [tempTree({ "a.txt": "hello\n" })], env);
  const { json } = await server.get("search", { q: "hello" }).finally(server.stop);
  expect([json.hits.length, proxy.seen]).toEqual([1, []]);
});

test("a server starts on an empty cluster, and gives its owner the metrics when that is gone", async () => {
  const [env, proxy] = [freshCluster(), await startProxy()];
  const token = await administrator(env).makeToken("--admin");
  const server = await startServer(tempTree(), [], { ...env, DOWSE_OPENSEARCH_URL: proxy.url });
  onTestFinished(server.stop);
  proxy.meddle = () => "cut";
  const answers = await Promise.all([server.send("/metrics"), server.send("/metrics", { headers: bearer(token) })]);
  proxy.meddle = undefined;
  expect(answers.map(({ status }) => status)).toEqual([200, 503]);
});
