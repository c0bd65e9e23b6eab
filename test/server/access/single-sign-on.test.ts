import { expect, test } from "vitest";
import { startProvider } from "./provider.ts";
import { Browser, bearer, guarded, listen, passHours, run, setRepositories, setRules, TOKEN } from "./support.ts";

const RULES = `admins: { groups: [root] }
rules:
  - { groups: [backend], repositories: [acme/api] }
  - { users: [Kim@acme.test], repositories: [acme/web] }
  - { users: ["*@acme.test", "sub:nameless"], repositories: [acme/docs] }
`;

async function team({ configuration, flags, env, basePath = "" } = {}) {
  const accounts = {
    ada: {
      name: "Ada",
      email: "ada@other.test",
      email_verified: true,
      groups: ["backend"],
      realm: { roles: ["root"] },
    },
    kim: { email: "KIM@acme.test", email_verified: true },
    unverified: { email: "kim@acme.test", email_verified: false, name: "kim@acme.test" },
    kelvin: { email: "\u212Aim@acme.test", email_verified: true },
    suffix: { email: "kim@acme.test@other.test", email_verified: true },
    nameless: {},
  };
  const endpoint = await listen();
  const site = endpoint.url + basePath;
  const provider = await startProvider(site, accounts, configuration);
  const settings = {
    endpoint,
    env: env ?? provider.settings.env,
    flags: { ...provider.settings.flags, "public-url": site, ...(await flags?.(provider)) },
  };
  const server = await guarded(settings);
  await setRepositories(server.home, { "acme/api": "api", "acme/web": "web", "acme/docs": "docs" });
  setRules(server.home, RULES);
  async function signIn(account) {
    provider.next = account;
    const browser = new Browser();
    return { browser, response: await browser.open(`${site}/search?q=a%20b`) };
  }
  return {
    ...server,
    site,
    accounts,
    provider,
    signIn,
    restart: (more) => guarded({ ...settings, home: server.home, ...more }),
  };
}

const idsOf = async (response) => Object.keys((await response.json()).grant.ids).sort();

test.each([
  ["userinfo", {}],
  [
    "the ID token",
    { configuration: { features: { userinfo: { enabled: false }, devInteractions: { enabled: false } } } },
  ],
  [
    "a provider that takes the secret in a header only",
    { configuration: { clientAuthMethods: ["client_secret_basic"] } },
  ],
  ["a client without a secret", { configuration: { client: { token_endpoint_auth_method: "none" } }, env: {} }],
  ["a base path", { basePath: "/code" }],
])("signs in and returns to the page, with groups from %s", async (_, options) => {
  const { signIn, site, access, log } = await team(options);
  const { response, browser } = await signIn("ada");
  expect([response.url, access.link(site)]).toEqual([`${site}/search?q=a%20b`, `${site}/`]);
  expect(await response.json()).toMatchObject({ name: "Ada", isAdmin: false, grant: { ids: { api: true } } });
  expect([browser.cookie.includes("pending"), log]).toEqual([false, []]);
});

test("an address counts only if it is verified, and is the same address", async () => {
  const { signIn } = await team();
  const expected = { kim: ["docs", "web"], unverified: [], kelvin: ["docs"], suffix: [], nameless: ["docs"] };
  for (const [account, ids] of Object.entries(expected))
    expect(await idsOf((await signIn(account)).response), account).toEqual(ids);
});

test("groups may be in a nested claim", async () => {
  const { signIn } = await team({ flags: () => ({ "oidc-groups-claim": "realm.roles" }) });
  expect(await (await signIn("ada")).response.json()).toMatchObject({ isAdmin: true });
});

test("the configuration may lie elsewhere, must be the issuer's, and is asked for again after a failure", async () => {
  const mirror = await listen();
  let document = null;
  mirror.handler = (_, response) =>
    response.writeHead(document ? 200 : 500, { "content-type": "application/json" }).end(JSON.stringify(document));
  const { signIn, log, provider } = await team({ flags: () => ({ "oidc-discovery-url": `${mirror.url}/inner` }) });
  expect(log).toEqual([expect.stringContaining("nobody can sign in")]);
  const real = await (await fetch(`${provider.endpoint.url}/.well-known/openid-configuration`)).json();
  document = { ...real, issuer: mirror.url };
  expect((await signIn("ada")).response.status).toBe(502);
  expect(log.at(-1)).toContain("correct --oidc-issuer");
  document = real;
  expect((await signIn("ada")).response.status).toBe(200);
});

test("the way back works once, in the browser that began, with its own state, nonce and verifier", async () => {
  const { site, provider, log } = await team();
  provider.next = "ada";
  async function begin() {
    const browser = new Browser();
    return { browser, back: await browser.open(site, undefined, "/callback") };
  }
  for (const part of [0, 1, 2]) {
    const { browser, back } = await begin();
    const [name, value] = [...browser.cookies].find(([name]) => name.includes("pending"));
    browser.cookies.set(name, value.split(".").with(part, "x".repeat(43)).join("."));
    expect((await browser.step(back)).status).toBe(401);
  }
  const { browser, back } = await begin();
  const secondTab = await browser.open(`${site}/second`, undefined, "/callback");
  const { cookie } = browser;
  expect((await new Browser().step(back)).status).toBe(401);
  expect((await browser.open(back)).status).toBe(200);
  expect((await browser.open(secondTab)).url).toBe(`${site}/second`);
  expect((await new Browser().step(back, { headers: { cookie } })).status).toBe(401);
  expect(log.join()).not.toContain(new URL(back).searchParams.get("code"));
});

test("the secret goes in a header if the client is registered so, whatever else the provider offers", async () => {
  const { signIn, provider } = await team({ flags: () => ({ "oidc-client-auth": "client_secret_basic" }) });
  const { handler } = provider.endpoint;
  provider.endpoint.handler = (request, response) =>
    request.url === "/token" && !request.headers.authorization
      ? response.writeHead(401).end()
      : handler(request, response);
  expect((await signIn("ada")).response.status).toBe(200);
});

test("groups that the provider only links to are logged as missing", async () => {
  const { signIn, accounts, log } = await team();
  accounts.kim = {
    _claim_names: { groups: "src1" },
    _claim_sources: { src1: { endpoint: "https://id.example/groups" } },
  };
  await signIn("kim");
  expect(log).toEqual([expect.stringContaining("kim has no groups here")]);
});

test("a refusal or a wrong client secret is logged by its code", async () => {
  const { signIn, log } = await team({ env: { DOWSE_OIDC_CLIENT_SECRET: "mistyped" } });
  for (const account of [undefined, "ada"]) expect((await signIn(account)).response.status).toBe(401);
  expect(log).toEqual([expect.stringContaining("access_denied"), expect.stringContaining("invalid_client")]);
  expect(log.join()).not.toContain("mistyped");
});

test("a session outlasts a restart, and ends with a sign-out or its time", async () => {
  const { signIn, site, restart, ask } = await team();
  const [{ browser: leaving }, { browser: staying }] = [await signIn("ada"), await signIn("ada")];
  const { cookie } = leaving;
  await restart();
  expect((await leaving.open(`${site}/auth/sign-out`, { method: "POST" })).url).toBe(`${site}/auth/signed-out`);
  expect([(await ask("/", { cookie })).status, (await staying.api(site)).status]).toEqual([401, 200]);
  passHours(12);
  expect((await staying.api(site)).status).toBe(401);
});

test("people make, list and revoke their own tokens only", async () => {
  const { signIn, site, ask } = await team();
  const [{ browser: ada }, { browser: kim }, url] = [await signIn("ada"), await signIn("kim"), `${site}/auth/tokens`];
  for (const body of [undefined, [], { name: 1 }, { name: " " }, { name: "a", days: "9" }, { name: "a", days: 367 }]) {
    expect((await ada.api(url, "POST", body)).status).toBe(400);
  }
  const { token, ...info } = await (await ada.api(url, "POST", { name: "laptop", isAdmin: true })).json();
  expect(await idsOf(await ask("/", bearer(token)))).toEqual(["api"]);
  expect([await (await ada.api(url)).json(), await (await kim.api(url)).json()]).toEqual([
    { tokens: [info] },
    { tokens: [] },
  ]);
  expect((await ask("/auth/tokens", bearer(token), { method: "POST", body: '{"name":"heir"}' })).status).toBe(403);
  expect((await kim.api(`${url}/${info.id}`, "DELETE")).status).toBe(404);
  expect((await ada.api(`${url}/${info.id}`, "DELETE")).status).toBe(204);
  expect((await ask("/", bearer(token))).status).toBe(401);
});

test("a token has its user's latest groups, and lapses when the provider has not vouched for them", async () => {
  const { signIn, site, ask, accounts, home, restart } = await team();
  const { browser } = await signIn("ada");
  const { token } = await (await browser.api(`${site}/auth/tokens`, "POST", { name: "laptop" })).json();
  const status = async () => (await ask("/", bearer(token))).status;
  accounts.ada.groups = [];
  await signIn("ada");
  expect([await idsOf(await ask("/", bearer(token))), await idsOf(await browser.api(site))]).toEqual([[], []]);
  await restart({ flags: {} });
  expect(await status()).toBe(401);
  await restart();
  passHours(31 * 24);
  expect(await status()).toBe(401);
  const again = await signIn("ada");
  expect(await status()).toBe(200);
  expect((await run(home, "access", "list")).stdout).toMatch(/^ada@other.test {2}Ada .* groups: none\n$/);
  await run(home, "token", "revoke", "--user", "Ada@other.test");
  expect([await status(), (await again.browser.api(site)).status]).toEqual([401, 401]);
});

test("DOWSE_TOKEN signs in while the provider is down", async () => {
  const { site, provider, restart } = await team();
  provider.endpoint.handler = (_, response) => response.writeHead(503).end();
  await restart({ env: { DOWSE_TOKEN: TOKEN } });
  expect((await new Browser().open(site)).status).toBe(502);
  expect(await (await new Browser().open(`${site}/?token=${TOKEN}`)).json()).toMatchObject({ isAdmin: true });
});
