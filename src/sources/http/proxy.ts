// The proxy is chosen as curl chooses it for git, so that a host is listed by the way that it is fetched. undici's
// EnvHttpProxyAgent differs: it sends HTTPS to HTTP_PROXY, and its NO_PROXY covers no subdomains and no ranges.
import { BlockList, isIP } from "node:net";
import type { Dispatcher, Pool } from "undici";
import { DowseError, reasonOf } from "../../base/errors.ts";
import type { Environment } from "../git/run.ts";

export interface HttpProxy {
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
export async function proxyAgent({ url }: HttpProxy): Promise<Dispatcher> {
  const undici = await import("undici");
  return new undici.ProxyAgent({
    uri: url,
    // Proxies commonly refuse tunnels to other ports than 443, so plain HTTP is forwarded instead.
    proxyTunnel: false,
    clientFactory: (origin, options) => failingOnce(new undici.Pool(origin, options)),
  });
}
