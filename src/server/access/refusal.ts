import type { ApiErrorCode } from "../api-types.ts";

export const STATUSES = {
  "bad-argument": 400,
  unauthorized: 401,
  forbidden: 403,
  "not-found": 404,
  "too-large": 413,
  "too-many-requests": 429,
  remote: 502,
  unavailable: 503,
} as const satisfies Partial<Record<ApiErrorCode, number>>;

/** Why a request is not let in. Its message is fit for whoever asked. */
export class Refusal extends Error {
  readonly code: keyof typeof STATUSES;
  readonly retrySeconds: number | undefined;

  constructor(code: Refusal["code"], message: string, retrySeconds?: number) {
    super(message);
    this.code = code;
    this.retrySeconds = retrySeconds;
  }
}
