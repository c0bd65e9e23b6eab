import { createHash } from "node:crypto";
import { isIP } from "node:net";
import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { badArgument, DowseError } from "../base/errors.ts";
import { type AccessSettings, webUrl } from "./settings.ts";

/** The path travels in a redirect, and nginx by default allows 4 KiB of response headers. */
const MAX_RETURN_PATH_LENGTH = 1500;

export const isLoopback = ({ hostname }: Pick<URL, "hostname">): boolean =>
  /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);

/** Also true for another port of this host, which browsers call "same-site". */
export const isFromAnotherSite = (c: Context): boolean => /-site$/.test(c.req.header("sec-fetch-site") ?? "");

/** Where the server is, as browsers see it. Of forwarded headers only X-Forwarded-For is ever read. */
export class Site {
  /** Empty, or a path that starts with a slash and does not end with one. */
  readonly basePath: string;
  readonly publicUrl: URL | undefined;
  readonly #hostnames: readonly (string | undefined)[];
  readonly #trustsProxy: boolean;

  constructor({ flags, host }: AccessSettings) {
    this.publicUrl = flags["public-url"] === undefined ? undefined : webUrl("public-url", flags["public-url"]);
    this.basePath = this.publicUrl?.pathname.replace(/\/$/, "") ?? "";
    if (this.publicUrl?.search || !/^(\/[\w.~-]+)*$/.test(this.basePath)) {
      throw badArgument("--public-url takes no query, and a path of letters, digits and _ . ~ - only");
    }
    this.#hostnames = [this.publicUrl?.hostname, host && isIP(host) === 6 ? `[${host}]` : host?.toLowerCase()];
    this.#trustsProxy = !!flags["trust-proxy"];
  }

  /** Refuses cross-site requests: those under a foreign Host, as in DNS rebinding, and those from another site's pages. */
  check(c: Context): void {
    const url = new URL(c.req.url);
    const host = c.req.header("host")?.replace(/:\d+$/, "").toLowerCase() ?? url.hostname;
    if (host !== url.hostname || !(isLoopback(url) || this.#hostnames.includes(host))) {
      throw new DowseError("forbidden", "this server does not answer to that Host; start it with --public-url URL");
    }
    const origin = c.req.header("origin");
    const own = host === this.publicUrl?.hostname && !isLoopback(url) ? undefined : url.origin;
    const isForeign = origin !== undefined && origin !== own && origin !== this.publicUrl?.origin;
    // Images, scripts and frames are fetched without an Origin.
    const isEmbedded = isFromAnotherSite(c) && c.req.header("sec-fetch-dest") !== "document";
    if (isForeign || isEmbedded) {
      throw new DowseError(
        "forbidden",
        "requests from another Origin are refused; behind a proxy, give --public-url URL",
      );
    }
  }

  /** The client's address. Only the last entry of X-Forwarded-For was written by the proxy; the client can forge the others. */
  addressOf(c: Context): string {
    const forwarded = this.#trustsProxy && c.req.header("x-forwarded-for")?.split(",").at(-1)?.trim();
    if (forwarded && isIP(forwarded)) return forwarded;
    return (c.env as HttpBindings | undefined)?.incoming?.socket.remoteAddress ?? "";
  }

  originOf(c: Context): string {
    return (this.publicUrl ?? new URL(c.req.url)).origin;
  }

  /** The path and query of `next` if it lies on this site, else the first page. */
  returnPath(next: string | undefined): string {
    const [base, first] = ["http://site.invalid", `${this.basePath}/`];
    if (!next?.startsWith("/") || !URL.canParse(next, base)) return first;
    const { origin, pathname, search, hash } = new URL(next, base);
    const path = pathname + search + hash;
    const isInside = origin === base && path.startsWith(first) && !path.startsWith("//");
    return isInside && !path.startsWith(`${first}auth/`) && path.length <= MAX_RETURN_PATH_LENGTH ? path : first;
  }

  cookie(c: Context, purpose: string): string | undefined {
    return getCookie(c, this.#cookieName(c, purpose));
  }

  setCookie(c: Context, purpose: string, value: string, maxAge: number): void {
    setCookie(c, this.#cookieName(c, purpose), value, { ...this.#cookieOptions, maxAge });
  }

  deleteCookie(c: Context, purpose: string): void {
    deleteCookie(c, this.#cookieName(c, purpose), this.#cookieOptions);
  }

  get #cookieOptions() {
    const secure = this.publicUrl?.protocol === "https:";
    // Lax, since links from other sites and the way back from the provider must carry it.
    return { path: this.basePath || "/", httpOnly: true, sameSite: "Lax", secure } as const;
  }

  /** Browsers keep one set of cookies for all ports of a host, so the name tells servers apart. */
  #cookieName(c: Context, purpose: string): string {
    const server = createHash("sha256")
      .update(this.originOf(c) + this.basePath)
      .digest("hex")
      .slice(0, 8);
    const prefix = this.#cookieOptions.secure ? (this.basePath ? "__Secure-" : "__Host-") : "";
    return `${prefix}dowse-${server}-${purpose}`;
  }
}
