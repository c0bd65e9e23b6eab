import { Hono } from "hono";
import { ApiError } from "../../errors.ts";
import type { Site } from "../site.ts";
import { Attempts } from "./attempts.ts";
import type { Door } from "./door.ts";
import { isBrowsing, signedOutPage, tokenPage } from "./pages.ts";
import type { Provider } from "./provider.ts";

const PENDING_SECONDS = 600;

/** One cookie for each sign-in under way, so that tabs do not spoil each other's. */
const pendingName = (state: string): string => `pending-${state.replace(/[^\w-]/g, "").slice(0, 12)}`;

function tokenSignIn(site: Site, door: Door): Hono {
  return new Hono()
    .get("/sign-in", (c) => tokenPage(c, site.basePath, site.returnPath(c.req.query("next"))))
    .post(async (c) => {
      const form = new URLSearchParams(await c.req.text());
      const next = site.returnPath(form.get("next") ?? undefined);
      try {
        await door.signInWithToken(c, form.get("token") ?? "");
        return c.redirect(next, 303);
      } catch (error) {
        if (error instanceof ApiError && isBrowsing(c)) return tokenPage(c, site.basePath, next, error);
        throw error;
      }
    });
}

function providerSignIn(site: Site, door: Door, provider: Provider): Hono {
  const callback = `${site.basePath}/auth/callback`;
  // Apart from those with tokens, so that a job with a stale one keeps no person out.
  const attempts = new Attempts();
  return new Hono()
    .get("/sign-in", async (c) => {
      const { url, pending } = await provider.begin(site.originOf(c) + callback);
      const next = Buffer.from(site.returnPath(c.req.query("next"))).toString("base64url");
      const value = [pending.state, pending.nonce, pending.verifier, next].join(".");
      site.setCookie(c, pendingName(pending.state), value, PENDING_SECONDS);
      return c.redirect(url, 303);
    })
    .get("/callback", async (c) => {
      const name = pendingName(c.req.query("state") ?? "");
      const [state, nonce, verifier, next] = site.cookie(c, name)?.split(".") ?? [];
      if (!next) throw new ApiError("unauthorized", "this sign-in took too long, or began in another browser");
      site.deleteCookie(c, name);
      const url = new URL(callback + new URL(c.req.url).search, site.originOf(c));
      attempts.check(site.addressOf(c));
      const person = await provider.finish(url, { state, nonce, verifier }).catch((error) => {
        attempts.fail(site.addressOf(c));
        throw error;
      });
      await door.signIn(c, person);
      return c.redirect(site.returnPath(Buffer.from(next, "base64url").toString()), 303);
    });
}

/** The routes below `auth` that need no credentials. */
export function signInRoutes(site: Site, door: Door, provider: Provider | undefined): Hono {
  return (provider ? providerSignIn(site, door, provider) : tokenSignIn(site, door))
    .post("/sign-out", async (c) => {
      await door.signOut(c);
      // Not to the first page, from which the provider would sign the browser in again at once.
      return c.redirect(`${site.basePath}/auth/signed-out`, 303);
    })
    .get("/signed-out", (c) => signedOutPage(c, site.basePath));
}
