import { brotliDecompressSync } from "node:zlib";
import { expect, test } from "vitest";
import { tempTree } from "../../support/files.ts";
import { TOKEN } from "../../support/server.ts";
import { as, serving } from "./support.ts";

test("every page route is the application under its base path, and its files are cached and compressed", async () => {
  const { send } = await serving([tempTree({ "a.txt": "word\n" }), "--public-url", "http://localhost/code"]);
  const sendWith = (path, headers) => send(path, { headers: { ...as(TOKEN).headers, ...headers } });
  const page = await send("/code/");
  expect(page.text).toContain('<base href="/code/">');
  expect(page.headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self';/);
  expect(page.headers["cache-control"]).toContain("no-cache");
  expect((await send("/code/any/%3Cimg%20src=x%3E.js?q=<img>")).text).toBe(page.text);
  expect((await sendWith("/code/", { "if-none-match": page.headers.etag })).status).toBe(304);

  const script = `/code/${/assets\/[\w-]+\.js/.exec(page.text)[0]}`;
  const plain = await sendWith(script, { "accept-encoding": "br;q=0" });
  expect(plain.headers).toMatchObject({
    "content-type": expect.stringContaining("javascript"),
    "cache-control": expect.stringContaining("immutable"),
  });
  const packed = await sendWith(script, { "accept-encoding": "gzip, br" });
  expect(brotliDecompressSync(packed.bytes).equals(plain.bytes)).toBe(true);

  const statuses = { "/code": 302, "/code/assets/gone.js": 404, "/other/": 404, "/healthz": 200, "/code/healthz": 200 };
  for (const [path, status] of Object.entries(statuses)) expect((await send(path)).status, path).toBe(status);
  expect((await send(script, as())).status).toBe(401);
});
