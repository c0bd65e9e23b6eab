// OpenID Connect: the authorization code flow with PKCE, state and nonce, refresh tokens, and both ways of logout.

import { createRemoteJWKSet, customFetch, type JWTVerifyGetKey, jwtVerify } from "jose";
import { LRUCache } from "lru-cache";
import * as oidc from "openid-client";
import { badArgument, DowseError, reasonOf } from "../../base/errors.ts";
import { fetchWith } from "../../sources/http.ts";
import type { Logout } from "../credentials/credentials.ts";
import { labelOf, type Profile, personIdOf } from "../credentials/identity.ts";
import type { ProviderSession } from "../credentials/shard.ts";
import { type AccessFlags, type AccessSettings, webUrl } from "../settings.ts";
import { isLoopback } from "../site.ts";
import { type Claims, checkIssuer, claimOf, isDistributedClaim, isEntra, isGoogle, profileFrom } from "./issuers.ts";
import type { PendingSignIn } from "./pending.ts";
import { serverSecretOf } from "./seal.ts";

const TIMEOUT_SECONDS = 10;
const WELL_KNOWN = "/.well-known/openid-configuration";
const WITHHELD =
  "has no groups here, as the provider sent only a link to them; have it send just the groups that are assigned to this client";

const OFFLINE = "offline_access";
const LOGOUT_EVENT = "http://schemas.openid.net/event/backchannel-logout";
const CLOCK_TOLERANCE_SECONDS = 30;
const LOGOUT_MAX_AGE_SECONDS = 3600;
/** What providers answer to `offline_access` or its consent, besides `invalid_scope`. The first is Keycloak's. */
const OFFLINE_REFUSALS = new Set(["not_allowed", "consent_required", "invalid_request"]);
/** These errors of a token endpoint are about the client or the provider, and say nothing of the user. */
const NOT_ABOUT_USER = new Set([
  "invalid_client",
  "unauthorized_client",
  "unsupported_grant_type",
  "server_error",
  "temporarily_unavailable",
  "slow_down",
]);

export interface RefreshToken {
  readonly secret: string;
  readonly expiresAt?: number;
}

export interface SignInResult {
  readonly profile: Profile;
  readonly session: ProviderSession;
  readonly refreshToken: RefreshToken | undefined;
}

/** The provider's answer about somebody. Even a failure may have used the refresh token up, and then has its successor. */
export type RefreshResult =
  | { readonly kind: "confirmed"; readonly profile: Profile; readonly refreshToken?: RefreshToken }
  | { readonly kind: "failed"; readonly why: string; readonly refreshToken?: RefreshToken }
  | { readonly kind: "refused"; readonly why: string };

type Tokens = oidc.TokenEndpointResponse & oidc.TokenEndpointResponseHelpers;

function refreshTokenOf({ refresh_token: secret, refresh_expires_in: seconds }: Tokens): RefreshToken | undefined {
  return secret
    ? { secret, expiresAt: Number(seconds) > 0 ? Date.now() + 1000 * Number(seconds) : undefined }
    : undefined;
}

const oauthCodeOf = (error: unknown): string =>
  error instanceof oidc.ResponseBodyError || error instanceof oidc.AuthorizationResponseError ? error.error : "";

/**
 * The scopes to try, in order. Keycloak lists those of all its clients, and does not say which one it refuses. Each try costs
 * two redirects, of which browsers follow 20.
 */
function scopeChoices(wanted: readonly string[]): string[][] {
  const extras = wanted.filter((scope) => !["openid", "email", "profile"].includes(scope));
  const leftOut = [
    [],
    ...extras.slice(0, 3).map((scope) => [scope]),
    extras,
    [...extras, "profile"],
    [...extras, "email"],
  ];
  const choices = [...leftOut.map((out) => wanted.filter((scope) => !out.includes(scope))), ["openid"]];
  return [...new Map(choices.map((scopes) => [scopes.join(), scopes])).values()];
}

/** The messages of an error and its causes, and OAuth's code for it. None holds a code or a token. */
function explain(error: unknown): string {
  const { error: code, cause } = error as { error?: unknown; cause?: unknown };
  const named = typeof code === "string" && /^\w{1,50}$/.test(code) ? ` (${code})` : "";
  return (
    reasonOf(error) + named + (cause instanceof Error && !(cause instanceof SyntaxError) ? `: ${explain(cause)}` : "")
  );
}

const remedyFor = (error: unknown): string =>
  ["invalid_client", "unauthorized_client"].includes(oauthCodeOf(error))
    ? "; check DOWSE_OIDC_CLIENT_SECRET and --oidc-client-auth"
    : "";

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
    throw badArgument(`--oidc-issuer takes the issuer itself; leave out ${WELL_KNOWN}`);
  }
  checkIssuer(issuer);
  const url = webUrl("oidc-discovery-url", flags["oidc-discovery-url"] ?? issuer);
  if (!url.pathname.includes("/.well-known/")) url.pathname = url.pathname.replace(/\/$/, "") + WELL_KNOWN;
  if (url.protocol === "https:" || isLoopback(url) || flags["oidc-allow-http"]) return url;
  throw badArgument(`${url.origin} is not encrypted; use https, or give --oidc-allow-http`);
}

export class OidcProvider {
  readonly issuer: string;
  readonly #settings: AccessSettings;
  readonly #clientId: string;
  readonly #discoveryUrl: URL;
  /** The warnings of the last hour, which would otherwise be logged at every sign-in. */
  readonly #warned = new LRUCache<string, true>({ max: 1000, ttl: 3_600_000 });
  #configuration: Promise<oidc.Configuration> | undefined;
  #keys: JWTVerifyGetKey | undefined;

  constructor(settings: AccessSettings, issuer: string, clientId: string) {
    this.issuer = issuer;
    this.#settings = settings;
    this.#clientId = clientId;
    this.#discoveryUrl = discoveryUrlOf(issuer, settings.flags);
  }

  /** Logs a message at most once an hour. */
  warnHourly(message: string): void {
    if (this.#warned.has(message)) return;
    this.#warned.set(message, true);
    this.#settings.warn(message);
  }

  /** A failure is logged and not cached, so that sign-in works again when the provider is back. */
  configuration(): Promise<oidc.Configuration> {
    this.#configuration ??= this.#discover().catch((error) => {
      this.#configuration = undefined;
      this.#settings.warn(`nobody can sign in: cannot use ${this.#discoveryUrl}: ${explain(error)}`);
      throw new DowseError("provider", "the sign-in provider cannot be used now; the server's log says why");
    });
    return this.#configuration;
  }

  /** Where to send the browser. */
  async begin(callback: string, { state, nonce, verifier, scopeChoice, isAsked }: PendingSignIn): Promise<URL> {
    const configuration = await this.configuration();
    const metadata = configuration.serverMetadata();
    const scopes = this.#scopeChoices(metadata)[scopeChoice] ?? ["openid"];
    const [google, entra] = [isGoogle(this.issuer), isEntra(this.issuer)];
    const canSelect = google || entra || [metadata.prompt_values_supported].flat().includes("select_account");
    const isOffline = this.#keepsRefreshTokens && (google || scopes.includes(OFFLINE));
    // Without `consent`, a provider that follows the standard gives no refresh token, and Google only the first time. Entra ID
    // needs none, and would then ask users for a consent that only their administrator may give.
    const prompts = [isAsked && (canSelect ? "select_account" : "login"), isOffline && !entra && "consent"];
    const prompt = prompts.filter(Boolean).join(" ");
    return oidc.buildAuthorizationUrl(configuration, {
      redirect_uri: callback,
      scope: scopes.join(" "),
      state,
      nonce,
      code_challenge: await oidc.calculatePKCECodeChallenge(verifier),
      code_challenge_method: "S256",
      ...(prompt && { prompt }),
      ...(google && isOffline && { access_type: "offline" }),
    });
  }

  /**
   * `callback` has the query that the provider sent the browser back with. If a scope is refused, this returns the next
   * set of scopes to try. Refusals are not remembered, as any visitor can forge one.
   */
  async finish(
    callback: URL,
    { state, nonce, verifier, scopeChoice }: PendingSignIn,
  ): Promise<SignInResult | DowseError | { scopeChoice: number }> {
    const configuration = await this.configuration();
    const choices = this.#scopeChoices(configuration.serverMetadata());
    const asked = choices[scopeChoice] ?? [];
    try {
      const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier };
      const tokens = await oidc.authorizationCodeGrant(configuration, callback, checks);
      // A nonce is expected, so the library has required an ID token.
      const { sub, sid, iat } = tokens.claims() as oidc.IDToken;
      const profile = this.#profileOf(sub, await this.#claimsOf(tokens, sub));
      const refused = choices[0].filter((scope) => !asked.includes(scope)).join(" ");
      if (refused) {
        const remedy = `allow it for the client ${this.#clientId}, or leave it out with --oidc-scopes`;
        this.warnHourly(`signing in without the scope ${refused}, which the provider refuses; ${remedy}`);
      }
      const session = { sid: typeof sid === "string" ? sid : undefined, issuedAt: iat };
      return { profile, session, refreshToken: refreshTokenOf(tokens) };
    } catch (error) {
      const code = oauthCodeOf(error);
      const mayHelp = (scopes: readonly string[]): boolean =>
        code === "invalid_scope" ||
        (OFFLINE_REFUSALS.has(code) && asked.includes(OFFLINE) && !scopes.includes(OFFLINE));
      const next = choices.findIndex((scopes, i) => i > scopeChoice && mayHelp(scopes));
      if (next >= 0) return { scopeChoice: next };
      this.#settings.warn(`a sign-in failed: ${explain(error)}${remedyFor(error)}`);
      return new DowseError(
        "unauthorized",
        "the provider did not sign you in; try again, or ask the server's administrator",
      );
    }
  }

  /** Asks whether somebody may still sign in, and who they are now. It never rejects. */
  async refresh(known: Profile, secret: string): Promise<RefreshResult> {
    let refreshToken: RefreshToken | undefined;
    try {
      const tokens = await oidc.refreshTokenGrant(await this.configuration(), secret);
      refreshToken = refreshTokenOf(tokens);
      if ((tokens.claims()?.sub ?? known.subject) !== known.subject)
        return { kind: "refused", why: "it named another user" };
      const sources = await this.#claimsOf(tokens, known.subject);
      if (tokens.id_token) return { kind: "confirmed", profile: this.#profileOf(known.subject, sources), refreshToken };
      // The ID token is optional here, and may have been the only source of the address and the groups.
      if (known.groups.length > 0 && claimOf(sources[0] ?? {}, this.#groupsClaim) === undefined) {
        return { kind: "failed", why: "it sent neither an ID token nor groups", refreshToken };
      }
      const { groups } = profileFrom(this.issuer, known.subject, sources, this.#groupsClaim).profile;
      return { kind: "confirmed", profile: { ...known, groups }, refreshToken };
    } catch (error) {
      const why = explain(error) + remedyFor(error);
      const isRefusal =
        error instanceof oidc.ResponseBodyError && error.status <= 403 && !NOT_ABOUT_USER.has(error.error);
      return isRefusal ? { kind: "refused", why } : { kind: "failed", why, refreshToken };
    }
  }

  /** The page at which a browser can sign out of the provider too, if it has one and is up. */
  async signOutUrl(): Promise<URL | undefined> {
    const configuration = await this.#configuration?.catch(() => undefined);
    return configuration?.serverMetadata().end_session_endpoint ? oidc.buildEndSessionUrl(configuration) : undefined;
  }

  /** Validates a logout token as section 2.6 of Back-Channel Logout says. `id` is the token's own. */
  async logoutOf(token: string): Promise<Logout & { id: string }> {
    const metadata = (await this.configuration()).serverMetadata();
    const { payload } = await jwtVerify(token, this.#keysOf(metadata), {
      issuer: metadata.issuer,
      audience: this.#clientId,
      algorithms: metadata.id_token_signing_alg_values_supported ?? ["RS256"],
      requiredClaims: ["exp", "jti"],
      maxTokenAge: LOGOUT_MAX_AGE_SECONDS,
      clockTolerance: CLOCK_TOLERANCE_SECONDS,
    });
    const { sub, sid, azp, aud, iat, jti, events } = payload;
    const event = Object(events)[LOGOUT_EVENT];
    if (typeof event !== "object" || !event || Array.isArray(event)) throw new Error("it has no logout event");
    if ("nonce" in payload) throw new Error("it has a nonce");
    if ((azp !== undefined || [aud].flat().length > 1) && azp !== this.#clientId)
      throw new Error("it is for another client");
    if (!(sub || sid) || typeof (sub ?? "") !== "string" || typeof (sid ?? "") !== "string")
      throw new Error("it has neither sub nor sid");
    const person = sub ? personIdOf({ issuer: this.issuer, subject: sub }) : undefined;
    return { id: String(jti), person, sid: (sid as string | undefined) || undefined, issuedAt: iat as number };
  }

  get #keepsRefreshTokens(): boolean {
    return !!serverSecretOf(this.#settings);
  }

  get #groupsClaim(): string {
    return this.#settings.flags["oidc-groups-claim"] ?? "groups";
  }

  #scopeChoices({ scopes_supported: offered = [] }: oidc.ServerMetadata): string[][] {
    const optional = this.#keepsRefreshTokens ? ["groups", OFFLINE] : ["groups"];
    const usual = ["email", "profile", ...optional.filter((scope) => offered.includes(scope))];
    const given = this.#settings.flags["oidc-scopes"];
    return scopeChoices([...new Set(["openid", ...(given === undefined ? usual : (given.match(/[^\s,]+/g) ?? []))])]);
  }

  async #claimsOf(tokens: Tokens, subject: string): Promise<Claims[]> {
    const configuration = await this.configuration();
    const hasUserInfo = configuration.serverMetadata().userinfo_endpoint;
    const userInfo = hasUserInfo ? await oidc.fetchUserInfo(configuration, tokens.access_token, subject) : undefined;
    return [tokens.claims(), userInfo].filter((claims) => claims !== undefined);
  }

  #profileOf(subject: string, sources: readonly Claims[]): Profile {
    const { profile, doubt } = profileFrom(this.issuer, subject, sources, this.#groupsClaim);
    if (isDistributedClaim(sources, this.#groupsClaim)) this.warnHourly(`${subject} ${WITHHELD}`);
    if (doubt)
      this.warnHourly(
        `rules by address do not apply to ${labelOf(profile)}: ${doubt}, or write sub:${subject} in the rules`,
      );
    return profile;
  }

  #keysOf({ jwks_uri }: oidc.ServerMetadata): JWTVerifyGetKey {
    const secret = this.#settings.env.DOWSE_OIDC_CLIENT_SECRET?.trim();
    return (header, token) => {
      if (header.alg.startsWith("HS") && secret) return Buffer.from(secret);
      const url = new URL(jwks_uri ?? "");
      if (url.protocol !== "https:" && !this.#allowsHttp) throw new Error(`${url.origin} is not encrypted`);
      this.#keys ??= createRemoteJWKSet(url, {
        timeoutDuration: 1000 * TIMEOUT_SECONDS,
        [customFetch]: fetchWith(this.#settings.env),
      });
      return this.#keys(header, token);
    };
  }

  get #allowsHttp(): boolean {
    return this.#discoveryUrl.protocol === "http:" || !!this.#settings.flags["oidc-allow-http"];
  }

  async #discover(): Promise<oidc.Configuration> {
    const { env, flags } = this.#settings;
    // TLS authenticates an ID token that comes straight from the provider. Without TLS, its signature must be checked.
    const execute = this.#allowsHttp ? [oidc.allowInsecureRequests, oidc.enableNonRepudiationChecks] : [];
    const authentication = authenticationWith(env.DOWSE_OIDC_CLIENT_SECRET?.trim(), flags["oidc-client-auth"]);
    const options = { execute, timeout: TIMEOUT_SECONDS, [oidc.customFetch]: fetchWith(env) as oidc.CustomFetch };
    const configuration = await oidc.discovery(this.#discoveryUrl, this.#clientId, undefined, authentication, options);
    // Given the document's own URL, the library leaves this check to its caller.
    const { issuer } = configuration.serverMetadata();
    if (issuer.replace(/\/$/, "") === this.issuer.replace(/\/$/, "")) return configuration;
    throw new Error(`it describes the issuer ${issuer}, not ${this.issuer}; correct --oidc-issuer`);
  }
}
