// Authenticates requests by bearer token or session cookie, starts and ends sessions, and throttles failed sign-ins.

import { createHash, timingSafeEqual } from "node:crypto";
import { isIPv6 } from "node:net";
import type { Context } from "hono";
import { badArgument, DowseError } from "../../base/errors.ts";
import { type Credentials, looksLikeApiToken, newSecret, type TokenLookup } from "../credentials/credentials.ts";
import { dayOf, type Identity, OWNER, type Person } from "../credentials/identity.ts";
import type { ProviderSession, StoredToken } from "../credentials/shard.ts";
import type { AccessSettings } from "../settings.ts";
import { isFromAnotherSite, isLoopback, type Site } from "../site.ts";
import type { Renewals } from "./renewals.ts";

const MAX_FAILURES = 20;
const WINDOW_MS = 60_000;

/** IPv6 clients are counted by /64, since one subscriber gets that many addresses. */
function networkOf(address: string): string {
  if (!isIPv6(address) || address.includes(".")) return address;
  const [head, tail = []] = address.split("::").map((half) => half.split(":").filter(Boolean));
  const groups = [...head, ...Array(8 - head.length - tail.length).fill("0"), ...tail];
  return groups
    .slice(0, 4)
    .map((group) => Number.parseInt(group, 16))
    .join(":");
}

/** Counts each client's failed sign-ins, and forgets them all once a minute. */
export class SignInThrottle {
  readonly #failures = new Map<string, number>();
  #windowEnd = 0;

  /** Refuses a client that has failed too often. */
  check(address: string): void {
    if (this.#failuresOf(address) < MAX_FAILURES) return;
    const seconds = Math.ceil((this.#windowEnd - Date.now()) / 1000);
    throw new DowseError("too-many-requests", `too many failed sign-ins; try again in ${seconds} s`, {
      retrySeconds: seconds,
    });
  }

  fail(address: string): void {
    const failures = this.#failuresOf(address);
    if (this.#failures.size === 0) this.#windowEnd = Date.now() + WINDOW_MS;
    this.#failures.set(networkOf(address), failures + 1);
  }

  #failuresOf(address: string): number {
    if (this.#failures.size > 0 && Date.now() >= this.#windowEnd) this.#failures.clear();
    return this.#failures.get(networkOf(address)) ?? 0;
  }
}

const SESSION = "session";
const MIN_TOKEN_LENGTH = 16;

export interface AuthenticatedCaller {
  readonly identity: Identity;
  readonly hasSession: boolean;
  /** The id of the person, if they signed in themselves. A token may not make tokens, or it would never expire. */
  readonly signedInPerson?: string;
}

const digestOf = (text: string): Buffer => createHash("sha256").update(text).digest();

/** Other schemes of authorization are ignored, as they are meant for a proxy. */
const bearerOf = (c: Context): string | undefined => /^bearer +(.+)/i.exec(c.req.header("authorization") ?? "")?.[1];

function configuredToken({ env, flags, host = "localhost", warn }: AccessSettings): string | undefined {
  const token = env.DOWSE_TOKEN?.trim() || undefined;
  const remedy = "make one with `openssl rand -hex 32`";
  if (token && /[^ -~]/.test(token)) {
    throw badArgument(`DOWSE_TOKEN holds a character that an HTTP header cannot; ${remedy}`);
  }
  if (token && token.length < MIN_TOKEN_LENGTH) {
    const fault = `DOWSE_TOKEN has under ${MIN_TOKEN_LENGTH} characters, and could be guessed; ${remedy}`;
    const isLocal = !flags["public-url"] && isLoopback({ hostname: host === "::1" ? "[::1]" : host });
    if (!isLocal) throw badArgument(fault);
    warn(fault);
  }
  return token;
}

/** Why a token that is stored does not work. */
function whyRefused({ token, person, identity }: TokenLookup): string {
  if (token.expiresAt <= Date.now()) return `the token expired on ${dayOf(token.expiresAt)}; make a new one`;
  if (token.isHeld) {
    return `the token is held, as the server was restored from a backup; make a new one, or ask its administrator for \`dowse token release ${token.id}\``;
  }
  if (identity) return "the token's user is of a sign-in provider that the server no longer uses; make a new token";
  const cause = person?.refusedAt
    ? "the sign-in provider no longer confirms its user"
    : "its user has not signed in lately";
  return `the token is paused, as ${cause}; sign in with a browser, and it works again`;
}

export class Authenticator {
  readonly #throttle = new SignInThrottle();
  /** The owner's token, where neither DOWSE_TOKEN nor single sign-on gives a way in. */
  readonly generatedToken: string | undefined;
  readonly #site: Site;
  readonly #credentials: Credentials;
  readonly #renewals: Renewals | undefined;
  readonly #ownerDigest: Buffer | undefined;
  readonly #issuer: string | undefined;
  readonly #sessionSeconds: number;
  /** Sessions end when the owner's token or the provider changes. */
  readonly #realm: string;

  constructor(settings: AccessSettings, site: Site, credentials: Credentials, renewals: Renewals | undefined) {
    const { flags } = settings;
    const chosen = configuredToken(settings);
    this.#issuer = flags["oidc-issuer"];
    this.generatedToken = chosen || this.#issuer ? undefined : newSecret();
    if (this.generatedToken && settings.installation.cluster) {
      const remedy = "for several servers, give all the same DOWSE_TOKEN, or single sign-on";
      settings.warn(`the link's token, and sessions begun here, hold on this server alone; ${remedy}`);
    }
    const token = chosen ?? this.generatedToken;
    this.#ownerDigest = token ? digestOf(token) : undefined;
    this.#realm = JSON.stringify([token, this.#issuer, flags["oidc-client-id"]]);
    this.#sessionSeconds = 3600 * (flags["session-hours"] ?? (this.#issuer ? 12 : 720));
    this.#site = site;
    this.#credentials = credentials;
    this.#renewals = renewals;
  }

  /** Whether `callerOf` will read the stored credentials. */
  needsLookUp(c: Context): boolean {
    const bearer = bearerOf(c);
    return bearer ? looksLikeApiToken(bearer) : !!this.#site.cookie(c, SESSION);
  }

  /** Undefined if the request has neither a token nor a live session. A wrong token is refused. */
  async callerOf(c: Context): Promise<AuthenticatedCaller | undefined> {
    const bearer = bearerOf(c);
    if (bearer) return { identity: (await this.#checkToken(c, bearer)).identity, hasSession: false };
    const secret = this.#site.cookie(c, SESSION);
    if (!secret) return undefined;
    let session = await this.#credentials.findSession(secret, this.#realm);
    if (await this.#renewals?.renewIfDue(session?.identity.person))
      session = await this.#credentials.findSession(secret, this.#realm);
    if (!session || !this.#isOurs(session.identity)) return undefined;
    const { identity, isDirect } = session;
    return { identity, hasSession: true, signedInPerson: isDirect && identity.person ? identity.id : undefined };
  }

  async signInWithToken(c: Context, secret: string): Promise<void> {
    const { token } = await this.#checkToken(c, secret.trim());
    // Otherwise a link on any page could sign its visitors in as its author.
    if (token && isFromAnotherSite(c)) {
      throw new DowseError(
        "forbidden",
        "a link from another site cannot sign you in with an API token; open the first page",
      );
    }
    await this.signIn(c, token);
  }

  /** As a person, as a token, or else as the owner. */
  async signIn(c: Context, who: Person | StoredToken | undefined, atProvider?: ProviderSession): Promise<void> {
    await this.#endSession(c);
    const secret = await this.#credentials.startSession(who, this.#realm, this.#sessionSeconds, atProvider);
    this.#site.setCookie(c, SESSION, secret, this.#sessionSeconds);
  }

  async signOut(c: Context): Promise<void> {
    await this.#endSession(c);
    this.#site.deleteCookie(c, SESSION);
  }

  async #endSession(c: Context): Promise<void> {
    const secret = this.#site.cookie(c, SESSION);
    if (secret) await this.#credentials.endSession(secret, this.#realm);
  }

  /** A person who signed in with another provider than the current one is not accepted. */
  #isOurs({ person }: Identity): boolean {
    return !person || person.issuer === this.#issuer;
  }

  async #checkToken(c: Context, secret: string): Promise<{ token?: StoredToken; identity: Identity }> {
    let found = await this.#credentials.findToken(secret);
    if (await this.#renewals?.renewIfDue(found?.person)) found = await this.#credentials.findToken(secret);
    if (found) {
      const { token, identity } = found;
      if (identity && this.#isOurs(identity)) return { token, identity };
      throw new DowseError("unauthorized", whyRefused(found));
    }
    // Only a token that somebody chose can be guessed, so only that is throttled. One client's failures then keep no
    // other client at the same address from using a generated token.
    const address = this.#site.addressOf(c);
    const isOwner = this.#ownerDigest && timingSafeEqual(digestOf(secret), this.#ownerDigest);
    if (!(isOwner && this.generatedToken)) this.#throttle.check(address);
    if (isOwner) return { identity: OWNER };
    this.#throttle.fail(address);
    throw new DowseError(
      "unauthorized",
      "the token is wrong, or no longer valid; ask the server's administrator for one",
    );
  }
}
