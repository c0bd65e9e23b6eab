// The server's middleware for authentication and authorization: it tells who sent a request, and what they may read.

import { type Context, Hono, type MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { badArgument, DowseError } from "../base/errors.ts";
import type { NewToken, SessionReply, TokensReply } from "./api-types.ts";
import { Credentials, tokenInfoOf } from "./credentials/credentials.ts";
import { outageError } from "./json-document.ts";
import type { AccessEnv, Principal } from "./principal.ts";
import { isRefusal } from "./refusals.ts";
import { LiveRules, requirePolicy } from "./rules/load.ts";
import { EVERYTHING } from "./rules/policy.ts";
import { type AccessSettings, checkFlags } from "./settings.ts";
import { type AuthenticatedCaller, Authenticator } from "./sign-in/authenticator.ts";
import { Renewals } from "./sign-in/renewals.ts";
import { isBrowsing, keepPrivate, providerRoutes, showRefusal, tokenSignInRoutes } from "./sign-in/routes.ts";
import { Site } from "./site.ts";

const MAX_BODY_BYTES = 16 << 10;

/** What the server mounts to protect its routes. */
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
    issuer && clientId
      ? new (await import("./sign-in/provider.ts")).OidcProvider(settings, issuer, clientId)
      : undefined;
  const credentials = new Credentials(settings.installation);
  // Reading all credentials now makes the server refuse to start if they are damaged.
  const held = (await credentials.all()).tokens.filter(({ isHeld }) => isHeld).length;
  const renewals = provider && new Renewals(settings, provider, credentials);
  const authenticator = settings.flags["no-auth"]
    ? undefined
    : new Authenticator(settings, site, credentials, renewals);
  if (authenticator) await credentials.noteStorageIds();
  if (authenticator && held > 0) {
    const remedy = "`dowse token list` shows them, and `dowse token release` lets them work again";
    settings.warn(
      `the credentials were restored or copied, so tokens that may have been revoked are held (${held}); ${remedy}`,
    );
  }
  // Discovery runs now, so that a wrong setting is in the log before anybody tries to sign in.
  await provider?.configuration().catch(() => {});
  const rules = await LiveRules.open(settings.installation, settings.warn);
  renewals?.start();
  const { basePath } = site;

  async function admit(c: Context): Promise<Principal | Response> {
    if (!authenticator) {
      const grant = { ...requirePolicy(await rules.current()).publicGrant, directories: true };
      return { id: site.addressOf(c), name: "anonymous", isAdmin: false, masksEmail: true, grant };
    }
    const token = c.req.method === "GET" && !c.req.path.startsWith(`${basePath}/api/`) && c.req.query("token");
    if (token) return followLink(c, authenticator, token);
    // The rules are fetched alongside the credentials, so that a cluster costs one round trip and not two.
    const policy = authenticator.needsLookUp(c) ? rules.current() : undefined;
    const caller = await authenticator.callerOf(c);
    if (!caller && c.req.method === "GET" && isBrowsing(c)) {
      const { pathname, search } = new URL(c.req.url);
      // The provider sends the browser back to the public address, so that is where the sign-in must begin.
      const page = `${provider ? site.originOf(c) : ""}${basePath}/auth/sign-in`;
      keepPrivate(c);
      return c.redirect(`${page}?next=${encodeURIComponent(site.returnPath(pathname + search))}`, 303);
    }
    const { identity } = requireCaller(caller);
    const grant = identity.isAdmin ? EVERYTHING : requirePolicy(await (policy ?? rules.current())).grantOf(identity);
    return { id: identity.id, name: identity.name, isAdmin: grant.everything, masksEmail: false, grant };
  }

  /** Starts a session for the token in a link, and redirects to take the token out of the address bar. */
  async function followLink(c: Context, authenticator: Authenticator, token: string): Promise<Response> {
    await authenticator.signInWithToken(c, token);
    const url = new URL(c.req.url);
    url.searchParams.delete("token");
    keepPrivate(c);
    return c.redirect(site.returnPath(url.pathname + url.search), 303);
  }

  function authRoutes(): Hono {
    const onError = (): never => {
      throw new DowseError("too-large", `the request's body is over ${MAX_BODY_BYTES >> 10} KiB; send less`);
    };
    const routes = new Hono()
      .onError(answerFailure)
      .use((c, next) => {
        site.check(c);
        keepPrivate(c);
        return next();
      })
      .post("*", bodyLimit({ maxSize: MAX_BODY_BYTES, onError }))
      .get("/session", async (c) => {
        const caller = authenticator && requireCaller(await authenticator.callerOf(c));
        return c.json({ canSignOut: !!caller?.hasSession, hasTokens: !!caller?.signedInPerson } satisfies SessionReply);
      });
    if (authenticator) {
      const singleSignOn = provider && renewals && { site, authenticator, provider, renewals, credentials, rules };
      routes.route("/", singleSignOn ? providerRoutes(singleSignOn) : tokenSignInRoutes(site, authenticator));
      routes.route("/", tokenRoutes(credentials, authenticator));
    }
    return routes.all("*", () => {
      throw new DowseError("not-found", "this server has no such way to sign in; open its first page");
    });
  }

  function answerFailure(error: unknown, c: Context): Response | Promise<Response> {
    if (isRefusal(error)) return showRefusal(c, basePath, error);
    if (!(error instanceof DowseError)) throw error;
    // The message may name the server's own files, so it goes to the log and not to the client.
    settings.warn(error.message);
    return showRefusal(c, basePath, outageError(settings.installation));
  }

  return {
    basePath,
    routes: new Hono().route("/auth", authRoutes()),
    async guard(c, next) {
      try {
        site.check(c);
        const outcome = await admit(c);
        if (outcome instanceof Response) return outcome;
        c.set("principal", outcome);
      } catch (error) {
        return answerFailure(error, c);
      }
      return next();
    },
    link(baseUrl) {
      const query = authenticator?.generatedToken ? `?token=${authenticator.generatedToken}` : "";
      return `${(site.publicUrl ?? new URL(baseUrl)).origin}${basePath}/${query}`;
    },
    async close() {
      await Promise.all([rules.close(), renewals?.close()]);
    },
  };
}

function requireCaller(caller: AuthenticatedCaller | undefined): AuthenticatedCaller {
  if (caller) return caller;
  throw new DowseError(
    "unauthorized",
    "this server needs a sign-in; open it in a browser, or send a bearer token (DOWSE_TOKEN)",
  );
}

/** The routes by which a signed-in person lists, makes and revokes their own API tokens. */
function tokenRoutes(credentials: Credentials, authenticator: Authenticator): Hono {
  async function personIn(c: Context): Promise<string> {
    const { signedInPerson } = requireCaller(await authenticator.callerOf(c));
    if (signedInPerson) return signedInPerson;
    throw new DowseError(
      "forbidden",
      "tokens are managed after single sign-on, or by `dowse token` on the server's machine",
    );
  }
  return new Hono()
    .get("/tokens", async (c) => {
      const id = await personIn(c);
      const [tokens, person] = await Promise.all([credentials.tokensOf(id), credentials.person(id)]);
      return c.json({ tokens: tokens.map((token) => tokenInfoOf(token, person)) } satisfies TokensReply);
    })
    .post(async (c) => {
      const person = await personIn(c);
      const request = await c.req.json<NewToken | null>().catch(() => null);
      if (!request) throw badArgument('the body is not JSON such as {"name": "laptop", "days": 90}');
      return c.json(await credentials.createToken(request, { person }), 201);
    })
    .delete("/tokens/:id", async (c) => {
      const token = (await credentials.tokensOf(await personIn(c))).find(({ id }) => id === c.req.param("id"));
      if (!token) throw new DowseError("not-found", "you have no token with that id");
      await credentials.revokeToken(token);
      return c.body(null, 204);
    });
}
