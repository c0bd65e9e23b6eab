import { expect, test, vi } from "vitest";
import type { HealingSnapshot } from "../../src/corpus/lifecycle/healing-snapshot.ts";
import { LineContexts } from "../../src/ops/snippets.ts";
import { cacheBytesFor, RingCache } from "../../src/store/files/ring-cache.ts";
import { tempTree, writeFiles } from "../support/files.ts";
import { openDowse } from "../support/product.ts";

const segmentCount = (snapshot) =>
  (snapshot as HealingSnapshot).healing(async ({ placement }) => placement.segments.length);

test("edits and queries without a pause leave a bounded number of segments", async () => {
  const dir = tempTree({ "0.js": "" });
  const dowse = await openDowse();
  await dowse.index(dir);
  let most = 0;
  for (let edit = 0; edit < 400; edit++) {
    writeFiles(dir, { [`${edit % 200}.js`]: `function fresh${edit}() {}\n` });
    expect((await dowse.def(`fresh${edit}`, { dir, exact: true })).hits).toHaveLength(1);
    await dowse.cover(dir, {}, async (view) => {
      const outlines = await view?.outlines();
      most = Math.max(most, await segmentCount(view?.snapshot), await segmentCount(outlines?.snapshot));
    });
  }
  expect(most).toBeLessThan(100);
});

test("a cache uses no more of its memory than small indexes could fill", () => {
  const ring = new RingCache(cacheBytesFor("vocabulary"));
  const places = Array.from({ length: 50_000 }, () => ring.add(1000));
  const offsets = places.map((place) => ring.offsetOf(place)).filter((offset) => offset >= 0);
  expect(offsets.reduce((a, b) => Math.max(a, b))).toBeLessThan(8 << 20);
  expect(new Set(offsets).size).toBe(offsets.length);
  expect(offsets.length).toBeGreaterThan(4000);
});

test("the definitions around many lines are each looked at a few times", () => {
  let reads = 0;
  const counting = { get: (target, name) => ++reads && target[name] };
  const lines = Array.from({ length: 2000 }, (_, i) => i + 1);
  const spans = [...lines.map((line) => [1, line + 2000]), ...lines.map((line) => [line, line])];
  const definitions = spans.map(
    ([firstLine, lastLine]) => new Proxy({ line: firstLine, firstLine, lastLine }, counting),
  );
  const contexts = new LineContexts(definitions, [...lines, 3000]);
  const around = (line) => contexts.annotate({ line, column: 1, text: "", highlights: [] }, () => false).within;
  expect(lines.every((line) => around(line) === definitions[1999 + line])).toBe(true);
  expect(around(3000)?.lastLine).toBe(3000);
  expect(reads).toBeLessThan(100 * definitions.length);
});

test("the bytes decoded for the definitions of one long line grow as their number, and each has its place", async () => {
  const decodedFor = async (count) => {
    const text = 'function g(){h("é😀")}'.repeat(count);
    const dir = tempTree({ "a.js": text });
    const dowse = await openDowse({ watch: false });
    await dowse.index(dir);
    const drafts = new Map([["a.js", await dowse.draft("a.js", text)]]);
    const decode = vi.spyOn(Buffer.prototype, "toString");
    const { hits } = await dowse.def("g", { dir });
    const stored = await dowse.locateDefinitions({ text: "g" }, { dir });
    const drafted = await dowse.locateDefinitions({ text: "g" }, { dir, drafts });
    const decoded = decode.mock.results.reduce((sum, { value }) => sum + value.length, 0);
    decode.mockRestore();
    const each = (first, step) => Array.from({ length: count }, (_, i) => first + step * i);
    expect(hits[0].snippets.map(({ column }) => column)).toEqual(each(10, 25));
    expect(hits[0].snippets.every(({ text, highlights }) => text.slice(...highlights[0]) === "g")).toBe(true);
    for (const places of [stored, drafted]) expect(places.map(({ start }) => start)).toEqual(each(9, 22));
    return decoded;
  };
  expect(await decodedFor(2000)).toBeLessThan(6 * (await decodedFor(500)));
});

test("many names that match are each highlighted where they stand whole", async () => {
  const names = Array.from({ length: 40 }, (_, i) => `get${i}`);
  const dir = tempTree({ "a.js": names.map((name) => `function ${name}(x${name}, get1) {}\n`).join("") });
  const { hits } = await (await openDowse({ watch: false })).search("sym:get", { dir, snippets: 0 });
  const shown = hits[0].snippets.map(({ text, highlights }) => highlights.map((span) => text.slice(...span)));
  expect(shown).toEqual(names.map((name) => [name, "get1"]));
});
