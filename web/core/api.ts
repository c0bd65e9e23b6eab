import type { ErrorReply } from "../../src/auth/api-types.ts";
import type { ErrorCode } from "../../src/base/errors.ts";
import type { Api } from "../../src/front/http/api-types.ts";
import { hrefOf, type Params } from "./router.ts";

export class ApiError extends Error {
  readonly code: ErrorCode | "offline";
  /** Set when the server asks for the request to be made again. */
  readonly retrySeconds: number | undefined;

  constructor(code: ApiError["code"], message: string, retrySeconds?: number) {
    super(message);
    this.code = code;
    this.retrySeconds = retrySeconds;
  }
}

/** When a session has ended, the browser signs in again and comes back to where it was, unless its user has signed out. */
const signIn = (): void => location.replace(hrefOf("auth/sign-in", { next: location.pathname + location.search }));

let isSigningOut = false;

async function failureOf(response: Response): Promise<ApiError> {
  // A proxy's error page is not JSON.
  const body: Partial<ErrorReply> = await response.json().catch(() => ({}));
  const { code = "internal", message = `the server answered with status ${response.status}` } = body.error ?? {};
  if (code === "unauthorized" && !isSigningOut) signIn();
  return new ApiError(code, message, Number(response.headers.get("Retry-After")) || undefined);
}

async function request<Reply>(href: string, init: RequestInit): Promise<Reply> {
  const response = await fetch(href, init).catch(() => {
    throw new ApiError("offline", "the server cannot be reached; check your connection");
  });
  if (!response.ok) throw await failureOf(response);
  return response.headers.get("Content-Type")?.includes("json") ? response.json() : (undefined as Reply);
}

export const apiHref = (route: string, query: object = {}): string => hrefOf(`api/v1/${route}`, query as Params);

export const get = <Name extends keyof Api>(
  route: Name,
  query: Api[Name]["query"],
  signal?: AbortSignal,
): Promise<Api[Name]["reply"]> => request(apiHref(route, query), { signal });

/** For the routes of signing in, which are not part of `Api`. */
export const send = <Reply = void>(method: string, href: string, body?: object): Promise<Reply> =>
  request(href, { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

/** Requests that are under way then fail, and must not lead the browser to sign in. */
export async function endSession(): Promise<void> {
  isSigningOut = true;
  await send("POST", "auth/sign-out").catch((error) => {
    isSigningOut = false;
    throw error;
  });
}
