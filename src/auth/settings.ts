import { badArgument } from "../base/errors.ts";
import type { Installation } from "../corpus/installation.ts";
import type { FlagTable, FlagValues } from "../model/flags.ts";

/** The flags of `serve` that say who may ask. */
export const accessFlags = {
  "public-url": { value: "URL", help: "The address that people open, with any base path, behind a reverse proxy" },
  "trust-proxy": { help: "Take each client's address from the end of X-Forwarded-For" },
  "no-auth": { help: "Ask for no sign-in: serve only the directories given and the public repositories" },
  "oidc-issuer": { value: "URL", help: "Sign in with this OpenID Connect provider" },
  "oidc-client-id": { value: "ID", help: "The client's id there. Its secret is in DOWSE_OIDC_CLIENT_SECRET" },
  "oidc-client-auth": {
    value: "METHOD",
    choices: ["client_secret_post", "client_secret_basic"],
    help: "How the secret is sent, if the provider holds the client to one way",
  },
  "oidc-discovery-url": {
    value: "URL",
    help: "Where this machine finds the provider's configuration, if not at the issuer",
  },
  "oidc-groups-claim": { value: "NAME", help: "The claim that lists a user's groups (default groups)" },
  "oidc-scopes": {
    value: "LIST",
    help: "The scopes to ask for (default email, profile and, where offered, groups and offline_access)",
  },
  "oidc-allow-http": { help: "Reach the provider without TLS, on a network that you trust" },
  "session-hours": { value: "NUM", help: "End a browser's session after NUM hours (default 12, or 720 with a token)" },
} as const satisfies FlagTable;

export type AccessFlags = FlagValues<typeof accessFlags>;

export interface AccessSettings {
  readonly installation: Installation;
  /** For DOWSE_TOKEN, DOWSE_OIDC_CLIENT_SECRET and the proxy variables. */
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly flags: AccessFlags;
  /** The name or address that the server listens on, which requests may then give as their Host. */
  readonly host?: string;
  /** Takes what the server's administrator should know, a line at a time. No line holds a secret. */
  readonly warn: (message: string) => void;
}

const MAX_SESSION_HOURS = 366 * 24;

/** Refuses flags that contradict each other, or would be ignored. */
export function checkFlags(flags: AccessFlags): void {
  const oidcFlag = Object.keys(accessFlags).find(
    (name) => name.startsWith("oidc-") && flags[name as keyof AccessFlags] !== undefined,
  );
  if (oidcFlag && flags["no-auth"])
    throw badArgument(`--no-auth turns sign-in off; leave out either it or --${oidcFlag}`);
  for (const needed of ["oidc-issuer", "oidc-client-id"] as const) {
    if (oidcFlag && !flags[needed]) throw badArgument(`single sign-on needs --${needed} too`);
  }
  const hours = flags["session-hours"] ?? 1;
  if (hours < 1 || hours > MAX_SESSION_HOURS) throw badArgument(`--session-hours takes 1 to ${MAX_SESSION_HOURS}`);
}

/** The value is not quoted in the error, as it may hold a password. */
export function webUrl(flag: keyof AccessFlags, text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password && !url.hash) return url;
  throw badArgument(`--${flag} takes a URL that starts with https:// or http://, without a password or a #`);
}
