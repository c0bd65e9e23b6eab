import { setTimeout as sleep } from "node:timers/promises";
import { DowseError } from "../../../base/errors.ts";
import { type HttpReply, NetworkError, send } from "../../../sources/http/client.ts";
import type { Io } from "../io.ts";

const RETRIES = 3;
const LONGEST_WAIT_SECONDS = 10;

/** A list stands for a parameter that is repeated. What is undefined or false is left out. */
export type Parameters = Readonly<Record<string, string | number | boolean | null | undefined | readonly string[]>>;

function jsonOf({ body }: HttpReply): Record<string, unknown> | undefined {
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

  async #ask(route: string, parameters: Parameters): Promise<HttpReply> {
    const url = new URL(`api/v1/${route}`, this.#base);
    for (const [name, value] of Object.entries(parameters))
      for (const one of [value ?? []].flat()) if (one !== false) url.searchParams.append(name, String(one));
    for (let retries = 0; ; retries++) {
      const reply = await this.#send(url);
      const { status, headers } = reply;
      if (status === 200) return reply;
      const seconds = Number(headers["retry-after"]);
      if (status !== 429 || retries === RETRIES || !(seconds <= LONGEST_WAIT_SECONDS)) throw this.#refusal(reply);
      await sleep(1000 * seconds, undefined, { signal: this.#io.signal });
    }
  }

  async #send(url: URL): Promise<HttpReply> {
    const { env, signal } = this.#io;
    const token = env.DOWSE_TOKEN?.trim();
    try {
      return await send(url, { env, signal, headers: token ? { authorization: `Bearer ${token}` } : {} });
    } catch (error) {
      if (!(error instanceof NetworkError)) throw error;
      const { reason, remedy = "check the URL, and that `dowse serve` runs there" } = error;
      throw this.#failure(`no answer (${reason}); ${remedy}`);
    }
  }

  #refusal(reply: HttpReply): DowseError {
    const { status, headers } = reply;
    const { code, message } = (jsonOf(reply)?.error ?? {}) as { code?: string; message?: string };
    if (status === 401 && !this.#io.env.DOWSE_TOKEN?.trim()) return this.#failure("it needs a token; set DOWSE_TOKEN");
    if (status === 401)
      return this.#failure(`it refuses DOWSE_TOKEN${typeof message === "string" ? `: ${message}` : ""}`);
    if (status === 431) return this.#failure("the query is too long; shorten it");
    if (headers.location) return this.#failure(`it redirects to ${headers.location.split("?")[0]}; give the final URL`);
    if (typeof message !== "string") return this.#failure(`it answers with status ${status}; check the URL`);
    return code === "not-found" || code === "too-large" ? new DowseError(code, message) : this.#failure(message);
  }

  #failure(reason: string): DowseError {
    return new DowseError("remote", `${this.#base.href.slice(0, -1)}: ${reason}`);
  }
}
