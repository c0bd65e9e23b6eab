import { readFileSync, statSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Browser, bearer, guarded, makeToken, passHours, run, TOKEN } from "./support.ts";

/** `fetch` keeps Host and Sec-Fetch-* to itself. The connection always goes to the test's own server. */
const statusWith = (url, headers) =>
  new Promise((resolve, reject) =>
    get(url, { headers: { ...bearer(TOKEN), ...headers } }, (response) => resolve(response.resume().statusCode)).on(
      "error",
      reject,
    ),
  );
const form = (fields) => ({ method: "POST", body: new URLSearchParams(fields) });

test("a token is required", async () => {
  const { ask, access, url } = await guarded();
  for (const headers of [{}, bearer("wrong"), bearer(`${TOKEN}x`), { authorization: `Basic ${TOKEN}` }]) {
    const response = await ask("/api/v1/me", headers);
    expect([response.status, (await response.json()).error.code]).toEqual([401, "unauthorized"]);
    expect(response.headers.get("www-authenticate")).toMatch(/^Bearer/);
  }
  expect((await ask(`/api/v1/me?token=${TOKEN}`)).status).toBe(401);
  expect(await (await ask("/api/v1/me", bearer(TOKEN))).json()).toMatchObject({ isAdmin: true, masksEmail: false });
  expect(access.link(url)).toBe(`${url}/`);
});

test("nothing below auth/ reaches the application", async () => {
  const { ask } = await guarded();
  for (const path of ["callback", "sign-out", "sign-in/x", "%63allback", "..%2fapi"]) {
    expect((await ask(`/auth/${path}`)).status).toBe(404);
  }
});

test.each([{}, { DOWSE_TOKEN: " " }])(
  "the printed link becomes a cookie and leaves the address, with %j",
  async (env) => {
    const { access, url, home, ask } = await guarded({ env });
    const link = new URL(`${access.link(url)}&q=a`);
    const token = link.searchParams.get("token");
    const response = await fetch(link, { redirect: "manual" });
    const cookie = response.headers.get("set-cookie");
    expect(Object.fromEntries(response.headers)).toMatchObject({
      location: "/?q=a",
      "referrer-policy": "no-referrer",
      "cache-control": "no-store",
    });
    expect(cookie).toMatch(/; HttpOnly; SameSite=Lax/);
    expect(cookie).not.toContain(token);
    expect((await ask("/", { cookie: cookie.split(";")[0] })).status).toBe(200);
    expect((await ask("/", bearer(token))).status).toBe(200);
    const stored = readFileSync(join(home, "access/credentials.json"), "utf8");
    for (const secret of [token, /=([^;]+)/.exec(cookie)[1]]) expect(stored).not.toContain(secret);
  },
);

test("two servers on one host keep their own cookies", async () => {
  const [first, browser] = [await guarded({ env: {} }), new Browser()];
  const second = await guarded({ env: {}, home: first.home });
  await browser.open(first.access.link(first.url));
  expect((await browser.api(second.url)).status).toBe(401);
  await browser.open(second.access.link(second.url));
  for (const { url } of [first, second]) expect((await browser.api(url)).status).toBe(200);
});

test("a browser is sent to the form and back, and a session outlasts a restart but not a new token or its time", async () => {
  const [{ url, home, endpoint }, browser] = [await guarded(), new Browser()];
  const page = await (await browser.open(`${url}/file?q="><b>`)).text();
  const next = /name="next" value="([^"]*)"/.exec(page)[1];
  expect((await browser.open(`${url}/auth/sign-in`, form({ token: "wrong", next }))).status).toBe(401);
  expect((await browser.open(`${url}/auth/sign-in`, form({ token: TOKEN, next }))).url).toBe(
    `${url}/file?q=%22%3E%3Cb%3E`,
  );
  await guarded({ home, endpoint, env: { DOWSE_TOKEN: `${TOKEN}2` } });
  expect((await browser.api(url)).status).toBe(401);
  await guarded({ home, endpoint });
  expect((await browser.api(url)).status).toBe(200);
  passHours(721);
  expect((await browser.api(url)).status).toBe(401);
});

test("signing out ends the session on the server", async () => {
  const [{ url, ask }, browser] = [await guarded(), new Browser()];
  await browser.open(`${url}/auth/sign-in`, form({ token: TOKEN }));
  const { cookie } = browser;
  expect(await (await browser.api(`${url}/auth/session`)).json()).toEqual({ canSignOut: true, hasTokens: false });
  expect((await ask("/auth/sign-out", { cookie, origin: "http://127.0.0.1:1" }, { method: "POST" })).status).toBe(403);
  expect(await (await browser.open(`${url}/auth/sign-out`, { method: "POST" })).text()).toContain("signed out");
  expect([browser.cookie, (await ask("/", { cookie })).status]).toEqual(["", 401]);
});

test("no address leads off the site after a sign-in", async () => {
  const { ask } = await guarded();
  const hostile = [
    "//other.test",
    "/\\other.test",
    "/\t/other.test",
    "https://other.test/",
    "/.//other.test",
    "/a/..//other.test",
    "javascript:1",
    "/auth/sign-in",
    "//",
  ];
  for (const next of hostile) {
    expect((await ask("/auth/sign-in", {}, form({ token: TOKEN, next }))).headers.get("location")).toBe("/");
  }
  expect((await ask(`//other.test/?token=${TOKEN}`)).headers.get("location")).toBe("/");
  expect((await ask("/auth/sign-in", {}, form({ token: "x".repeat(20_000) }))).status).toBe(413);
});

test.each([{}, { "no-auth": true }])("a foreign Host or Origin is refused, with %j", async (flags) => {
  const { url } = await guarded({ flags });
  const foreign = [
    ...["other.test", "localhost.other.test", "127.0.0.1.other.test"].map((host) => ({
      host,
      "x-forwarded-host": "localhost",
    })),
    ...["http://other.test", "null", "http://127.0.0.1:1"].map((origin) => ({ origin })),
    { "sec-fetch-site": "same-site", "sec-fetch-dest": "image" },
    { "sec-fetch-site": "cross-site", "sec-fetch-dest": "iframe" },
  ];
  for (const headers of foreign) {
    for (const path of ["/", "/auth/session"]) expect(await statusWith(url + path, headers)).toBe(403);
  }
  const own = [
    { host: "LOCALHOST:9" },
    { host: "[::1]:9" },
    { origin: url },
    { "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" },
  ];
  for (const headers of own) expect(await statusWith(url, headers)).toBe(200);
});

test("behind a proxy, all stays under the public address", async () => {
  const { url, ask, access } = await guarded({ flags: { "public-url": "https://code.test/dowse/" } });
  expect([access.basePath, access.link(url)]).toEqual(["/dowse", "https://code.test/dowse/"]);
  expect(await statusWith(`${url}/dowse/`, { host: "code.test", origin: "https://code.test" })).toBe(200);
  expect(await statusWith(`${url}/dowse/`, { origin: "https://code.test" })).toBe(200);
  expect(await statusWith(`${url}/dowse/`, { host: "code.test", origin: "http://code.test" })).toBe(403);
  const { headers } = await ask("/dowse/auth/sign-in", {}, form({ token: TOKEN, next: "/dowse/../wiki" }));
  expect(headers.get("location")).toBe("/dowse/");
  expect(headers.get("set-cookie")).toMatch(/^__Secure-.*; Path=\/dowse; HttpOnly; Secure/);
});

test.each([false, true])("guesses are limited by address, with --trust-proxy %s", async (isTrusted) => {
  const { ask, home } = await guarded({ flags: { "trust-proxy": isTrusted } });
  const from = (address, token) => ask("/", { ...bearer(token), "x-forwarded-for": address });
  for (let i = 0; i < 20; i++) expect((await from(`192.0.2.${i}, 2001:db8::${i}`, "wrong")).status).toBe(401);
  const refused = await from("2001:db8:0:0:1::", TOKEN);
  expect([refused.status, Number(refused.headers.get("retry-after")) > 0]).toEqual([429, true]);
  expect((await from("2001:db8:0:1::", TOKEN)).status).toBe(isTrusted ? 200 : 429);
  expect((await from("2001:db8::1", await makeToken(home, "--admin"))).status).toBe(200);
  passHours(1 / 60);
  expect((await from("2001:db8::1", TOKEN)).status).toBe(200);
});

test("a token made by the command works at once, until it is revoked or expires", async () => {
  const [{ ask, home, url }, browser] = [await guarded(), new Browser()];
  const made = await Promise.all([1, 2, 3].map((days) => makeToken(home, "--group", "ci", "--days", String(days))));
  const statuses = () => Promise.all(made.map(async (token) => (await ask("/", bearer(token))).status));
  expect(await statuses()).toEqual([200, 200, 200]);
  expect(await (await browser.open(`${url}/auth/sign-in`, form({ token: made[2] }))).json()).toMatchObject({
    name: "test",
    isAdmin: false,
  });
  expect((await browser.api(`${url}/auth/tokens`, "POST", { name: "heir" })).status).toBe(403);
  expect(
    await statusWith(`${url}/?token=${made[0]}`, { "sec-fetch-site": "cross-site", "sec-fetch-dest": "document" }),
  ).toBe(403);
  const path = join(home, "access/credentials.json");
  expect(statSync(path).mode & 0o777).toBe(0o600);
  const { stdout } = await run(home, "token", "list");
  expect(stdout).toMatch(/^(\w{12} {2}test {2}until [\d-]+ {2}groups: ci\n){3}$/);
  expect(stdout + readFileSync(path, "utf8")).not.toContain("dowse_");
  expect((await run(home, "token", "revoke", "test")).stderr).toContain("several tokens");
  await run(home, "token", "revoke", made[2]);
  expect([await statuses(), (await browser.api(url)).status]).toEqual([[200, 200, 401], 401]);
  passHours(25);
  expect(await statuses()).toEqual([401, 200, 401]);
  await run(home, "token", "revoke", JSON.parse((await run(home, "token", "list", "--json")).stdout).tokens[0].id);
  expect(await statuses()).toEqual([401, 401, 401]);
});

test.each([
  [["create", "ci"], "--group NAME or --admin"],
  [["create", "ci", "--admin", "--days", "0"], "from 1 to 366"],
  [["create", "a\nb", "--admin"], "printable"],
  [["revoke"], "either"],
  [["revoke", "dowse_unknown"], "no such token"],
])("dowse token %j is refused", async (args, message) => {
  expect(await run((await guarded()).home, "token", ...args)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});

test.each(['{"version":2}', '{"version":1,"tok'])(
  "stored credentials of %s admit nobody, and are not overwritten",
  async (text) => {
    const { ask, home, log } = await guarded();
    const [token, path] = [await makeToken(home, "--admin"), join(home, "access/credentials.json")];
    writeFileSync(path, text);
    const response = await ask("/", bearer(token));
    expect([response.status, (await response.text()).includes(home), log.join().includes(path)]).toEqual([
      503,
      false,
      true,
    ]);
    expect((await run(home, "token", "create", "x", "--admin")).status).toBe(2);
    expect(readFileSync(path, "utf8")).toBe(text);
  },
);

test.each([
  [{ "no-auth": true, "oidc-issuer": "https://id.test" }, "--no-auth"],
  [{ "oidc-client-id": "dowse" }, "needs --oidc-issuer"],
  [{ "oidc-issuer": "http://id.test", "oidc-client-id": "dowse" }, "not encrypted"],
  [{ "public-url": "code.test" }, "https://"],
  [{ "public-url": "https://code.test/:name" }, "a path of letters"],
  [{ "session-hours": 0 }, "1 to"],
])("the flags %j are refused", async (flags, message) => {
  await expect(guarded({ flags })).rejects.toThrow(message);
});

test("a short token is refused where others can reach the server, and warned of elsewhere", async () => {
  const env = { DOWSE_TOKEN: "secret" };
  expect((await guarded({ env })).log).toEqual([expect.stringContaining("could be guessed")]);
  await expect(guarded({ env, flags: { "public-url": "https://code.test" } })).rejects.toThrow("could be guessed");
});
