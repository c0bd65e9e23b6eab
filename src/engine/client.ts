import { setTimeout as sleep } from "node:timers/promises";
import { DowseError } from "../base/errors.ts";
import type { Environment } from "../base/platform.ts";
import type { CallOptions } from "../model/corpus.ts";
import { DEFAULT_HITS, MAX_PAGE_HITS } from "../model/limits.ts";
import type { Page } from "../model/page.ts";
import { parametersOf } from "../ops/operation.ts";
import { type Ask, type OperationName, operations } from "../ops/table.ts";
import { type HttpReply, NetworkError, send } from "../sources/http.ts";

const RETRIES = 3;
const LONGEST_WAIT_SECONDS = 10;

type Arguments = CallOptions & Readonly<Record<string, unknown>>;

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
  readonly #env: Environment;

  constructor(address: string, env: Environment) {
    const url = URL.canParse(address) ? new URL(address) : undefined;
    // The address is not quoted, as it may hold a secret.
    if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password || url.search) {
      const remedy = "give a URL such as https://search.example.com, and the token in DOWSE_TOKEN";
      throw new DowseError("bad-argument", `--server takes an http or https URL without a user or a query; ${remedy}`);
    }
    this.#base = new URL(url.pathname.replace(/\/*$/, "/").replace(/^\/+/, "/"), url.origin);
    this.#env = env;
  }

  /** Answers as the library does. A page of hits has the size asked for, from as many of the server's as that takes. */
  readonly ask = (async (name: OperationName, args: Arguments) => {
    if (operations[name].list !== "hits") return this.#answer(name, args);
    const { limit = name === "search" ? DEFAULT_HITS : 0 } = args as { limit?: number };
    const pageFrom = (more: Arguments, given: number) =>
      this.#answer(name, {
        ...args,
        ...more,
        limit: Math.min(MAX_PAGE_HITS, limit ? limit - given : MAX_PAGE_HITS),
      }) as Promise<Page>;
    let page = await pageFrom({}, 0);
    while (page.next && page.hits.length !== limit) {
      const more = await pageFrom({ cursor: page.next, onNotice: undefined }, page.hits.length);
      page = { ...more, hits: page.hits.concat(more.hits) };
    }
    return page;
  }) as Ask;

  async #answer(name: OperationName, args: Arguments): Promise<unknown> {
    const operation = operations[name];
    const url = new URL(`api/v1/${name}`, this.#base);
    for (const [key, { singular = key }] of parametersOf(operation))
      for (const one of [args[key] ?? []].flat()) if (one !== false) url.searchParams.append(singular, String(one));
    const reply = await this.#get(url, args.signal);
    if (!operation.list) return reply.body;
    const { notices = [], ...answer } = jsonOf(reply) ?? {};
    if (!Array.isArray(answer[operation.list]))
      throw this.#failure("its answer is not dowse's; check the URL and its base path");
    for (const notice of notices as string[]) args.onNotice?.(notice);
    return answer;
  }

  async #get(url: URL, signal: AbortSignal | undefined): Promise<HttpReply> {
    for (let retries = 0; ; retries++) {
      const reply = await this.#send(url, signal);
      const { status, headers } = reply;
      if (status === 200) return reply;
      const seconds = Number(headers["retry-after"]);
      if (status !== 429 || retries === RETRIES || !(seconds <= LONGEST_WAIT_SECONDS)) throw this.#refusal(reply);
      await sleep(1000 * seconds, undefined, { signal });
    }
  }

  async #send(url: URL, signal: AbortSignal | undefined): Promise<HttpReply> {
    const env = this.#env;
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
    if (status === 401 && !this.#env.DOWSE_TOKEN?.trim()) return this.#failure("it needs a token; set DOWSE_TOKEN");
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
