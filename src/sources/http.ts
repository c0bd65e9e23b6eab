// HTTP for code hosts, `--server` and the sign-in provider. Node's `fetch` would not do: it ignores the proxy variables,
// refuses ports such as 10080, and takes longer to load than a server takes to answer. No redirect is followed.
//
// The proxy is chosen as curl chooses it for git, so that a host is listed by the way that it is fetched. undici's
// EnvHttpProxyAgent differs: it sends HTTPS to HTTP_PROXY, and its NO_PROXY covers no subdomains and no ranges.

import { once } from "node:events";
import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import { BlockList, isIP } from "node:net";
import type { Readable } from "node:stream";
import { gunzipSync } from "node:zlib";
import type { Dispatcher, Pool } from "undici";
import { DowseError, reasonOf } from "../base/errors.ts";
import type { Environment } from "../base/platform.ts";

interface HttpProxy {
  /** The variable that names it. Messages quote this, as the URL may hold a password. */
  readonly variable: string;
  readonly url: string;
}

const firstSet = (env: Environment, ...names: string[]): string | undefined =>
  names.flatMap((name) => [name, name.toUpperCase()]).find((name) => env[name]?.trim());

function isInRange(address: string, range: string): boolean {
  const [, start = "", bits] = /^(.*)\/(\d+)$/.exec(range) ?? [];
  const version = isIP(address);
  if (isIP(start) !== version || Number(bits) > (version === 4 ? 32 : 128)) return false;
  const [list, family] = [new BlockList(), version === 4 ? "ipv4" : "ipv6"] as const;
  list.addSubnet(start, Number(bits), family);
  return list.check(address, family);
}

function isExempt({ hostname }: URL, env: Environment): boolean {
  const host = hostname.replace(/^\[|[\].]$/g, "");
  const entries = (env.no_proxy || env.NO_PROXY || "").toLowerCase().match(/[^\s,]+/g) ?? [];
  const covers = (entry: string): boolean =>
    isIP(host) ? isInRange(host, entry) : `.${host}`.endsWith(`.${entry.replace(/^\.|\.$/g, "")}`);
  return entries.some((entry) => entry === "*" || entry === host || covers(entry));
}

/** The variable that names the proxy for a URL. */
export const proxyVariableFor = (url: URL, env: Environment): string | undefined =>
  isExempt(url, env) ? undefined : firstSet(env, `${url.protocol.slice(0, -1)}_proxy`, "all_proxy");

function isWellFormed(url: string): boolean {
  try {
    const { username, password } = new URL(url);
    decodeURIComponent(`${username}:${password}`);
    return true;
  } catch {
    return false;
  }
}

/** Undefined if the URL is reached directly, as it also is where the variable names a SOCKS proxy. */
export function proxyFor(target: URL, env: Environment): HttpProxy | undefined {
  const variable = proxyVariableFor(target, env);
  const url = variable && env[variable]?.trim().replace(/^(?!\w+:\/\/)/, "http://");
  if (!url || !/^https?:/i.test(url)) return undefined;
  if (isWellFormed(url)) return { variable, url };
  const remedy = "write it as http://USER:PASSWORD@HOST:PORT, with %-escapes in the password";
  throw new DowseError("bad-argument", `${variable} is not a URL; ${remedy}`);
}

/** undici dials again at once and without end if a proxy hangs up on a tunnel, unless the error loses its code. */
function failingOnce(pool: Pool): Pool {
  const open = pool.connect.bind(pool);
  const connect = (options: Dispatcher.ConnectOptions): Promise<Dispatcher.ConnectData> =>
    open(options).catch((error: unknown) => Promise.reject(new Error(reasonOf(error), { cause: error })));
  return Object.assign(pool, { connect });
}

/** HTTPS passes through a tunnel, so the proxy learns only the host and the port. */
async function proxyAgent({ url }: HttpProxy): Promise<Dispatcher> {
  const undici = await import("undici");
  return new undici.ProxyAgent({
    uri: url,
    // Proxies commonly refuse tunnels to other ports than 443, so plain HTTP is forwarded instead.
    proxyTunnel: false,
    clientFactory: (origin, options) => failingOnce(new undici.Pool(origin, options)),
  });
}

const SILENCE_MS = 120_000;
const FETCH_MAX_BYTES = 16 << 20;
/** The codes with which Node and OpenSSL refuse a certificate. */
const CERTIFICATE_CODE = /CERT|^UNABLE_TO_VERIFY_LEAF_SIGNATURE$|^INVALID_(CA|PURPOSE)$/;

interface HttpRequest {
  /** Where the proxy variables come from. */
  readonly env: Environment;
  readonly method?: "GET" | "POST";
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: Buffer;
  readonly signal?: AbortSignal;
  /** Of the reply's body, before and after it is decompressed. */
  readonly maxBytes?: number;
}

export interface HttpReply<Body = Buffer> {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: Body;
}

/** No whole reply came. It never quotes a proxy's password. */
export class NetworkError extends Error {
  readonly reason: string;
  /** Undefined if there is nothing to check but the URL and the network. */
  readonly remedy: string | undefined;
  /** The other end closed the connection, as it may an idle one just when that is used again. */
  readonly isDropped: boolean;

  constructor(error: unknown, proxy: HttpProxy | undefined) {
    const first: unknown = error instanceof AggregateError ? error.errors[0] : error;
    const reason = reasonOf(first);
    const isUntrusted = CERTIFICATE_CODE.test(Object(first).code ?? Object(first).cause?.code);
    const viaProxy = proxy && `check the URL and the proxy in ${proxy.variable}, or add the host to NO_PROXY`;
    const remedy = isUntrusted ? "name its authority in NODE_EXTRA_CA_CERTS" : viaProxy;
    super(remedy ? `${reason}; ${remedy}` : reason);
    this.reason = reason;
    this.remedy = remedy;
    this.isDropped = ["ECONNRESET", "EPIPE", "UND_ERR_SOCKET"].includes(Object(error).code);
  }
}

type Outgoing = Omit<HttpRequest, "env" | "maxBytes"> & { readonly signal: AbortSignal };

async function openDirectly(url: URL, { body, ...options }: Outgoing): Promise<HttpReply<Readable>> {
  const { request } = url.protocol === "https:" ? await import("node:https") : await import("node:http");
  // A later error also ends the reply's body.
  const sent = request(url, options).on("error", () => {});
  const [reply] = (await once(sent.end(body), "response")) as [IncomingMessage];
  return { status: reply.statusCode as number, headers: reply.headers, body: reply };
}

async function openThrough(proxy: HttpProxy, url: URL, outgoing: Outgoing): Promise<HttpReply<Readable>> {
  const { method = "GET", signal } = outgoing;
  const agent = await proxyAgent(proxy);
  signal.throwIfAborted();
  // A request does not heed its signal while it waits for a tunnel.
  signal.addEventListener("abort", () => void agent.destroy(), { once: true });
  const reply = await agent.request({ ...outgoing, method, origin: url.origin, path: url.pathname + url.search });
  return { status: reply.statusCode, headers: reply.headers, body: reply.body };
}

/** Fails with a `NetworkError`, also after two minutes of silence, or with the reason of its signal. */
export async function send(url: URL, { env, maxBytes, signal, ...request }: HttpRequest): Promise<HttpReply> {
  signal?.throwIfAborted();
  const proxy = proxyFor(url, env);
  const end = new AbortController();
  const abort = (): void => end.abort(signal?.reason);
  signal?.addEventListener("abort", abort);
  const silence = setTimeout(() => end.abort(new Error("it is silent")), SILENCE_MS);
  const headers = { "accept-encoding": "gzip", ...request.headers };
  const outgoing = { ...request, headers, signal: end.signal };
  try {
    const reply = await (proxy ? openThrough(proxy, url, outgoing) : openDirectly(url, outgoing));
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of reply.body) {
      silence.refresh();
      size += chunk.length;
      if (maxBytes && size > maxBytes) throw new Error(`the answer has over ${maxBytes >> 20} MiB`);
      chunks.push(chunk);
    }
    if (proxy && reply.status === 407) throw new Error("the proxy answers 407");
    const body = Buffer.concat(chunks);
    const isPacked = size > 0 && reply.headers["content-encoding"] === "gzip";
    return { ...reply, body: isPacked ? gunzipSync(body, { maxOutputLength: maxBytes }) : body };
  } catch (error) {
    signal?.throwIfAborted();
    throw new NetworkError(end.signal.reason ?? error, proxy);
  } finally {
    clearTimeout(silence);
    signal?.removeEventListener("abort", abort);
    if (proxy) end.abort();
  }
}

/** Each value of a repeated header is kept. */
export function headersOf(reply: HttpReply): Headers {
  const headers = new Headers();
  for (const [name, value = []] of Object.entries(reply.headers))
    for (const one of [value].flat()) headers.append(name, one);
  return headers;
}

/** `send` in the shape of `fetch`, for libraries that take one. */
export const fetchWith =
  (env: Environment) =>
  async (url: string, init: RequestInit): Promise<Response> => {
    const request = new Request(url, init);
    const reply = await send(new URL(url), {
      env,
      method: request.method as HttpRequest["method"],
      headers: Object.fromEntries(request.headers),
      body: request.body ? Buffer.from(await request.arrayBuffer()) : undefined,
      signal: init.signal ?? undefined,
      maxBytes: FETCH_MAX_BYTES,
    });
    const body = reply.body.length > 0 ? new Uint8Array(reply.body) : null;
    return new Response(body, { status: reply.status, headers: headersOf(reply) });
  };
