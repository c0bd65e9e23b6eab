// HTTP for code hosts, `--server` and the sign-in provider. Node's `fetch` would not do: it ignores the proxy variables,
// refuses ports such as 10080, and takes longer to load than a server takes to answer. No redirect is followed.
import { once } from "node:events";
import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import type { Readable } from "node:stream";
import { gunzipSync } from "node:zlib";
import { reasonOf } from "../../base/errors.ts";
import type { Environment } from "../git/run.ts";
import { type HttpProxy, proxyAgent, proxyFor } from "./proxy.ts";

const SILENCE_MS = 120_000;
const FETCH_MAX_BYTES = 16 << 20;
/** The codes with which Node and OpenSSL refuse a certificate. */
const CERTIFICATE_CODE = /CERT|^UNABLE_TO_VERIFY_LEAF_SIGNATURE$|^INVALID_(CA|PURPOSE)$/;

export interface HttpRequest {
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
