import { expect, test } from "vitest";
import { git, tempTree, writeFiles } from "../../support/files.ts";
import { commandLine, openDowse, pathsOf } from "../../support/product.ts";

const FILES = {
  "notes.md": "log(1)",
  "src/a.ts": "\ufeff/* 😀 */ log(x); log(\r\n  y,\r\n);\r\n",
  "src/b.py": "log(2)\n",
  "test/c.go": "package c\n\nfunc f() {\n\tlog(3)\n}",
};

test("a page gives each match's place and captures, in each file's language", async () => {
  const dir = tempTree(FILES);
  const page = await (await openDowse()).match("log($A)", { dir });
  expect(page).toMatchObject({ query: "log($A)", total: { direct: 3, typo: null }, omissions: [], next: null });
  expect(page.hits.map(({ language }) => language)).toEqual(["TypeScript", "Python", "Go"]);
  expect(page.hits[0].snippets).toMatchObject([
    { line: 1, column: 12, text: "/* 😀 */ log(x); log(", highlights: [[9, 15]], node: { captures: { A: "x" } } },
    {
      highlights: [[17, 21]],
      node: {
        start: { line: 1, column: 20, offset: 19 },
        end: { line: 3, column: 2, offset: 32 },
        text: "log(\r\n  y,\r\n)",
      },
    },
  ]);
});

test("languages, filters and pages narrow it, and it sees a change", async () => {
  const dir = tempTree(FILES);
  const dowse = await openDowse();
  const paths = async (options) => pathsOf(await dowse.match("log($A)", { dir, ...options }));
  expect(await paths({ lang: "golang" })).toEqual(["test/c.go"]);
  expect(await paths({ where: "-is:test -lang:python" })).toEqual(["src/a.ts"]);
  expect(await paths({ where: "path:test/ OR filename:*.py" })).toEqual(["src/b.py", "test/c.go"]);
  const { next } = await dowse.match("log($A)", { dir, limit: 2 });
  expect(await paths({ limit: 2, cursor: next })).toEqual(["test/c.go"]);
  writeFiles(dir, { "src/b.py": "other(2)\n" });
  expect(await paths({ dir: `${dir}/src` })).toEqual(["a.ts"]);
});

test.each([
  ["log(", {}, /does not parse as Go, Python, TypeScript/],
  ["log($A", {}, /does not parse/],
  ["$A +", { lang: "c" }, /does not parse as C;/],
  ["log($A) $B 1 2", { lang: "ts" }, /does not parse/],
  ["a(); b();", { lang: "ts" }, /one whole/],
  [" ", {}, /empty/],
  ["log($A)", { lang: "pyhton" }, /no language named pyhton/],
  ["log($A)", { where: "src" }, /src is not a filter/],
])("%s is refused with %o", async (pattern, options, message) => {
  await expect((await openDowse()).match(pattern, { dir: tempTree(FILES), ...options })).rejects.toThrow(message);
});

test("a file that is too large to parse is an omission", async () => {
  const dir = tempTree({ "big.js": `log(1);${" ".repeat(5 << 20)}`, "small.js": "log(1)" });
  const page = await (await openDowse()).match("log($A)", { dir });
  expect(pathsOf(page)).toEqual(["small.js"]);
  expect(page.omissions).toEqual([{ path: "big.js", reason: expect.stringContaining("4 MiB") }]);
});

test("rules keep to their files, within each named repository too", async () => {
  const dir = tempTree({ "src/a.js": "f(1)", "src/deep/b.js": "f(2)", "src/c.min.js": "f(3)", "lib/src/d.js": "f(4)" });
  const rules =
    "id: no-f\nlanguage: js\nmessage: f of $A\nrule: { pattern: f($A) }\nfiles: [./src/*.js]\nignores: ['*.min.js']";
  const dowse = await openDowse();
  const page = await dowse.match({ rules }, { dir });
  expect(pathsOf(page)).toEqual(["src/a.js", "src/deep/b.js"]);
  expect(page.hits[0].snippets[0].node).toMatchObject({ rule: "no-f", message: "f of 1" });
  git(dir, "init");
  git(dir, "add", ".");
  git(dir, "commit", "-m", "Add files");
  await dowse.addRepository(dir, { name: "acme/app" });
  const { hits } = await dowse.match({ rules }, { all: true, where: "repo:app" });
  expect(hits.map(({ repo, path }) => `${repo} ${path}`)).toEqual(["acme/app src/a.js", "acme/app src/deep/b.js"]);
});

test("the command prints a line per match, and its status says whether there was one", () => {
  const dir = tempTree({ ...FILES, "lint.yml": "language: python\nrule: { kind: integer }" });
  const { run } = commandLine({ env: { DOWSE_DAEMON: "0" } });
  expect(run(dir, "match", "log($A)", "--lang", "go")).toMatchObject({ status: 0, stdout: "test/c.go:4:2:\tlog(3)\n" });
  expect(run(dir, "match", "--rules", "lint.yml").stdout).toBe("src/b.py:1:5:log(2)\n");
  expect(run(dir, "match", "absent($A)")).toMatchObject({ status: 1, stdout: "" });
  expect(run(dir, "match", "log(")).toMatchObject({ status: 2, stderr: expect.stringContaining("does not parse") });
  expect(run(dir, "match", "--rules", "no.yml")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("no.yml"),
  });
});

const textsOf = ({ hits }) => hits.flatMap(({ path, snippets }) => snippets.map(({ node }) => `${path} ${node.text}`));

test("PHP's superglobals are themselves, in a pattern, a rule and a fix", async () => {
  const code = "<?php $x = $_GET['a']; $y = $other['b']; $GLOBALS['c'] = $_GET;";
  const [dir, dowse] = [tempTree({ "a.php": code, "a.js": "list[0];" }), await openDowse()];
  const found = async (query, options) => textsOf(await dowse.match(query, { dir, ...options }));
  expect(await found("$_GET[$K]")).toEqual(["a.php $_GET['a']"]);
  expect(await found("$X = $_GET[$K]")).toEqual(["a.php $x = $_GET['a']"]);
  const rules = "language: php\nrule: { kind: subscript_expression, not: { pattern: '$_GET[$K]' } }";
  expect(await found({ rules })).toEqual(["a.php $other['b']", "a.php $GLOBALS['c']"]);
  await expect(found("$_GET", { lang: "js" })).rejects.toThrow("$_GET is kept for PHP's own variable");
  const { diff } = await dowse.rewrite({ pattern: "$_GET[$K]", replacement: "$_GET[$K] ?? $GLOBALS[$K]" }, { dir });
  expect(String(diff)).toContain("+<?php $x = $_GET['a'] ?? $GLOBALS['a']; $y = $other['b'];");
});

test("a header is read in the language that is asked for, or else in the one that its code shows", async () => {
  const dir = tempTree({
    "c.h": "// Not a::b.\nstatic int g(int new) { return f(new); }\n",
    "cpp.h": "struct A : B {\n  int g() const { return f(new T(std::move(x))); }\n};\n",
  });
  const dowse = await openDowse();
  const found = async (query, options) => textsOf(await dowse.match(query, { dir, ...options }));
  expect(await found("f($A)")).toEqual(["c.h f(new)", "cpp.h f(new T(std::move(x)))"]);
  expect(await found("std::move($A)")).toEqual(["cpp.h std::move(x)"]);
  const rules = "language: cpp\nrule: { kind: primitive_type }";
  expect(await found({ rules })).toEqual(["c.h int", "c.h int", "cpp.h int"]);
  const edited = async (change, options) => (await dowse.rewrite(change, { dir, ...options })).files.length;
  expect(await edited({ pattern: "std::move($A)", replacement: "static_cast<T&&>($A)" })).toBe(1);
  expect(await edited({ mode: "word", pattern: "g", replacement: "h" }, { lang: "cpp" })).toBe(2);
  expect(await edited({ mode: "word", pattern: "move", replacement: "move(" })).toBe(0);
});
