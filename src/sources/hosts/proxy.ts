// The proxy is chosen as curl chooses it for git, so that a host is listed by the way that it is fetched. undici's
// EnvHttpProxyAgent differs: it sends HTTPS to HTTP_PROXY, and its NO_PROXY covers no subdomains and no ranges.
import { BlockList, isIP } from "node:net";
import type { Dispatcher, Pool } from "undici";
import { DowseError, reasonOf } from "../../model/errors.ts";
import type { Environment } from "../git/run.ts";

/** How requests reach one origin. */
export interface Route {
  /** The variable that names its proxy, if it has one. Its value may hold a password. */
  readonly variable?: string;
  fetch(url: URL, init: Pick<RequestInit, "redirect" | "signal"> & { headers: Record<string, string> }): Promise<Reply>;
  close(): Promise<void>;
}

interface Reply extends Pick<Response, "status" | "headers"> {
  readonly body: AsyncIterable<Uint8Array> | null;
}

const DIRECT: Route = { fetch: (url, init) => fetch(url, init), async close() {} };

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

/** undici dials again at once and without end if a proxy hangs up on a tunnel, unless the error loses its code. */
function failingOnce(pool: Pool): Pool {
  const open = pool.connect.bind(pool);
  const connect = (options: Dispatcher.ConnectOptions): Promise<Dispatcher.ConnectData> =>
    open(options).catch((error: unknown) => Promise.reject(new Error(reasonOf(error))));
  return Object.assign(pool, { connect });
}

/** HTTPS passes through a tunnel, so the proxy learns only the host and the port. */
export async function routeTo(url: URL, env: Environment, onNotice?: (notice: string) => void): Promise<Route> {
  const variable = proxyVariableFor(url, env);
  if (!variable) return DIRECT;
  const uri = (env[variable] as string).trim().replace(/^(?!\w+:\/\/)/, "http://");
  if (!/^https?:/i.test(uri)) {
    onNotice?.(`${variable} names no HTTP proxy, so ${url.host} is listed directly`);
    return DIRECT;
  }
  const undici = await import("undici");
  try {
    // Proxies commonly refuse tunnels to other ports than 443, so plain HTTP is forwarded instead.
    const dispatcher = new undici.ProxyAgent({
      uri,
      proxyTunnel: false,
      clientFactory: (origin, options) => failingOnce(new undici.Pool(origin, options)),
    });
    return {
      variable,
      fetch: (url, init) => undici.fetch(url, { ...init, dispatcher }),
      close: () => dispatcher.destroy(),
    };
  } catch {
    // The cause would quote the password.
    const remedy = "write it as http://USER:PASSWORD@HOST:PORT, with %-escapes in the password";
    throw new DowseError("bad-argument", `${variable} is not a URL; ${remedy}`);
  }
}
