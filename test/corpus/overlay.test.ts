import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { overlay } from "../../src/corpus/overlay.ts";
import { pathTableOf } from "../../src/ops/search/paths/path-table.ts";
import { SegmentWriter } from "../../src/store/build/segment-writer.ts";
import { git, tempTree, writeFiles } from "../support/files.ts";
import { openDowse } from "../support/product.ts";
import { bareEnv as env, makeRemote } from "../support/remotes.ts";

const go = (...lines) => ["package p", ...lines, ""].join("\n");
const saved = {
  "a.go": go("func Outside() { parseConfig() }"),
  "lib/b.go": go("func parseConfig() {}", "func pa() {}", "func pb() {}"),
  "lib/d.go": go("func Load() { parseConfig() } // parseConfig"),
  "lib/e.go": go("func Emptied() { parseConfig() }"),
  "lib/f.go": go("func parseFlags() { Load() }"),
  "z.go": go("func Last() { Load() }"),
};
/** They replace rows, and add some before, between and after the others of `lib`. */
const edits = {
  "lib/f.go": go('func parseFlags() { parseConfig("Load") }'),
  "lib/0.go": go("func parseFirst() { parseConfig() }"),
  "lib/b.go": go("", "", "func parseConfig(a int) {}"),
  "lib/c/new.py": "def parse_config(): Load()\n",
  "lib/c/same.py": "def parse_config(): Load()\n",
  "lib/e.go": "",
  "lib/notes.txt": "one\r\n\nparseConfig loads it",
};

const draftsOf = async (dowse, files, pathOf = (path) => path) =>
  new Map(
    await Promise.all(Object.entries(files).map(async ([path, text]) => [pathOf(path), await dowse.draft(path, text)])),
  );

const sorted = (places) => places.map((place) => JSON.stringify(place)).sort();

/** The answers to one question of each kind. `lib` is what the paths of that directory start with. */
async function answersOf(dowse, options, lib) {
  const answers = [];
  for (const query of [
    "parse config",
    "parseConfgi",
    "Load -in:string",
    "sym:parse",
    "path:c/ Load",
    "Emptied",
    "/pa\\b/",
  ])
    answers.push(await dowse.search(query, { ...options, explain: true }));
  return [
    ...answers,
    await dowse.search("parseConfig", { ...options, sort: "size" }),
    await dowse.files("", options),
    await dowse.def("parseConfig", options),
    await dowse.def("parseConfig lang:python", options),
    await dowse.refs("parseConfig", options),
    await dowse.refs("Load", { ...options, where: "-path:d.go" }),
    await dowse.match("parseConfig($$$)", { ...options, lang: "go" }),
    await dowse.suggest("p", { ...options, limit: 2 }),
    await dowse.outline(`${lib}b.go`, options),
    await dowse.read(`${lib}c/new.py`, options),
    await dowse.read(`${lib}notes.txt`, options),
    await dowse.search("loads", { ...options, context: 5 }),
    await dowse.symbols("p", options),
    await dowse.locateDefinitions({ text: "parseConfig" }, options),
    sorted(await dowse.locateUses("parseConfig", { ...options, withDefinitions: false })),
  ];
}

test.each(["", "lib/"])("every question about %j takes drafts as if they were saved", async (below) => {
  const dir = tempTree(saved);
  git(dir, "init", "-q");
  const dowse = await openDowse({ watch: false });
  const [options, lib] = [{ dir: join(dir, below) }, "lib/".slice(below.length)];
  const drafts = await draftsOf(dowse, edits, (path) => path.slice(below.length));
  const unsaved = await answersOf(dowse, { ...options, drafts }, lib);
  writeFiles(dir, edits);
  expect(unsaved).toEqual(await answersOf(dowse, options, lib));
});

test("so does every question about the named repositories", async () => {
  const [dirs, dowse] = [[tempTree(saved), tempTree(saved), tempTree(saved)], await openDowse({ watch: false })];
  for (const [i, dir] of dirs.entries()) await dowse.addRepository(dir, { env, name: `acme/r${i}` });
  const drafts = await draftsOf(dowse, edits, (path) => `acme/r1/${path}`);
  const unsaved = await answersOf(dowse, { all: true, drafts }, "acme/r1/lib/");
  writeFiles(dirs[1], edits);
  await dowse.syncRepositories({ env });
  expect(unsaved).toEqual(await answersOf(dowse, { all: true }, "acme/r1/lib/"));
});

test("a draft is on the default branch and has no commit, and may lie in no repository", async () => {
  const remote = makeRemote();
  remote.commit({ "a.go": go("func Old() {}"), "b.go": go("func Kept() {}") });
  remote.git("checkout", "-qb", "dev");
  remote.commit({ "a.go": go("func OnDev() {}") });
  const dowse = await openDowse();
  await dowse.addRepository(remote.url, { env, branches: ["*"] });
  const texts = ["0.go", "acme/api/a.go", "acme/api/a2.go", "untitled:1.go"].map((path) => [path, go("func New() {}")]);
  const options = { all: true, drafts: await draftsOf(dowse, Object.fromEntries(texts)) };
  const shown = async (query) =>
    (await dowse.search(query, options)).hits.map((hit) => [hit.repo, hit.path, hit.branches, !!hit.lastCommit]).sort();
  expect(await shown("package")).toEqual([
    ["", "0.go", undefined, false],
    ["", "untitled:1.go", undefined, false],
    ["acme/api", "a.go", ["main"], false],
    ["acme/api", "a2.go", ["main"], false],
    ["acme/api", "b.go", ["main", "dev"], true],
  ]);
  expect(await shown("OnDev branch:dev")).toEqual([["acme/api", "a.go", ["dev"], true]]);
});

test("a keystroke indexes one buffer, keeps the tables of paths, and stores nothing", async () => {
  const dir = tempTree(saved);
  const dowse = await openDowse({ watch: false });
  await dowse.index(dir);
  const drafts = await draftsOf(dowse, { ...edits, "untitled:Untitled-1": "Load" });
  const tableOf = () => dowse.cover(dir, {}, async (corpus) => pathTableOf(await overlay(corpus, drafts, dowse.pool)));
  await dowse.symbols("parse", { dir, drafts });
  await dowse.locateUses("parseConfig", { dir, drafts });
  const before = await tableOf();
  const add = vi.spyOn(SegmentWriter.prototype, "add");
  drafts.set("lib/0.go", await dowse.draft("lib/0.go", go("func neverSavedName() {}")));
  for (const typed of ["never", "neverSaved"]) expect(await dowse.symbols(typed, { dir, drafts })).toHaveLength(1);
  // Its outline, and its text only once that is searched.
  expect(add).toHaveBeenCalledTimes(1);
  expect(await dowse.locateUses("neverSavedName", { dir, drafts })).toHaveLength(1);
  expect(add).toHaveBeenCalledTimes(2);
  add.mockRestore();
  expect(await tableOf()).toBe(before);
  expect((await dowse.search("neverSavedName", { dir })).hits).toEqual([]);
  await dowse.close();
  const files = readdirSync(dowse.home, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  for (const { parentPath, name } of files)
    expect(readFileSync(join(parentPath, name), "latin1")).not.toMatch(/neverSaved/i);
});
