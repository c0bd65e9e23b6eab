import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import type { ApiErrorCode, ErrorReply } from "./api-types.ts";

const STATUSES: Readonly<Record<ApiErrorCode, ContentfulStatusCode>> = {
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
  closed: 503,
  unavailable: 503,
  timeout: 504,
};

/** A request that is not answered. Its message is fit for whoever asked. */
export class ApiError extends Error {
  readonly code: ApiErrorCode;
  readonly retrySeconds: number;

  constructor(code: ApiErrorCode, message: string, retrySeconds = 1) {
    super(message);
    this.code = code;
    this.retrySeconds = retrySeconds;
  }
}

/** Whether a failure is the caller's own doing. Any other may name what the caller must not know of. */
export const isCallersFault = (code: ApiErrorCode): boolean => STATUSES[code] < 500;

export function setStatus(c: Context, { code, retrySeconds }: ApiError): void {
  const status = STATUSES[code];
  c.status(status);
  if (status === 429 || status === 503) c.header("Retry-After", String(retrySeconds));
}

/** `body` is for clients that expect another shape. */
export function refuse(c: Context, error: ApiError, body?: object): Response {
  const { code, message } = error;
  setStatus(c, error);
  return c.json(body ?? ({ error: { code, message } } satisfies ErrorReply));
}

export const INTERNAL = new ApiError("internal", "the server failed to answer; its log tells the administrator why");
