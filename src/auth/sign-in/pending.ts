// Sign-ins that are under way. Each travels in its own `state`, encrypted with a key that only the browser has, in a cookie.
// So servers store nothing, and any number of tabs share one small cookie.
import { randomBytes, randomInt } from "node:crypto";
import type { Context } from "hono";
import type { Site } from "../site.ts";
import { derivedKey, seal, unseal } from "./seal.ts";

const KEY_SECONDS = 1800;
/** Tabs that begin at the same moment each get a key, and must not overwrite another's. All slots together take 2 KB. */
const SLOTS = Array.from({ length: 32 }, (_, slot) => `sign-in-${slot}`);

export interface SignInRequest {
  /** The path to return to. */
  readonly next: string;
  /** True if the user clicked on "Sign in again", and so may want another account. */
  readonly isAsked: boolean;
  /** Which set of scopes is tried, from 0. */
  readonly scopeChoice: number;
}

export interface PendingSignIn extends SignInRequest {
  readonly state: string;
  readonly nonce: string;
  readonly verifier: string;
}

function pendingOf(request: SignInRequest, state: string, secret: string): PendingSignIn {
  const [nonce, verifier] = ["nonce", "verifier"].map((use) =>
    derivedKey(secret, `${use} ${state}`).toString("base64url"),
  );
  return { ...request, state, nonce, verifier };
}

let lastSlot = randomInt(SLOTS.length);

export function beginSignIn(site: Site, c: Context, { next, isAsked, scopeChoice }: SignInRequest): PendingSignIn {
  const slot = SLOTS.find((name) => site.cookie(c, name)) ?? SLOTS[++lastSlot % SLOTS.length];
  const secret = site.cookie(c, slot) || randomBytes(16).toString("base64url");
  site.setCookie(c, slot, secret, KEY_SECONDS);
  const state = seal(`${Number(isAsked)} ${scopeChoice} ${next}`, derivedKey(secret, "state"));
  return pendingOf({ next, isAsked, scopeChoice }, state, secret);
}

/** Undefined unless this browser began it. */
export function findSignIn(site: Site, c: Context, state: string): PendingSignIn | undefined {
  for (const secret of SLOTS.flatMap((name) => site.cookie(c, name) || [])) {
    const [asked, choice, next] = unseal(state, derivedKey(secret, "state"))?.split(" ") ?? [];
    if (next) return pendingOf({ next, isAsked: asked === "1", scopeChoice: Number(choice) }, state, secret);
  }
  return undefined;
}

/** Deletes the keys, so that no sign-in under way can finish. */
export function abandonSignIns(site: Site, c: Context): void {
  for (const name of SLOTS) if (site.cookie(c, name)) site.deleteCookie(c, name);
}
