import { utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { defCommand, searchCommand } from "../../../src/front/cli/search/commands.ts";
import { locateFile } from "../../../src/ops/browse/files.ts";
import { prepareFiles, prepareSearch } from "../../../src/ops/search/search.ts";
import { prepareSuggestions } from "../../../src/ops/suggest/suggest.ts";
import { findDefinitions } from "../../../src/ops/symbols/def-refs.ts";
import { tempTree } from "../../support/files.ts";
import { testIo } from "../../support/io.ts";
import { editList, openDowse } from "../../support/product.ts";
import { bareEnv as env, makeRemote } from "../../support/remotes.ts";

const search = async (corpus, query, options) => prepareSearch({ ...options, q: query }).run(corpus);
const findFiles = async (corpus, query) => prepareFiles({ q: query }).run(corpus);
const suggest = (corpus, typed) => prepareSuggestions({ q: typed }).run(corpus, {});

const PARSE = "package p\nfunc parseConfig() {}\n";
const all = { all: true };
const namesOf = ({ hits }) => hits.map(({ repo, path, branches }) => `${repo} ${path} ${branches ?? ""}`.trim());

/** `acme/api` has a branch `dev`, and `tests/web` is a plain directory. */
async function company() {
  const api = makeRemote();
  api.commit({ "src/parse.go": PARSE, "src/use.go": "package p\nvar x = parseConfig()\n" }, "--date=2020-01-01T00:00Z");
  const tip = api.commit({ "notes.txt": `parseConfig${" and so on".repeat(9)}\n` }, "--date=2021-01-01T00:00Z");
  api.git("checkout", "-qb", "dev");
  api.commit({ "src/parse.go": `${PARSE}func onlyOnDev() {}\n` });
  const dowse = await openDowse();
  await dowse.addRepository(api.url, { env, branches: ["*"] });
  const web = tempTree({ "src/parse.go": PARSE, "src/secretive/plan.go": "package p\nfunc secretPlan() {}\n" });
  await dowse.addRepository(web, { env, name: "tests/web" });
  return { dowse, tip, search: async (query, options) => namesOf(await dowse.search(query, { ...all, ...options })) };
}

test("hits are relative to their repository, and branches that share a content fold", async () => {
  const { dowse, tip, search } = await company();
  const page = await dowse.search("parseConfig", all);
  expect(namesOf(page).slice(0, 2)).toEqual(["acme/api src/parse.go main", "tests/web src/parse.go"]);
  expect(page.hits[0]).toMatchObject({ commit: tip, lastCommit: { author: "test", date: "2020-01-01T00:00:00.000Z" } });
  expect(page.facets.org).toEqual([
    { value: "acme", files: 3 },
    { value: "tests", files: 1 },
  ]);
  expect(page.facets.directory[0]).toEqual({ value: "src", files: 3 });
  expect(await search("onlyOnDev")).toEqual([]);
  expect(await search("onlyOnDev branch:de")).toEqual(["acme/api src/parse.go dev"]);
  expect(await search("parseConfig -branch:HEAD")).toEqual(["acme/api src/parse.go dev"]);
  expect(await search("var branch:*")).toEqual(["acme/api src/use.go main,dev"]);
  expect(await search("parseConfig org:tests path:src/*.go -is:test")).toEqual(["tests/web src/parse.go"]);
  expect(await search("acme")).toEqual([]);
  expect(await search("secretiev")).toEqual(["tests/web src/secretive/plan.go"]);
  expect(await search("parseConfig type:repo")).toEqual(["acme/api", "tests/web"]);
  expect(await search("parseConfig repo:api", { sort: "date", limit: 1 })).toEqual(["acme/api notes.txt main,dev"]);
  expect(namesOf(await dowse.def("onlyOnDev", { ...all, branches: ["d*"] }))).toEqual(["acme/api src/parse.go dev"]);
  expect((await dowse.refs("parseConfig", all)).total.direct).toBe(3);
  expect(await dowse.outline("acme/api/src/parse.go", { ...all, branches: ["dev"] })).toContainEqual(
    expect.objectContaining({ name: "onlyOnDev" }),
  );
  await expect(dowse.def("x", { ...all, branches: ["nope"] })).rejects.toThrow("no branch or tag matches nope");
  const suggested = async (typed) => (await dowse.suggest(typed, all)).map(({ text }) => text);
  expect(await Promise.all(["repo:ap", "org:a", "b:d"].map(suggested))).toEqual([
    ["repo:acme/api"],
    ["org:acme"],
    ["b:dev"],
  ]);
});

test("forks and archived repositories rank below their equals, and hits link to the host", async () => {
  const { dowse } = await company();
  await dowse.coverAll({}, async (view) => {
    for (const [mark, filter] of [
      ["isFork", "is:fork"],
      ["isArchived", "is:archived"],
    ]) {
      const [api, web] = view.repositories;
      const marked = { ...api, [mark]: true, linkTo: (_, path, line) => `${path}#L${line}` };
      const corpus = { ...view, repositories: [marked, web], repositoryOf: (row) => (row < api.end ? marked : web) };
      for (const ask of [search, findDefinitions]) {
        const { hits } = await ask(corpus, "parseConfig");
        expect(hits.slice(0, 2)).toMatchObject([{ repo: "tests/web" }, { repo: "acme/api", url: "src/parse.go#L2" }]);
      }
      expect(namesOf(await search(corpus, `${filter} type:repo`))).toEqual(["acme/api"]);
    }
  });
});

test("a view that is narrowed to one repository answers as if there were no other", async () => {
  const { dowse } = await company();
  const queries = [
    "parseConfig package",
    "secretPlan",
    "secretPlna",
    "secretiev",
    "x repo:wbe",
    "x path:secretiev",
    "p branch:*",
    "type:repo",
  ];
  const answersOf = async (view) => {
    const answers = [];
    const onNotice = (notice) => answers.push(notice);
    for (const query of queries) answers.push(await search(view, query, { onNotice, explain: true }));
    for (const typed of ["sec", "repo:", "org:", "branch:", "path:src/"]) answers.push(await suggest(view, typed));
    answers.push(await findDefinitions(view, "secretPlan"), await findFiles(view, ""));
    return answers;
  };
  const narrowed = await dowse.coverAll({}, (view) => {
    const [api] = view.repositories;
    const narrow = (scope) => ({
      ...scope,
      mask: Uint8Array.from({ length: scope.end }, (_, row) => row < api.end && scope.mask?.[row] !== 0),
    });

    const hidden = { ...view, scope: narrow(view.scope), everyRef: narrow(view.everyRef), repositories: [api] };
    expect(() => locateFile(hidden, { path: "tests/web/src/parse.go" })).toThrow("not an indexed file");
    return answersOf(hidden);
  });
  await dowse.removeRepository("tests/web");
  expect(narrowed).toEqual(await dowse.coverAll({}, answersOf));
});

test("printed paths start with the repository, and name a branch where they would repeat", async () => {
  const { dowse } = await company();
  const run = async (command, args, options) => {
    const io = testIo({ cwd: "/", ...options });
    await command.run(["--all", ...args], io, dowse);
    return io.text() + io.errors();
  };
  expect(
    (await run(defCommand, ["--branch", "*", "parseConfig"])).match(/^[^:]+(?=:2:6)/gm).map((name) => name.trim()),
  ).toEqual(["acme/api/src/parse.go@main", "acme/api/src/parse.go@dev", "tests/web/src/parse.go"]);
  expect(await run(searchCommand, ["type:repo", "secretPlan"])).toBe("tests/web\n");
  expect(await run(searchCommand, ["var", "repo:wbe"])).toContain("try repo:tests/web");
  expect(await run(searchCommand, ["var"], { isTerminal: true, env: { NO_COLOR: "1" } })).toMatch(
    /^acme\/api\/src\/use.go {2}main, dev · test, [\d,]+ days ago\n/,
  );
});

test("a directory's files sort by date and by size", async () => {
  const dir = tempTree({ a: "word\n", b: "word and more\n", c: "word, a\n" });
  for (const [name, time] of Object.entries({ a: 2000, b: 1000, c: 3000 })) utimesSync(join(dir, name), time, time);
  const dowse = await openDowse();
  const order = async (sort) => (await dowse.search("word", { dir, sort })).hits.map(({ path }) => path).join("");
  expect([await order("date"), await order("size")]).toEqual(["cab", "bca"]);
  await expect(order("age")).rejects.toMatchObject({ code: "bad-argument" });
});

test("a repository that could not be synced is an omission, unless a filter or the view leaves it out", async () => {
  const { dowse } = await company();
  await editList(dowse, (text) => `${text}  - git: file://${tempTree()}/acme/lost.git\n`);
  await dowse.syncRepositories({ env });
  const omitted = async (page) => (await page).omissions.map(({ path }) => path);
  expect(await omitted(dowse.search("package", all))).toEqual(["acme/lost"]);
  expect(await omitted(dowse.search("package repo:api", all))).toEqual([]);
  await dowse.coverAll({}, async (view) => {
    const repositories = view.repositories.filter(({ name }) => name !== "acme/lost");
    expect(await omitted(search({ ...view, repositories }, "package"))).toEqual([]);
  });
});

test("adding a repository tells of a glob that matches nothing", async () => {
  const remote = makeRemote();
  remote.commit({ a: "a\n" });
  const notices = [];
  const options = { env, branches: ["ma*", "relaese/*"], onNotice: (notice) => notices.push(notice) };
  await (await openDowse()).addRepository(remote.url, options);
  expect(notices).toEqual(["no branch matches relaese/* so far"]);
});
