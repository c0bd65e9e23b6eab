// One table declares the operations, so every interface must give the same answers to the same arguments.
import { join } from "node:path";
import { expect, test } from "vitest";
import { withoutFilters } from "../../src/ops/scoping.ts";
import { tempTree } from "../support/files.ts";
import { commandLine, openDowse } from "../support/product.ts";
import { makeRemote } from "../support/remotes.ts";
import { TOKEN } from "../support/server.ts";
import { serving } from "./http/support.ts";
import { startAgent } from "./mcp/agent.ts";

const FILES = {
  "net/dial.go": "package net\n\ntype Dialer struct {\n\tTimeout int\n}\n\nfunc Dial() {}\n",
  "net/dial_test.go": "package net\n\nfunc TestIt() { Dial() }\n",
  "py/dial.py": "class Phone:\n    def Dial(self):\n        return Dial\n",
  "notes.txt": "Dial\n",
};

test.each([
  ["parse lang:go", "", "parse", "lang:go"],
  ["-is:test parse config path:a/", "", "parse config", "-is:test path:a/"],
  ['parse (lang:go OR path:"a b/")', "is:test", "parse", '((lang:go OR path:"a b/")) (is:test)'],
  ["parse() lang:go", "", "parse()", "lang:go"],
  ["(*T).Method (path:a OR -is:test)", "", "(*T).Method", "(path:a OR -is:test)"],
  ["path::PathBuf", "", "path::PathBuf", ""],
  ["operator ==", "", "operator ==", ""],
  ["initWithFrame:style:", "", "initWithFrame:style:", ""],
  ["lang:go", "", "lang:go", ""],
  ["NOT", "", "NOT", ""],
])("%s is parted into a name and filters", (typed, others, rest, where) => {
  expect(withoutFilters(typed, others)).toEqual({ rest, where });
});

test("filters and outlines are the same in the library, the command, the daemon, --server, HTTP and MCP", async () => {
  const dir = tempTree(FILES);
  const dowse = await openDowse();
  const [server, agent, { run }] = [
    await serving([dir]),
    await startAgent([dir]),
    commandLine({ env: { DOWSE_TOKEN: TOKEN } }),
  ];
  const json = (...args) => JSON.parse(run(dir, ...args, "--json").stdout);
  const pathsOf = ({ hits }) => hits.map(({ path }) => path);
  const tools = { def: "definitions", refs: "references", search: "search" };
  for (const [name, q, where, expected] of [
    ["def", "Dial", "lang:python", ["py/dial.py"]],
    ["def", "Dial path:net/", "", ["net/dial.go"]],
    ["def", "Dail lang:python", "", ["py/dial.py"]],
    ["def", "Dial", "path:nowhere", []],
    ["refs", "Dial -is:test", "lang:go", ["net/dial.go"]],
    ["refs", "Dial is:test", "", ["net/dial_test.go"]],
    ["search", "Dial", "filename:*.txt", ["notes.txt"]],
  ]) {
    const pages = [
      await dowse[name](q, { dir, where }),
      json(name, ...q.split(" "), "--where", where),
      json(name, q, "--where", where, "--server", server.url),
      await server.json(name, { q, where }),
    ];
    expect(pages.map(pathsOf), q).toEqual(pages.map(() => expected));
    const answer = await agent.ask(tools[name], { [name === "search" ? "query" : "name"]: q, where });
    expect(answer.match(/^\w\S*\.\w+(?= |$)/gm) ?? [], q).toEqual(expected);
  }

  const definitions = await dowse.outline("py/dial.py", { dir });
  expect(definitions.map(({ name }) => name)).toEqual(["Phone", "Dial"]);
  for (const outline of [
    json("outline", "py/dial.py"),
    json("outline", join(dir, "py/dial.py")),
    json("outline", "py/dial.py", "--server", server.url),
    await server.json("outline", { path: "py/dial.py" }),
  ])
    expect(outline).toEqual({ definitions, omissions: [] });
  expect(await agent.ask("outline", { path: "py/dial.py" })).toBe(
    "1-3 class Phone\n2-3 method Phone.Dial\n[2 definitions]",
  );
  expect(run(join(dir, "net"), "outline", "../py/dial.py").stdout).toBe(
    "../py/dial.py:1:7:class Phone\n../py/dial.py:2:9:method Phone.Dial\n",
  );
});

test("outline and filters say why they found nothing", () => {
  const dir = tempTree({
    ...FILES,
    ".git/HEAD": "ref: refs/heads/main\n",
    ".ignore": "out.go\n",
    "out.go": "package a\n",
  });
  const { run } = commandLine({ env: { DOWSE_DAEMON: "0" } });
  for (const [line, status, message] of [
    ["outline", 2, "outline takes one file"],
    ["outline net", 2, "net is a directory"],
    ["outline none.go", 2, "cannot open none.go"],
    ["outline out.go", 2, "out.go is not an indexed file"],
    ["outline notes.txt", 1, "definitions are not looked for in Text"],
    ["def Dial lang:pyhton", 2, "did you mean lang:python"],
    ["def Dial path:nowhere", 1, "path:nowhere matches no file"],
    ["def (a b) OR (c -path:x)", 2, "OR is not a filter on files; give one name"],
    ["def Dial lang:go --where x", 2, "x is not a filter on files; --where takes"],
    ["refs Dial in:comment", 2, "in:comment is not a filter on files"],
  ])
    expect(run(dir, ...line.split(" ")), line).toMatchObject({ status, stderr: expect.stringContaining(message) });
});

test("branches and filters narrow every operation on named repositories", async () => {
  const remote = makeRemote();
  remote.commit({ "a.go": "package a\nfunc Old() {}\n", "b.py": "Old()\n" });
  remote.git("switch", "-qc", "next");
  remote.commit({ "a.go": "package a\nfunc Later() {}\n", "b.py": "def Later(): pass\n" });
  remote.git("switch", "-q", "-");
  const dowse = await openDowse();
  await dowse.addRepository(`file://${remote.url}`, { branches: ["*"] });
  const found = async (name, q, options) =>
    (await dowse[name](q, { all: true, ...options })).hits.map(({ path, branches }) => `${path}@${branches}`);
  expect(await found("def", "Later", { exact: true })).toEqual([]);
  expect(await found("def", "Later branch:next lang:go")).toEqual(["a.go@next"]);
  expect(await found("search", "Later", { branches: ["next"], where: "lang:python" })).toEqual(["b.py@next"]);
  expect(await found("search", "Later branch:*", { where: "lang:python" })).toEqual(["b.py@next"]);
  expect(await found("search", "Old branch:*", { branches: ["next"] })).toEqual([]);
  const outline = await dowse.outline("acme/api/a.go", { all: true, branches: ["next"] });
  expect(outline.map(({ name }) => name)).toEqual(["Later"]);
});

test("the OpenAPI document gives each answer one schema, which has its notices", async () => {
  const { paths, components } = await (await serving([tempTree(FILES)])).json("openapi.json");
  expect(paths["/search"].get.responses[200].content["application/json"].schema).toEqual({
    $ref: "#/components/schemas/Page",
  });
  expect(components.schemas.Page.properties).toHaveProperty("notices");
  // No value fits two schemas that each forbid the other's properties.
  expect(JSON.stringify(paths)).not.toContain("allOf");
});
