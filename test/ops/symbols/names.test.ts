import { describe, expect, test } from "vitest";
import { readingsOf } from "../../../src/ops/symbols/name-lookup.ts";
import { tempTree } from "../../support/files.ts";
import { commandLine, openDowse } from "../../support/product.ts";

const files = {
  "app/record.rb":
    "class Record\n  def save!\n    saved = save\n  end\n  def save; end\n  def <=>(other); end\nend\nRecord.new.save! # save!\n",
  "web/view.js": `const $el = 1;\nconst el = $el + "$el";\nfunction größe() {}\nclass View {\n  constructor() { größe(\`\${el} el\`); }\n  #count = 0;\n}\n`,
  "web/config.ts": "\ufeff// parseConfig is documented here\r\nexport function /* 😀 */ parseConfig() {}\r\n",
  "web/config.test.ts": "function parseConfig() {}\nparseConfig(parseConfig);\n",
  "net/http/client.go": "package http\nfunc Get() {}\ntype Client struct{}\nfunc (c *Client) Get() { Get() }\n",
  "lib/list.h": "int list_length(void);\n",
  "lib/list.c": "int list_length(void) { return 0; }\n",
  "lib/list.lua": "print(list_length())\n",
  Makefile: "list.o: list.c\n\tcc -c list.c\n",
  "README.md": "Call parseConfig and list_length.\n",
};

const places = ({ hits }) =>
  hits.flatMap(({ path, snippets }) => snippets.map(({ line, column }) => `${path}:${line}:${column}`));

describe.each([
  ["on demand", false],
  ["after indexing", true],
])("%s", (_, isIndexed) => {
  async function opened() {
    const dir = tempTree(files);
    const dowse = await openDowse();
    if (isIndexed) await dowse.index(dir);
    return {
      dowse,
      dir,
      def: (name, more) => dowse.def(name, { dir, ...more }),
      refs: (name, more) => dowse.refs(name, { dir, ...more }),
    };
  }

  test("def finds whole names, with marks and beyond ASCII", async () => {
    const { def } = await opened();
    const expected = {
      "save!": ["app/record.rb:2:7"],
      save: ["app/record.rb:5:7"],
      "<=>": ["app/record.rb:6:7"],
      $el: ["web/view.js:1:7"],
      el: ["web/view.js:2:7"],
      größe: ["web/view.js:3:10"],
      constructor: ["web/view.js:5:3"],
      "list.o": ["Makefile:1:1"],
      list_length: ["lib/list.c:1:5", "lib/list.h:1:5"],
      parseConfig: ["web/config.ts:2:28", "web/config.test.ts:1:10"],
      "Client.Get": ["net/http/client.go:4:18"],
      "http.Get": ["net/http/client.go:2:6"],
      "Record::save!": ["app/record.rb:2:7"],
    };
    for (const [name, found] of Object.entries(expected)) {
      const page = await def(name);
      expect([places(page), page.corrections], name).toEqual([found, []]);
    }
    expect((await def("parseConfig")).hits[0].snippets).toMatchObject([
      { text: "export function /* 😀 */ parseConfig() {}", highlights: [[25, 36]], defines: { kind: "function" } },
    ]);
  });

  test("a name without a definition gets the nearest that have one", async () => {
    const { def } = await opened();
    const expected = {
      PARSECONFIG: ["case", "parseConfig"],
      "parse config": ["style", "parseConfig"],
      "#count": ["style", "count"],
      parseConfgi: ["typo", "parseConfig"],
      list_len: ["part", "list_length"],
      "Recrod.save!": ["typo", "Record.save!"],
      "Server.save!": ["typo", "Record.save!"],
    };
    for (const [name, [match, word]] of Object.entries(expected)) {
      const { hits, corrections } = await def(name);
      expect([hits[0].match, corrections], name).toMatchObject([match, [{ term: name, word }]]);
    }
    expect((await def("qzxwvk")).hits).toEqual([]);
    expect((await def("parseConfgi", { exact: true })).hits).toEqual([]);
    await expect(def(" ")).rejects.toMatchObject({ code: "bad-argument" });
  });

  test("refs finds whole identifiers outside comments, strings and prose", async () => {
    const { refs } = await opened();
    const expected = {
      "save!": ["app/record.rb:2:7", "app/record.rb:8:12"],
      save: ["app/record.rb:3:13", "app/record.rb:5:7"],
      $el: ["web/view.js:1:7", "web/view.js:2:12"],
      el: ["web/view.js:2:7", "web/view.js:5:30"],
      größe: ["web/view.js:3:10", "web/view.js:5:19"],
      constructor: ["web/view.js:5:3"],
      list_length: ["lib/list.c:1:5", "lib/list.h:1:5", "lib/list.lua:1:7"],
      parseConfgi: ["web/config.ts:2:28", "web/config.test.ts:1:10", "web/config.test.ts:2:1"],
    };
    for (const [name, found] of Object.entries(expected)) expect(places(await refs(name)), name).toEqual(found);
    const [definition, use] = (await refs("größe")).hits[0].snippets;
    expect([definition.defines.kind, use.defines, use.within.name]).toEqual(["function", undefined, "constructor"]);
    expect((await refs("parseConfig")).hits[1].snippets[1].highlights).toEqual([
      [0, 11],
      [12, 23],
    ]);
  });

  test("pages go on by their cursor", async () => {
    const { refs } = await opened();
    const first = await refs("list_length", { limit: 2 });
    const second = await refs("list_length", { limit: 2, cursor: first.next });
    expect([first.total.direct, places(second), second.next]).toEqual([3, ["lib/list.lua:1:7"], null]);
  });

  test("an outline lists a file's definitions in order", async () => {
    const { dowse, dir } = await opened();
    const outline = await dowse.outline("http/client.go", { dir: `${dir}/net` });
    expect(outline.map(({ kind, container, name }) => [kind, container, name])).toEqual([
      ["function", null, "Get"],
      ["struct", null, "Client"],
      ["method", "Client", "Get"],
    ]);
    expect(await dowse.outline("README.md", { dir })).toEqual([]);
    await expect(dowse.outline("../outside.go", { dir })).rejects.toMatchObject({ code: "not-found" });
  });
});

test.each([
  ["parse()", [{ text: "parse" }]],
  ["operator()", [{ text: "operator()" }]],
  ["std::vector<int>::push_back", [expect.anything(), { text: "push_back", qualifier: "vector" }]],
  ["(*Buffer).Grow", [expect.anything(), { text: "Grow", qualifier: "Buffer" }]],
  ["App\\Models\\User", [expect.anything(), { text: "User", qualifier: "Models" }]],
  ["Record#save!", [expect.anything(), { text: "save!", qualifier: "Record" }]],
])("%s is read as a name", (typed, readings) => {
  expect(readingsOf(typed)).toEqual(readings);
});

test("the commands print lines that open from the caller's directory", () => {
  const { run } = commandLine({ env: { DOWSE_DAEMON: "0" } });
  const dir = tempTree(files);
  expect(run(dir, "def", "--dir", "lib", "list_lenght")).toEqual({
    status: 0,
    stdout: "lib/list.c:1:5:int list_length(void) { return 0; }\nlib/list.h:1:5:int list_length(void);\n",
    stderr: "corrected list_lenght to list_length (2 files)\n",
  });
  expect(JSON.parse(run(dir, "refs", "--json", "$el").stdout).total.direct).toBe(1);
  expect(run(dir, "refs", "qzxwvk")).toEqual({ status: 1, stdout: "", stderr: "" });
});

test("refs does not take a name with a hyphen for part of a longer one", async () => {
  const dir = tempTree({ "a.sh": "run-all() { :; }\nrun-all-tests\ndry-run-all\nmain --run-all\n" });
  expect(places(await (await openDowse()).refs("run-all", { dir }))).toEqual(["a.sh:1:1", "a.sh:4:8"]);
});

test.each(["", " ", "a\nb"])("the uses of %j are refused, also in a draft", async (name) => {
  const dir = tempTree(files);
  const dowse = await openDowse();
  const draft = await dowse.draft("a.go", "package a\n");
  const refusal = { code: "bad-argument", message: expect.stringContaining("a name is") };
  await expect(dowse.locateUses(name, { dir })).rejects.toMatchObject(refusal);
  await expect(dowse.locateUses(name, { dir, drafts: new Map([["a.go", draft]]) })).rejects.toMatchObject(refusal);
  await expect(dowse.refs(name, { dir, drafts: new Map([["a.go", draft]]) })).rejects.toMatchObject(refusal);
});

test("--from puts its file's uses first, but no declaration before a definition", () => {
  const dir = tempTree(files);
  const { run } = commandLine({ env: { DOWSE_DAEMON: "0" } });
  const pathsOf = (...args) => JSON.parse(run(dir, ...args, "--json").stdout).hits.map(({ path }) => path);
  expect(pathsOf("def", "list_length", "--from", "lib/list.h")).toEqual(["lib/list.c", "lib/list.h"]);
  expect(pathsOf("def", "parseConfig", "--from", "web/config.test.ts")).toEqual([
    "web/config.test.ts",
    "web/config.ts",
  ]);
  expect(pathsOf("refs", "list_length", "--from", "lib/list.lua")).toEqual([
    "lib/list.lua",
    "lib/list.c",
    "lib/list.h",
  ]);
});
