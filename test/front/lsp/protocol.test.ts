import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, tempTree, writeFiles } from "../../support/files.ts";
import { startEditor } from "./editor.ts";

const project = {
  "config/parse.go": "package config\n\nfunc ParseConfig() {}\n\nfunc Load() { ParseConfig() } // ParseConfig\n",
  "cache/cache.go": "package cache\n\nfunc Load() {}\n",
  "main.go": 'package main\n\nfunc main() {\n\tconfig.Load()\n\tconfig.ParseConfig("ParseConfig", parser)\n}\n',
  "a b+#%.py": "class Parser:\n    def parse_config_file(self):\n        pass\n\ndef reparse_config(): pass\n",
};

test("finds definitions and references of the name at a position", async () => {
  const editor = await startEditor(tempTree(project));
  expect(await editor.definition("main.go", 4, 10)).toEqual(["config/parse.go:2:5-16"]);
  expect(await editor.definition("main.go", 3, 12)).toEqual(["config/parse.go:4:5-9"]);
  // Neither a local name nor a blank jumps to something that is only near.
  expect(await editor.definition("main.go", 4, 37)).toEqual([]);
  expect(await editor.definition("main.go", 99, 0)).toEqual([]);
  const uses = ["config/parse.go:4:14-25", "main.go:4:8-19"];
  expect(await editor.references("main.go", 4, 8, false)).toEqual(uses);
  expect(await editor.references("main.go", 4, 8)).toEqual(["config/parse.go:2:5-16", ...uses]);
});

test("finds workspace symbols in all languages, by style, start, part and typo", async () => {
  const editor = await startEditor(tempTree(project));
  expect((await editor.symbols("parse_config")).slice(0, 3)).toEqual([
    "ParseConfig",
    "parse_config_file",
    "reparse_config",
  ]);
  expect((await editor.symbols("parseConfgi"))[0]).toBe("ParseConfig");
  expect(await editor.symbols("prase conf")).toEqual(["ParseConfig", "parse_config_file"]);
  expect(await editor.symbols("Parser.pa")).toEqual(["parse_config_file"]);
  for (const query of ["qzxwvk", "(", "\0"]) expect(await editor.symbols(query)).toEqual([]);
  const [symbol] = await editor.request("workspace/symbol", { query: "parse_config_file" });
  expect(symbol).toMatchObject({ kind: 6, containerName: "Parser", location: { uri: editor.uri("a b+#%.py") } });
});

test("an unsaved buffer stands in for its file until it is closed, and a saved file is seen at once", async () => {
  const dir = tempTree(project);
  const editor = await startEditor(dir);
  await editor.open("config/parse.go", project["config/parse.go"]);
  await editor.change("config/parse.go", "package config\n\n\n\n\nfunc  ParseConfig() {}\nfunc Unsaved() {}\n");
  await editor.open("new.go", "package main\nvar x = ParseConfig // ParseConfig\n");
  expect(await editor.definition("new.go", 1, 8)).toEqual(["config/parse.go:5:6-17"]);
  expect(await editor.references("new.go", 1, 8)).toEqual([
    "config/parse.go:5:6-17",
    "new.go:1:8-19",
    "main.go:4:8-19",
  ]);
  expect(await editor.symbols("Unsavde")).toEqual(["Unsaved"]);
  expect(await editor.symbols("Load")).toEqual(["Load"]);
  await editor.close("config/parse.go");
  expect(await editor.symbols("Unsaved")).toEqual([]);
  writeFiles(dir, { "fresh.rs": "fn fresh_word() {}\n" });
  expect(await editor.symbols("fresh")).toEqual(["fresh_word"]);
  await editor.open("untitled:Untitled-1", "fresh_word()");
  expect(await editor.definition("untitled:Untitled-1", 0, 0)).toEqual(["fresh.rs:0:3-13"]);
});

test.each([
  [undefined, "utf-16", 4],
  [["utf-8", "utf-16"], "utf-8", 7],
  [["utf-7", "utf-32"], "utf-32", 3],
])("counts positions as the editor prefers: %s", async (positionEncodings, chosen, start) => {
  const text = "\uFEFF😀é target()\r\n";
  const dir = tempTree({ "a.js": text, "b.js": `/*${"é".repeat(500)}*/function target() {}\n` });
  const editor = await startEditor(dir, { capabilities: { general: { positionEncodings } } });
  expect(editor.initialized.capabilities.positionEncoding).toBe(chosen);
  const far = chosen === "utf-8" ? 1013 : 513;
  const expected = [`a.js:0:${start}-${start + 6}`, `b.js:0:${far}-${far + 6}`];
  expect(await editor.references("a.js", 0, start)).toEqual(expected);
  await editor.open("a.js", text);
  expect(await editor.references("a.js", 0, start + 6)).toEqual(expected);
  expect(await editor.definition("a.js", 0, start + 7)).toEqual([]);
  expect(await editor.definition("a.js", 0, start)).toEqual([expected[1]]);
});

test("takes whole names as their language has them", async () => {
  const editor = await startEditor(
    tempTree({ "a.rb": "def save!; end\ndef save; end\nsave!\n", "a.js": "const $el = 1, el = 2;\n$el;\n" }),
  );
  expect(await editor.definition("a.rb", 2, 1)).toEqual(["a.rb:0:4-9"]);
  expect(await editor.references("a.js", 1, 2)).toEqual(["a.js:0:6-9", "a.js:1:0-3"]);
});

test("gives a document's symbols as a tree, or flat to an editor that takes no tree", async () => {
  const dir = tempTree(project);
  const capabilities = { textDocument: { documentSymbol: { hierarchicalDocumentSymbolSupport: true } } };
  const [tree, flat] = await Promise.all([startEditor(dir, { capabilities }), startEditor(dir)]);
  const range = (line, character, last, end) => ({ start: { line, character }, end: { line: last, character: end } });
  expect(await tree.outline("a b+#%.py")).toMatchObject([
    {
      name: "Parser",
      range: range(0, 0, 2, 12),
      children: [{ name: "parse_config_file", selectionRange: range(1, 8, 1, 25) }],
    },
    { name: "reparse_config", children: [] },
  ]);
  const symbols = await flat.outline("cache/cache.go");
  expect(symbols.map(({ location }) => flat.shown(location))).toContain("cache/cache.go:2:5-9");
});

test("reads nothing that is not indexed", async () => {
  const secret = "def secret(): pass\n";
  const outer = tempTree({ "outside.py": secret, "app/.gitignore": ".env\n", "app/.env": secret });
  const dir = join(outer, "app");
  git(dir, "init");
  symlinkSync("../outside.py", join(dir, "link.py"));
  const editor = await startEditor(dir);
  for (const path of ["../outside.py", `${editor.uri(".")}/%2e%2e/outside.py`, "link.py", ".env", ".git/config"]) {
    await expect(editor.outline(path)).rejects.toThrow(/not an indexed file|neither open nor in the workspace/);
    await expect(editor.definition(path, 0, 5)).rejects.toThrow(/not an indexed file|neither open/);
  }
  expect(await editor.symbols("secret")).toEqual([]);
});

test("follows the editor's folders, and without any searches the current directory", async () => {
  const dir = tempTree({ "one/a.py": "def in_one(): pass\n", "two/b.py": "def in_two(): pass\n" });
  const capabilities = { workspace: { workspaceFolders: true } };
  const editor = await startEditor(dir, { rootUri: null, cwd: join(dir, "one"), capabilities });
  const change = (added, removed) => {
    const folders = (names) => names.map((name) => ({ name, uri: editor.uri(name) }));
    return editor.notify("workspace/didChangeWorkspaceFolders", {
      event: { added: folders(added), removed: folders(removed) },
    });
  };
  expect(await editor.symbols("in_")).toEqual(["in_one"]);
  await change(["two"], []);
  expect(await editor.symbols("in_")).toEqual(["in_one", "in_two"]);
  await change([], ["one"]);
  expect(await editor.symbols("in_")).toEqual(["in_two"]);
  await change(["."], []);
  expect(await editor.symbols("in_")).toEqual(["in_one", "in_two"]);
});

test("searches a folder that the one around it ignores or hides, and gives no place twice", async () => {
  const dir = tempTree({
    ".gitignore": "gen/\n",
    "src/a.py": "def in_src(): in_gen()\n",
    "gen/b.py": "def in_gen(): pass\n",
    ".ci/c.py": "def in_ci(): in_gen()\n",
  });
  git(dir, "init", "-q");
  git(dir, "add", ".");
  const workspaceFolders = ["", "src", "gen", ".ci"].map((name) => ({ name, uri: `file://${join(dir, name)}` }));
  const editor = await startEditor(dir, { workspaceFolders });
  expect((await editor.symbols("in_")).sort()).toEqual(["in_ci", "in_gen", "in_src"]);
  expect(await editor.definition("src/a.py", 0, 15)).toEqual(["gen/b.py:0:4-10"]);
  const everywhere = [".ci/c.py:0:13-19", "gen/b.py:0:4-10", "src/a.py:0:14-20"];
  expect((await editor.references("gen/b.py", 0, 5)).sort()).toEqual(everywhere);
  await editor.open("gen/b.py", "def in_gen(): pass\n");
  expect((await editor.references("gen/b.py", 0, 5)).sort()).toEqual(everywhere);
});

test("exits with 0 after a shutdown, and with 1 when the editor just goes", async () => {
  const [polite, gone] = await Promise.all([startEditor(tempTree(project)), startEditor(tempTree(project))]);
  await polite.request("shutdown");
  await polite.notify("exit");
  gone.child.stdin.end();
  expect([await polite.exited, await gone.exited]).toEqual([0, 1]);
});

test("a buffer stands in for its file though only one of it and the folder is named through a link", async () => {
  const [dir, link] = [tempTree(project), join(tempTree(), "link")];
  symlinkSync(dir, link);
  for (const [folder, named] of [
    [link, dir],
    [dir, link],
  ]) {
    const editor = await startEditor(folder);
    await editor.open(`file://${named}/cache/cache.go`, "package cache\nfunc Unsaved() {}\n");
    await editor.open(`file://${named}/new/new.go`, "package new\nfunc UnsavedToo() {}\n");
    expect(await editor.symbols("Unsaved")).toEqual(["Unsaved", "UnsavedToo"]);
    expect(await editor.definition("main.go", 3, 12)).toEqual(["config/parse.go:4:5-9"]);
    expect(await editor.symbols("Load")).toEqual(["Load"]);
  }
});

test("messages out of order are refused, or dropped", async () => {
  const refused = (asked, code) => expect(asked).rejects.toMatchObject({ code });
  const editor = await startEditor(tempTree(project), {
    async before({ request, notify, uri }) {
      await notify("textDocument/didOpen", { textDocument: { uri: uri("a.py"), text: "def too_early(): pass\n" } });
      await refused(request("workspace/symbol", { query: "" }), -32002);
    },
  });
  expect(await editor.symbols("too_early")).toEqual([]);
  await refused(editor.request("initialize", { processId: null, rootUri: null, capabilities: {} }), -32600);
  await editor.request("shutdown");
  await refused(editor.symbols("Load"), -32600);
});

test("positions, kinds and URIs are as the protocol has them", async () => {
  const dir = tempTree({ "a.go": "package a\n\ntype Shape struct{}\n\nvar one Shape\n" });
  const symbolKind = { valueSet: [23] };
  const capabilities = { textDocument: { documentSymbol: { symbolKind, hierarchicalDocumentSymbolSupport: true } } };
  const workspaceFolders = [dir, "elsewhere/share"].map((path) => ({ name: path, uri: `file://${path}` }));
  const editor = await startEditor(dir, { capabilities, workspaceFolders });
  expect(await editor.definition("a.go", 4, 999)).toEqual(["a.go:2:5-10"]);
  expect(await editor.outline("a.go")).toMatchObject([{ name: "Shape", kind: 23 }, { name: "one" }]);
  expect(await editor.request("workspace/symbol", { query: "Shape" })).toMatchObject([{ kind: 5 }]);
  expect(await editor.symbols("")).toEqual(expect.arrayContaining(["Shape", "one"]));
  await editor.open("file://elsewhere/b.py", "class Old:\r    def mac(self): pass  \r");
  expect(await editor.outline("file://elsewhere/b.py")).toMatchObject([
    { children: [{ range: { start: { line: 1, character: 4 }, end: { line: 1, character: 23 } } }] },
  ]);
});
