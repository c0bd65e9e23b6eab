import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import * as http from "node:http";
import * as https from "node:https";
import { connect } from "node:net";
import { join } from "node:path";
import { pipeline } from "node:stream";
import { expect, onTestFinished, test } from "vitest";
import { listRepositories } from "../../src/sources/hosts/list.ts";
import { proxyVariableFor } from "../../src/sources/hosts/proxy.ts";
import { tempTree } from "../support/files.ts";
import { mockHost } from "../support/hosts.ts";
import { commandLine, outcomeOf } from "../support/product.ts";
import { bareEnv, makeRemote } from "../support/remotes.ts";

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
