// What Amazon OpenSearch Service asks of a client. A proxy stands in for its gateway, and checks signatures as AWS documents them.
import { createHash, createHmac } from "node:crypto";
import { expect, onTestFinished } from "vitest";
import { tempTree } from "../support/files.ts";
import { commandLine, outcomeOf } from "../support/product.ts";
import { freshCluster, test, url } from "./support/opensearch.ts";
import { startProxy } from "./support/proxy.ts";

const KEYS = {
  AWS_ACCESS_KEY_ID: "DUMMYKEY",
  AWS_SECRET_ACCESS_KEY: "dummy-secret",
  AWS_SESSION_TOKEN: "dummy-session",
};

const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");
const encoded = (text) =>
  encodeURIComponent(text).replace(/[!'()*]/g, (char) => `%${char.charCodeAt(0).toString(16).toUpperCase()}`);

function isSigned({ method, path, url: target, headers, bytes }) {
  const [, scope, names, signature] =
    /^AWS4-HMAC-SHA256 Credential=DUMMYKEY\/(\d+\/eu-west-1\/es\/aws4_request), SignedHeaders=(\S+), Signature=(\w+)$/.exec(
      headers.authorization,
    ) ?? [];
  if (!scope || headers["x-amz-security-token"] !== KEYS.AWS_SESSION_TOKEN) return false;
  const query = [...new URL(target, "http://host").searchParams].sort(([a], [b]) => (a < b ? -1 : 1));
  const request = [
    method,
    path.split("/").map(encoded).join("/"),
    query.map((pair) => pair.map(encoded).join("=")).join("&"),
    names
      .split(";")
      .map((name) => `${name}:${headers[name]}\n`)
      .join(""),
    names,
    sha256(bytes),
  ].join("\n");
  const text = ["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, sha256(request)].join("\n");
  const sign = (key, part) => createHmac("sha256", key).update(part).digest();
  return [...scope.split("/"), text].reduce(sign, `AWS4${KEYS.AWS_SECRET_ACCESS_KEY}`).toString("hex") === signature;
}

async function behindGateway() {
  const [proxy, cluster, home] = [await startProxy(), freshCluster(), tempTree()];
  const message = `The request signature we calculated does not match.\n\nx-amz-security-token:${KEYS.AWS_SESSION_TOKEN}`;
  proxy.meddle = (request) => !isSigned(request) && { status: 403, body: { message } };
  return (changes, ...args) => {
    const own = { DOWSE_OPENSEARCH_URL: proxy.url, DOWSE_OPENSEARCH_AWS_REGION: "eu-west-1", DOWSE_DAEMON: "0" };
    // The SDK is kept from the developer's profiles, and from asking a cloud's metadata service.
    const env = { ...cluster, ...own, ...KEYS, HOME: home, AWS_EC2_METADATA_DISABLED: "true", ...changes };
    return outcomeOf(commandLine({ home, env }).start(home, ...args));
  };
}

test("every request of a sync, a search and a removal is signed", async () => {
  const dowse = await behindGateway();
  expect(await dowse({}, "repo", "add", tempTree({ "é.txt": "größe needle\n" }), "--name", "a/b")).toMatchObject({
    status: 0,
  });
  expect((await dowse({}, "search", "--all", "größe")).stdout).toContain("a/b/é.txt:1");
  expect(await dowse({}, "repo", "remove", "a/b")).toMatchObject({ status: 0 });
});

test.each([
  [{ AWS_SECRET_ACCESS_KEY: "wrong" }, /403 \(The request signature we calculated does not match.\); .*AWS_REGION/],
  [{ AWS_ACCESS_KEY_ID: "" }, /cannot sign requests .*AWS_PROFILE/],
  [{ DOWSE_OPENSEARCH_AWS_REGION: "Ireland" }, /such as eu-west-1/],
  [{ DOWSE_OPENSEARCH_USER: "a", DOWSE_OPENSEARCH_PASSWORD: "b" }, /not both/],
])("%j is named, and no secret is", async (changes, message) => {
  const { status, stderr } = await (await behindGateway())(changes, "token", "list");
  expect([status, stderr.includes("dummy"), stderr]).toEqual([2, false, expect.stringMatching(message)]);
});

test("on a cluster that balances copies across three zones, indexes get two replicas", async () => {
  const configure = (balance, attributes, zones) => {
    const awareness = { balance, attributes, "force.zone.values": zones };
    const body = JSON.stringify({ transient: { "cluster.routing.allocation": { awareness } } });
    return fetch(`${url}/_cluster/settings`, { method: "PUT", headers: { "content-type": "application/json" }, body });
  };
  onTestFinished(() => configure(null, null, null));
  expect((await configure(true, "zone", "a,b,c")).ok).toBe(true);
  const env = freshCluster();
  expect(commandLine({ env }).run("/", "token", "create", "ci", "--admin").status).toBe(0);
  const indexes = await (await fetch(`${url}/${env.DOWSE_OPENSEARCH_PREFIX}-*/_settings`)).json();
  expect(Object.values(indexes).map(({ settings }) => settings.index.auto_expand_replicas)).toEqual(
    Array(4).fill("0-2"),
  );
});
