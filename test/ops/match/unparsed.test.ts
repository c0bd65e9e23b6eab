import { expect, test } from "vitest";
import { startAgent } from "../../front/mcp/agent.ts";
import { tempTree } from "../../support/files.ts";
import { openDowse } from "../../support/product.ts";
import { project } from "../rewrite/support.ts";

const notebook = (...cells) =>
  JSON.stringify({ cells: cells.map(([cell_type, ...source]) => ({ cell_type, source })) }, null, 1);

const FILES = {
  "a.js": "old(1, 2);\n",
  "a.vue":
    '<template>\n<b :c="old(1, 2)">old</b>\n</template>\n<script>\n// old(1, 2)\nold(1); a.old(1, 2)\nold(\n  f(1, 2),\n  3,\n)\n</script>\n',
  "a.erb": "<%= old(1, 2) %>\n",
  "a.html": "<p>old(1, 2)</p>\n<script>old(1, 2)</script>\n",
  "a.php": "<script>a = <?= old(1, 2) ?>;\nold(1, 2)</script>\n",
  "a.md": "old(1, 2)\n```html\n<script>old(1, 2)</script>\n```\n<script setup>\nold(1, 2)\n</script>\n",
  "a.lua": 'function old(a, b) end\nprint("old(1, 2)")\nold(1, 2)\n',
  "a.ipynb": notebook(["markdown", "old(1, 2)"], ["code", 'old("a)",\n', "2)"]),
  "a.json": '"old(1, 2)"\n',
  "bin/tool": "#!/usr/bin/env python3\nold(1, 2)\n",
  NOTES: "old(1, 2)\n",
  "a.rs": 'fn m() {\n  assert!(old(1, 2));\n  println!("old(1, 2)"); // old(1, 2)\n  old(1, 2);\n}\n',
  "b.rs": "fn m() {\n  old!(a, (b + c));\n  old!(a.b(), c);\n  old!(a);\n}\n",
  "a.c": '#define A old(1, 2)\n#define B "old(1, 2)"\nvoid m() { old(1, 2); }\n',
  "a.kt": "val a = !old(1, 2)\n",
};

const placesOf = ({ omissions }) => omissions.map(({ path, line }) => `${path}:${line}`);

test.each([
  [
    "old($A, $B)",
    {},
    "a.c:1 a.erb:1 a.html:2 a.ipynb:12 a.kt:1 a.lua:3 a.md:6 a.php:2 a.rs:2 a.vue:2 a.vue:7 bin/tool:2",
  ],
  ["old($A, $B)", { lang: "python" }, "a.ipynb:12 bin/tool:2"],
  ["old($A, $B)", { lang: "ts" }, "a.erb:1 a.html:2 a.md:6 a.php:2 a.vue:2 a.vue:7"],
  ["old($A, $B)", { lang: "go" }, ""],
  ["old!($A, $B)", {}, "b.rs:3"],
  ["$A.old($$$B)", {}, "a.vue:6"],
  [{ rules: "language: rust\nrule: { pattern: '$F($$$)' }\nconstraints: { F: { regex: ^old$ } }" }, {}, "a.rs:2"],
  [{ rules: "language: js\nrule: { pattern: 'old($A)' }\nignores: ['*.erb']" }, {}, "a.vue:6"],
])("%j with %j names the lines that it could not parse", async (query, options, expected) => {
  const dowse = await openDowse({ watch: false });
  const page = await dowse.match(query, { ...options, dir: tempTree(FILES) });
  expect(placesOf(page).join(" ")).toBe(expected);
});

test("a syntax error, and a language in which the pattern does not parse, are named", async () => {
  const dowse = await openDowse({ watch: false });
  const dir = tempTree({ "a.js": "old(1);\nx = [old(2 2 2) ]];\n" });
  const other = tempTree({ "a.js": "old(x => 1)\n", "a.go": "package a\nvar _ = old(x => 1)\n" });
  const { hits, omissions } = await dowse.match("old($A)", { dir });
  const lines = [...hits[0].snippets, ...omissions].map(({ line }) => line);
  expect(lines).toEqual([1, 2]);
  expect((await dowse.match("old(x => $A)", { dir: other })).omissions).toEqual([
    { path: "a.go", line: 2, reason: "the pattern does not parse as Go" },
  ]);
});

test("a rewrite reports refused edits and unparsed lines, and makes the other edits", async () => {
  const dowse = await openDowse({ watch: false });
  const dir = tempTree({
    "a.js": "old(old(1, 2),\n  3);\nold(4, () => { /* why */ });\n",
    "a.vue": "<script>old(1, 2)</script>\n",
    "vendor/b.vue": "<script>old(1, 2)</script>\n",
  });
  const report = await dowse.rewrite({ pattern: "old($A, $B)", replacement: "g($A)" }, { dir, untilStable: true });
  expect(report.diff.toString()).toContain("+g(g(1));\n old(4");
  expect(report.refused).toEqual([{ path: "a.js", line: 3, reason: expect.stringContaining("comment") }]);
  expect(placesOf(report)).toEqual(["a.vue:1"]);
});

test("the command names both by line, and a check does not pass", async () => {
  const { run, contents } = await project({
    "a.js": "old(1, 2);\nold(3, /* why */ 4);\n",
    "a.vue": "{{ old(1, 2) }}\n",
  });
  const { status, stderr } = await run("old($A, $B)", "g($A)", "--write");
  expect([status, contents()["a.js"]]).toEqual([2, "g(1);\nold(3, /* why */ 4);\n"]);
  expect(stderr).toMatch(/^not searched: a.vue:1: .*\nnot changed: a.js:2: /);
  expect((await run("old($A, $B)", "g($A, $B)", "--check")).status).toBe(2);
  expect((await run("old($A, $B)", "g($A, $B)", "--write")).status).toBe(0);
  expect((await run("old($A, $B)", "g($A, $B)", "--check")).status).toBe(2);
  expect((await run("old($A, $B)", "g($A, $B)", "--check", "a.js")).status).toBe(0);
});

test("an agent is told as many lines as fit", async () => {
  const { ask } = await startAgent([tempTree({ "a.js": "old(1);\n", "a.vue": "{{ old(1) }}\n".repeat(200) })]);
  const answer = await ask("rewrite_diff", { pattern: "old($A)", replacement: "g($A)" });
  expect(answer).toMatch(/\[not searched, as code within Vue is not parsed: a.vue:1, a.vue:2, .* and 1\d\d more\]/);
});
