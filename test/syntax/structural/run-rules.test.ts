import { describe, expect, test } from "vitest";
import { languageOf } from "../../../src/model/languages.ts";
import { loadRules } from "../../../src/syntax/structural/compile/rule-file.ts";
import { countSyntaxErrors } from "../../../src/syntax/structural/syntax-errors.ts";
import { pathToBytes } from "../../../src/text/paths.ts";
import { matchText } from "./support.ts";

async function found(question, path, text) {
  const bytes = Buffer.from(text);
  const { matches, omitted } = await matchText(question, path, bytes);
  expect(omitted).toBeUndefined();
  return matches.map(({ start, end }) => bytes.subarray(start, end).toString());
}

/** The bytes with every fix applied. None may overlap. */
async function fixedBytes(question, path, bytes) {
  const { matches } = await matchText(question, path, bytes);
  return matches.reduceRight(
    (all, { fix }) => Buffer.concat([all.subarray(0, fix.start), pathToBytes(fix.text), all.subarray(fix.end)]),
    bytes,
  );
}

const fixed = async (question, path, text) => (await fixedBytes(question, path, Buffer.from(text))).toString();
const rules = (yaml) => ({ rules: loadRules(yaml, "lint.yml") });

describe("a pattern without a context", () => {
  test.each([
    ["a.c", "void m() { g(f(1)); f(1, 2); }"],
    ["a.cpp", "void m() { f(1); f(1, 2); }"],
    ["a.cs", "class C { void M() { var x = f(1); f(1, 2); } }"],
    ["a.go", "package a\nfunc m() { f(1); f(1, 2) }"],
    ["A.java", "class A { void m() { int x = f(1); f(1, 2); } }"],
    ["a.js", "f(1); f(1, 2); // f(2)"],
    ["a.kt", "fun m() {\n  f(1)\n  f(1, 2)\n}"],
    ["a.php", "<?php $x = f(1); f(1, 2);"],
    ["a.py", "f(1)\nf(1, 2)\n'f(2)'"],
    ["a.rb", "f(1)\nf(1, 2)"],
    ["a.rs", "fn m() { f(1); f(1, 2); }"],
    ["a.scala", "object A { f(1); f(1, 2) }"],
    ["a.swift", "f(1)\nf(1, 2)"],
    ["a.ts", "const x: number = f(1); f(1, 2);"],
    ["a.tsx", "const x = <a b={f(1)}>f(2)</a>;"],
  ])("finds a call in %s", async (path, text) => {
    expect(await found({ pattern: "f($A)" }, path, text)).toEqual(["f(1)"]);
  });

  test.each([
    ["a.c", "free($P);", "void m() { free(p); }", "free(p);"],
    ["a.c", "return $A", "int m() { return 1; }", "return 1;"],
    ["a.c", "$A * $B", "int m() { return a * b; }", "a * b"],
    ["a.c", "if ($A) { $$$B }", "void m() { if (a) { b(); c(); } }", "if (a) { b(); c(); }"],
    ["a.go", "fmt.Println($A)", "package a\nfunc m() { fmt.Println(1) }", "fmt.Println(1)"],
    ["a.go", "func $F() error { $$$ }", "package a\nfunc m() error { return nil }", "func m() error { return nil }"],
    ["a.go", "map[$K]bool", "package a\nvar m map[int]bool", "map[int]bool"],
    ["a.php", "$X = f($A)", "<?php $y = f($x);", "$y = f($x)"],
    ["a.php", "$X = 1;", "<?php $y[0] = 1; $z = 2;", "$y[0] = 1;"],
    ["a.cs", "void $M() { $$$ }", "class C { void M() { } }", "void M() { }"],
    ["A.java", "@Override", "class C { @Override void m() { } }", "@Override"],
    ["a.c", "struct $S { $$$ }", "struct s { int a; };", "struct s { int a; }"],
    ["a.php", "$this->log($A)", "<?php $this->log(1); $that->log(1);", "$this->log(1)"],
    ["a.php", "return $A;", "<?php function f() { RETURN 1; }", "RETURN 1;"],
    ["a.js", "render() { $$$ }", "class A { render() { go() } }", "render() { go() }"],
    ["a.py", "@cache", "@cache\ndef f(): pass", "@cache"],
    ["a.sh", "rm -rf $DIR", "rm -rf /tmp/x\n", "rm -rf /tmp/x"],
  ])("in %s, %s", async (path, pattern, text, match) => {
    expect(await found({ pattern }, path, text)).toEqual([match]);
  });
});

describe("a fix", () => {
  test("is given for a match within a match too", async () => {
    const { matches } = await matchText({ pattern: "f($A)", replacement: "g($A)" }, "a.js", Buffer.from("f(f(1))"));
    expect(matches.map(({ fix }) => fix.text)).toEqual(["g(f(1))", "g(1)"]);
  });

  test("copies other dollars as they are", async () => {
    const braces = "$".concat("{x}");
    const question = { pattern: "f($A, $C)", replacement: `$el.g($A, $C, \`${braces}\`, '$1$&', $_GET)` };
    expect(await fixed(question, "a.js", "f('$&', '$1 $A')")).toBe(
      `$el.g('$&', '$1 $A', \`${braces}\`, '$1$&', $_GET)`,
    );
  });

  test.each([
    ["g($B)", /\$B, which no pattern captures.*\$A/],
    ["g($$$)", /captures nothing/],
  ])("refuses %s", async (replacement, message) => {
    await expect(matchText({ pattern: "f($A, $$$)", replacement }, "a.js", Buffer.from(""))).rejects.toThrow(message);
  });

  test("leaves what follows the pattern's end", async () => {
    expect(await fixed({ pattern: "var $A = $B", replacement: "let $A = $B" }, "a.js", "var a = 1;")).toBe(
      "let a = 1;",
    );
    const question = { pattern: "if ($A) { $$$B }", replacement: "if (!$A) { $$$B }" };
    expect(await fixed(question, "a.js", "if (a) { b() } else { c() }")).toBe("if (!a) { b() } else { c() }");
  });

  test("keeps astral characters and stray bytes, in a capture and beside it", async () => {
    const text = (name) =>
      Buffer.concat([Buffer.from("'“😀”'; "), Buffer.from(`'\xe9'; ${name}('\xff\xe0\x80'); 1`, "latin1")]);
    expect(await fixedBytes({ pattern: "f($A)", replacement: "go($A)" }, "a.js", text("f"))).toEqual(text("go"));
  });

  test("takes the ending and the indentation of its line", async () => {
    const question = { pattern: "f($A);", replacement: "a();\n\nb($A);" };
    expect(await fixed(question, "a.js", "{\r\n\tf(1);\r\n  f(2);\n}\r\nf(3);")).toBe(
      "{\r\n\ta();\r\n\r\n\tb(1);\r\n  a();\n\n  b(2);\n}\r\na();\r\n\r\nb(3);",
    );
  });

  test("moves a capture's lines, but not those of its strings or of the template's", async () => {
    const question = { pattern: "run($$$A)", replacement: "if ok:\n    run($$$A, '''p\nq''')" };
    expect(await fixed(question, "a.py", "def f():\n    run(1,\n        '''x\n    y''')\n")).toBe(
      "def f():\n    if ok:\n        run(1,\n            '''x\n    y''', '''p\nq''')\n",
    );
  });
});

describe("a rule", () => {
  test("has transforms, also after astral characters", async () => {
    const question = rules(`
language: js
rule: { pattern: f($A) }
transform:
  TAIL: { substring: { source: $A, startChar: 2, endChar: -1 } }
  NAME: convert($TAIL, toCase=snakeCase)
fix: $NAME()`);
    expect(await fixed(question, "a.js", "'😀😀'; f('😀parseConfig'); f('_toDo')")).toBe(
      "'😀😀'; parse_config(); to_do()",
    );
  });

  test("whose transform would spoil a stray byte leaves the file out", async () => {
    const question = rules("language: js\nrule: { pattern: f($A) }\ntransform: { B: 'substring($A, startChar=0)' }");
    expect((await matchText(question, "a.js", Buffer.from("f('\xff')", "latin1"))).omitted).toMatch(/not UTF-8/);
  });

  test("can widen its fix", async () => {
    const question = rules(
      "language: js\nrule: { kind: pair, regex: ^a }\nfix: { template: '', expandEnd: { regex: ',' } }",
    );
    expect(await fixed(question, "a.js", "x = {a: 1,b: 2,a: 3}")).toBe("x = {b: 2,}");
  });

  test("is turned off by a comment", async () => {
    const question = rules("id: calls\nlanguage: js\nrule: { pattern: f($A) }");
    const text = "f(0)\n// ast-grep-ignore\nf(1)\nf(2) // ast-grep-ignore: calls, b\nf(3) // ast-grep-ignore: b\n";
    expect(await found(question, "a.js", text)).toEqual(["f(0)", "f(3)"]);
    expect(await found(question, "a.js", "// ast-grep-ignore\n\nf(0)\n")).toEqual([]);
  });

  test("file may have several documents, a byte order mark and CRLF", () => {
    const rule = "language: js\r\nrule: { kind: number }\r\n";
    const text = `\ufeff${rule}---\r\n${rule}severity: off\r\n---\r\nid: c\r\n${rule}---\r\n`;
    expect(loadRules(text, "dir/lint.yml").map(({ id }) => id)).toEqual(["lint-1", "c"]);
  });

  test.each([
    ["language: js\nrule: { kind: number }\nfixx: a", /lint.yml: rule lint: the key `fixx`/],
    ["language: js\nrule: { kind: number, inside: { kind: array, stopby: end } }", /`stopby`/],
    ["language: js\nrule: { kind: number }\nfix: $B", /\$B/],
    ["language: js\nrule: { kind: numeral }", /rule lint:.*numeral/],
    ["language: js\nrule: { kind: number, regex: '(' }", /regex/],
    ["language: js\nrule: { matches: absent }", /absent/],
    ["language: js\nrule: { pattern: 'f(1,,' }", /does not parse/],
    ["language: haskell\nrule: { kind: a }", /no grammar for Haskell/],
    ["rule: { kind: a }", /`language`/],
    ["language: js\nrule: &a { not: *a }", /lint.yml/],
    ["rule: [", /lint.yml: .*line 1/],
    ["# nothing", /holds no rule/],
  ])("is refused: %s", async (yaml, message) => {
    const run = async () => matchText(rules(yaml), "a.js", Buffer.from("1"));
    await expect(run()).rejects.toMatchObject({ code: "bad-query", message: expect.stringMatching(message) });
  });
});

describe("in PHP", () => {
  test.each([
    ["<h1>Don't call f(0)</h1>\n<?php f(1); ?>\n<p>It's é <?= f(2) ?></p><script>f(0);</script>"],
    ["<?xml version='1.0'?><a>f(0)</a><?php f(1); // it's ?> f(0) <?php f(2);"],
    ["<?php $a = '?>' . \"\\\"?>\"; /* ?> */ f(1); $b = <<<'END'\n it's ?>\n END;\nf(2); ?> f(0);"],
    ['<?php if ($a): ?>\n/* <?php f(1); ?> */ "<?php f(2); ?>"\n<?php endif ?>'],
  ])("only code is matched: %s", async (text) => {
    expect(await found({ pattern: "f($A)" }, "a.php", text)).toEqual(["f(1)", "f(2)"]);
  });

  test("a capture keeps the page's text, and a transform of it leaves the file out", async () => {
    const text = "<?php f(function () { a(); ?> <b>é</b> <?php b(); });";
    expect(await fixed({ pattern: "f($A)", replacement: "g($A)" }, "a.php", text)).toBe(text.replace("f(", "g("));
    const question = rules("language: php\nrule: { pattern: f($A); }\ntransform: { B: 'substring($A, startChar=0)' }");
    expect((await matchText(question, "a.php", Buffer.from(text))).omitted).toMatch(/not code/);
  });
});

test.each([
  [() => ({ pattern: "f($_, $A)", replacement: "g($_, $A)" }), /uses \$_, which matches any node/],
  [() => rules("language: js\nrule: { pattern: f($_X) }\nfix: g($_X)"), /uses \$_X, which/],
])("a wildcard of the pattern is not written over what it matched: %#", async (question, message) => {
  await expect(async () => matchText(question(), "a.js", Buffer.from("f(1, 2)"))).rejects.toThrow(message);
});

test("syntax errors are counted", async () => {
  const count = (path, text) => countSyntaxErrors(languageOf(path), Buffer.from(text));
  expect(await count("a.js", "f(1);")).toBe(0);
  expect(await count("a.c", "int a = ;\nint b;\nint c = 1 2;")).toBe(2);
  expect(await count("a.py", "if a:\n    \nelse:\n    # b\ndef f():\n    # c\n    pass\nclass C: ...\n")).toBe(2);
  expect(await count("a.py", "f(a=1, b)\nf(**a, b)\nf(a=1, a=2)\nf(a, b=1, *c, **d, e=1, **g)\n")).toBe(3);
  expect(await count("a.php", "<?php f(a: 1, $b); f($a, ...$b, c: $d ? 1 : 2);")).toBe(1);
  expect(await count("a.go", "package a\nvar _ = f(a..., b) + f(a, b...)\n")).toBe(1);
  expect(await count("a.txt", "(")).toBeUndefined();
});

test.each([
  ['t("Größe")', 't("Größe")', /not UTF-8/],
  ['t("café")', 't("cafè")', /not UTF-8/],
  ['t("Größe")', 't("Maß")', /^$/],
])("the pattern %s does not pass over %s in Latin-1 in silence, if that could be it", async (pattern, code, reason) => {
  const { matches, omitted = "" } = await matchText({ pattern }, "a.js", Buffer.from(code, "latin1"));
  expect([matches, omitted]).toEqual([[], expect.stringMatching(reason)]);
});

test("a text that stops the parser is left out, and the next is searched", async () => {
  const question = { pattern: "$A" };
  expect((await matchText(question, "a.js", Buffer.alloc(5 << 20, "a;"))).omitted).toMatch(/4 MiB/);
  const deep = `${"[".repeat(30_000)}${"]".repeat(30_000)}`;
  expect((await matchText({ pattern: "$A == $A" }, "a.js", Buffer.from(`${deep} == ${deep}`))).omitted).toBeDefined();
  expect(await found({ pattern: "$A == $A" }, "a.js", "a == a; a == b")).toEqual(["a == a"]);
});
