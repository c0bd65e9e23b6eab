// The browser application: the files of dist/web, read once and held in memory. No request names a file on disk.

import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { brotliCompress, constants, gzip } from "node:zlib";
import type { Context, Handler } from "hono";
import { getMimeType } from "hono/utils/mime";
import { assetPath } from "../../base/assets.ts";
import { DowseError } from "../../base/errors.ts";
import { withSlashes } from "../../base/platform.ts";
import { acceptsEncoding } from "./outbox.ts";

const PAGE = "index.html";
const POLICY = [
  "default-src 'none'",
  ...["script", "style", "font", "connect", "worker", "manifest"].map((kind) => `${kind}-src 'self'`),
  "img-src 'self' data:",
  "base-uri 'self'",
  "form-action 'self'",
  "frame-ancestors 'none'",
].join("; ");
/** The bundler's hash of a file's content, in its name. */
const HASHED = /-[A-Z0-9]{8}\.\w+$/;

const ENCODERS = {
  br: (bytes: Buffer) => promisify(brotliCompress)(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 6 } }),
  gzip: (bytes: Buffer) => promisify(gzip)(bytes),
};
type Encoding = keyof typeof ENCODERS;

/** Gives what sends one file. Each encoding is made when it is first asked for. */
function assetOf(name: string, bytes: Buffer<ArrayBuffer>): (c: Context) => Promise<Response> {
  const encoded: Partial<Record<Encoding, Promise<Buffer<ArrayBuffer>>>> = {};
  const headers = {
    "Content-Type": getMimeType(name) ?? "application/octet-stream",
    "Content-Security-Policy": POLICY,
    "Cache-Control": HASHED.test(name) ? "private, max-age=31536000, immutable" : "private, no-cache",
    ETag: `W/"${createHash("sha256").update(bytes).digest("base64url").slice(0, 22)}"`,
    Vary: "Accept-Encoding",
  };
  return async (c) => {
    if (c.req.header("If-None-Match")?.includes(headers.ETag)) return c.body(null, 304, headers);
    const encoding = (Object.keys(ENCODERS) as Encoding[]).find((name) => acceptsEncoding(c, name));
    if (!encoding) return c.body(bytes, 200, headers);
    encoded[encoding] ??= ENCODERS[encoding](bytes);
    return c.body(await encoded[encoding], 200, { ...headers, "Content-Encoding": encoding });
  };
}

/** Answers with a file of the application, and any other path with its page, which does its own routing. */
export function webApplication(basePath: string): Handler {
  const folder = assetPath("web");
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
  const assets = new Map<string, ReturnType<typeof assetOf>>();
  for (const name of names.filter((one) => statSync(join(folder, one)).isFile())) {
    const bytes = readFileSync(join(folder, name));
    const based = name === PAGE && bytes.toString().replace('<base href="/">', `<base href="${basePath}/">`);
    assets.set(withSlashes(name), assetOf(name, based ? Buffer.from(based) : bytes));
  }
  return (c) => {
    const name = c.req.path.slice(basePath.length + 1);
    // A script of an older version must fail to load, and not turn out to be the page.
    const asset = assets.get(name) ?? (name.startsWith("assets/") ? undefined : assets.get(PAGE));
    if (!asset) throw new DowseError("not-found", "the web application has no such file; reload the page");
    return asset(c);
  };
}
