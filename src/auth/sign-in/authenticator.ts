import { createHash, timingSafeEqual } from "node:crypto";
import type { Context } from "hono";
import { DowseError } from "../../base/errors.ts";
import { type Credentials, type FoundToken, looksLikeApiToken, newSecret } from "../credentials/credentials.ts";
import { dayOf, type Holder, OWNER, type Person } from "../credentials/holder.ts";
import type { ProviderSession, Token } from "../credentials/part.ts";
import type { AccessSettings } from "../settings.ts";
import { isFromAnotherSite, isLoopback, type Site } from "../site.ts";
import { Attempts } from "./attempts.ts";
import type { Renewals } from "./renewals.ts";

const SESSION = "session";
const SHORTEST_GOOD_TOKEN = 16;

export interface Caller {
  readonly holder: Holder;
  readonly hasSession: boolean;
  /** The id of the person, if they signed in themselves. A token may not make tokens, or it would never expire. */
  readonly signedInPerson?: string;
}

const digestOf = (text: string): Buffer => createHash("sha256").update(text).digest();

/** Other schemes are a proxy's own. */
const bearerOf = (c: Context): string | undefined => /^bearer +(.+)/i.exec(c.req.header("authorization") ?? "")?.[1];

function chosenToken({ env, flags, host = "localhost", warn }: AccessSettings): string | undefined {
  const token = env.DOWSE_TOKEN?.trim() || undefined;
  const remedy = "make one with `openssl rand -hex 32`";
  if (token && /[^ -~]/.test(token)) {
    throw new DowseError("bad-argument", `DOWSE_TOKEN holds a character that an HTTP header cannot; ${remedy}`);
  }
  if (token && token.length < SHORTEST_GOOD_TOKEN) {
    const fault = `DOWSE_TOKEN has under ${SHORTEST_GOOD_TOKEN} characters, and could be guessed; ${remedy}`;
    const isLocal = !flags["public-url"] && isLoopback({ hostname: host === "::1" ? "[::1]" : host });
    if (!isLocal) throw new DowseError("bad-argument", fault);
    warn(fault);
  }
  return token;
}

/** Why a token that is stored does not work. */
function faultOf({ token, person, holder }: FoundToken): string {
  if (token.expiresAt <= Date.now()) return `the token expired on ${dayOf(token.expiresAt)}; make a new one`;
  if (token.isHeld) {
    return `the token is held, as the server was restored from a backup; make a new one, or ask its administrator for \`dowse token release ${token.id}\``;
  }
  if (holder) return "the token's user is of a sign-in provider that the server no longer uses; make a new token";
  const cause = person?.refusedAt
    ? "the sign-in provider no longer confirms its user"
    : "its user has not signed in lately";
  return `the token is paused, as ${cause}; sign in with a browser, and it works again`;
}

/** Tells who is asking, from a bearer token or a session's cookie. */
export class Authenticator {
  readonly #attempts = new Attempts();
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
    const chosen = chosenToken(settings);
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

  /** Whether `callerOf` has to ask what is stored. */
  needsLookUp(c: Context): boolean {
    const bearer = bearerOf(c);
    return bearer ? looksLikeApiToken(bearer) : !!this.#site.cookie(c, SESSION);
  }

  /** Undefined if the request has neither a token nor a live session. A wrong token is refused. */
  async callerOf(c: Context): Promise<Caller | undefined> {
    const bearer = bearerOf(c);
    if (bearer) return { holder: (await this.#checkToken(c, bearer)).holder, hasSession: false };
    const secret = this.#site.cookie(c, SESSION);
    if (!secret) return undefined;
    let session = await this.#credentials.findSession(secret, this.#realm);
    if (await this.#renewals?.renewIfDue(session?.holder.person))
      session = await this.#credentials.findSession(secret, this.#realm);
    if (!session || !this.#isOurs(session.holder)) return undefined;
    const { holder, isDirect } = session;
    return { holder, hasSession: true, signedInPerson: isDirect && holder.person ? holder.id : undefined };
  }

  async signInWithToken(c: Context, secret: string): Promise<void> {
    const { token } = await this.#checkToken(c, secret.trim());
    // Or a link on any page could make its visitors search under its author's name.
    if (token && isFromAnotherSite(c)) {
      throw new DowseError(
        "forbidden",
        "a link from another site cannot sign you in with an API token; open the first page",
      );
    }
    await this.signIn(c, token);
  }

  /** As a person, as a token, or else as the owner. */
  async signIn(c: Context, who: Person | Token | undefined, atProvider?: ProviderSession): Promise<void> {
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

  /** What another provider said of somebody counts for nothing here. */
  #isOurs({ person }: Holder): boolean {
    return !person || person.issuer === this.#issuer;
  }

  async #checkToken(c: Context, secret: string): Promise<{ token?: Token; holder: Holder }> {
    let found = await this.#credentials.findToken(secret);
    if (await this.#renewals?.renewIfDue(found?.person)) found = await this.#credentials.findToken(secret);
    if (found) {
      const { token, holder } = found;
      if (holder && this.#isOurs(holder)) return { token, holder };
      throw new DowseError("unauthorized", faultOf(found));
    }
    // Only a chosen token can be guessed, so only it waits: one client's failures lock no neighbour out of the rest.
    const address = this.#site.addressOf(c);
    const isOwner = this.#ownerDigest && timingSafeEqual(digestOf(secret), this.#ownerDigest);
    if (!(isOwner && this.generatedToken)) this.#attempts.check(address);
    if (isOwner) return { holder: OWNER };
    this.#attempts.fail(address);
    throw new DowseError(
      "unauthorized",
      "the token is wrong, or no longer valid; ask the server's administrator for one",
    );
  }
}
