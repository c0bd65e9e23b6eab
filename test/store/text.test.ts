import { createHash } from "node:crypto";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { FileKind } from "../../src/model/store.ts";
import { writeSegments } from "../../src/store/build/segment-series.ts";
import { DiskDirectory, MemoryFile } from "../../src/store/files/directory.ts";
import { hashOf } from "../../src/store/segment/hashes.ts";
import { Segment } from "../../src/store/segment/segment.ts";
import { git, tempTree, writeFiles } from "../support/files.ts";
import { manyLines } from "../support/product.ts";
import { embeddedOnly } from "../support/store.ts";
import { everything, listingOf, openIndex, openStore, placesOf, storedTexts } from "./support.ts";

const noise = (size) =>
  Buffer.from(
    createHash("shake256", { outputLength: size })
      .digest()
      .map((byte) => byte || 1),
  ).toString("latin1");
const asBytes = (texts) =>
  Object.fromEntries(Object.entries(texts).map(([path, text]) => [path, Buffer.from(text, "latin1")]));
const literal = (text) => ({
  kind: "fragment",
  chars: [...Buffer.from(text)].map((char) => [char, char]),
  startsWord: true,
  endsWord: true,
});

test("text comes back as it was, whatever its size, lines and bytes", async () => {
  const texts = {
    "no-end": "one\ntwo",
    newline: "\n",
    blank: "\n".repeat(10_000),
    runs: [1, 2, 3, 7, 15, 16, 17].map((period) => noise(period).replaceAll("\n", "x").repeat(700)).join("\n"),
    noise: noise(300_000),
    "one-line": "a=1;".repeat(1_500_000),
    parts: manyLines(150_000),
    ...Object.fromEntries(
      Array.from({ length: 40 }, (_, size) => [`small/${size}`, "ab".repeat(40).slice(0, size + 1)]),
    ),
  };
  const root = tempTree(asBytes(texts));
  const stored = await storedTexts(await (await openStore(root)).update());
  expect(Object.keys(stored).sort()).toEqual(Object.keys(texts).sort());
  for (const path of Object.keys(texts)) expect(stored[path] === texts[path], path).toBe(true);
});

test("lines and offsets count on through the parts of a large file, also after it is appended to", async () => {
  const text = manyLines(200_000);
  const root = tempTree({ big: text });
  const store = await openStore(root);
  const [first] = (await store.update()).segments ?? [];
  writeFiles(root, { big: `${text}appended 199999\n` });
  const snapshot = await store.update();
  // The embedded index shows that only the last part was stored again.
  expect(snapshot.segments?.[0]).toBe(first);
  const lines = await snapshot.candidates(literal("199999"), everything(snapshot));
  expect(placesOf(snapshot, lines)).toEqual(["big:199999", "big:200001"]);
  const offsets = [];
  for await (const passages of snapshot.read(lines)) offsets.push(...passages.offsets);
  expect(offsets).toEqual([text.lastIndexOf("\n", text.indexOf("line 199999")) + 1, text.length]);
});

test("a file is stored as its text", async () => {
  const utf16 = Buffer.from("\ufeffé😀\r\n".padEnd(3_000_000, "😀\n"), "utf16le");
  const filler = "filler\n".repeat(10_000);
  const root = tempTree({ binary: "\x01text\n\0", bom: "\ufeffone\n", empty: "", late: `${filler}cut\0off\n`, utf16 });
  const snapshot = await (await openStore(root)).update();
  const { binary, text, partlyBinary } = FileKind;
  expect([...snapshot.rows.kinds]).toEqual([binary, text, text, partlyBinary, text]);
  const { utf16: decoded, ...others } = await storedTexts(snapshot);
  expect(others).toEqual({ bom: "one\n", late: `${filler}cut\x1aoff\n` });
  expect(decoded === Buffer.from(utf16.toString("utf16le").slice(1)).toString("latin1")).toBe(true);
});

embeddedOnly()("a builder starts another segment when its memory is full", async () => {
  const directory = new DiskDirectory(tempTree());
  const names = await writeSegments(directory, 4 << 20, (contents) => {
    for (const tag of "abcdef") contents.add(hashOf(Buffer.from(tag)), Buffer.from(manyLines(10_000, tag)));
  });
  expect(names.length).toBeGreaterThan(1);
  expect(names.reduce((sum, name) => sum + new Segment(name, directory.open(name)).facts.contents, 0)).toBe(6);
});

embeddedOnly()("many small commits leave few segments, and deleted text leaves the disk", async () => {
  const root = tempTree();
  const directory = new DiskDirectory(tempTree());
  const index = openIndex(root, directory);
  const segments = () => readdirSync(directory.path).filter((name) => name.endsWith(".segment"));
  for (let n = 0; n < 40; n++) {
    writeFiles(root, { [`f${n}`]: manyLines(2000, `t${n}`) });
    await index.update(await listingOf(root));
    await index.commit();
    expect(segments().length).toBeLessThanOrEqual(4);
  }
  for (let n = 1; n < 40; n++) rmSync(join(root, `f${n}`));
  await index.update(await listingOf(root));
  await index.commit();
  expect(index.snapshot.segments.map(({ facts }) => facts.contents)).toEqual([1]);
  expect(segments()).toHaveLength(1);
  expect(await storedTexts(index.snapshot)).toEqual({ f0: manyLines(2000, "t0") });
});

embeddedOnly()("a content has the name that git gives it", () => {
  const root = tempTree({ file: "text\n" });
  expect(hashOf(Buffer.from("text\n")).toString("hex")).toBe(git(root, "hash-object", "file").trim());
});

embeddedOnly()("a vocabulary block is laid out as the format says", async () => {
  const file = new MemoryFile();
  const text = Buffer.from("\nGeta\n\nget\n\nGeta\n");
  await writeSegments({ create: () => file }, 1 << 30, (contents) => contents.add(hashOf(text), text));
  const segment = new Segment("example", file.open("example"));
  const expected = [0, 0, 0, 0, 11, 0, 0, 3, ...Buffer.from("get"), 0, 4, ...Buffer.from("Geta"), 6, 0, 3, 1, 4];
  const blocks = [];
  segment.vocabularyBlocks.visit(Uint32Array.of(0), (block) => blocks.push([...block]));
  expect(blocks).toEqual([expected]);
});
