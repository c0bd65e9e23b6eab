import { mkdirSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { schemas } from "../../../src/ops/schemas.ts";
import { operations } from "../../../src/ops/table.ts";
import { git, tempTree, writeFiles } from "../../support/files.ts";
import { manyLines, openDowse } from "../../support/product.ts";
import { TOKEN } from "../../support/server.ts";
import { as, commandIn, serving } from "./support.ts";

const MARKUP = "<img src=x onerror=alert(1)>";
const SOURCES = {
  "src/config.ts": "export function parseConfig(text) {\n  return load(text);\n}\n",
  "src/main.ts": 'import { parseConfig } from "./config.ts";\nparseConfig("a");\n',
  "a b+#%.ts": "\ufeff😀é target()\r\nlast",
  "page.html": `<!doctype html>${MARKUP}\n`,
  "logo.bin": "\0\0\0",
};

function checkout(files) {
  const dir = join(tempTree({ "outside.txt": "secretword outside\n" }), "app");
  writeFiles(dir, files);
  git(dir, "init", "-q");
  git(dir, "add", "-A");
  git(dir, "commit", "-qm", "First words");
  return dir;
}

test("one directory is answered as by the library, and its files are read from stored text", async () => {
  const dir = checkout({ ...SOURCES, "big.c": manyLines(40_000) });
  const dowse = await openDowse();
  await dowse.index(dir);
  const { json, get, send } = await serving([dir], { home: dowse.home });
  const asked = { search: "parseConfgi", files: "main", def: "parseConfig", refs: "parseConfig", match: "load($A)" };
  for (const [route, q] of Object.entries(asked)) {
    const page = await json(route, { q, limit: 1 });
    expect(page.hits).toHaveLength(1);
    expect(operations[route].answer(schemas).parse(page)).toEqual(await dowse[route](q, { dir, limit: 1 }));
  }
  expect((await json("suggest", { q: "parseC" })).suggestions).toEqual(await dowse.suggest("parseC", { dir }));
  expect((await json("search", { q: "load path:nowhere" })).notices).toEqual([expect.stringContaining("no file")]);

  const at = (path) => ({ repo: "app", path });
  const [{ snippets }] = (await json("search", { q: "target" })).hits;
  expect(snippets[0].text.slice(...snippets[0].highlights[0])).toBe("target");
  expect(await json("file", at("a b+#%.ts"))).toMatchObject({ lines: ["😀é target()", "last"], lineCount: 2 });
  expect((await get("raw", at("a b+#%.ts"))).text).toBe("😀é target()\r\nlast");
  expect((await json("file", at("src/config.ts"))).outline).toMatchObject([{ name: "parseConfig" }]);
  expect(await json("file", at("logo.bin"))).toMatchObject({ kind: "binary", lines: [] });
  expect((await json("lines", { ...at("src/config.ts"), from: 3, to: 9 })).lines).toEqual(["}"]);
  expect((await json("lines", { ...at("src/config.ts"), from: 9 })).lines).toEqual([]);
  expect((await json("tree", { repo: "app" })).entries.map(({ name }) => name)).toEqual([
    ...["src", "a b+#%.ts", "big.c", "logo.bin", "page.html"],
  ]);

  const head = await json("file", at("big.c"));
  const rest = await json("lines", { ...at("big.c"), from: head.lines.length + 1 });
  expect(rest.lines).not.toEqual([]);
  expect(`${[...head.lines, ...rest.lines].join("\n")}\n`).toBe(manyLines(40_000));
  const packed = await get("raw", at("big.c"), { headers: { ...as(TOKEN).headers, "accept-encoding": "gzip" } });
  expect(gunzipSync(packed.bytes).toString()).toBe(manyLines(40_000));

  const { headers, text } = await get("raw", at("page.html"));
  expect(text).toContain(MARKUP);
  expect(headers).toMatchObject({ "content-type": "text/plain; charset=utf-8", "x-content-type-options": "nosniff" });
  expect(headers["content-security-policy"]).toContain("sandbox");
  expect((await get("file", at(MARKUP))).headers["content-type"]).toBe("application/json");

  writeFiles(dir, { "src/main.ts": `// new\n${SOURCES["src/main.ts"]}`, "new.txt": "one\ntwo\n" });
  const commit = { summary: "First words", author: "test", email: "test@example.com" };
  expect((await json("blame", at("src/main.ts"))).ranges).toMatchObject([
    { from: 1, to: 1, commit: null },
    { from: 2, to: 3, commit },
  ]);
  expect((await json("blame", at("a b+#%.ts"))).ranges).toMatchObject([{ from: 1, to: 2, commit }]);
  expect((await json("blame", at("new.txt"))).ranges).toEqual([{ from: 1, to: 2, commit: null }]);

  const { examples } = await json("examples");
  expect(examples.map(({ query }) => query)).toEqual(expect.arrayContaining(["parse config", "parseConfgi"]));
  expect((await send("/healthz", as())).json).toEqual({ status: "ok" });
});

test("git tells where a directory's files come from, as it is now", async () => {
  const dir = checkout({ "pub/old.txt": "a\n", "pub/*.txt": "b\n", "pub/edited.txt": "c\n" });
  git(dir, "checkout", "-qB", "trunk");
  git(dir, "remote", "add", "origin", "https://user:dummy-token@github.com/acme/app.git");
  const plain = tempTree({ "a.txt": "a\n" });
  const { json } = await serving([join(dir, "pub"), plain]);
  writeFiles(dir, { "pub/*.txt": "changed\n" });
  git(dir, "commit", "-qam", "Second words", "--author=Other <other@example.com>");
  writeFiles(dir, { "pub/edited.txt": "changed\n", "pub/new.txt": "d\n" });
  const reply = await json("origins", { repo: "pub", path: ["old.txt", "*.txt", "edited.txt", "new.txt"] });
  const [old, starred, ...others] = operations.origins.answer(schemas).parse(reply).origins;
  expect(starred).toMatchObject({ branches: ["trunk"], lastCommit: { id: old.commit, author: "Other" } });
  expect(old).toMatchObject({
    url: `https://github.com/acme/app/blob/${old.commit}/pub/old.txt`,
    lastCommit: { author: "test" },
  });
  expect(others).toEqual(["edited.txt", "new.txt"].map((path) => ({ path, branches: ["trunk"] })));
  expect(await json("origins", { repo: basename(plain), path: "a.txt" })).toEqual({ origins: [{ path: "a.txt" }] });
});

test("nothing outside the offered files can be reached", async () => {
  const dir = checkout({ "pub/a.txt": "word\n", "private/b.txt": "secretword\n", ".gitignore": ".env\n" });
  writeFiles(dir, { "pub/.env": "secretword\n" });
  symlinkSync(join(dir, "../outside.txt"), join(dir, "pub/link.txt"));
  const { home } = await openDowse();
  const other = tempTree({ "c.txt": "secretword\n" });
  expect(commandIn(home)(other, "search", "secretword").status).toBe(0);
  expect(commandIn(home)(other, "serve")).toMatchObject({ status: 2, stderr: expect.stringContaining("nothing to") });

  const { get, send, json, url, log } = await serving([join(dir, "pub"), "--log-requests"], { home });
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:/);
  const outside = ["../outside.txt", "../../outside.txt", "%2e%2e%2foutside.txt", join(dir, "../outside.txt")];
  const paths = [
    ...outside,
    "../private/b.txt",
    "private/b.txt",
    "link.txt",
    ".env",
    "../.git/config",
    "a.txt\0",
    "..",
  ];
  for (const route of ["file", "lines", "raw", "blame", "origins", "tree"]) {
    for (const path of paths) expect((await get(route, { repo: "app", path })).status, `${route} ${path}`).toBe(404);
    expect((await get(route, { repo: basename(other), path: "c.txt" })).status).toBe(404);
  }
  for (const path of ["/../outside.txt", "/%2e%2e/outside.txt", "/assets/../../../package.json", "/..%2fdowse.cjs"])
    expect((await send(path)).text).not.toMatch(/secretword|"devDependencies"|use strict/);
  const widening = { q: "secretword", dir: other, all: true, hidden: true };
  expect((await json("search", widening)).hits).toEqual([]);
  for (const glob of [".env", "*", "../**"]) expect((await json("grep", { ...widening, glob })).files).toEqual([]);
  expect((await get("grep", { q: "secretword", below: "app/../private" })).status).toBe(404);
  expect((await json("grep", { q: "word" })).files).toMatchObject([{ repo: "app", path: "a.txt" }]);

  const foreign = (header) => get("search", { q: "word" }, { headers: { ...as(TOKEN).headers, ...header } });
  expect((await foreign({ host: "other.example" })).status).toBe(403);
  expect((await foreign({ origin: "https://other.example" })).status).toBe(403);
  await send(`/\u009b?token=${TOKEN}`);
  await get("me");
  await expect.poll(log).toContain("/api/v1/me");
  expect(log()).not.toMatch(new RegExp(`${TOKEN}|secretword|[^\\n\\P{Cc}]`, "u"));
});

test("a directory that has gone is named in the log only, and each interface fails in its own form", async () => {
  const dir = tempTree({ "a.txt": "word\n" });
  const { get, send, log } = await serving([dir]);
  rmSync(dir, { recursive: true });
  const message = "the server failed to answer; its log tells the administrator why";
  expect(await get("search", { q: "word" })).toMatchObject({
    status: 500,
    json: { error: { code: "storage", message } },
  });
  const accept = "application/json, text/event-stream";
  const headers = { ...as(TOKEN).headers, accept, "content-type": "application/json" };
  const post = (path, body) => send(path, { method: "POST", headers, body: JSON.stringify(body) });
  expect(await post("/api/search", { Q: "word" })).toMatchObject({ status: 500, json: { Error: message } });
  const params = { name: "search", arguments: { query: "word" } };
  expect((await post("/mcp", { jsonrpc: "2.0", id: 1, method: "tools/call", params })).text).toContain(message);
  await expect.poll(log).toContain("cannot open the directory");
});

test("several directories answer as the same named repositories do, and each write is seen at once", async () => {
  const root = tempTree();
  const dirs = ["one/app", "two/app"].map((name) => join(root, name));
  writeFiles(dirs[0], SOURCES);
  writeFiles(dirs[1], { "parse_config.py": "def parse_config():\n    load(1)\n", "z/x.md": "parseConfig, parsed\n" });
  const dowse = await openDowse();
  for (const dir of dirs) await dowse.addRepository(dir);
  const { json, paths } = await serving(dirs.toReversed());
  const asked = [
    ...["parse config", "parseConfgi", "arse", "/lo+ad/", "load -return", "sym:parse_config", "repo:two parse"],
    ...["load type:repo", "parseConfig in:code", "app"],
  ].map((q) => ["search", q]);
  for (const [route, q] of [...asked, ["files", "config"], ["def", "parse_config"], ["refs", "load"]]) {
    await json("def", { q: "parseConfig" });
    const { notices, ...page } = await json(route, { q });
    expect(page, q).toEqual(await dowse[route](q, { all: true, limit: 20 }));
  }
  for (const q of ["pars", "parsCon", "repo:"])
    expect((await json("suggest", { q })).suggestions).toEqual(await dowse.suggest(q, { all: true }));

  for (let round = 0; round < 20; round++) {
    const [name, dir] = [round % 2 ? "two" : "one", dirs[round % 2]];
    mkdirSync(join(dir, `d${round}`));
    writeFileSync(join(root, "draft"), `fresh_${round}_word\n`);
    renameSync(join(root, "draft"), join(dir, `d${round}/f.txt`));
    const seen = await Promise.all([1, 2, 3].map(() => paths(`fresh_${round}_word`)));
    expect(seen).toEqual(Array(3).fill([`${name}/app/d${round}/f.txt`]));
  }
});

test("HEAD names a directory's files, and a range of lines cannot run backwards", async () => {
  const { get, json } = await serving([tempTree({ "a.go": "package a\n\nfunc Needle() {}\n" })]);
  const { hits } = await json("search", { q: "Needle branch:HEAD" });
  expect(hits).toHaveLength(1);
  expect((await json("search", { q: "Needle branch:main" })).hits).toEqual([]);
  expect((await json("def", { q: "Needle", branch: "HEAD" })).hits).toHaveLength(1);
  const address = { repo: hits[0].repo, path: "a.go" };
  expect((await json("lines", { ...address, ref: "HEAD", from: 3, to: 3 })).lines).toEqual(["func Needle() {}"]);
  expect(await get("lines", { ...address, from: 9, to: 2 })).toMatchObject({ status: 400 });
});
