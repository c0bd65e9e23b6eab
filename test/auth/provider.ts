import { generateKeyPairSync } from "node:crypto";
import Provider, { interactionPolicy } from "oidc-provider";
import { vi } from "vitest";
import { Browser, guarded, listen, setRepositories, setRules } from "./support.ts";

const SECRET = "the client's secret";
const YEAR = 366 * 86_400;
const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });

/**
 * A real provider on loopback, with the client `dowse` for the server at `site`. It signs in whoever `next` names, with
 * their claims in `accounts`, and refuses if that is nobody. `settings` are what the server needs, `asked` has the parameters
 * of each sign-in, and `grants` the type of each grant. Given an `issuer`, it has that name, and still lives on loopback.
 */
export async function startProvider(site, accounts, { client, issuer, features, ...configuration } = {}) {
  const endpoint = await listen();
  // It warns that it keeps its state in memory.
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  const lifetimes = ["AccessToken", "IdToken", "Interaction", "Session"].map((name) => [name, 600]);
  const provider = new Provider(issuer ?? endpoint.url, {
    clients: [
      {
        client_id: "dowse",
        client_secret: SECRET,
        redirect_uris: [`${site}/auth/callback`],
        grant_types: ["authorization_code", "refresh_token"],
        ...client,
      },
    ],
    claims: {
      email: ["email", "email_verified", "xms_edov", "hd"],
      profile: ["name", "realm", "preferred_username", "upn"],
      groups: ["groups"],
    },
    findAccount: (_, sub) => accounts[sub] && { accountId: sub, claims: () => ({ sub, ...accounts[sub] }) },
    features: {
      devInteractions: { enabled: false },
      rpInitiatedLogout: { logoutSource: (context, form) => (context.body = form) },
      ...features,
    },
    pkce: { required: () => true },
    // A second use of a refresh token then revokes its successor too.
    rotateRefreshToken: true,
    jwks: { keys: [key] },
    cookies: { keys: ["key"] },
    ttl: { ...Object.fromEntries(lifetimes), Grant: YEAR, RefreshToken: YEAR },
    ...configuration,
  });
  warn.mockRestore();
  const flags = {
    "oidc-issuer": issuer ?? endpoint.url,
    "oidc-client-id": "dowse",
    ...(issuer && { "oidc-discovery-url": endpoint.url }),
  };
  const settings = { flags, env: { DOWSE_OIDC_CLIENT_SECRET: SECRET } };
  const control = { next: undefined, endpoint, settings, provider, key, asked: [], grants: [] };
  provider.on("grant.success", ({ oidc }) => control.grants.push(oidc.params.grant_type));
  async function interact(request, response) {
    const { params } = await provider.interactionDetails(request, response);
    if (!control.next) return provider.interactionFinished(request, response, { error: "access_denied" });
    const grant = new provider.Grant({ accountId: control.next, clientId: "dowse" });
    grant.addOIDCScope(params.scope);
    const result = { login: { accountId: control.next }, consent: { grantId: await grant.save() }, select_account: {} };
    return provider.interactionFinished(request, response, result);
  }
  provider.proxy = true;
  const answer = provider.callback();
  endpoint.handler = (request, response) => {
    const { pathname, searchParams } = new URL(request.url, endpoint.url);
    // Or it warns of an https issuer on a plain connection.
    request.headers["x-forwarded-proto"] = "http";
    if (pathname === "/auth") control.asked.push(Object.fromEntries(searchParams));
    return (pathname.startsWith("/interaction") ? interact : answer)(request, response);
  };
  return control;
}

/** An account chooser, as Google and Entra ID have. */
function withChooser() {
  const policy = interactionPolicy.base();
  policy.add(new interactionPolicy.Prompt({ name: "select_account", requestable: true }), 0);
  return { interactions: { policy }, conformIdTokenClaims: false, expiresWithSession: () => false };
}

/** It has no scope for refresh tokens, and here gives one always. */
export const asGoogle = () => ({
  ...withChooser(),
  issuer: "https://accounts.google.com",
  scopes: ["openid"],
  issueRefreshToken: () => true,
});

/** It gives refresh tokens without a consent. */
export const asEntra = () => ({
  ...withChooser(),
  issuer: "https://login.microsoftonline.com/11111111-2222-3333-4444-555555555555/v2.0",
  issueRefreshToken: () => true,
});

const RULES = `admins: { groups: [root] }
rules:
  - { groups: [backend], repositories: [acme/api] }
  - { users: [Kim@acme.test], repositories: [acme/web] }
  - { users: ["*@acme.test", "sub:nameless"], repositories: [acme/docs] }
`;

/** A server with rules, behind a provider that has these accounts. */
export async function singleSignOn(accounts, { configuration, flags, env, basePath = "" } = {}) {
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
    newToken: async (browser) =>
      (await browser.api(`${site}/auth/tokens`, "POST", { name: "laptop", days: 365 })).json(),
    restart: (more) => guarded({ ...settings, home: server.home, ...more }),
  };
}

export const idsOf = async (response) => Object.keys((await response.json()).grant.ids).sort();
