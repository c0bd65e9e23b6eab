// What the routes below `auth/` of the base path take and give: types only, so that the browser application can import them.
//
//   GET    auth/sign-in?next=PATH   where to send the browser after a 401. PATH is a path and query of this server.
//   POST   auth/sign-out            ends the session, and redirects to the page `auth/signed-out`
//   POST   auth/backchannel-logout  for the provider: OpenID Connect Back-Channel Logout 1.0
//   GET    auth/session             SessionReply
//   GET    auth/tokens              TokensReply
//   POST   auth/tokens              NewToken as JSON, answered by NewTokenReply
//   DELETE auth/tokens/ID           answered by 204
import type { ErrorCode } from "../base/errors.ts";

export interface SessionReply {
  /** False without sign-in, and for a bearer token. */
  readonly canSignOut: boolean;
  /** Whether `auth/tokens` is open to the caller: only after single sign-on. Others use `dowse token create`. */
  readonly hasTokens: boolean;
}

export interface TokenInfo {
  readonly id: string;
  readonly name: string;
  /** ISO 8601 times. */
  readonly createdAt: string;
  /** When it stops working, as things stand. For one that is paused until its user signs in, that is in the past. */
  readonly expiresAt: string;
  /** Set if it was made to last longer: each sign-in of its user then moves `expiresAt`, up to this time. */
  readonly renewableUntil?: string;
  /** Set if it came back with a backup. It is refused until an administrator releases it. */
  readonly isHeld?: true;
}

export interface TokensReply {
  /** The caller's own, oldest first. */
  readonly tokens: readonly TokenInfo[];
}

export interface NewToken {
  /** What it is for, in up to 100 characters. */
  readonly name: string;
  /** Until it expires, from 1 to 366. Default: 90. */
  readonly days?: number;
}

export interface NewTokenReply extends TokenInfo {
  /** The secret, which is never shown again. */
  readonly token: string;
}

/** The body of every answer of status 400 and above. */
export interface ErrorReply {
  readonly error: {
    readonly code: ErrorCode;
    /** Names the cause and the remedy. It may quote the request, so show it as text. */
    readonly message: string;
  };
}
