import { expect, test } from "vitest";
import { asEntra, asGoogle, idsOf, singleSignOn } from "./provider.ts";
import { Browser, bearer, guarded, listen, passHours, run, setRules, TOKEN } from "./support.ts";

function team(options) {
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
  return singleSignOn(accounts, options);
}

const linkIn = async (response) =>
  new URL(/href="([^"]*)">Sign in again/.exec(await response.text())[1].replaceAll("&amp;", "&"), response.url).href;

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
  [
    "a client without a secret",
    { configuration: { client: { token_endpoint_auth_method: "none" } }, env: { DOWSE_TOKEN: TOKEN } },
  ],
  ["a base path", { basePath: "/code" }],
])("signs in and returns to the page, with groups from %s", async (_, options) => {
  const { signIn, site, access, log } = await team(options);
  const { response } = await signIn("ada");
  expect([response.url, access.link(site)]).toEqual([`${site}/search?q=a%20b`, `${site}/`]);
  expect(await response.json()).toMatchObject({ name: "Ada", isAdmin: false, grant: { ids: { api: true } } });
  expect(log).toEqual([]);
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

test("the way back works once, in the browser that began, with its own state", async () => {
  const { site, provider, log } = await team();
  provider.next = "ada";
  async function begin() {
    const browser = new Browser();
    return { browser, back: await browser.open(site, undefined, "/callback") };
  }
  const [mine, theirs] = [await begin(), await begin()];
  const withTheirCode = new URL(mine.back);
  withTheirCode.searchParams.set("code", new URL(theirs.back).searchParams.get("code"));
  for (const url of [theirs.back, withTheirCode, mine.back.replace("state=", "state=AAAA")]) {
    expect((await mine.browser.step(url)).status).toBe(401);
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
  const configuration = { client: { grant_types: ["authorization_code"] } };
  const { signIn, site, ask, accounts, home, restart } = await team({ configuration });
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

test("after a sign-out only a click signs in, and the provider asks who it is", async () => {
  const { signIn, site, provider } = await team();
  const { browser } = await signIn("ada");
  const unfinished = await browser.open(`${site}/auth/sign-in`, undefined, "/callback");
  const racing = Object.assign(new Browser(), { cookies: new Map(browser.cookies) });
  await browser.open(`${site}/auth/sign-out`, { method: "POST" });
  // A window that began just before the sign-out sets its cookie just after.
  const raced = await racing.open(`${site}/auth/sign-in`, undefined, "/callback");
  for (const [name, value] of racing.cookies) if (name.includes("sign-in")) browser.cookies.set(name, value);
  for (const url of [
    unfinished,
    raced,
    `${site}/status`,
    `${site}/auth/sign-in?again=guess`,
    `${site}/auth/sign-in?again=`,
  ]) {
    expect(await (await browser.open(url)).text(), url).toContain("You are signed out");
    expect((await browser.api(site)).status).toBe(401);
  }
  const again = await linkIn(await browser.open(`${site}/status?filter=a`));
  const response = await browser.open(again);
  expect([response.url, response.status, provider.asked.at(-1).prompt]).toEqual([
    `${site}/status?filter=a`,
    200,
    "login consent",
  ]);
  await browser.open(`${site}/auth/sign-out`, { method: "POST" });
  expect(await (await browser.open(again)).text()).toContain("You are signed out");
});

test("unfinished sign-ins leave few cookies, and tabs that begin at once all finish", async () => {
  const { site, provider } = await team();
  provider.next = "ada";
  const begin = async (browser, i) =>
    (await browser.step(`${site}/auth/sign-in?next=/tab-${i}-${"x".repeat(1400)}`)).headers.get("location");
  const beginAtOnce = (browser, length) => Promise.all(Array.from({ length }, (_, i) => begin(browser, i)));
  const [inTurn, flooded, tabs] = [new Browser(), new Browser(), new Browser()];
  for (let i = 0; i < 40; i++) await begin(inTurn, i);
  await beginAtOnce(flooded, 100);
  expect([inTurn.cookies.size, flooded.cookie.length < 2000]).toEqual([1, true]);
  for (const [i, url] of (await beginAtOnce(tabs, 12)).entries())
    expect((await tabs.open(url)).url).toContain(`/tab-${i}-x`);
});

test.each([
  ["groups", "openid email profile offline_access", {}],
  ["offline_access", "openid email profile groups", {}],
  ["groups offline_access", "openid email profile", {}],
  ["profile groups offline_access", "openid email", {}],
  ["groups", "openid email", { "oidc-scopes": "email,groups" }],
])("signs in without %s if the client may not ask for that, and logs why", async (refused, scope, flags) => {
  const { signIn, log, provider } = await team({ configuration: { client: { scope } }, flags: () => flags });
  for (const _ of [1, 2]) expect(await idsOf((await signIn("kim")).response)).toEqual(["docs", "web"]);
  expect(provider.asked.at(-1).scope).toBe(scope);
  expect(log.filter((line) => line.includes("--oidc-scopes"))).toEqual([
    expect.stringContaining(`without the scope ${refused},`),
  ]);
});

test("signs in without offline_access if Keycloak refuses it only at the exchange of the code", async () => {
  const { signIn, provider } = await team();
  const { handler } = provider.endpoint;
  provider.endpoint.handler = (request, response) =>
    request.url === "/token" && provider.asked.at(-1).scope.includes("offline_access")
      ? response.writeHead(400, { "content-type": "application/json" }).end('{"error":"not_allowed"}')
      : handler(request, response);
  expect(await idsOf((await signIn("ada")).response)).toEqual(["api"]);
});

test("with Google an address counts only in its own Workspace, and public is for those whom a rule names", async () => {
  const verified = (email, hd) => ({ email, hd, email_verified: true });
  const accounts = {
    employee: verified("bob@Acme.test", "acme.test"),
    guest: verified("guest@gmail.com"),
    nameless: verified("old@acme.test"),
    consumer: verified("kim@acme.test"),
    otherWorkspace: verified("kim@acme.test", "other.test"),
    neighbour: verified("eve@other.test", "other.test"),
    anybody: verified("anybody@gmail.com"),
  };
  const { signIn, home, log, provider, site } = await singleSignOn(accounts, { configuration: asGoogle() });
  setRules(
    home,
    'public: [acme/docs]\nrules:\n  - { users: ["*@acme.test", guest@gmail.com], repositories: [acme/web] }\n  - { users: ["sub:nameless"], repositories: [] }',
  );
  const { browser: employee } = await signIn("employee");
  for (const [account, ids] of Object.entries({
    employee: ["docs", "web"],
    guest: ["docs", "web"],
    nameless: ["docs"],
  }))
    expect(await idsOf((await signIn(account)).response), account).toEqual(ids);
  expect(provider.asked[0]).toMatchObject({
    scope: "openid email profile groups",
    access_type: "offline",
    prompt: "consent",
  });
  for (const account of ["consumer", "otherWorkspace", "neighbour", "anybody"]) {
    const { browser, response } = await signIn(account);
    expect([response.status, (await browser.api(site)).status], account).toEqual([403, 401]);
    await browser.open(await linkIn(response), undefined, "/interaction");
    expect(provider.asked.at(-1).prompt).toBe("select_account consent");
  }
  expect(log.join("\n")).toMatch(/sub:consumer \(kim@acme.test, not verified\): .*hd is missing/);
  expect(log.at(-1)).toMatch(/^anybody@gmail.com was turned away.*name them in the access rules/);
  setRules(home, "public: [acme/docs]\npublic-hosts: [https://github.com]\n");
  expect((await (await employee.api(site)).json()).grant).toMatchObject({ ids: {}, publicHosts: [] });
  expect((await run(home, "access", "show", "--user", "bob@acme.test")).stdout).toBe("");
});

test.each(["https://gitlab.com", "https://login.microsoftonline.com/9188040d-6c67-4c5b-b112-36a304b66dad/v2.0"])(
  "public is not for everybody who has an account at %s",
  async (issuer) => {
    const configuration = { issuer, issueRefreshToken: () => true };
    const { signIn, home } = await singleSignOn(
      { ada: { groups: ["acme"] }, eve: { groups: ["eve"] } },
      { configuration },
    );
    setRules(home, "public: [acme/docs]\nrules: [{ groups: [acme], repositories: [] }]");
    expect([await idsOf((await signIn("ada")).response), (await signIn("eve")).response.status]).toEqual([
      ["docs"],
      403,
    ]);
  },
);

test.each(["common", "organizations", "consumers"])("Entra ID's tenant %s stops the start", async (tenant) => {
  const issuer = `https://login.microsoftonline.com/${tenant}/v2.0`;
  const flags = { "oidc-issuer": issuer, "oidc-client-id": "dowse", "oidc-discovery-url": (await listen()).url };
  await expect(guarded({ flags })).rejects.toThrow("give your own tenant's");
});

test("with Entra ID an address counts by xms_edov, the log says why one does not, and any of them revokes", async () => {
  const accounts = {
    kim: { email: "kim@acme.test", xms_edov: true },
    guest: { email: "kim@acme.test", xms_edov: false },
    bob: { email: "Bób@Acme.test", preferred_username: "b.smith@acme.test", upn: "u123@corp.acme.test" },
    mailless: { preferred_username: "kim@acme.test" },
  };
  const { signIn, newToken, log, home, ask, site, provider } = await singleSignOn(accounts, {
    configuration: asEntra(),
  });
  for (const [account, ids] of Object.entries({ kim: ["docs", "web"], guest: [], bob: [], mailless: [] }))
    expect(await idsOf((await signIn(account)).response), account).toEqual(ids);
  expect(log).toEqual(
    ["xms_edov is false", "add the optional claim xms_edov", "no email claim"].map((part) =>
      expect.stringContaining(part),
    ),
  );
  expect(provider.asked[0].prompt).toBeUndefined();
  expect((await run(home, "access", "show", "--user", "kim@acme.test")).stdout).toBe("acme/docs\nacme/web\n");
  for (const address of ["BÓB@acme.TEST", "B.Smith@acme.test", "u123@corp.acme.test"]) {
    const { browser } = await signIn("bob");
    const { token } = await newToken(browser);
    expect((await run(home, "token", "revoke", "--user", address)).stderr).toContain(
      "sub:bob (bób@acme.test, not verified)",
    );
    expect([(await browser.api(site)).status, (await ask("/", bearer(token))).status]).toEqual([401, 401]);
  }
  await signIn("bob");
  accounts.bob = { email: "robert@acme.test" };
  await signIn("bob");
  expect((await run(home, "token", "revoke", "--user", "b.smith@acme.test")).status).toBe(0);
});

test("the provider is reached through the proxy that the environment names", async () => {
  const { signIn, provider, restart, site } = await team();
  const [proxy, paths] = [await listen(), []];
  proxy.handler = (request, response) => {
    request.url = new URL(request.url).pathname;
    paths.push(request.url);
    provider.endpoint.handler(request, response);
  };
  await restart({ env: { ...provider.settings.env, HTTP_PROXY: proxy.url } });
  expect((await signIn("ada")).response.status).toBe(200);
  const client = await provider.provider.Client.find("dowse");
  client.backchannelLogoutUri = `${site}/auth/backchannel-logout`;
  await client.backchannelLogout("ada");
  expect(paths).toEqual(["/.well-known/openid-configuration", "/token", "/jwks", "/me", "/jwks"]);
});

test("DOWSE_TOKEN signs in while the provider is down", async () => {
  const { site, provider, restart } = await team();
  provider.endpoint.handler = (_, response) => response.writeHead(503).end();
  await restart({ env: { DOWSE_TOKEN: TOKEN } });
  expect((await new Browser().open(site)).status).toBe(502);
  expect(await (await new Browser().open(`${site}/?token=${TOKEN}`)).json()).toMatchObject({ isAdmin: true });
});
