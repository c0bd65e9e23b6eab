// The routes below `auth` that need no credentials, and the pages that they show. The application itself is behind the guard.

import { createHash, randomBytes } from "node:crypto";
import { type Context, Hono } from "hono";
import { html, raw } from "hono/html";
import { LRUCache } from "lru-cache";
import { DowseError, reasonOf } from "../../base/errors.ts";
import type { Credentials } from "../credentials/credentials.ts";
import { labelOf, type Profile } from "../credentials/identity.ts";
import { isRefusal, refuse, setStatus } from "../refusals.ts";
import { type LiveRules, requirePolicy } from "../rules/load.ts";
import type { Site } from "../site.ts";
import { type Authenticator, SignInThrottle } from "./authenticator.ts";
import { isOpenIssuer } from "./issuers.ts";
import { abandonSignIns, beginSignIn, findSignIn, type SignInRequest } from "./pending.ts";
import type { OidcProvider } from "./provider.ts";
import type { Renewals } from "./renewals.ts";

const STYLE = `html{background:Canvas}body{font:16px/1.5 system-ui,sans-serif;max-width:26rem;margin:18vh auto 0;padding:0 1rem}
h1{font-size:1.5rem}label{font-weight:600}[role=alert]{color:light-dark(#b3261e,#ffb4ab)}
input,button{font:inherit;box-sizing:border-box;width:100%;margin:.25rem 0 .75rem;padding:.5rem .75rem;border-radius:6px}
input{border:1px solid GrayText}button{border:0;background:#0b5cd5;color:#fff;font-weight:600;cursor:pointer}`;
const STYLE_HASH = createHash("sha256").update(STYLE).digest("base64");

type Markup = ReturnType<typeof html>;

function page(c: Context, title: string, body: Markup): Response | Promise<Response> {
  const policy = `default-src 'none'; style-src 'sha256-${STYLE_HASH}'; form-action 'self'; frame-ancestors 'none'`;
  c.header("Content-Security-Policy", policy);
  // With no referrer at all, a browser posts the form with "Origin: null". With "origin", no path or query is told.
  return c.html(html`<!doctype html><html lang="en"><meta charset="utf-8"><meta name="referrer" content="origin">
<meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
<title>${title} · dowse</title><style>${raw(STYLE)}</style><main><h1>${title}</h1>${body}</main></html>`);
}

const sentence = (message: string): string => `${message[0].toUpperCase()}${message.slice(1)}.`;

export const isBrowsing = (c: Context): boolean => !!c.req.header("accept")?.includes("text/html");

/** For answers whose address or body may hold a secret. */
export function keepPrivate(c: Context): void {
  c.header("Cache-Control", "no-store");
  c.header("Referrer-Policy", "no-referrer");
}

function markRefused(c: Context, refusal: DowseError): void {
  keepPrivate(c);
  setStatus(c, refusal);
  if (refusal.code === "unauthorized") c.header("WWW-Authenticate", 'Bearer realm="dowse"');
}

function tokenPage(c: Context, basePath: string, next: string, refusal?: DowseError) {
  if (refusal) markRefused(c, refusal);
  const body = html`<p>Open the link that <code>dowse serve</code> printed, or enter <code>DOWSE_TOKEN</code> or an API token.</p>
${refusal && html`<p role="alert">${sentence(refusal.message)}</p>`}
<form method="post" action="${basePath}/auth/sign-in"><input type="hidden" name="next" value="${next}">
<label for="token">Token</label><input id="token" name="token" type="password" autocomplete="current-password" required autofocus>
<button>Sign in</button></form>`;
  return page(c, "Sign in", body);
}

/** `query` tells the sign-in that it was asked for, and where to go afterwards. */
const signInLink = (basePath: string, query: string): Markup =>
  html`<p><a href="${basePath}/auth/sign-in${query && `?${query}`}">Sign in again</a></p>`;

function signedOutPage(c: Context, basePath: string, query: string, atProvider?: URL) {
  const note = html`<p>On a shared computer, also <a href="${atProvider?.href}">sign out at ${atProvider?.host}</a>.</p>`;
  return page(c, "You are signed out", html`${signInLink(basePath, query)}${atProvider && note}`);
}

/** A page for a browser, and the API's error for any other client. */
export function showRefusal(
  c: Context,
  basePath: string,
  refusal: DowseError,
  signInQuery?: string,
): Response | Promise<Response> {
  const { code, message } = refusal;
  markRefused(c, refusal);
  if (!isBrowsing(c)) return refuse(c, refusal);
  const hasLink = code === "unauthorized" || signInQuery !== undefined;
  return page(c, "No access", html`<p>${sentence(message)}</p>${hasLink && signInLink(basePath, signInQuery ?? "")}`);
}

/** A cookie that keeps the provider's session from signing the browser in again. Only a link with its value begins a sign-in. */
const SIGNED_OUT = "signed-out";
/** The longest that browsers keep a cookie. */
const SIGNED_OUT_SECONDS = 400 * 86_400;

export function tokenSignInRoutes(site: Site, authenticator: Authenticator): Hono {
  return new Hono()
    .get("/sign-in", (c) => tokenPage(c, site.basePath, site.returnPath(c.req.query("next"))))
    .post(async (c) => {
      const form = new URLSearchParams(await c.req.text());
      const next = site.returnPath(form.get("next") ?? undefined);
      try {
        await authenticator.signInWithToken(c, form.get("token") ?? "");
        return c.redirect(next, 303);
      } catch (error) {
        if (isRefusal(error) && isBrowsing(c)) return tokenPage(c, site.basePath, next, error);
        throw error;
      }
    })
    .post("/sign-out", async (c) => {
      await authenticator.signOut(c);
      return c.redirect(`${site.basePath}/auth/signed-out`, 303);
    })
    .get("/signed-out", (c) => signedOutPage(c, site.basePath, ""));
}

interface SingleSignOn {
  readonly site: Site;
  readonly authenticator: Authenticator;
  readonly provider: OidcProvider;
  readonly renewals: Renewals;
  readonly credentials: Credentials;
  readonly rules: LiveRules;
}

export function providerRoutes(services: SingleSignOn): Hono {
  const { site, authenticator, provider, renewals, rules } = services;
  const callback = `${site.basePath}/auth/callback`;

  // Counted apart from failures with tokens, so that a job with a stale token keeps no person from signing in.
  const throttle = new SignInThrottle();

  async function begin(c: Context, request: SignInRequest): Promise<Response> {
    return c.redirect(await provider.begin(site.originOf(c) + callback, beginSignIn(site, c, request)), 303);
  }

  /** The query of a link to a sign-in at which the account can be chosen. */
  const againQuery = (c: Context, next: string): string =>
    String(new URLSearchParams({ next, again: site.cookie(c, SIGNED_OUT) ?? "" }));

  async function showSignedOut(c: Context, next: string): Promise<Response> {
    return signedOutPage(c, site.basePath, againQuery(c, next), await provider.signOutUrl());
  }

  function refuseOutsider(c: Context, profile: Profile, next: string) {
    const remedy = 'to let them in, name them in the access rules, as with users: ["*@DOMAIN"]';
    provider.warnHourly(
      `${labelOf(profile)} was turned away: anybody can get an account at ${provider.issuer}, so \`public\` is only for those whom a rule names; ${remedy}`,
    );
    const message = `this server's rules do not name ${labelOf(profile)}; choose another account, or ask its administrator`;
    return showRefusal(c, site.basePath, new DowseError("forbidden", message), againQuery(c, next));
  }

  return new Hono()
    .get("/sign-in", async (c) => {
      const next = site.returnPath(c.req.query("next"));
      const [again, signedOut] = [c.req.query("again"), site.cookie(c, SIGNED_OUT)];
      if (signedOut && signedOut !== again) return showSignedOut(c, next);
      // Another window has signed in already.
      if (!signedOut && again && (await authenticator.callerOf(c))) return c.redirect(next, 303);
      return begin(c, { next, isAsked: again !== undefined, scopeChoice: 0 });
    })
    .get("/callback", async (c) => {
      const pending = findSignIn(site, c, c.req.query("state") ?? "");
      // Another window may have begun it at the very moment of the sign-out.
      if (site.cookie(c, SIGNED_OUT) && !pending?.isAsked) return showSignedOut(c, site.returnPath(pending?.next));
      if (!pending) throw new DowseError("unauthorized", "this sign-in took too long, or began in another browser");
      const url = new URL(callback + new URL(c.req.url).search, site.originOf(c));
      throttle.check(site.addressOf(c));
      const outcome = await provider.finish(url, pending);
      if (outcome instanceof DowseError) {
        throttle.fail(site.addressOf(c));
        // The page offers to choose an account, as the provider would otherwise pick the refused one again.
        return showRefusal(c, site.basePath, outcome, againQuery(c, pending.next));
      }
      if ("scopeChoice" in outcome) return begin(c, { ...pending, ...outcome });
      const { profile, session } = outcome;
      const policy = isOpenIssuer(provider.issuer) ? requirePolicy(await rules.current()) : undefined;
      if (policy?.isOutsider({ ...profile, person: profile })) return refuseOutsider(c, profile, pending.next);
      await authenticator.signIn(c, renewals.personOf(outcome), session);
      if (site.cookie(c, SIGNED_OUT)) site.deleteCookie(c, SIGNED_OUT);
      return c.redirect(site.returnPath(pending.next), 303);
    })
    .post("/sign-out", async (c) => {
      await authenticator.signOut(c);
      abandonSignIns(site, c);
      site.setCookie(c, SIGNED_OUT, randomBytes(9).toString("base64url"), SIGNED_OUT_SECONDS);
      return c.redirect(`${site.basePath}/auth/signed-out`, 303);
    })
    .get("/signed-out", (c) => showSignedOut(c, site.returnPath(c.req.query("next"))))
    .route("/", backChannelRoutes(services));
}

/** OpenID Connect Back-Channel Logout 1.0, whose errors have OAuth's form. */
function backChannelRoutes({ provider, credentials }: SingleSignOn): Hono {
  const used = new LRUCache<string, true>({ max: 10_000 });
  function refuseLogout(c: Context, why: string): Response {
    provider.warnHourly(`a back-channel logout was refused: ${why}`);
    return c.json({ error: "invalid_request", error_description: "the logout token is not valid" }, 400);
  }
  return new Hono().post("/backchannel-logout", async (c) => {
    const token = new URLSearchParams(await c.req.text()).get("logout_token") ?? "";
    const logout = await provider.logoutOf(token).catch(reasonOf);
    if (typeof logout === "string") return refuseLogout(c, logout);
    if (used.has(logout.id)) return refuseLogout(c, "its token was used before");
    await credentials.logOut(logout);
    used.set(logout.id, true);
    return c.body(null, 200);
  });
}
