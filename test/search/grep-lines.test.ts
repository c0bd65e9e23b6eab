import { afterAll, expect, test } from "vitest";
import { Pool } from "../../src/pool/pool.ts";
import { flatten } from "../../src/search/grep/flatten.ts";
import { grepLines } from "../../src/search/grep/grep-lines.ts";
import { tempTree } from "../support/files.ts";

const pool = new Pool();
afterAll(() => pool.close());

const FILES = {
  ".hidden": "hit\n",
  "a.go": "\ufeffhit é\r\nmiss\r\nHit hits",
  "b/c.txt": "miss\nhit(\n",
  "b/data.bin": "hit\n\0",
};

async function linesOf(files) {
  const lines = [];
  for await (const file of files) lines.push(...file.lines.map(({ line, text }) => `${file.path}:${line}:${text}`));
  return lines;
}

test.each([
  ["hit", {}, ["a.go:1:hit é", "a.go:3:Hit hits", "b/c.txt:2:hit("]],
  ["hit", { word: true, types: ["go"] }, ["a.go:1:hit é"]],
  ["HIT H", { ignoreCase: true }, ["a.go:3:Hit hits"]],
  ["Hit", { smartCase: true }, ["a.go:3:Hit hits"]],
  ["hit(", { fixedStrings: true }, ["b/c.txt:2:hit("]],
  ["hit", { hidden: true, globs: ["!*.go"] }, [".hidden:1:hit", "b/c.txt:2:hit("]],
  ["absent", {}, []],
])("%s with %j", async (pattern, options, expected) => {
  expect(await linesOf(grepLines(pattern, options, tempTree(FILES), undefined, pool))).toEqual(expected);
});

test("a large file is searched to its end", async () => {
  const dir = tempTree({ big: `${"some filler text\n".repeat(400_000)}hit\n`, small: "hit\n" });
  expect(await linesOf(grepLines("hit", {}, dir, undefined, pool))).toEqual(["big:400001:hit", "small:1:hit"]);
});

test("a bad regex and an aborted signal reject", async () => {
  const dir = tempTree(FILES);
  await expect(linesOf(grepLines("(", {}, dir, undefined, pool))).rejects.toMatchObject({ code: "bad-regex" });
  await expect(linesOf(grepLines("x", { signal: AbortSignal.abort() }, dir, undefined, pool))).rejects.toThrow(
    "aborted",
  );
});

test("flatten keeps the order for callers that do not wait, and closes its source", async () => {
  let isClosed = false;
  async function* batches() {
    try {
      yield* [[1], [], [2, 3], [4]];
    } finally {
      isClosed = true;
    }
  }
  const items = flatten(batches());
  const results = await Promise.all([items.next(), items.next(), items.next()]);
  expect(results.map(({ value }) => value)).toEqual([1, 2, 3]);
  await items.return();
  expect(isClosed).toBe(true);
});
