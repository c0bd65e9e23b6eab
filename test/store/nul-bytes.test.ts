import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { repository } from "../sources/support.ts";
import { grepped, manyLines, openDowse, pathsOf } from "../support/product.ts";

const noise = createHash("shake256", { outputLength: 20_000 }).update("noise").digest();
const lines = "filler\n".repeat(10_000);
const source = "function lateWord() {}\nlateWord(1);\n";
const TEXTS = {
  "crash.log": `${lines}\0\0\0lateWord\n`,
  dump: Buffer.concat([Buffer.from(`${lines}\0`), noise, Buffer.from(" lateWord\n")]),
  "huge.log": `${lines}\0\n${manyLines(80_000)}lateWord\n`,
  "little.js": Buffer.from(`// größe\n${source}`, "utf16le"),
  big: Buffer.from(source, "utf16le").swap16(),
  "install.sh": Buffer.concat([Buffer.from("#!/bin/sh\necho lateWord\n\0"), noise]),
  NOTES: "some notes\n\0lateWord\n",
  "mixed.txt": Buffer.concat([Buffer.from("first\n"), Buffer.from("lateWord\r\n", "utf16le")]),
  "rotated.log": `${"\0".repeat(100_000)}lateWord\n`,
  script: `split("\0")\n${lines}lateWord\n`,
  "string.js": `const nul = "\0";\n${source}`,
  "wide.txt": [..."lateWord\n"].join("\0\0\0"),
};
const binary = Buffer.concat([Buffer.from("%PDF-1.4\nlateWord\n\0"), noise]);
const catalog = Buffer.from(`\xde\x12\x04\x95\0\0\0\0${source.repeat(100)}`, "latin1");
const FILES = {
  ...TEXTS,
  "de.mo": catalog,
  "paper.pdf": binary,
  "video.ts": Buffer.concat([Buffer.from("G@\0 lateWord "), noise]),
  "tiny.bin": "\0lateWord",
};
const ALL = Object.keys(TEXTS).sort();

test.each(["a tree", "a clone"])("text is found past a NUL in %s, and binary files are no omission", async (kind) => {
  const [dir, dowse] = [repository(FILES), await openDowse()];
  const where = kind === "a tree" ? { dir } : { all: true };
  if (where.all) await dowse.addRepository(`file://${dir}`, { name: "a/b" });
  const page = await dowse.search("lateWord", where);
  expect([pathsOf(page), page.omissions]).toEqual([ALL, []]);
  expect(page.hits.find(({ path }) => path === "crash.log").snippets[0].line).toBe(10_001);
  expect(pathsOf(await dowse.search("größe", where))).toEqual(["little.js"]);
  expect(pathsOf(await dowse.def("lateWord", where))).toEqual(["little.js", "string.js"]);
  expect(pathsOf(await dowse.match("lateWord($A)", where))).toEqual(["little.js", "string.js"]);
});

test("grep stops at a NUL with an index as without", async () => {
  const [dir, dowse] = [repository({ ...FILES, "first.log": `lateWord\n${lines}\0lateWord\n` }), await openDowse()];
  expect(await grepped(dowse, "lateWord", { dir })).toEqual(["first.log:1:lateWord"]);
  await dowse.index(dir, { definitions: false });
  expect(await grepped(dowse, "lateWord", { dir })).toEqual(["first.log:1:lateWord"]);
});

test("a rewrite leaves such files alone, and names those that match", async () => {
  const [dir, dowse] = [repository({ ...FILES, "other.log": `${lines}\0` }), await openDowse()];
  const leftBy = async (change) => {
    const { edits, omissions } = await dowse.rewrite(change, { dir, write: true });
    expect(edits).toBe(0);
    return omissions.map(({ path }) => path).sort();
  };
  expect(await leftBy({ mode: "word", pattern: "lateWord", replacement: "x" })).toEqual(ALL);
  expect(await leftBy({ pattern: "lateWord($A)", replacement: "x($A)" })).toEqual(["little.js", "string.js"]);
  for (const path of ALL) expect(readFileSync(join(dir, path)).equals(Buffer.from(TEXTS[path]))).toBe(true);
});
