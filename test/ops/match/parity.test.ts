// ast-grep's command parses every file whole, so it is the oracle for the index's narrowing and for the cuts alike.
import { spawnSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { astGrepPath } from "../../../bench/ast-grep.ts";
import { loadRules } from "../../../src/syntax/structural/compile/rule-file.ts";
import { tempTree } from "../../support/files.ts";
import { openDowse } from "../../support/product.ts";
import { matchText } from "../../syntax/structural/support.ts";

function peerOutput(dir, args) {
  const options = { cwd: dir, encoding: "utf8", maxBuffer: 2 ** 30, stdio: ["ignore", "pipe", "pipe"] };
  const { stdout, stderr, status } = spawnSync(astGrepPath, [...args, "--json=stream"], options);
  expect(status, stderr).toBeLessThan(2);
  return stdout.split("\n").filter(Boolean).map(JSON.parse);
}

function peerMatches(dir, args) {
  return peerOutput(dir, args)
    .map(({ file, range: { byteOffset: at } }) => `${file} ${at.start}-${at.end}`)
    .sort();
}

const ownMatches = ({ hits }) =>
  hits
    .flatMap(({ path, snippets }) => snippets.map(({ node }) => `${path} ${node.start.offset}-${node.end.offset}`))
    .sort();

/** How each language writes the same few things. */
const LANGUAGES = {
  c: {
    file: (body) => `#include <a.h>\n#define M(x) \\\n  { one(x);\n${body}`,
    head: "void NAME()",
    call: "call_expression",
  },
  cpp: { file: (body) => `namespace n {\nclass A {\n${body}};\n}\n`, head: "void NAME()", call: "call_expression" },
  cs: { file: (body) => `class A {\n${body}}\n`, head: "void NAME()", call: "invocation_expression" },
  go: { file: (body) => `package a\n${body}`, head: "func NAME()", call: "call_expression", end: "" },
  java: { file: (body) => `class A {\n${body}}\n`, head: "void NAME()", call: "method_invocation" },
  php: { file: (body) => `<?php\n${body}`, head: "function NAME()", call: "function_call_expression" },
  rs: { file: (body) => `impl A {\n${body}}\n`, head: "fn NAME()", call: "call_expression", branch: "if_expression" },
  ts: { file: (body) => body, head: "function NAME()", call: "call_expression" },
};

const name = fc.constantFrom("one", "two", "three", "One", "one_two", "é");

function filesOf(extension, { file, head, end = ";" }) {
  const { block } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 2 }, name, fc.constantFrom("1", '"one(1) }"', '"😀"'), tie("call")),
    call: fc.tuple(name, fc.array(tie("value"), { maxLength: 2 })).map(([f, values]) => `${f}(${values.join(",\n")})`),
    statement: fc.oneof(
      { maxDepth: 2 },
      tie("call").map((call) => call + end),
      fc.constantFrom(
        "// one(1); {",
        "/* two(1)\n} */",
        `return${end}`,
        `${extension === "php" ? "RETURN" : "return"} 1${end}`,
      ),
      fc.tuple(tie("call"), tie("block")).map(([call, body]) => `if (${call}) ${body}`),
      fc.tuple(tie("block"), tie("block")).map(([a, b]) => `if (two == 1) ${a}${end ? "\n" : " "}else ${b}`),
    ),
    block: fc.array(tie("statement"), { maxLength: 3 }).map((all) => `{\n${all.map((line) => `${line}\n`).join("")}}`),
  }));
  const declaration = fc.tuple(name, block).map(([f, body]) => `${head.replace("NAME", f)} ${body}\n`);
  const texts = fc
    .sample(fc.array(declaration, { maxLength: 3 }), { seed: 7, numRuns: 14 })
    .map((all) => file(all.join("")));
  return Object.fromEntries(
    texts.map((text, i) => [`${i}.${extension}`, i % 4 ? text : text.replaceAll("\n", "\r\n")]),
  );
}

function rulesOf(language, { file, head, call, end = ";", branch = "if_statement" }) {
  const within = (code) => file(`${head.replace("NAME", "m")} { ${code}${end} }\n`);
  const strictness = fc.constantFrom("smart", "smart", "cst", "ast", "relaxed", "signature");
  const pattern = fc
    .tuple(name, fc.constantFrom("$_A", "$$$", "1", "$$$, two", "one, $_B", "$$$, $_B", ""), strictness)
    .map(([f, values, strictness]) => ({
      pattern: { context: within(`${f}(${values})`), selector: call, strictness },
    }));
  const { rule } = fc.letrec((tie) => ({
    base: fc.oneof(
      { arbitrary: pattern, weight: 4 },
      fc.constant({ kind: branch }),
      fc.constant({ matches: "first" }),
      fc.constantFrom("^one", "two|three", "t.o").map((regex) => ({ kind: call, regex })),
    ),
    relation: fc
      .tuple(
        fc.constantFrom("inside", "inside", "has", "has", "precedes", "follows"),
        tie("rule"),
        fc.oneof(fc.constantFrom("end", "end", "neighbor"), tie("base")),
      )
      .map(([key, other, stopBy]) => ({ [key]: { ...other, stopBy } })),
    rule: fc.oneof(
      { maxDepth: 2 },
      tie("base"),
      fc.tuple(tie("base"), tie("relation")).map((all) => ({ all })),
      fc.tuple(tie("base"), tie("relation")).map(([base, not]) => ({ ...base, not })),
      fc.tuple(tie("rule"), tie("rule")).map((any) => ({ any })),
    ),
  }));
  const utils = { first: { pattern: { context: within("three($$$)"), selector: call } } };
  return fc
    .sample(rule, { seed: 7, numRuns: 20 })
    .map((item) => JSON.stringify({ id: "r", language, rule: item, utils }));
}

test.each(Object.entries(LANGUAGES))("generated rules find what ast-grep finds in %s", async (language, syntax) => {
  const dir = tempTree(filesOf(language, syntax));
  const dowse = await openDowse({ watch: false });
  let total = 0;
  for (const rules of rulesOf(language, syntax)) {
    const expected = peerMatches(dir, ["scan", "--inline-rules", rules]);
    expect(ownMatches(await dowse.match({ rules }, { dir })), rules).toEqual(expected);
    total += expected.length;
  }
  expect(total).toBeGreaterThan(50);
});

test.each([
  ["switch.go", "func f() {\nswitch x {\ncase 1:\na()\nb()\none()\nc()\ndefault:\none()\n}\n}\n", "expression_case"],
  [
    "Switch.java",
    "class A { void f() {\nswitch (x) {\ncase 1:\na();\none();\nb();\n}\n}\n}\n",
    "switch_block_statement_group",
  ],
  ["Enum.java", "enum E {\nA, B;\nE() {\none();\n}\n}\n", "constructor_declaration"],
  ["if.c", "#ifdef A\nint a;\nint b = one();\nint c;\n#endif\nint d = one();\n", "preproc_ifdef"],
  [
    "class.py",
    "@a\nclass A:\n    a()\n    b()\n    def f():\n        '''\none()\n'''\n        one()\n        c()\n        d()\n    e()\n    # last\nf()\n",
    "decorated_definition",
  ],
  ["else.py", "if a:\n    b()\n    c()\nelse:\n    d = 1 + \\\n2\n    one()\n    e()\n    f()\n", "if_statement"],
  [
    "regex.ts",
    "a = /[{'`]/;\nb = `$c\none();\n`;\nfunction f() {\ng();\none();\nh = /}/;\n}\n",
    "function_declaration",
  ],
  ["typedef.c", "struct s {\nint a;\n}\nb = one();\nint c;\n", "declaration"],
  ["loop.c", "void f() {\ndo {\na();\n}\nwhile (one());\nb();\n}\n", "do_statement"],
])("no cut in %s changes a node around a match", async (path, text, kind) => {
  const dir = tempTree({ [path]: text });
  const dowse = await openDowse({ watch: false });
  const language = path.split(".")[1];
  for (const rule of [
    { kind, regex: "one" },
    { kind: "identifier", regex: "one", inside: { kind, stopBy: "end" } },
  ]) {
    const rules = JSON.stringify({ id: "r", language, rule });
    const expected = peerMatches(dir, ["scan", "--inline-rules", rules]);
    expect(expected).toHaveLength(1);
    expect(ownMatches(await dowse.match({ rules }, { dir }))).toEqual(expected);
  }
});

const REWRITERS = `
rewriters:
  - { id: pair, rule: { kind: keyword_argument, all: [{ has: { field: name, pattern: $K } }, { has: { field: value, pattern: $V } }] }, fix: "'$K': $V" }
  - { id: sum, rule: { pattern: $L + $R }, transform: { M: "rewrite($L, rewriters=[sum])" }, fix: "$F($M, $R)" }`;

test.each([
  ["rule: { pattern: dict($$$A) }\ntransform: { B: { rewrite: { source: $$$A, rewriters: [pair] } } }\nfix: '{$B}'"],
  ["rule: { pattern: $F($$$A) }\ntransform: { B: \"rewrite($$$A, rewriters=[sum, pair], joinBy='; ')\" }\nfix: $B"],
  [
    "rule: { pattern: $F($$$A) }\ntransform: { B: { replace: { source: $F, replace: '(.)i', by: '$1$1' } } }\nfix: $B()",
  ],
  ["rule: { pattern: 'if $F: $$$A' }\nfix: \"while $F:\\n    try:\\n        $$$A\""],
])("fixes are ast-grep's: %s", async (rule) => {
  const text = "def f():\n    if a:\n        dict(a=1, b='😀')\n        add(1 + 2 + 3, c=4)\n";
  const rewriters = rule.includes("dict") ? REWRITERS.replace("$F(", "f(") : REWRITERS;
  const rules = `id: r\nlanguage: python\n${rule}${rewriters}`;
  const expected = peerOutput(tempTree({ "a.py": text }), ["scan", "--inline-rules", rules]);
  const { matches } = await matchText({ rules: loadRules(rules, "r.yml") }, "a.py", Buffer.from(text));
  expect(expected.length).toBeGreaterThan(0);
  expect(matches.map(({ fix }) => fix)).toEqual(
    expected.map(({ replacement, replacementOffsets }) => ({ ...replacementOffsets, text: replacement })),
  );
});

test("patterns find what ast-grep finds in this project's own source", async () => {
  const dir = tempTree();
  cpSync(join(import.meta.dirname, "../../../src/store"), dir, { recursive: true });
  const dowse = await openDowse({ watch: false });
  const patterns = [
    "new DowseError($$$A)",
    "$A.subarray($B, $C)",
    "for (const $A of $B) $C",
    "$A ??= $B",
    "await $F($$$)",
  ];
  for (const pattern of patterns) {
    const expected = peerMatches(dir, ["run", "--lang", "ts", "--pattern", pattern]);
    expect(expected.length).toBeGreaterThan(0);
    expect(ownMatches(await dowse.match(pattern, { dir })), pattern).toEqual(expected);
  }
});
