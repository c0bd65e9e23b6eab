import { type Context, Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { DowseError } from "../base/errors.ts";
import type { SessionReply } from "./api-types.ts";
import { Credentials } from "./credentials/credentials.ts";
import { tokenRoutes } from "./credentials/routes.ts";
import { outageOf } from "./outage.ts";
import type { AccessEnv, Principal } from "./principal.ts";
import { isRefusal } from "./refusals.ts";
import { LiveRules, usable } from "./rules/live-rules.ts";
import { EVERYTHING } from "./rules/policy.ts";
import { type AccessSettings, checkFlags } from "./settings.ts";
import { Authenticator, type Caller } from "./sign-in/authenticator.ts";
import { isBrowsing, keepPrivate, refuse } from "./sign-in/pages.ts";
import type { Provider } from "./sign-in/provider.ts";
import { Renewals } from "./sign-in/renewals.ts";
import { providerRoutes, tokenSignInRoutes } from "./sign-in/routes.ts";
import { Site } from "./site.ts";

const MOST_BODY_BYTES = 16 << 10;

/** Who is asking, and what they may read. */
export interface Access {
  /** The path of --public-url, without a slash at its end. Requests arrive with it. */
  readonly basePath: string;
  /** Sets `principal`, or refuses, or sends a browser to sign in. */
  readonly guard: MiddlewareHandler<AccessEnv>;
  /** Everything below `auth/`, to be mounted at the base path ahead of the guard. They guard themselves. */
  readonly routes: Hono;
  /** What to open in a browser, given where the server listens. It holds the token only if that was generated. */
  link(baseUrl: string): string;
  close(): Promise<void>;
}

export async function openAccess(settings: AccessSettings): Promise<Access> {
  checkFlags(settings.flags);
  const site = new Site(settings);
  const { "oidc-issuer": issuer, "oidc-client-id": clientId } = settings.flags;
  const provider =
    issuer && clientId ? new (await import("./sign-in/provider.ts")).Provider(settings, issuer, clientId) : undefined;
  const credentials = new Credentials(settings.installation);
  // So that damage stops the start.
  const held = (await credentials.all()).tokens.filter(({ isHeld }) => isHeld).length;
  const renewals = provider && new Renewals(settings, provider, credentials);
  const door = settings.flags["no-auth"] ? undefined : new Authenticator(settings, site, credentials, renewals);
  if (door) await credentials.noteStorageIds();
  if (door && held > 0) {
    const remedy = "`dowse token list` shows them, and `dowse token release` lets them work again";
    settings.warn(
      `the credentials were restored or copied, so tokens that may have been revoked are held (${held}); ${remedy}`,
    );
  }
  // So that a mistake is in the log before anybody tries to sign in.
  await provider?.configuration().catch(() => {});
  const rules = await LiveRules.open(settings.installation, settings.warn);
  renewals?.start();
  return new Gate({ settings, site, provider, renewals, credentials, door, rules });
}

interface Parts {
  readonly settings: AccessSettings;
  readonly site: Site;
  readonly provider: Provider | undefined;
  readonly renewals: Renewals | undefined;
  readonly credentials: Credentials;
  /** None without sign-in. */
  readonly door: Authenticator | undefined;
  readonly rules: LiveRules;
}

class Gate implements Access {
  readonly basePath: string;
  readonly routes: Hono;
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.basePath = parts.site.basePath;
    this.routes = new Hono().route("/auth", this.#authRoutes());
  }

  readonly guard: MiddlewareHandler<AccessEnv> = async (c, next) => {
    try {
      this.#parts.site.check(c);
      const outcome = await this.#admit(c);
      if (outcome instanceof Response) return outcome;
      c.set("principal", outcome);
    } catch (error) {
      return this.#refuse(error, c);
    }
    return next();
  };

  link(baseUrl: string): string {
    const { site, door } = this.#parts;
    const query = door?.generatedToken ? `?token=${door.generatedToken}` : "";
    return `${(site.publicUrl ?? new URL(baseUrl)).origin}${this.basePath}/${query}`;
  }

  async close(): Promise<void> {
    await Promise.all([this.#parts.rules.close(), this.#parts.renewals?.close()]);
  }

  async #admit(c: Context): Promise<Principal | Response> {
    const { site, door, rules, provider } = this.#parts;
    if (!door) {
      const grant = { ...usable(await rules.current()).publicGrant, directories: true };
      return { id: site.addressOf(c), name: "anonymous", isAdmin: false, masksEmail: true, grant };
    }
    const token = c.req.method === "GET" && !c.req.path.startsWith(`${this.basePath}/api/`) && c.req.query("token");
    if (token) return this.#followLink(c, door, token);
    // Begun together, the two look-ups take one round trip to a cluster.
    const policy = door.needsLookUp(c) ? rules.current() : undefined;
    const caller = await door.callerOf(c);
    if (!caller && c.req.method === "GET" && isBrowsing(c)) {
      const { pathname, search } = new URL(c.req.url);
      // The provider sends the browser back to the public address, so that is where the sign-in must begin.
      const page = `${provider ? site.originOf(c) : ""}${this.basePath}/auth/sign-in`;
      keepPrivate(c);
      return c.redirect(`${page}?next=${encodeURIComponent(site.returnPath(pathname + search))}`, 303);
    }
    const { holder } = required(caller);
    const grant = holder.isAdmin ? EVERYTHING : usable(await (policy ?? rules.current())).grantOf(holder);
    return { id: holder.id, name: holder.name, isAdmin: grant.everything, masksEmail: false, grant };
  }

  /** Trades the token for a cookie, and takes it out of the address bar. */
  async #followLink(c: Context, door: Authenticator, token: string): Promise<Response> {
    await door.signInWithToken(c, token);
    const url = new URL(c.req.url);
    url.searchParams.delete("token");
    keepPrivate(c);
    return c.redirect(this.#parts.site.returnPath(url.pathname + url.search), 303);
  }

  #authRoutes(): Hono {
    const { site, door, provider, renewals, credentials, rules } = this.#parts;
    const onError = (): never => {
      throw new DowseError("too-large", `the request's body is over ${MOST_BODY_BYTES >> 10} KiB; send less`);
    };
    const routes = new Hono()
      .onError((error, c) => this.#refuse(error, c))
      .use((c, next) => {
        site.check(c);
        keepPrivate(c);
        return next();
      })
      .post("*", bodyLimit({ maxSize: MOST_BODY_BYTES, onError }))
      .get("/session", async (c) => {
        const caller = door && required(await door.callerOf(c));
        return c.json({ canSignOut: !!caller?.hasSession, hasTokens: !!caller?.signedInPerson } satisfies SessionReply);
      });
    if (door) {
      const singleSignOn = provider && renewals && { site, door, provider, renewals, credentials, rules };
      routes.route("/", singleSignOn ? providerRoutes(singleSignOn) : tokenSignInRoutes(site, door));
      routes.route(
        "/",
        tokenRoutes(credentials, async (c) => required(await door.callerOf(c))),
      );
    }
    return routes.all("*", () => {
      throw new DowseError("not-found", "this server has no such way to sign in; open its first page");
    });
  }

  #refuse(error: unknown, c: Context): Response | Promise<Response> {
    if (isRefusal(error)) return refuse(c, this.basePath, error);
    if (!(error instanceof DowseError)) throw error;
    // It names the server's own files.
    this.#parts.settings.warn(error.message);
    return refuse(c, this.basePath, outageOf(this.#parts.settings.installation));
  }
}

function required(caller: Caller | undefined): Caller {
  if (caller) return caller;
  throw new DowseError(
    "unauthorized",
    "this server needs a sign-in; open it in a browser, or send a bearer token (DOWSE_TOKEN)",
  );
}
