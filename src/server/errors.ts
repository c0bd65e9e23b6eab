import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { STATUSES as ACCESS_STATUSES } from "./access/refusal.ts";
import type { ApiErrorCode, ErrorReply } from "./api-types.ts";

const STATUSES: Readonly<Record<ApiErrorCode, ContentfulStatusCode>> = {
  ...ACCESS_STATUSES,
  "bad-query": 400,
  "bad-regex": 400,
  "needs-index": 409,
  "damaged-index": 500,
  storage: 500,
  internal: 500,
  closed: 503,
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

/** `body` is for clients that expect another shape. */
export function refuse(c: Context, { code, message, retrySeconds }: ApiError, body?: object): Response {
  const status = STATUSES[code];
  if (status === 429 || status === 503) c.header("Retry-After", String(retrySeconds));
  return c.json(body ?? ({ error: { code, message } } satisfies ErrorReply), status);
}

export const INTERNAL = new ApiError("internal", "the server failed to answer; its log tells the administrator why");
