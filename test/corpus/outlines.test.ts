import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { OutlineLookup } from "../../src/corpus/outlines.ts";
import { tempTree, writeFiles } from "../support/files.ts";
import { openDowse, pathsOf } from "../support/product.ts";

const functions = (count, tag) =>
  Array.from({ length: count }, (_, n) => `int ${tag}_${n}(void) { return ${n}; }\n`).join("");
const countsOf = async (dowse) => (await dowse.status())[0].trees[0].definitions;

function outlineFiles(home) {
  const directory = join(home, "outlines", readdirSync(join(home, "outlines"))[0]);
  return readdirSync(directory)
    .filter((name) => name !== "lock")
    .map((name) => join(directory, name));
}

test("text is searchable first, a query parses only what it needs, and an edit reparses one file", async () => {
  const dir = tempTree({
    "a.c": functions(10_000, "first"),
    "b.c": functions(9, "second"),
    "c.py": "def third(): pass\n",
    "d.txt": "text\n",
  });
  const dowse = await openDowse({ watch: false });
  await dowse.index(dir, { definitions: false });
  expect(await countsOf(dowse)).toMatchObject({ parsed: 0, pending: 3 });
  expect(pathsOf(await dowse.def("second_3", { dir }))).toEqual(["b.c"]);
  expect(await countsOf(dowse)).toMatchObject({ parsed: 1, pending: 2 });
  const reports = [];
  await dowse.index(dir, { onProgress: (progress) => reports.push(progress) });
  expect(reports.at(-1)).toMatchObject({ phase: "definitions", totalFiles: 2 });
  renameSync(join(dir, "a.c"), join(dir, "moved.c"));
  writeFiles(dir, { "b.c": functions(9, "edited") });
  await dowse.index(dir, { definitions: false });
  expect(await countsOf(dowse)).toMatchObject({ parsed: 2, pending: 1 });
  expect(pathsOf(await dowse.def("first_9999", { dir }))).toEqual(["moved.c"]);
  expect((await dowse.def("second_3", { dir })).hits).toEqual([]);
  expect((await dowse.refs("first_9000", { dir })).hits[0].snippets[0].defines).toMatchObject({ line: 9001 });
});

test("equal text in another language has an outline of its own", async () => {
  const text = "def shared\nend\n";
  const dir = tempTree({ "a.rb": text, "a.go": text, "b.rb": text });
  expect(pathsOf(await (await openDowse()).def("shared", { dir }))).toEqual(["a.rb", "b.rb"]);
});

test("once definitions are used, the rest are found in the background, also after an edit", async () => {
  const dir = tempTree({ "a.c": functions(10_000, "first"), "b.c": functions(9, "second") });
  const dowse = await openDowse();
  await dowse.def("second_3", { dir });
  const eventually = expect.poll(() => countsOf(dowse), { timeout: 60_000, interval: 200 });
  await eventually.toMatchObject({ parsed: 2, pending: 0 });
  writeFiles(dir, { "c.c": functions(9, "third") });
  await eventually.toMatchObject({ parsed: 3, pending: 0 });
});

test("a file that does not parse, or is too large to, stays searchable and is named", async () => {
  const dir = tempTree({
    "broken.py": "def sound(): pass\ndef (((\n",
    "huge.py": `def hidden(): pass\n${"x = 1\n".repeat(800_000)}`,
  });
  const dowse = await openDowse();
  await dowse.index(dir);
  const omissions = [{ path: "huge.py", reason: expect.stringMatching(/definitions are unknown: it has more than/) }];
  expect(await countsOf(dowse)).toEqual({ parsed: 2, pending: 0, withErrors: 1, omissions });
  expect(pathsOf(await dowse.search("hidden", { dir }))).toEqual(["huge.py"]);
  expect(pathsOf(await dowse.def("sound", { dir }))).toEqual(["broken.py"]);
  expect(await dowse.def("hidden", { dir })).toMatchObject({ hits: [], omissions });
});

test.each([
  ["manifest", 14],
  [".segment", 14],
  [".segment", -2],
])("damaged definitions are found again (%s, byte %i)", async (ending, at) => {
  const dir = tempTree({ "a.c": functions(9, "first") });
  const builder = await openDowse();
  await builder.index(dir);
  await builder.close();
  const file = outlineFiles(builder.home).find((path) => path.endsWith(ending));
  const bytes = readFileSync(file);
  writeFileSync(file, bytes.with(at, bytes.at(at) ^ 1));
  const dowse = await openDowse({ home: builder.home });
  const notices = [];
  expect(pathsOf(await dowse.def("first_3", { dir, onNotice: (notice) => notices.push(notice) }))).toEqual(["a.c"]);
  expect(notices).toEqual([expect.stringMatching(/^finding the definitions of .* again, because /)]);
  await dowse.index(dir);
  expect((await dowse.check())[0].damage).toBeUndefined();
  await dowse.remove(dir);
  expect(readdirSync(join(dowse.home, "outlines"))).toEqual([]);
});

test("a query keeps the definitions that it has found when their file is edited and indexed beside it", async () => {
  const dir = tempTree({ "a.py": "def alpha(): pass\n", "b.py": "def beta(): pass\n" });
  const dowse = await openDowse({ watch: false });
  await dowse.index(dir, { definitions: false });
  await dowse.cover(dir, {}, async (view) => {
    const lookup = new OutlineLookup(view, undefined);
    const words = await lookup.definedWords("alpha", 0, view.scope);
    writeFiles(dir, { "a.py": "def gamma(): pass\n" });
    await dowse.index(dir);
    words.push(...(await lookup.definedWords("beta", 0, view.scope)));
    expect((await lookup.definitionsOfWords(words)).map(({ definition }) => definition.name)).toEqual([
      "alpha",
      "beta",
    ]);
  });
});
