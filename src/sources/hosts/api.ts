import { setTimeout as sleep } from "node:timers/promises";
import type { DowseError } from "../../model/errors.ts";
import type { Environment } from "../git/run.ts";
import { redact } from "../git/url.ts";
import { headersOf, NetworkError, send } from "../http/client.ts";

export interface Api {
  /** No request goes to another origin. */
  readonly url: string;
  readonly env: Environment;
  readonly headers: Readonly<Record<string, string>>;
  /** Kept out of messages, should the host repeat them. */
  readonly secrets: readonly string[];
  /** How to give this host a token. */
  readonly advice: string;
  readonly signal?: AbortSignal;
  /** Makes the error for a cause and its remedy. */
  readonly failure: (why: string, cause?: unknown) => DowseError;
  readonly onNotice?: (notice: string) => void;
}

interface Reply {
  readonly url: URL;
  readonly status: number;
  readonly headers: Headers;
  readonly body: string;
}

const REQUEST_TIMEOUT_MS = 60_000;
const LONGEST_WAIT_MS = 120_000;
const RETRIES = 3;
const MOST_REDIRECTS = 5;
const MOST_PAGES = 10_000;
const MOST_BYTES = 64 << 20;

/** The items of all pages. Undefined if the first page has one of the `absent` statuses. */
export async function allPages(api: Api, path: string, absent = [404]): Promise<unknown[] | undefined> {
  for (let attempt = 0; attempt <= RETRIES; attempt++) {
    const items: unknown[] = [];
    const totals = new Set<string | null>();
    const seen = new Set<string>();
    for (let url: URL | undefined = new URL(api.url + path); url; ) {
      if (seen.has(url.href) || seen.size === MOST_PAGES)
        throw api.failure("its pages never end; check the host's proxy");
      seen.add(url.href);
      const reply = await get(api, url);
      if (seen.size === 1 && absent.includes(reply.status)) return undefined;
      if (reply.status !== 200) throw refusal(api, reply);
      const page = parseJson(reply.body);
      if (!Array.isArray(page)) throw api.failure("the answer is not a list; check the URL and the kind of host");
      for (const item of page) items.push(item);
      totals.add(reply.headers.get("x-total") ?? reply.headers.get("x-total-count"));
      url = nextPage(reply);
    }
    // A deletion between two pages shifts another repository out of sight.
    if (totals.size === 1) return items;
  }
  throw api.failure("its repositories keep changing while they are listed; try again later");
}

function nextPage({ url, headers }: Reply): URL | undefined {
  const link = /<([^>]*)>[^<]*\brel="?next\b/.exec(headers.get("link") ?? "")?.[1];
  if (!link) return undefined;
  const next = new URL(link, url);
  // Behind a proxy, a host may not know its own address.
  return next.origin === url.origin ? next : new URL(next.search, url);
}

const isDropped = ({ cause }: Error): boolean => cause instanceof NetworkError && cause.isDropped;

async function get(api: Api, url: URL): Promise<Reply> {
  for (let retries = 0; ; retries++) {
    const reply = await follow(api, url).catch((error: Error) => {
      if (retries === RETRIES || !isDropped(error)) throw error;
    });
    const limitMs = reply && rateLimitOf(reply, retries);
    if (limitMs !== undefined) {
      if (limitMs > LONGEST_WAIT_MS || retries === RETRIES) {
        const time = new Date(Date.now() + limitMs).toUTCString();
        const remedy = api.secrets.length > 0 ? "" : `, or ${api.advice} for a higher limit`;
        throw api.failure(`the host's rate limit is reached; try again after ${time}${remedy}`);
      }
      api.onNotice?.(`waiting ${Math.ceil(limitMs / 1000)} s for the rate limit of ${url.host}`);
    } else if (reply && (reply.status < 500 || retries === RETRIES)) return reply;
    await sleep(limitMs ?? 250 * 2 ** retries, undefined, { signal: api.signal }).catch(() =>
      api.signal?.throwIfAborted(),
    );
  }
}

/** How many milliseconds the host wants us to wait, if that is why it refused. */
function rateLimitOf({ status, headers, body }: Reply, retries: number): number | undefined {
  if (status !== 403 && status !== 429 && status !== 503) return undefined;
  const header = (name: string) => headers.get(`x-${name}`) ?? headers.get(name) ?? "";
  // By the host's clock, as ours may differ.
  const now = Date.parse(header("date")) || Date.now();
  const after = header("retry-after");
  const waits = [
    /^\d{1,9}$/.test(after) ? Number(after) * 1000 : Date.parse(after) - now,
    header("ratelimit-remaining") === "0" ? Number.parseInt(header("ratelimit-reset"), 10) * 1000 - now : Number.NaN,
    status === 429 || /rate limit/i.test(body) ? 60_000 * 2 ** retries : Number.NaN,
  ];
  const wait = waits.find(Number.isFinite);
  return wait === undefined ? undefined : Math.max(0, wait);
}

async function follow(api: Api, start: URL): Promise<Reply> {
  for (let url = start, redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const reply = await request(api, url);
    const location = reply.status >= 300 && reply.status < 400 && reply.headers.get("location");
    if (!location || !URL.canParse(location, url.href)) return reply;
    url = new URL(location, url);
    if (url.origin !== start.origin) {
      throw api.failure(`the host redirects to ${url.origin}; if it has moved there, use that URL`);
    }
  }
  throw api.failure("the host's redirects never end; check the URL");
}

async function request(api: Api, url: URL): Promise<Reply> {
  const deadline = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
  const signal = AbortSignal.any(api.signal ? [api.signal, deadline] : [deadline]);
  try {
    const reply = await send(url, { env: api.env, headers: api.headers, signal, maxBytes: MOST_BYTES });
    return { url, status: reply.status, headers: headersOf(reply), body: reply.body.toString() };
  } catch (error) {
    api.signal?.throwIfAborted();
    const remedy = "check the URL and the network";
    if (deadline.aborted) throw api.failure(`no answer in ${REQUEST_TIMEOUT_MS / 1000} s; ${remedy}`);
    if (!(error instanceof NetworkError)) throw error;
    throw api.failure(`${quotable(api, error.reason)}; ${error.remedy ?? remedy}`, error);
  }
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function quotable({ secrets }: Api, text: string): string {
  const hidden = secrets.reduce((rest, secret) => rest.replaceAll(secret, "***"), text);
  return redact(hidden.replace(/\p{Cc}+/gu, " ").slice(0, 300));
}

function refusal(api: Api, { status, headers, body }: Reply): DowseError {
  const { message, error_description } = Object(parseJson(body)) as Record<string, unknown>;
  const said = message ?? error_description;
  const remedy = headers.has("x-github-sso")
    ? "authorize the token for the organization's single sign-on"
    : status === 401 || status === 403
      ? `${api.advice}, with a valid token that may read its repositories`
      : "check the URL, or try again later";
  return api.failure(
    `the host answers ${status}${typeof said === "string" ? ` (${quotable(api, said)})` : ""}; ${remedy}`,
  );
}
