import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import * as http from "node:http";
import * as https from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { text } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { listRepositories } from "../../src/sources/hosts/list.ts";
import { fetchWith, proxyVariableFor, send } from "../../src/sources/http.ts";
import { tempTree } from "../support/files.ts";
import { mockHost } from "../support/hosts.ts";
import { commandLine, outcomeOf } from "../support/product.ts";
import { bareEnv, makeRemote, serve } from "../support/remotes.ts";

const repositories = [{ id: 1, name: "acme/api" }];

async function listening(server) {
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  return `127.0.0.1:${server.address().port}`;
}

const forward = (url, request, response) =>
  request.pipe(
    http.request(url, { method: request.method, headers: request.headers }, (reply) =>
      reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
    ),
  );

/** It notes each request, and all that it could read of it. With `refusal`, that is all it says to a tunnel. */
async function startProxy(refusal?) {
  const proxy = { requests: [], read: "" };
  const note = ({ method, url, rawHeaders }) => {
    proxy.requests.push(`${method} ${url}`);
    proxy.read += rawHeaders.join("\n");
  };
  const server = http.createServer((request, response) => {
    note(request);
    forward(request.url, request, response);
  });
  server.on("connect", (request, socket) => {
    note(request);
    if (refusal !== undefined) return socket.on("error", () => {}).end(refusal);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    socket.on("data", (bytes) => {
      proxy.read += bytes.toString("latin1");
    });
    pipeline(socket, connect(request.url.split(":")[1], "127.0.0.1"), socket, () => {});
  });
  return Object.assign(proxy, { address: await listening(server) });
}

const list = (url, env, onNotice?) =>
  listRepositories({ kind: "github", url, owner: "acme" }, { env: { ...bareEnv, ...env }, onNotice });

test.each([
  ["https://a.example", { HTTPS_PROXY: "p", https_proxy: "p", ALL_PROXY: "p" }, "https_proxy"],
  ["https://a.example", { HTTP_PROXY: "p", HTTPS_PROXY: "" }, undefined],
  ["http://a.example", { HTTP_PROXY: "p", HTTPS_PROXY: "p" }, "HTTP_PROXY"],
  ["https://git.a.example:8443", { ALL_PROXY: "p", NO_PROXY: "b.example, A.example" }, undefined],
  ["https://a.example", { ALL_PROXY: "p", no_proxy: ".a.example" }, undefined],
  ["https://banana.example", { ALL_PROXY: "p", NO_PROXY: "a.example" }, "ALL_PROXY"],
  ["https://a.example", { ALL_PROXY: "p", NO_PROXY: "*" }, undefined],
  ["https://10.1.2.3", { ALL_PROXY: "p", NO_PROXY: "10.0.0.0/8" }, undefined],
  ["https://10.1.2.3", { ALL_PROXY: "p", NO_PROXY: "2.3,10.0.0.0/16,10.0.0.0/99,::/0" }, "ALL_PROXY"],
  ["https://[::1]", { ALL_PROXY: "p", NO_PROXY: "::1" }, undefined],
])("%s with %o takes its proxy from %s", (url, env, variable) => {
  expect(proxyVariableFor(new URL(url), env)).toBe(variable);
});

test("an owner is added through a tunnel, whose proxy gets its own password and no token", async () => {
  const [remote, dir, proxy] = [makeRemote(), tempTree(), await startProxy()];
  remote.commit({ "a.txt": "needle\n" });
  const host = await mockHost("github", { repositories, root: remote.root });
  const certify = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=host -keyout key -out cert";
  execFileSync("openssl", `${certify} -addext subjectAltName=IP:127.0.0.1`.split(" "), { cwd: dir, stdio: "pipe" });
  const [key, cert] = ["key", "cert"].map((name) => readFileSync(join(dir, name)));
  const front = await listening(
    https.createServer({ key, cert }, (one, reply) => forward(host.url + one.url, one, reply)),
  );
  const env = {
    ...bareEnv,
    ...host.env,
    GH_HOST: front,
    HTTPS_PROXY: `http://me:p%40ss@${proxy.address}`,
    NODE_EXTRA_CA_CERTS: join(dir, "cert"),
  };
  const added = await outcomeOf(
    commandLine({ env }).start(dir, "repo", "add", "--host", "github", `https://${front}/acme`),
  );
  expect(added).toEqual({ status: 0, stdout: expect.stringMatching(/^added +acme\/api\n$/), stderr: "1 added\n" });
  expect(new Set(proxy.requests)).toEqual(new Set([`CONNECT ${front}`]));
  expect(host.requests[0].authorization).toBe("Bearer dummy-token");
  expect(proxy.read).toContain(btoa("me:p@ss"));
  expect(proxy.read).not.toContain("dummy-token");

  // This process does not trust the certificate.
  for (const env of [{}, { HTTPS_PROXY: proxy.address }])
    await expect(send(new URL(`https://${front}`), { env })).rejects.toThrow(/NODE_EXTRA_CA_CERTS$/);
});

test("plain HTTP is forwarded, unless the host is exempt or the proxy is of another kind", async () => {
  const [host, proxy, notices] = [await mockHost("github", { repositories }), await startProxy(), []];
  expect(await list(host.url, { http_proxy: proxy.address, NO_PROXY: "127.0.0.1" })).toHaveLength(1);
  await list(host.url, { ...host.env, ALL_PROXY: `socks5://${proxy.address}` }, (notice) => notices.push(notice));
  expect([proxy.requests, notices]).toEqual([[], [expect.stringContaining("ALL_PROXY names no HTTP proxy")]]);
  expect(await list(host.url, { http_proxy: proxy.address })).toHaveLength(1);
  expect(proxy.requests).toEqual([expect.stringContaining(`GET ${host.url}/api/v3/orgs/acme/repos`)]);
});

test.each([
  ["HTTP/1.1 407 Proxy Authentication Required\r\n\r\n", /407.*the proxy in HTTPS_PROXY/],
  ["", /the proxy in HTTPS_PROXY/],
])("a proxy that answers %j is named by its variable, and is not asked again and again", async (refusal, message) => {
  const proxy = await startProxy(refusal);
  const error = await list(`https://${proxy.address}`, { HTTPS_PROXY: `me:secret@${proxy.address}` }).catch(String);
  expect(error).toMatch(message);
  expect(error).not.toContain("secret");
  expect(proxy.requests.length).toBeLessThan(5);
});

test("a proxy's URL that cannot be read is not quoted", async () => {
  const error = await list("https://127.0.0.1", { HTTPS_PROXY: "http://me:sec/ret@127.0.0.1" }).catch(String);
  expect(error).toMatch(/HTTPS_PROXY is not a URL/);
  expect(error).not.toContain("sec/ret");
});

test("--server is asked through the proxy, and a proxy that refuses is named", async () => {
  const server = await serve((_, response) => response.writeHead(400).end('{"error":{"message":"heard you"}}'));
  const search = (url, env) =>
    outcomeOf(commandLine({ env: { ...bareEnv, ...env } }).start(tempTree(), "search", "--server", url, "word"));
  const [proxy, refusing] = [await startProxy(), await startProxy("HTTP/1.1 403 Forbidden\r\n\r\n")];
  expect((await search(server.url, { http_proxy: proxy.address })).stderr).toContain("heard you");
  expect(proxy.requests).toEqual([expect.stringContaining(`GET ${server.url}/api/v1/search`)]);
  const refused = await search(`https://${refusing.address}`, { HTTPS_PROXY: refusing.address });
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringMatching(/403.*the proxy in HTTPS_PROXY/) });
});

test.each(["directly", "through a proxy"])("a library's form is posted %s, and a reply is bounded", async (way) => {
  const proxy = await startProxy();
  const env = way === "directly" ? {} : { http_proxy: proxy.address };
  const server = await serve(async (request, response) => {
    const echo =
      request.url === "/large" ? "x".repeat(2 << 20) : `${request.headers["content-type"]} ${await text(request)}`;
    response.writeHead(302, { "content-encoding": "gzip", location: "/elsewhere" }).end(gzipSync(echo));
  });
  const reply = await fetchWith(env)(server.url, { method: "POST", body: new URLSearchParams({ code: "é" }) });
  expect([reply.status, reply.headers.get("location")]).toEqual([302, "/elsewhere"]);
  expect(await reply.text()).toMatch(/^application\/x-www-form-urlencoded\S* code=%C3%A9$/);
  expect(proxy.requests).toHaveLength(way === "directly" ? 0 : 1);
  await expect(send(new URL("/large", server.url), { env, maxBytes: 1 << 20 })).rejects.toThrow(/larger|over/);
});

test("a signal ends the wait for a proxy that never answers", async () => {
  const stop = new AbortController();
  const server = http.createServer().on("connect", (_, socket) => {
    onTestFinished(() => void socket.destroy());
    stop.abort(new Error("stopped"));
  });
  const address = await listening(server);
  const request = { env: { HTTPS_PROXY: address }, signal: stop.signal };
  await expect(send(new URL(`https://${address}`), request)).rejects.toThrow("stopped");
});

test("a host is listed on a port that browsers refuse", async () => {
  const host = await mockHost("github", { repositories });
  const front = http.createServer((request, response) => forward(host.url + request.url, request, response));
  onTestFinished(() => void front.close());
  const listens = (port) => once(front.listen(port, "127.0.0.1"), "listening").then(Boolean, () => false);
  // Any that is free, of the Fetch standard's bad ports.
  for (const port of [10080, 6697, 6669, 6668, 6667, 6666]) if (await listens(port)) break;
  expect(await list(`http://127.0.0.1:${front.address().port}`, {})).toHaveLength(1);
});
