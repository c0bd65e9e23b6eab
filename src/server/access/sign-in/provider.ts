// OpenID Connect's authorization code flow, with PKCE, state and nonce.
import * as oidc from "openid-client";
import { DowseError, reasonOf } from "../../../model/errors.ts";
import { ApiError } from "../../errors.ts";
import type { Person } from "../credentials/holder.ts";
import { type AccessFlags, type AccessSettings, webUrl } from "../settings.ts";
import { isLoopback } from "../site.ts";
import { type Claims, isWithheld, personFrom } from "./claims.ts";

const TIMEOUT_SECONDS = 10;
const WELL_KNOWN = "/.well-known/openid-configuration";
const WITHHELD =
  "has no groups here, as the provider sent only a link to them; have it send just the groups that are assigned to this client";

/** What a browser keeps while it is at the provider. */
export interface Pending {
  readonly state: string;
  readonly nonce: string;
  readonly verifier: string;
}

/** The messages of an error and its causes, and OAuth's code for it. None holds a code or a token. */
function explain(error: unknown): string {
  const { error: code, cause } = error as { error?: unknown; cause?: unknown };
  const named = typeof code === "string" && /^\w{1,50}$/.test(code) ? ` (${code})` : "";
  return (
    reasonOf(error) + named + (cause instanceof Error && !(cause instanceof SyntaxError) ? `: ${explain(cause)}` : "")
  );
}

/** By default the secret goes in the body where that is offered, since providers disagree on how the header is encoded. */
function authenticationWith(secret: string | undefined, method: AccessFlags["oidc-client-auth"]): oidc.ClientAuth {
  if (!secret) return oidc.None();
  return (server, ...rest) => {
    const isPosted = (method ? [method] : server.token_endpoint_auth_methods_supported)?.includes("client_secret_post");
    return (isPosted ? oidc.ClientSecretPost : oidc.ClientSecretBasic)(secret)(server, ...rest);
  };
}

function discoveryUrlOf(issuer: string, flags: AccessFlags): URL {
  if (webUrl("oidc-issuer", issuer).pathname.includes("/.well-known/")) {
    throw new DowseError("bad-argument", `--oidc-issuer takes the issuer itself; leave out ${WELL_KNOWN}`);
  }
  const url = webUrl("oidc-discovery-url", flags["oidc-discovery-url"] ?? issuer);
  if (!url.pathname.includes("/.well-known/")) url.pathname = url.pathname.replace(/\/$/, "") + WELL_KNOWN;
  if (url.protocol === "https:" || isLoopback(url) || flags["oidc-allow-http"]) return url;
  throw new DowseError("bad-argument", `${url.origin} is not encrypted; use https, or give --oidc-allow-http`);
}

export class Provider {
  readonly #settings: AccessSettings;
  readonly #issuer: string;
  readonly #clientId: string;
  readonly #discoveryUrl: URL;
  #configuration: Promise<oidc.Configuration> | undefined;

  constructor(settings: AccessSettings, issuer: string, clientId: string) {
    this.#settings = settings;
    this.#issuer = issuer;
    this.#clientId = clientId;
    this.#discoveryUrl = discoveryUrlOf(issuer, settings.flags);
  }

  /** A failure is logged and not kept, so that the server outlasts its provider's outage. */
  configuration(): Promise<oidc.Configuration> {
    this.#configuration ??= this.#discover().catch((error) => {
      this.#configuration = undefined;
      this.#settings.warn(`nobody can sign in: cannot use ${this.#discoveryUrl}: ${explain(error)}`);
      throw new ApiError("remote", "the sign-in provider cannot be used now; the server's log says why");
    });
    return this.#configuration;
  }

  async begin(callback: string): Promise<{ url: URL; pending: Pending }> {
    const configuration = await this.configuration();
    const pending = { state: oidc.randomState(), nonce: oidc.randomNonce(), verifier: oidc.randomPKCECodeVerifier() };
    const hasGroups = configuration.serverMetadata().scopes_supported?.includes("groups");
    const scopes = this.#settings.flags["oidc-scopes"] ?? `email profile ${hasGroups ? "groups" : ""}`;
    const url = oidc.buildAuthorizationUrl(configuration, {
      redirect_uri: callback,
      scope: [...new Set(["openid", ...(scopes.match(/[^\s,]+/g) ?? [])])].join(" "),
      state: pending.state,
      nonce: pending.nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(pending.verifier),
      code_challenge_method: "S256",
    });
    return { url, pending };
  }

  /** `callback` has the query that the provider sent the browser back with. */
  async finish(callback: URL, { state, nonce, verifier }: Pending): Promise<Person> {
    const configuration = await this.configuration();
    try {
      const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
      const tokens = await oidc.authorizationCodeGrant(configuration, callback, checks);
      // A nonce is expected, so the library has required an ID token.
      const claims = tokens.claims() as oidc.IDToken;
      const sources: Claims[] = [claims];
      if (configuration.serverMetadata().userinfo_endpoint) {
        sources.push(await oidc.fetchUserInfo(configuration, tokens.access_token, claims.sub));
      }
      const groupsClaim = this.#settings.flags["oidc-groups-claim"] ?? "groups";
      if (isWithheld(sources, groupsClaim)) this.#settings.warn(`${claims.sub} ${WITHHELD}`);
      return personFrom(this.#issuer, claims.sub, sources, groupsClaim);
    } catch (error) {
      const why = explain(error);
      const remedy = why.includes("invalid_client") ? "; check DOWSE_OIDC_CLIENT_SECRET and --oidc-client-auth" : "";
      this.#settings.warn(`a sign-in failed: ${why}${remedy}`);
      throw new ApiError(
        "unauthorized",
        "the provider did not sign you in; try again, or ask the server's administrator",
      );
    }
  }

  async #discover(): Promise<oidc.Configuration> {
    const { env, flags } = this.#settings;
    const isPlain = this.#discoveryUrl.protocol === "http:" || flags["oidc-allow-http"];
    // TLS vouches for an ID token that comes straight from the provider. Without it, the signature must.
    const execute = isPlain ? [oidc.allowInsecureRequests, oidc.enableNonRepudiationChecks] : [];
    const authentication = authenticationWith(env.DOWSE_OIDC_CLIENT_SECRET?.trim(), flags["oidc-client-auth"]);
    const options = { execute, timeout: TIMEOUT_SECONDS };
    const configuration = await oidc.discovery(this.#discoveryUrl, this.#clientId, undefined, authentication, options);
    // Given the document's own URL, the library leaves this check to its caller.
    const { issuer } = configuration.serverMetadata();
    if (issuer.replace(/\/$/, "") === this.#issuer.replace(/\/$/, "")) return configuration;
    throw new Error(`it describes the issuer ${issuer}, not ${this.#issuer}; correct --oidc-issuer`);
  }
}
