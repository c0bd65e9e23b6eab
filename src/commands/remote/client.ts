// `fetch` would take longer to load than a server takes to answer.
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { gunzipSync } from "node:zlib";
import { DowseError, reasonOf } from "../../model/errors.ts";
import type { Io } from "../io.ts";

/** Well above a server's own limit on a query. */
const SILENCE_MS = 120_000;
const RETRIES = 3;
const LONGEST_WAIT_SECONDS = 10;

/** A list stands for a parameter that is repeated. What is undefined or false is left out. */
export type Parameters = Readonly<Record<string, string | number | boolean | null | undefined | readonly string[]>>;

interface Reply {
  readonly response: IncomingMessage;
  readonly body: Buffer;
}

function jsonOf({ body }: Reply): Record<string, unknown> | undefined {
  try {
    return JSON.parse(body.toString());
  } catch {
    return undefined;
  }
}

/** Asks a `dowse serve`. It follows no redirect, so the token goes to this address alone. */
export class Client {
  readonly #base: URL;
  readonly #io: Io;

  constructor(address: string, io: Io) {
    const url = URL.canParse(address) ? new URL(address) : undefined;
    // The address is not quoted, as it may hold a secret.
    if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
      const remedy = "give a URL such as https://search.example.com, and the token in DOWSE_TOKEN";
      throw new DowseError("bad-argument", `--server takes an http or https URL without a user or a query; ${remedy}`);
    }
    this.#base = new URL(url.pathname.replace(/\/*$/, "/").replace(/^\/+/, "/"), url.origin);
    this.#io = io;
  }

  /** The answer, which must have the list `field`. */
  async json<Answer>(route: string, parameters: Parameters, field: keyof Answer & string): Promise<Answer> {
    const answer = jsonOf(await this.#ask(route, parameters));
    if (Array.isArray(answer?.[field])) return answer as Answer;
    throw this.#failure("its answer is not dowse's; check the URL and its base path");
  }

  async bytes(route: string, parameters: Parameters): Promise<Buffer> {
    return (await this.#ask(route, parameters)).body;
  }

  async #ask(route: string, parameters: Parameters): Promise<Reply> {
    const url = new URL(`api/v1/${route}`, this.#base);
    for (const [name, value] of Object.entries(parameters))
      for (const one of [value ?? []].flat()) if (one !== false) url.searchParams.append(name, String(one));
    for (let retries = 0; ; retries++) {
      const reply = await this.#send(url);
      const { statusCode, headers } = reply.response;
      if (statusCode === 200) return reply;
      const seconds = Number(headers["retry-after"]);
      if (statusCode !== 429 || retries === RETRIES || !(seconds <= LONGEST_WAIT_SECONDS)) throw this.#refusal(reply);
      await sleep(1000 * seconds, undefined, { signal: this.#io.signal });
    }
  }

  async #send(url: URL): Promise<Reply> {
    const { env, signal } = this.#io;
    const { get } = url.protocol === "https:" ? await import("node:https") : await import("node:http");
    const token = env.DOWSE_TOKEN?.trim();
    const headers = { "accept-encoding": "gzip", ...(token && { authorization: `Bearer ${token}` }) };
    try {
      const request = get(url, { headers, signal, timeout: SILENCE_MS });
      request.on("timeout", () => request.destroy(new Error("it is silent"))).on("error", () => {});
      const [response] = (await once(request, "response")) as [IncomingMessage];
      const body = await buffer(response);
      return { response, body: response.headers["content-encoding"] === "gzip" ? gunzipSync(body) : body };
    } catch (error) {
      signal.throwIfAborted();
      const reason = reasonOf(error instanceof AggregateError ? error.errors[0] : error);
      throw this.#failure(`no answer (${reason}); check the URL, and that \`dowse serve\` runs there`);
    }
  }

  #refusal(reply: Reply): DowseError {
    const { statusCode = 0, headers } = reply.response;
    const { code, message } = (jsonOf(reply)?.error ?? {}) as { code?: string; message?: string };
    if (statusCode === 401) return this.#failure("it needs a valid token; set DOWSE_TOKEN");
    if (statusCode === 431) return this.#failure("the query is too long; shorten it");
    if (headers.location) return this.#failure(`it redirects to ${headers.location.split("?")[0]}; give the final URL`);
    if (typeof message !== "string") return this.#failure(`it answers with status ${statusCode}; check the URL`);
    return code === "not-found" || code === "too-large" ? new DowseError(code, message) : this.#failure(message);
  }

  #failure(reason: string): DowseError {
    return new DowseError("remote", `${this.#base.href.slice(0, -1)}: ${reason}`);
  }
}
