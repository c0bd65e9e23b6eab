// How a failure becomes an HTTP answer, and which failures a client may hear of.

import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { DowseError, type ErrorCode } from "../base/errors.ts";
import { detailOf, type Log } from "../base/log.ts";
import type { ErrorReply } from "./api-types.ts";

const STATUSES: Readonly<Record<ErrorCode, ContentfulStatusCode>> = {
  "bad-argument": 400,
  "bad-query": 400,
  "bad-regex": 400,
  unauthorized: 401,
  forbidden: 403,
  "not-found": 404,
  "needs-index": 409,
  "too-large": 413,
  "too-many-requests": 429,
  "damaged-index": 500,
  storage: 500,
  internal: 500,
  remote: 502,
  provider: 502,
  closed: 503,
  indexing: 503,
  unavailable: 503,
  timeout: 504,
};

const PRIVATE: ReadonlySet<ErrorCode> = new Set(["damaged-index", "storage", "internal", "remote", "closed"]);

/** Whether a client may hear of a failure. Any other may name the server's files, or any repository. */
export const isRefusal = (error: unknown): error is DowseError =>
  error instanceof DowseError && !PRIVATE.has(error.code);

/** What a client may hear of a failure. What it may not goes to the log. */
export function disclosed(error: unknown, log: Log): DowseError {
  const code = error instanceof DowseError ? error.code : "internal";
  if (isRefusal(error)) return error;
  log("error", { code, detail: detailOf(error) });
  return new DowseError(code, "the server failed to answer; its log tells the administrator why");
}

export function setStatus(c: Context, { code, retrySeconds = 1 }: DowseError): void {
  const status = STATUSES[code];
  c.status(status);
  if (status === 429 || status === 503) c.header("Retry-After", String(retrySeconds));
}

/** `shape` is for clients that expect another body. */
export function refuse(c: Context, error: DowseError, shape?: (message: string) => object): Response {
  const message = error.messageFor("program");
  setStatus(c, error);
  return c.json(shape?.(message) ?? ({ error: { code: error.code, message } } satisfies ErrorReply));
}
