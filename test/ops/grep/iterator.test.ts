import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { flatten } from "../../../src/ops/grep/iterator.ts";
import { tempTree } from "../../support/files.ts";
import { openEngine } from "../../support/grep.ts";

const dowse = await openEngine();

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
  const dir = tempTree(FILES);
  expect(await linesOf(dowse.grep(pattern, { ...options, dir }))).toEqual(expected);
  await dowse.index(dir);
  expect(await linesOf(dowse.grep(pattern, { ...options, dir }))).toEqual(expected);
});

test("a large file is searched to its end", async () => {
  const dir = tempTree({ big: `${"some filler text\n".repeat(400_000)}hit\n`, small: "hit\n" });
  expect(await linesOf(dowse.grep("hit", { dir }))).toEqual(["big:400001:hit", "small:1:hit"]);
});

test("a file comes once and in order, whether its lines span batches or come from disk", async () => {
  const big = "a line with a hit in it, and some more text\n".repeat(40_000);
  const dir = tempTree({
    "a/.x": "hit",
    "a/big": big,
    "b/.x": "hit",
    "b/y": "hit",
    "c/.x": "hit",
    "c/big": `\n${big}`,
    "d/.x": "hit",
  });
  await dowse.index(dir);
  const counts = [];
  for await (const { path, lines } of dowse.grep("hit", { dir, hidden: true })) counts.push(`${path} ${lines.length}`);
  expect(counts).toEqual(["a/.x 1", "a/big 40000", "b/.x 1", "b/y 1", "c/.x 1", "c/big 40000", "d/.x 1"]);
});

test("a bad regex and an aborted signal reject", async () => {
  const dir = tempTree(FILES);
  await expect(linesOf(dowse.grep("(", { dir }))).rejects.toMatchObject({ code: "bad-regex" });
  await expect(linesOf(dowse.grep("x", { dir, signal: AbortSignal.abort() }))).rejects.toThrow("aborted");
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

test("where narrows a grep, with an index and without", async () => {
  const dir = tempTree({ "a.go": "needle\n", "a_test.go": "needle\n", "sub/b.py": "needle\n" });

  const found = async (where, below = "") => linesOf(dowse.grep("needle", { dir: `${dir}/${below}`, where }));
  for (const isIndexed of [false, true]) {
    if (isIndexed) await dowse.index(dir);
    expect(await found("lang:go -is:test")).toEqual(["a.go:1:needle"]);
    expect(await found("lang:python", "sub")).toEqual(["b.py:1:needle"]);
    await expect(found("needle")).rejects.toThrow("not a filter on files");
  }
});

test("with where, what could not be listed is an omission", async () => {
  const dir = tempTree({ "a.go": "needle\n" });
  execFileSync("git", ["init", "-q", dir]);
  writeFileSync(`${dir}/.git/index`, "not an index");
  const omitted = [];
  const onOmission = ({ path }) => omitted.push(path);
  expect(await linesOf(dowse.grep("needle", { dir, where: "lang:go", onOmission }))).toEqual(["a.go:1:needle"]);
  expect(omitted).toEqual([".git"]);
});
