// TLS and passwords. The tests' OpenSearch has no security plugin, so a proxy stands in for it.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { tempTree } from "../support/files.ts";
import { commandLine, outcomeOf } from "../support/product.ts";
import { freshCluster, test } from "./support/opensearch.ts";
import { startProxy } from "./support/proxy.ts";

const PASSWORD = "dummy p@ss:wörd/%";
const basic = (password) => Buffer.from(`dowse:${password}`).toString("base64");

/** Signed by the certificate called `by`, or else by itself. */
function certify(directory, name, by, address = "127.0.0.1") {
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=${name}`;
  const signing = by ? ` -CA ${by}.pem -CAkey ${by}.key -addext subjectAltName=IP:${address}` : "";
  const args = `${request} -keyout ${name}.key -out ${name}.pem${signing}`.split(" ");
  execFileSync("openssl", args, { cwd: directory, stdio: "pipe" });
  return { cert: join(directory, `${name}.pem`), key: join(directory, `${name}.key`) };
}

async function secured({ address, requestCert } = {}) {
  const directory = tempTree();
  const [ca, other] = [certify(directory, "ca"), certify(directory, "other")];
  const [node, client] = [certify(directory, "node", "ca", address), certify(directory, "client", "ca")];
  const [cert, key, trusted] = [node.cert, node.key, ca.cert].map((path) => readFileSync(path));
  const proxy = await startProxy({ cert, key, ca: trusted, requestCert });
  proxy.meddle = ({ headers }) =>
    headers.authorization !== `Basic ${basic(PASSWORD)}` && { status: 401, body: { error: "Unauthorized" } };
  const [cluster, good] = [freshCluster(), { URL: proxy.url, USER: "dowse", PASSWORD, CA: ca.cert }];
  async function dowse(changes, ...args) {
    const settings = Object.entries({ ...good, ...changes }).map(([name, value]) => [
      `DOWSE_OPENSEARCH_${name}`,
      value,
    ]);
    const env = { ...cluster, ...Object.fromEntries(settings), DOWSE_DAEMON: "0", DOWSE_DEBUG: "1" };
    const outcome = await outcomeOf(commandLine({ env }).start(directory, ...args));
    for (const secret of ["dummy", basic(PASSWORD), basic("dummy-wrong"), "PRIVATE KEY"])
      expect(outcome.stdout + outcome.stderr).not.toContain(secret);
    return outcome;
  }
  return { proxy, dowse, other, client };
}

const refusal = (pattern) => ({ status: 2, stderr: expect.stringMatching(pattern) });

test("a password and a private authority, with the password in its variable or in the URL", async () => {
  const { proxy, dowse } = await secured();
  expect((await dowse({}, "token", "create", "ci", "--admin")).status).toBe(0);
  const URL = proxy.url.replace("//", `//dowse:${encodeURIComponent(PASSWORD)}@`);
  expect((await dowse({ URL, USER: "", PASSWORD: "" }, "token", "list")).stdout).toMatch(/ci .* administrator/);
});

test("a wrong or missing password is named", async () => {
  const { proxy, dowse } = await secured();
  const none = { USER: "", PASSWORD: "" };
  const URL = proxy.url.replace("//", "//dowse:dummy-wrong@");
  for (const changes of [{ PASSWORD: "dummy-wrong" }, { ...none, URL }, none])
    expect(await dowse(changes, "token", "list")).toMatchObject(refusal(/401.*DOWSE_OPENSEARCH_PASSWORD/));
  expect(await dowse({ ...none, URL }, "serve", "--port", "0")).toMatchObject(refusal(/401/));
});

test("nothing is sent to a server of an unknown authority", async () => {
  const { proxy, dowse, other } = await secured();
  for (const CA of ["", other.cert, "missing.pem"])
    expect(await dowse({ CA }, "token", "list")).toMatchObject(refusal(/DOWSE_OPENSEARCH_CA/));
  expect(proxy.seen).toEqual([]);
});

test("nothing is sent to a server whose certificate is for another address", async () => {
  const { proxy, dowse } = await secured({ address: "127.0.0.2" });
  expect(await dowse({}, "token", "list")).toMatchObject(refusal(/does not match.*; use a name/));
  expect(proxy.seen).toEqual([]);
});

test("a client certificate is shown to a server that wants one", async () => {
  const { dowse, client } = await secured({ requestCert: true });
  expect(await dowse({}, "token", "list")).toMatchObject(refusal(/client certificate/));
  expect((await dowse({ CERTIFICATE: client.cert, KEY: client.key }, "token", "list")).status).toBe(0);
  expect(await dowse({ CERTIFICATE: client.cert, KEY: client.cert }, "token", "list")).toMatchObject(
    refusal(/DOWSE_OPENSEARCH_KEY/),
  );
});
