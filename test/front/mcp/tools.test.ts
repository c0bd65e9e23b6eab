import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, tempTree, writeFiles } from "../../support/files.ts";
import { allAnswers, project, startAgent } from "./agent.ts";

const BUDGET = 16_000;
const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

test("each tool answers with paths and line numbers, and none writes", async () => {
  const dir = tempTree(project);
  const { client, ask } = await startAgent([dir]);
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name).join(" ")).toBe(
    "search grep definitions references files outline read match rewrite_diff",
  );
  expect(tools.every(({ annotations }) => annotations.readOnlyHint)).toBe(true);
  const definition = "config/parse.go\n3: func ParseConfig(path string) {  [function ParseConfig, 3-5]\n";
  const use = 'main.go\n4: config.ParseConfig("a") // ParseConfig  [in main]\n';
  expect(await ask("search", { query: "parse_config" })).toContain(definition + use);
  expect(await ask("definitions", { name: "ParseConfig" })).toBe(`${definition}[1 file]`);
  expect(await ask("references", { name: "ParseConfig" })).toBe(`${definition + use}[2 files]`);
  expect(await ask("files", { query: "prase" })).toContain("config/parse.go  [typo]\n");
  expect(await ask("grep", { pattern: "^package", path: "./config/" })).toBe(
    "config/parse.go\n1: package config\n[1 line in 1 file]",
  );
  expect(await ask("grep", { pattern: "PACKAGE", ignoreCase: true, globs: ["!parse.*"] })).toMatch(/^main.go\n1: /);
  expect(await ask("outline", { path: "config/parse.go" })).toContain(
    "3-5 function ParseConfig\n7 function loadConfigFile\n",
  );
  expect(await ask("match", { pattern: "loadConfigFile($A)" })).toContain("config/parse.go\n4: loadConfigFile(path)");
  expect(await ask("match", { pattern: "func main() { $$$A }", lang: "go" })).toMatch(
    /^main.go\n3-5: func main\(\) \{ config/,
  );
  const diff = await ask("rewrite_diff", { pattern: "loadConfigFile", replacement: "load", mode: "word" });
  expect(diff).toContain("-\tloadConfigFile(path)\n+\tload(path)\n");
  expect(diff).toContain("[2 edits in 1 file, none written]");
  const range = { path: join(dir, "config/parse.go"), from: 4, to: 5 };
  expect(await ask("read", range)).toBe("4: \tloadConfigFile(path)\n5: }\n[lines 4-5 of 7]");
  writeFiles(dir, { "fresh.js": "\uFEFF😀é target()\r\n" });
  expect(await ask("read", { path: "fresh.js" })).toBe("1: 😀é target()\n[lines 1-1 of 1]");
  expect(await ask("read", { path: "fresh.js", from: 9 })).toBe("[the file has 1 line of text]");
});

test("a misspelt or invented name or path gets the nearest real ones", async () => {
  const { ask } = await startAgent([tempTree(project)]);
  for (const [tool, key] of [
    ["search", "query"],
    ["definitions", "name"],
    ["references", "name"],
    ["grep", "pattern"],
  ]) {
    expect(await ask(tool, { [key]: "ParseConfgi" }), tool).toContain("[nearest to ParseConfgi: ParseConfig (");
    expect(await ask(tool, { [key]: "read_config_from_file" }), tool).toMatch(
      /by its words: loadConfigFile.*\n\[no matches\]$/,
    );
    expect(await ask(tool, { [key]: "qzxwvk" }), tool).toBe("[no matches]");
  }
  for (const [tool, question] of [
    ["match", { pattern: "ParseConfgi($$$ARGS)" }],
    ["rewrite_diff", { pattern: "ParseConfgi($A)", replacement: "f($A)" }],
    ["grep", { pattern: "\\bParseConfgi\\(" }],
  ])
    expect(await ask(tool, question), tool).toContain("[nearest to ParseConfgi: ParseConfig (");
  expect(await ask("search", { query: "sym:read_config_from_file" })).toContain("by its words: loadConfigFile");
  expect(await ask("files", { query: "confgi/prase.go" })).toBe("[nearest: config/parse.go]\n[no matches]");
  for (const path of ["src/prase.go", "config/parse.rs"])
    expect(await ask("read", { path })).toMatch(/^error: .* nearest: config\/parse.go$/);
});

test("answers keep to the budget, and following them gives everything once", async () => {
  const line = (i) => `function use${i}() { needle("${"x".repeat(120)}"); }\n`;
  const files = Object.fromEntries(times(40, (i) => [`f${i}.js`, times(10, line).join("")]));
  const { ask } = await startAgent([
    tempTree({ ...files, "long.js": times(1500, (i) => `function f${i}() {}\n`).join("") }),
  ]);
  for (const [tool, input, result, count] of [
    ["search", { query: "needle", limit: 200, snippets: 10 }, /needle\(/g, 400],
    ["references", { name: "needle" }, /needle\(/g, 400],
    ["grep", { pattern: "needle", limit: 1000 }, /needle\(/g, 400],
    ["rewrite_diff", { pattern: "needle", replacement: "pin", mode: "word" }, /pin\(/g, 400],
    ["read", { path: "long.js" }, /function f/g, 1500],
    ["outline", { path: "long.js" }, /function f/g, 1500],
  ]) {
    const answers = await allAnswers(ask, tool, input);
    expect(answers.length, tool).toBeGreaterThan(1);
    expect(Math.max(...answers.map(({ length }) => length)), tool).toBeLessThanOrEqual(BUDGET);
    expect(answers.join("").match(result).length, tool).toBe(count);
  }
});

test("a line of 2 MB and a word with 50,000 hits are cut, and said to be", async () => {
  const half = "ab ".repeat(350_000);
  const { ask } = await startAgent([
    tempTree({ "wide.txt": `${half}rare_word ${half}\n`, "many.js": "common();\n".repeat(50_000) }),
  ]);
  for (const [tool, input, mark] of [
    ["search", { query: "rare_word" }, /rare_word.*…/],
    ["grep", { pattern: "rare_word" }, /….*rare_word.*…/],
    ["read", { path: "wide.txt" }, /…\n\[lines are truncated/],
    [
      "rewrite_diff",
      { pattern: "rare_word", replacement: "x", mode: "word" },
      /truncated inside a diff.*repeat with offset/s,
    ],
    ["search", { query: "common" }, /\+49,997 lines.*truncated/s],
    ["references", { name: "common" }, /\+49,985 lines: 16 17 .*truncated/s],
    ["grep", { pattern: "common" }, /truncated after 100 lines/],
  ]) {
    const answer = await ask(tool, input);
    expect(answer, tool).toMatch(mark);
    expect(answer.length).toBeLessThanOrEqual(BUDGET);
  }
});

test("bad input is a tool's error, after which it still answers", async () => {
  const { ask } = await startAgent([tempTree(project)]);
  for (const [tool, input, reason] of [
    ["grep", { pattern: "a(" }, /unclosed group/],
    ["search", { query: "/a(/" }, /unclosed group/],
    ["search", { query: "x", cursor: "1" }, /cursor/],
    ["search", { query: "x", path: "src" }, /path/],
    ["search", {}, /query/],
    ["definitions", { name: "" }, /a name is needed/],
    ["read", { path: "main.go", from: 3, to: 2 }, /before from/],
    ["match", { pattern: "f($A)", lang: "pyhton" }, /python/i],
  ]) {
    expect(await ask(tool, input)).toMatch(new RegExp(`^error: .*${reason.source}`, "is"));
  }
  expect(await ask("files", {})).toBe("config/parse.go\nmain.go\n[2 files]");
});

test("nothing outside the index is read", async () => {
  const secret = "def secret(): pass # hunter2\n";
  const outer = tempTree({ "outside.txt": secret, "app/.gitignore": ".env\n", "app/.env": secret, "app/a.txt": "a\n" });
  const dir = join(outer, "app");
  git(dir, "init");
  git(dir, "config", "test.key", "hunter2");
  symlinkSync("../outside.txt", join(dir, "link.txt"));
  const { ask } = await startAgent([dir]);
  const paths = ["../outside.txt", "%2e%2e%2foutside.txt", join(outer, "outside.txt"), `${dir}/../outside.txt`];
  for (const path of [...paths, "link.txt", ".env", ".git/config"]) {
    for (const tool of ["read", "outline"]) expect(await ask(tool, { path })).toMatch(/^error: .* is not an indexed/);
    expect(await ask("grep", { pattern: "hunter.", path })).toMatch(/^error: .* is not an indexed/);
  }
  expect(await ask("grep", { pattern: "hunter.", globs: ["*", ".env", "**/config"] })).toBe("[no matches]");
});

test("an outline says how many definitions of one line it passes over", async () => {
  const { ask } = await startAgent([tempTree({ "a.js": `${times(2000, (i) => `function f${i}(){}`).join("")}\n` })]);
  const answer = (await ask("outline", { path: "a.js" })).replaceAll(",", "");
  const [, passed, shown] = /\[(\d+) more definitions on line 1;.*truncated: (\d+) of/s.exec(answer);
  expect(Number(passed) + Number(shown)).toBe(2000);
});

test("a diff that is longer than an answer goes on in the next, even inside a line", async () => {
  const wide = `${"😀 ".repeat(9000)}needle\n`;
  const { ask } = await startAgent([
    tempTree({ "a.txt": "needle\n", "b.txt": times(2000, (i) => `needle ${i}\n`).join(""), "c.txt": wide }),
  ]);
  const answers = await allAnswers(ask, "rewrite_diff", { pattern: "needle", replacement: "pin", mode: "word" });
  expect(Math.max(...answers.map(({ length }) => length))).toBeLessThanOrEqual(BUDGET);
  const diff = answers.map((text) => text.replace(/\n\[the last line goes on.*|(?<=\n)\[.*/s, "")).join("");
  expect(diff.match(/^\+pin.*/gm)).toEqual(["+pin", ...times(2000, (i) => `+pin ${i}`)]);
  expect(diff).toContain(`\n-${wide}+${wide.replace("needle", "pin")}`);
  expect(answers.at(-1)).toMatch(/\[2,002 edits in 3 files, none written\]$/);
});
