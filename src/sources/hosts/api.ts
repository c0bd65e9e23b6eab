// Requests to a code host's API: paging, retries, rate limits, and the cache of pages.

import { createHash, randomBytes, randomUUID, scrypt } from "node:crypto";
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { type DowseError, errnoOf, tryOr } from "../../base/errors.ts";
import type { Environment } from "../../base/platform.ts";
import { redact } from "../git/url.ts";
import { headersOf, NetworkError, send } from "../http.ts";

const KEPT_UNUSED_MS = 30 * 86_400_000;

interface CachedPage {
  readonly etag: string;
  readonly link: string;
  readonly items: readonly unknown[];
}

const checksumOf = (text: string): string => createHash("sha256").update(text).digest("hex");

/** Slow to compute, so that a password among the credentials cannot be guessed from it. */
const fingerprintOf = async (identity: string, salt: string): Promise<string> =>
  ((await promisify(scrypt)(identity, salt, 16)) as Buffer).toString("hex");

/** A listing works without its cache. */
function ignoreSystemError(error: unknown): undefined {
  if (!errnoOf(error)) throw error;
}

/**
 * The pages of an owner's last listing, with their ETags. A host then answers 304 for each page that is as it was, which
 * GitHub does not count against the rate limit. An owner has one file, which is used only with the credentials that made it.
 */
export interface PageCache {
  /** Both are by URL. Only the pages that were used are saved, so a file is never larger than one listing. */
  readonly old: ReadonlyMap<string, CachedPage>;
  readonly used: Map<string, CachedPage>;
  save(): Promise<void>;
}

/** A file is four lines: a salt, the fingerprint of the identity, the checksum of the last line, and the pages by URL as JSON. */
async function writePages(file: string, identity: string, used: PageCache["used"]): Promise<void> {
  if (used.size === 0) return rm(file, { force: true });
  const [dir, next] = [dirname(file), `${file}.${randomUUID()}`];
  const [salt, pages] = [randomBytes(16).toString("hex"), JSON.stringify([...used])];
  const lines = [salt, await fingerprintOf(identity, salt), checksumOf(pages), pages];
  await mkdir(dir, { recursive: true, mode: 0o700 });
  try {
    await writeFile(next, lines.join("\n"), { mode: 0o600 });
    await rename(next, file);
  } finally {
    await rm(next, { force: true });
  }
  // The folder may hold other things too.
  for (const name of (await readdir(dir)).filter((one) => /^[0-9a-f]{20}(\.[0-9a-f-]{36})?$/.test(one))) {
    if ((await stat(join(dir, name))).mtimeMs < Date.now() - KEPT_UNUSED_MS) await rm(join(dir, name));
  }
}

/** `identity` is all that pages depend on besides their URL: the credentials, and which fields are kept. */
export async function openPageCache(dir: string, owner: string, identity: string): Promise<PageCache> {
  const [file, used] = [join(dir, checksumOf(owner).slice(0, 20)), new Map<string, CachedPage>()];
  const text = await readFile(file, "utf8").catch(ignoreSystemError);
  const [salt, fingerprint, checksum, pages = ""] = text?.split("\n") ?? [];
  const isValid = checksum === checksumOf(pages) && fingerprint === (await fingerprintOf(identity, salt));
  const save = (): Promise<void> => writePages(file, identity, used).catch(ignoreSystemError);
  return { old: new Map(isValid ? JSON.parse(pages) : []), used, save };
}

export interface HostApi {
  /** No request goes to another origin. */
  readonly url: string;
  readonly env: Environment;
  readonly headers: Readonly<Record<string, string>>;
  /** Kept out of messages, should the host repeat them. */
  readonly secrets: readonly string[];
  /** How to give this host a token. */
  readonly advice: string;
  /** The fields of an item that are kept, at any depth. Others may be secret, such as GitLab's `runners_token`. */
  readonly fields: readonly string[];
  readonly cache?: PageCache;
  readonly signal?: AbortSignal;
  /** Makes the error for a cause and its remedy. */
  readonly failure: (why: string, cause?: unknown) => DowseError;
  readonly onNotice?: (notice: string) => void;
}

interface ApiReply {
  readonly url: URL;
  readonly status: number;
  readonly headers: Headers;
  readonly body: string;
}

const REQUEST_TIMEOUT_MS = 60_000;
const LONGEST_WAIT_MS = 120_000;
const RETRIES = 3;
const MAX_REDIRECTS = 5;
const MAX_PAGES = 10_000;
const MAX_BYTES = 64 << 20;

interface ApiPage {
  readonly items: readonly unknown[];
  /** Of all pages, if the host says. */
  readonly total: string | undefined;
  readonly next: URL | undefined;
  readonly hasEtag: boolean;
}

/** The items of all pages. Undefined if the first page has one of the `absent` statuses. */
export async function allPages(api: HostApi, path: string, absent = [404]): Promise<unknown[] | undefined> {
  for (let attempt = 0; attempt <= RETRIES; attempt++) {
    const pages = new Map<string, ApiPage>();
    for (let url: URL | undefined = new URL(api.url + path); url; ) {
      if (pages.has(url.href) || pages.size === MAX_PAGES)
        throw api.failure("its pages never end; check the host's proxy");
      const page = await getPage(api, url, pages.size === 0 ? absent : []);
      if (!page) return undefined;
      const [first] = pages.values();
      pages.set(url.href, page);
      url = page.next ?? pageAfterFull(url, page, first);
    }
    const all = [...pages.values()];
    // A deletion between two pages shifts another repository out of sight.
    if (new Set(all.flatMap(({ total }) => total ?? [])).size <= 1) return all.flatMap(({ items }) => items);
  }
  throw api.failure("its repositories keep changing while they are listed; try again later");
}

async function getPage(api: HostApi, url: URL, absent: readonly number[]): Promise<ApiPage | undefined> {
  const cached = api.cache?.old.get(url.href);
  const reply = await get(cached ? { ...api, headers: { ...api.headers, "if-none-match": cached.etag } } : api, url);
  if (absent.includes(reply.status)) return undefined;
  const { headers } = reply;
  const same = reply.status === 304 ? cached : undefined;
  if (!same && reply.status !== 200) throw refusal(api, reply);
  const body = same?.items ?? parseJson(reply.body);
  // GitHub wraps the repositories of an app's installation in an object.
  const { repositories = body, total_count } = Object(body) as Record<string, unknown>;
  if (!Array.isArray(repositories)) throw api.failure("the answer is not a list; check the URL and the kind of host");
  const items: unknown[] = JSON.parse(JSON.stringify(repositories, [...api.fields]));
  const [etag, link] = [headers.get("etag") ?? same?.etag, headers.get("link") ?? same?.link ?? ""];
  if (etag) api.cache?.used.set(url.href, { etag, link, items });
  const total = headers.get("x-total") ?? headers.get("x-total-count") ?? total_count?.toString();
  return { items, total, next: linkedPage(reply.url, link), hasEtag: Boolean(etag && api.cache) };
}

function linkedPage(url: URL, links: string): URL | undefined {
  const link = /<([^>]*)>[^<]*\brel="?next\b/.exec(links)?.[1];
  if (!link) return undefined;
  const next = new URL(link, url);
  // Behind a proxy, a host may not know its own address.
  return next.origin === url.origin ? next : new URL(next.search, url);
}

/** A full last page keeps its ETag when another page comes to follow it, and a 304 need not link to that one. */
function pageAfterFull(url: URL, { items, hasEtag }: ApiPage, first: ApiPage | undefined): URL | undefined {
  const { searchParams: query } = url;
  const size = first?.items.length || Number(query.get("per_page") ?? query.get("limit"));
  if (!hasEtag || items.length === 0 || items.length < size) return undefined;
  const next = new URL(url);
  next.searchParams.set("page", String(Number(query.get("page") ?? 1) + 1));
  return next;
}

/** The answer at a URL that is not paged. Undefined if the host has none to give. */
export async function getJson(api: HostApi, url: URL): Promise<unknown> {
  const reply = await get(api, url);
  if (reply.status >= 500) throw refusal(api, reply);
  return reply.status === 200 ? parseJson(reply.body) : undefined;
}

const isDropped = ({ cause }: Error): boolean => cause instanceof NetworkError && cause.isDropped;

async function get(api: HostApi, url: URL): Promise<ApiReply> {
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
function rateLimitOf({ status, headers, body }: ApiReply, retries: number): number | undefined {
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

async function follow(api: HostApi, start: URL): Promise<ApiReply> {
  for (let url = start, redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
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

async function request(api: HostApi, url: URL): Promise<ApiReply> {
  const deadline = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
  const signal = AbortSignal.any(api.signal ? [api.signal, deadline] : [deadline]);
  try {
    const reply = await send(url, { env: api.env, headers: api.headers, signal, maxBytes: MAX_BYTES });
    return { url, status: reply.status, headers: headersOf(reply), body: reply.body.toString() };
  } catch (error) {
    api.signal?.throwIfAborted();
    const remedy = "check the URL and the network";
    if (deadline.aborted) throw api.failure(`no answer in ${REQUEST_TIMEOUT_MS / 1000} s; ${remedy}`);
    if (!(error instanceof NetworkError)) throw error;
    throw api.failure(`${quotable(api, error.reason)}; ${error.remedy ?? remedy}`, error);
  }
}

const parseJson = (text: string): unknown => tryOr(undefined, () => JSON.parse(text));

function quotable({ secrets }: HostApi, text: string): string {
  const hidden = secrets.reduce((rest, secret) => rest.replaceAll(secret, "***"), text);
  return redact(hidden.replace(/\p{Cc}+/gu, " ").slice(0, 300));
}

function refusal(api: HostApi, { status, headers, body }: ApiReply): DowseError {
  const { message, error_description } = Object(parseJson(body)) as Record<string, unknown>;
  const detail = message ?? error_description;
  const remedy = headers.has("x-github-sso")
    ? "authorize the token for the organization's single sign-on"
    : status === 401 || status === 403
      ? `${api.advice}, with a valid token that may read its repositories`
      : "check the URL, or try again later";
  return api.failure(
    `the host answers ${status}${typeof detail === "string" ? ` (${quotable(api, detail)})` : ""}; ${remedy}`,
  );
}
