// The few pages that come before the application, which is itself behind the guard.

import { createHash } from "node:crypto";
import type { Context } from "hono";
import { html, raw } from "hono/html";
import type { DowseError } from "../../base/errors.ts";
import { refuse as refuseAsJson, setStatus } from "../refusals.ts";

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

export function tokenPage(c: Context, basePath: string, next: string, refusal?: DowseError) {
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

export function signedOutPage(c: Context, basePath: string, query: string, atProvider?: URL) {
  const note = html`<p>On a shared computer, also <a href="${atProvider?.href}">sign out at ${atProvider?.host}</a>.</p>`;
  return page(c, "You are signed out", html`${signInLink(basePath, query)}${atProvider && note}`);
}

/** A page for a browser, and the API's error for any other client. */
export function refuse(
  c: Context,
  basePath: string,
  refusal: DowseError,
  signInQuery?: string,
): Response | Promise<Response> {
  const { code, message } = refusal;
  markRefused(c, refusal);
  if (!isBrowsing(c)) return refuseAsJson(c, refusal);
  const hasLink = code === "unauthorized" || signInQuery !== undefined;
  return page(c, "No access", html`<p>${sentence(message)}</p>${hasLink && signInLink(basePath, signInQuery ?? "")}`);
}
