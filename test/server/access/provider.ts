import { generateKeyPairSync } from "node:crypto";
import Provider from "oidc-provider";
import { vi } from "vitest";
import { listen } from "./support.ts";

const SECRET = "the client's secret";
const key = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });

/**
 * A real provider on loopback, with the client `dowse` for the server at `site`. It signs in whoever `next` names, with
 * their claims in `accounts`, and refuses if that is nobody. `settings` are what the server needs.
 */
export async function startProvider(site, accounts, { client, ...configuration } = {}) {
  const endpoint = await listen();
  // It warns that it keeps its state in memory.
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  const provider = new Provider(endpoint.url, {
    clients: [{ client_id: "dowse", client_secret: SECRET, redirect_uris: [`${site}/auth/callback`], ...client }],
    claims: { email: ["email", "email_verified"], profile: ["name", "realm"], groups: ["groups"] },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts[sub] }) }),
    features: { devInteractions: { enabled: false } },
    pkce: { required: () => true },
    jwks: { keys: [key] },
    cookies: { keys: ["key"] },
    ttl: Object.fromEntries(["AccessToken", "Grant", "IdToken", "Interaction", "Session"].map((name) => [name, 600])),
    ...configuration,
  });
  warn.mockRestore();
  const flags = { "oidc-issuer": endpoint.url, "oidc-client-id": "dowse" };
  const control = { next: undefined, endpoint, settings: { flags, env: { DOWSE_OIDC_CLIENT_SECRET: SECRET } } };
  async function interact(request, response) {
    const { params } = await provider.interactionDetails(request, response);
    if (!control.next) return provider.interactionFinished(request, response, { error: "access_denied" });
    const grant = new provider.Grant({ accountId: control.next, clientId: "dowse" });
    grant.addOIDCScope(params.scope);
    const result = { login: { accountId: control.next }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(request, response, result);
  }
  const answer = provider.callback();
  endpoint.handler = (request, response) =>
    (request.url.startsWith("/interaction") ? interact : answer)(request, response);
  return control;
}
