import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { prepareSuggestions } from "../../../src/ops/suggest/suggest.ts";
import { tempTree } from "../../support/files.ts";
import { openDowse } from "../../support/product.ts";

async function opened() {
  const dir = tempTree({
    "src/config.ts": "export function parseConfig() {}\nexport class Parser {}\n// parsnips\n",
    "src/deep/main.ts": "parseConfig();\n",
    "src/parse utils.py": "def parse_header(): pass\n",
    "secret/keys.go": "package keys\nfunc parseSecret() {}\n",
  });
  const dowse = await openDowse();
  await dowse.index(dir);
  const texts = async (typed, options) => (await dowse.suggest(typed, { dir, ...options })).map(({ text }) => text);
  return { dir, dowse, texts };
}

test("defined names come first, the most used leading, then other words and paths", async () => {
  const { dir, dowse, texts } = await opened();
  expect(await texts("pars")).toEqual([
    "parseConfig",
    "Parser",
    "parseSecret",
    "parse_header",
    "parsnips",
    '"src/parse utils.py"',
  ]);
  expect(await dowse.suggest("lang:go -parse_c", { dir, limit: 1 })).toEqual([
    { kind: "name", text: "-parseConfig", edits: 0, files: 2, defines: "function" },
  ]);
  expect(await texts("src/de")).toContain("src/deep/main.ts");
  expect(await texts("parse ")).toEqual([]);
  await expect(texts("p", { limit: 0 })).rejects.toMatchObject({ code: "bad-argument" });
});

test("a prefix may have typos", async () => {
  const { dir, dowse, texts } = await opened();
  expect(await dowse.suggest("prasec", { dir })).toMatchObject([{ text: "parseConfig", edits: 1 }]);
  expect(await texts("praseCnofi")).toEqual(["parseConfig"]);
  expect(await texts("cnofig")).toEqual(["src/config.ts"]);
  expect(await texts("lang:pyht")).toEqual(["lang:python"]);
});

test("filters and their values are suggested as they can be typed", async () => {
  const { texts } = await opened();
  expect(await texts("la")).toEqual(["lang:"]);
  expect(await texts("language:")).toEqual(["language:typescript", "language:go", "language:python"]);
  expect(await texts("is:ge")).toEqual(["is:generated"]);
  expect(await texts("path:")).toEqual(["path:src/", "path:secret/"]);
  expect(await texts("f:src/d")).toContain("f:src/deep/");
  expect(await texts("filename:par")).toEqual(['filename:"parse utils.py"']);
  expect(await texts("sym:parsn")).not.toContain("sym:parsnips");
});

test("nothing is suggested from outside the directory, or from a deleted file", async () => {
  const { dir, texts } = await opened();
  expect(await texts("parseSe")).toContain("parseSecret");
  expect(await texts("parseSe", { dir: join(dir, "src") })).not.toContain("parseSecret");
  rmSync(join(dir, "secret"), { recursive: true });
  expect(await texts("parseSe")).not.toContain("parseSecret");
});

test("repositories are chosen with as many typos in a path's first word as its suggestions may have", () => {
  const { filter } = prepareSuggestions({ q: "wrokre/pool" });
  expect(filter()).toEqual({ kind: "word", key: "wrokre", edits: 2, isPrefix: true });
});
