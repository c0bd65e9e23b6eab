// What ends somebody's access after their sign-in, and what must not.
import { createHmac } from "node:crypto";
import { chmodSync, copyFileSync, cpSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SignJWT, UnsecuredJWT } from "jose";
import { expect, onTestFinished, test, vi } from "vitest";
import { tempTree } from "../support/files.ts";
import { asGoogle, idsOf, singleSignOn } from "./provider.ts";
import { Browser, bearer, guarded, makeToken, passHours, run, TOKEN } from "./support.ts";

const DAY_MS = 86_400_000;
const daysUntil = (time) => Math.round((Date.parse(time) - Date.now()) / DAY_MS);
const fileIn = (home) => join(home, "access/credentials.json");
const faultOf = async (response) => (await response.json()).error.message;

/** Ada has a session and a token of 365 days. */
async function withAda(options) {
  const team = await singleSignOn({ ada: { groups: ["backend"] }, kim: {} }, options);
  const { browser } = await team.signIn("ada");
  const made = await team.newToken(browser);
  const useToken = () => team.ask("/", bearer(made.token));
  const askBoth = () => Promise.all([browser.api(team.site), useToken()]);
  const statuses = async () => (await askBoth()).map(({ status }) => status);
  const listed = async () => JSON.parse((await run(team.home, "token", "list", "--json")).stdout).tokens[0];
  return { ...team, browser, made, useToken, askBoth, statuses, listed };
}

/** Has the provider answer in another way at one path, until the returned function is called. */
function disturb({ endpoint }, path, answer) {
  const { handler } = endpoint;
  endpoint.handler = (request, response) => (request.url === path ? answer(response) : handler(request, response));
  return () => (endpoint.handler = handler);
}

const json = (status, body) => (response) =>
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));

test("the provider is asked again after five minutes, once, and its groups count", async () => {
  const { accounts, askBoth, provider, made, useToken, home } = await withAda();
  expect([daysUntil(made.expiresAt), made.renewableUntil]).toEqual([365, undefined]);
  const issued = [];
  provider.provider.on("refresh_token.saved", ({ jti }) => issued.push(jti));
  accounts.ada.groups = [];
  passHours(0.05);
  expect(await Promise.all((await askBoth()).map(idsOf))).toEqual([["api"], ["api"]]);
  passHours(0.05);
  expect(await Promise.all((await askBoth()).map(idsOf))).toEqual([[], []]);
  passHours(100 * 24);
  expect((await useToken()).status).toBe(200);
  expect(provider.grants).toEqual(["authorization_code", "refresh_token", "refresh_token"]);
  expect(issued.map((secret) => readFileSync(fileIn(home), "utf8").includes(secret))).toEqual([false, false]);
});

test("a leaver's session ends and their token pauses, until the provider signs them in again", async () => {
  const { accounts, statuses, useToken, log, signIn, home } = await withAda();
  delete accounts.ada;
  passHours(0.1);
  expect(await statuses()).toEqual([401, 401]);
  expect(await faultOf(await useToken())).toContain("the sign-in provider no longer confirms its user");
  expect(log).toEqual([expect.stringMatching(/no longer confirms sub:ada.*invalid_grant/)]);
  expect((await run(home, "token", "list")).stdout).toContain("paused since");
  accounts.ada = {};
  await signIn("ada");
  expect(await statuses()).toEqual([401, 200]);
});

test.each([
  ["/token", "a 503", json(503, { error: "temporarily_unavailable" })],
  ["/token", "a proxy's page", (response) => response.writeHead(403).end("<h1>Forbidden</h1>")],
  ["/token", "a rate limit", json(429, { error: "too_many_requests" })],
  ["/token", "a refusal of the client", json(401, { error: "invalid_client" })],
  ["/token", "a cut connection", (response) => response.destroy()],
  ["/me", "a failure after the refresh token was used up", json(500, {})],
])("an outage is no leaver: %s gives %s", async (path, _, answer) => {
  const { provider, statuses, log, listed, useToken } = await withAda();
  const mend = disturb(provider, path, answer);
  passHours(1);
  expect([await statuses(), daysUntil((await listed()).expiresAt)]).toEqual([[200, 200], 30]);
  expect(log).toEqual([expect.stringContaining("cannot ask the provider again")]);
  passHours(30 * 24);
  expect((await useToken()).status).toBe(401);
  mend();
  passHours(0.1);
  expect([(await useToken()).status, daysUntil((await listed()).expiresAt)]).toEqual([200, 335]);
});

test("a provider that hangs holds up one request, and its answer still counts", async () => {
  const { provider, accounts, useToken, signIn, site, statuses } = await withAda();
  const { browser: kim } = await signIn("kim");
  const hanging = [];
  const mend = disturb(provider, "/token", (response) => hanging.push(response));
  passHours(1);
  expect((await useToken()).status).toBe(200);
  // Had these waited too, the first question would have timed out.
  expect([(await kim.api(site)).status, await statuses()]).toEqual([200, [200, 200]]);
  await expect.poll(() => hanging.map(({ destroyed }) => destroyed)).toEqual([false, false]);
  delete accounts.ada;
  mend();
  for (const response of hanging) provider.endpoint.handler(response.req, response);
  await expect.poll(statuses, { timeout: 30_000 }).toEqual([401, 401]);
});

test("a new client secret locks nobody out", async () => {
  const { restart, statuses } = await withAda();
  const { log } = await restart({ env: { DOWSE_OIDC_CLIENT_SECRET: "another" } });
  passHours(1);
  expect([await statuses(), log]).toEqual([[200, 200], [expect.stringContaining("secret has changed")]]);
});

test("a refresh token whose stated time is over ends sessions, and says nothing of tokens", async () => {
  const { provider, signIn, site, useToken, listed } = await withAda();
  provider.provider.on("grant.success", (context) => Object.assign(context.body, { refresh_expires_in: 1800 }));
  const { browser } = await signIn("ada");
  expect(daysUntil((await listed()).expiresAt)).toBe(30);
  passHours(1);
  expect([(await browser.api(site)).status, (await useToken()).status]).toEqual([401, 200]);
});

test("those who send no request are asked about daily", async () => {
  vi.useFakeTimers({ toFake: ["Date", "setInterval", "clearInterval"] });
  onTestFinished(() => void vi.useRealTimers());
  const { accounts, log } = await withAda();
  delete accounts.ada;
  vi.setSystemTime(Date.now() + DAY_MS);
  vi.advanceTimersByTime(3_600_000);
  await expect.poll(() => log, { timeout: 30_000 }).toEqual([expect.stringContaining("no longer confirms sub:ada")]);
});

test("without refresh tokens, every list gives the day on which a token stops", async () => {
  const configuration = { client: { grant_types: ["authorization_code"] } };
  const { made, browser, site, listed, home, log, useToken, signIn } = await withAda({ configuration });
  const { tokens } = await (await browser.api(`${site}/auth/tokens`)).json();
  for (const { expiresAt, renewableUntil } of [made, tokens[0], await listed()])
    expect([expiresAt, renewableUntil].map(daysUntil)).toEqual([30, 365]);
  const [end, latest] = [made.expiresAt, made.renewableUntil].map((time) => time.slice(0, 10));
  expect((await run(home, "token", "list")).stdout).toContain(`until ${end} (sign-ins renew it up to ${latest})`);
  expect(log).toEqual([expect.stringContaining("the provider gave no refresh token")]);
  passHours(30 * 24);
  expect(await faultOf(await useToken())).toContain("its user has not signed in lately");
  await signIn("ada");
  expect(daysUntil((await listed()).expiresAt)).toBe(30);
  passHours(335 * 24);
  expect(await faultOf(await useToken())).toContain(`expired on ${latest}`);
});

test.each([{}, asGoogle()])("nobody is asked to consent to a refresh token that cannot be kept (%#)", async (kind) => {
  const client = { client_secret: undefined, token_endpoint_auth_method: "none" };
  const accounts = { ada: { groups: ["backend"] } };
  const { signIn, provider, log } = await singleSignOn(accounts, { configuration: { ...kind, client }, env: {} });
  expect((await signIn("ada")).response.status).toBe(200);
  expect(JSON.stringify(provider.asked)).not.toMatch(/consent|offline/);
  expect(log).toEqual([expect.stringContaining("refresh tokens cannot be encrypted")]);
});

async function withBackChannel() {
  const client = { backchannel_logout_uri: "http://127.0.0.1/set-below", backchannel_logout_session_required: true };
  const team = await withAda({ configuration: { client, features: { backchannelLogout: { enabled: true } } } });
  const url = `${team.site}/auth/backchannel-logout`;
  (await team.provider.provider.Client.find("dowse")).backchannelLogoutUri = url;
  const now = Math.floor(Date.now() / 1000);
  const events = { "http://schemas.openid.net/event/backchannel-logout": {} };
  const valid = {
    iss: team.provider.endpoint.url,
    aud: "dowse",
    sub: "ada",
    iat: now + 5,
    exp: now + 120,
    jti: "1",
    events,
  };
  const signed = (changes) =>
    new SignJWT({ ...valid, ...changes }).setProtectedHeader({ alg: "RS256" }).sign({ ...team.provider.key });
  const post = async (logout_token) =>
    (await fetch(url, { method: "POST", body: new URLSearchParams({ logout_token }) })).status;
  return { ...team, now, valid, signed, post };
}

test("a sign-out at the provider ends that browser's session alone", async () => {
  const { browser, signIn, site, statuses, provider } = await withBackChannel();
  const { browser: other } = await signIn("ada");
  const [, link] = /href="([^"]*)">sign out at/.exec(await (await browser.open(`${site}/auth/signed-out`)).text());
  const [, xsrf] = /name="xsrf" value="([^"]*)"/.exec(await (await browser.open(link)).text());
  const body = new URLSearchParams({ xsrf, logout: "yes" });
  await browser.step(`${provider.endpoint.url}/session/end/confirm`, { method: "POST", body });
  expect([await statuses(), (await other.api(site)).status]).toEqual([[401, 200], 200]);
});

test("a logout by sub ends all of a leaver's sessions and their tokens at once, and one by sid ends one", async () => {
  const { signed, post, signIn, site, statuses, accounts, home } = await withBackChannel();
  const [{ browser: kim }, { browser: second }] = [await signIn("kim"), await signIn("kim")];
  const { sid } = JSON.parse(readFileSync(fileIn(home), "utf8")).sessions.at(-1).atProvider;
  expect(await post(await signed({ sub: undefined, sid, jti: "2" }))).toBe(200);
  delete accounts.ada;
  expect(await post(await signed())).toBe(200);
  expect([await statuses(), (await kim.api(site)).status, (await second.api(site)).status]).toEqual([
    [401, 401],
    200,
    401,
  ]);
});

test("a logout token that is wrong in any way, or used before, ends nothing", async () => {
  const { signed, post, statuses, now, valid, signIn, site, restart } = await withBackChannel();
  const flaws = [
    ...["iss", "aud", "sub", "iat", "exp", "jti", "events"].map((name) => ({ [name]: undefined })),
    ...[
      { iss: "https://other.test" },
      { aud: "other" },
      { aud: ["dowse", "other"], azp: "other" },
      { nonce: "n" },
      { sub: 1 },
    ],
    ...[
      { exp: now - 60 },
      { iat: now + 600 },
      { iat: now - 7200 },
      { events: {} },
      { events: { [Object.keys(valid.events)]: 1 } },
    ],
  ];
  const [head, , signature] = (await signed()).split(".");
  const tampered = [head, (await signed({ jti: "other" })).split(".")[1], signature].join(".");
  for (const token of [
    "",
    "a.b.c",
    tampered,
    new UnsecuredJWT(valid).encode(),
    ...(await Promise.all(flaws.map(signed))),
  ])
    expect(await post(token), token).toBe(400);
  expect(await statuses()).toEqual([200, 200]);
  const token = await signed();
  expect([await post(token), await post(token)]).toEqual([200, 400]);
  passHours(0.01);
  const { browser } = await signIn("ada");
  await restart();
  await post(token);
  expect((await browser.api(site)).status).toBe(200);
});

test.each([
  ["over the file", (backup, home) => copyFileSync(fileIn(backup), fileIn(home))],
  [
    "as the whole directory, with its times",
    (backup, home) => {
      rmSync(home, { recursive: true });
      cpSync(backup, home, { recursive: true, preserveTimestamps: true });
    },
  ],
])("a backup that is restored %s brings no revoked token or session back", async (_, restore) => {
  const { home, url, ask } = await guarded();
  const [revoked, kept] = [await makeToken(home, "--admin"), await makeToken(home, "--admin")];
  const browser = new Browser();
  await browser.open(`${url}/?token=${TOKEN}`);
  const ways = [bearer(revoked), bearer(kept), { cookie: browser.cookie }];
  const statuses = () => Promise.all(ways.map(async (headers) => (await ask("/", headers)).status));
  expect(await statuses()).toEqual([200, 200, 200]);
  const backup = tempTree();
  cpSync(home, backup, { recursive: true });
  await run(home, "token", "revoke", revoked);
  restore(backup, home);
  expect(await statuses()).toEqual([401, 401, 401]);
  expect(await faultOf(await ask("/", bearer(kept)))).toContain("restored from a backup");
  expect((await guarded({ home })).log).toEqual([expect.stringContaining("are held (2)")]);
  ways.push(bearer(await makeToken(home, "--admin")));
  expect(await statuses()).toEqual([401, 401, 401, 200]);
  expect((await run(home, "token", "list")).stdout.match(/held/g)).toHaveLength(2);
  await run(home, "token", "revoke", revoked);
  expect((await run(home, "token", "release", "--all")).stderr).toBe("Released 1 token\n");
  expect(await statuses()).toEqual([401, 200, 401, 200]);
  await run(home, "token", "hold");
  await run(home, "token", "release", kept);
  expect(await statuses()).toEqual([401, 200, 401, 401]);
});

test("a rename or a change of mode is no restore", async () => {
  const [first, home] = [join(tempTree(), "home"), join(tempTree(), "home")];
  mkdirSync(first);
  const token = await makeToken(first, "--admin");
  renameSync(first, home);
  chmodSync(fileIn(home), 0o400);
  expect((await (await guarded({ home })).ask("/", bearer(token))).status).toBe(200);
});

test("a kernel that begins to report times of birth is no restore", async () => {
  const home = tempTree();
  const token = await makeToken(home, "--admin");
  const stored = JSON.parse(readFileSync(fileIn(home), "utf8"));
  writeFileSync(fileIn(home), JSON.stringify({ ...stored, storageId: stored.storageId.split("@")[0] }));
  expect((await (await guarded({ home })).ask("/", bearer(token))).status).toBe(200);
});

test("credentials as version 0.2 stored them open whole, and Google's addresses among them wait for a sign-in", async () => {
  for (const configuration of [undefined, asGoogle()]) {
    const accounts = { kim: { email: "kim@acme.test", email_verified: true, hd: "acme.test" } };
    const { home, provider, restart, ask, signIn, site } = await singleSignOn(accounts, { configuration });
    const issuer = provider.settings.flags["oidc-issuer"];
    const hash = (secret, key = "") => createHmac("sha256", key).update(secret).digest("base64url");
    const [createdAt, expiresAt, of] = [Date.now(), Date.now() + DAY_MS, `${issuer}#kim`];
    const { browser } = await signIn("kim");
    const [, secret] = [...browser.cookies].find(([name]) => /dowse.*session/.test(name));
    const stored = {
      version: 1,
      people: [
        { issuer, subject: "kim", name: "Kim", email: "kim@acme.test", groups: ["backend"], signedInAt: createdAt },
      ],
      tokens: [
        { id: "a", hash: hash("dowse_own"), name: "laptop", powers: { person: of }, createdAt, expiresAt },
        { id: "b", hash: hash("dowse_ci"), name: "ci", powers: { isAdmin: true, groups: [] }, createdAt, expiresAt },
      ],
      sessions: [{ hash: hash(secret, JSON.stringify([undefined, issuer, "dowse"])), of, expiresAt }],
    };
    writeFileSync(fileIn(home), JSON.stringify(stored));
    await restart();
    const answers = () => Promise.all([browser.api(site), ask("/", bearer("dowse_own")), ask("/", bearer("dowse_ci"))]);
    expect((await answers()).map(({ status }) => status)).toEqual(configuration ? [401, 401, 200] : [200, 200, 200]);
    expect(JSON.parse(readFileSync(fileIn(home), "utf8"))).toEqual({ ...stored, storageId: expect.any(String) });
    await signIn("kim");
    expect((await answers()).map(({ status }) => status)).toEqual([200, 200, 200]);
    writeFileSync(fileIn(home), JSON.stringify(stored));
    expect(await faultOf(await ask("/", bearer("dowse_ci")))).toContain("restored from a backup");
  }
});
