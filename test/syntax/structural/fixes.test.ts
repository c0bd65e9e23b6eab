import { spawnSync } from "node:child_process";
import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { spliced } from "../../../src/ops/rewrite/edits/edit.ts";
import { editsFromMatches } from "../../../src/ops/rewrite/edits/editor.ts";
import { loadRules } from "../../../src/syntax/structural/compile/rule-file.ts";
import { matchText } from "./support.ts";

const FILES = {
  c: "void m() {\n…\n}\n",
  cs: "class A { void M() {\n…\n} }\n",
  go: "package a\nfunc m() {\n…\n}\n",
  java: "class A { void m() {\n…\n} }\n",
  php: "<?php\n…\n",
  rs: "fn m() {\n…\n}\n",
};

/** Some statements after a rewrite, or the reason of its first refusal. */
async function rewritten(extension, question, code) {
  const [before, after] = (FILES[extension] ?? "…\n").split("…");
  const text = Buffer.from(before + code + after);
  const { matches, omitted } = await matchText(question, `a.${extension}`, text);
  expect(omitted).toBeUndefined();
  const { edits, refused } = editsFromMatches(text, matches);
  return refused[0]?.reason ?? spliced(text, edits).toString().slice(before.length, -after.length);
}

const each = (rows) =>
  test.each(rows)("in %s, %j to %j on %j", async (extension, pattern, replacement, code, expected) => {
    const result = await rewritten(extension, { pattern, replacement }, code);
    if (typeof expected === "string") expect(result).toBe(expected);
    else expect(result).toMatch(expected);
  });

describe("parentheses are added where they are needed, and only there", () => {
  each([
    [
      "js",
      "f($A)",
      "$A * 2",
      "g(f(1 + 2), 12 / f(3), f(a.b), 1 - f(a + b))",
      "g((1 + 2) * 2, 12 / (3 * 2), a.b * 2, 1 - (a + b) * 2)",
    ],
    ["js", "f($A)", "$A", "x = f(a + b) * f(c) + f(d * e)", "x = (a + b) * c + d * e"],
    ["js", "f($A, $B)", "$A - $B", "f(a - b, c - d)", "a - b - (c - d)"],
    ["js", "f($A)", "-$A", "x = [f(-a), f(a) ** 2]", "x = [-(-a), (-a) ** 2]"],
    [
      "js",
      "f($A)",
      "$A ?? 0",
      "x = [f(a || b), f(a) || b, f(a ?? b)]",
      "x = [(a || b) ?? 0, (a ?? 0) || b, a ?? b ?? 0]",
    ],
    ["js", "f($A)", "$A > 0 && $A < 9", "x = y && f(a) && !f(b)", "x = y && a > 0 && a < 9 && !(b > 0 && b < 9)"],
    [
      "js",
      "f($A)",
      "$A.g()",
      "x = [f(1), f(await a), f(a?.b), f(new A), f(a.b())]",
      "x = [(1).g(), (await a).g(), (a?.b).g(), (new A).g(), a.b().g()]",
    ],
    ["js", "$A.f()", "$A.g", "x = a?.b.f()", "x = a?.b.g"],
    ["js", "f($A)", "new $A()", "x = [f(a()), f(a.b)]", "x = [new (a())(), new a.b()]"],
    ["js", "f($A)", "{ a: $A }", "g(() => f(1), f(2))", "g(() => ({ a: 1 }), { a: 2 })"],
    ["js", "f($A)", "$A()", "f(function () {});\nf(() => 1);", "(function () {}());\n(() => 1)();"],
    ["js", "f($A)", "$A.g()", "a = b\nf(c + d)\nif (a) {}\nf([e])", "a = b\n;(c + d).g()\nif (a) {}\n[e].g()"],
    ["ts", "f($A)", "$A.g()", "const a = {}\nf([b]);\nc();\nf([d]);", "const a = {}\n;[b].g();\nc();\n[d].g();"],
    ["js", "f($A)", "$A ?? 0", "g(async () => await f(a))", "g(async () => await (a ?? 0))"],
    ["js", "f($A)", "$A + 1", "function* m() { x = f(yield) }", "function* m() { x = (yield) + 1 }"],
    ["js", "f()", "yield", "function* m() { x = f() * 2; y = f() }", "function* m() { x = (yield) * 2; y = yield }"],
    ["js", "f($A)", "$A", "export default f(function () {}).a", "export default (function () {}).a"],
    ["ts", "f($A)", "$A as B", "x = [f(a || b), f(a + b)]", "x = [(a || b) as B, a + b as B]"],
    ["ts", "Array<$T>", "$T[]", "let a: Array<B | C>, b: Array<B>", "let a: (B | C)[], b: B[]"],
    ["rs", "f($A)", "$A - 1", "loop { g(f(break), f(return)); }", "loop { g((break) - 1, (return) - 1); }"],
    ["rb", "f($A)", "$A rescue nil", "g(f(a))\nx = f(a)", "g((a rescue nil))\nx = a rescue nil"],
    ["rb", "f($A)", "$A in B", "case f(a)\nwhen c then d\nend", "case (a in B)\nwhen c then d\nend"],
    ["py", "f($A)", "$A + 1", "x = f(*a)", /spread or named/],
    ["php", "f($A)", "$A + 1", "$x = 'a' . f($b);", "$x = 'a' . ($b + 1);"],
    [
      "php",
      "isset($A) ? $A : $B",
      "$A ?? $B",
      "f(isset($a[1]) ? $a[ 1 ] : 2, isset($a) ? $b : 2);",
      "f($a[1] ?? 2, isset($a) ? $b : 2);",
    ],
    ["ts", "f($A)", "$A!.b", "x = f(a as A)", "x = (a as A)!.b"],
    ["ts", "type $N = Array<$T>", "type $N = $T[]", "type A = Array<B | C>", "type A = (B | C)[]"],
    ["js", "f($A)", "$A * 2", "g(f(...a))", /spread or named/],
    ["js", "f($A)", "a.$A", "f(b.c(1))", "a.b.c(1)"],
    ["js", "f($A)", "const $A", "f(a = 1);", "const a = 1;"],
    ["js", "f($A)", "g('$A', $A)", "f(a + b)", "g('a + b', a + b)"],
    [
      "php",
      "is_null($A)",
      "$A === null",
      "f(! is_null($u), is_null($a ?? $b), $c && is_null($d));",
      "f(! ($u === null), ($a ?? $b) === null, $c && $d === null);",
    ],
    [
      "php",
      "is_null($A)",
      "$A === null",
      "$x = [is_null($a = f()), is_null($a) === $b];",
      "$x = [($a = f()) === null, ($a === null) === $b];",
    ],
    ["php", "f($A)", "$A->g()", "$x = [f(new A()), f(new A)];", "$x = [(new A())->g(), (new A)->g()];"],
    ["php", "f($A)", "$A ** 2", "$x = f(-$a);", "$x = (-$a) ** 2;"],
    ["php", "f($A)", "'a'.$A", "$x = f($a ?: $b);", "$x = 'a'.($a ?: $b);"],
    ["php", "$A->f()", "g($A)", '$x = "{$a->f()}";', /group differently/],
    [
      "py",
      "f($A)",
      "$A == 1",
      "x = [f(a < b), f(not a), f(a if b else c), not f(a)]",
      "x = [(a < b) == 1, (not a) == 1, (a if b else c) == 1, not a == 1]",
    ],
    ["py", "f($A)", "$A & 1", "x = f(a ^ b)", "x = (a ^ b) & 1"],
    ["py", "f($A, $B)", "$A, $B", "x = f(a, b)\ng(f(a, b))", "x = a, b\ng((a, b))"],
    [
      "py",
      "f($A)",
      "i for i in $A",
      "sum(f(a))\nx = f(a if b else c)",
      "sum(i for i in a)\nx = (i for i in (a if b else c))",
    ],
    ["py", "list($A)", "[*$A]", "x = list(a.b()), list(a or b)", "x = [*a.b()], [*(a or b)]"],
    ["py", "f($A)", "$A", "x = f(a +\n  b)\ng(f(a +\n  b))", "x = (a +\n  b)\ng(a +\n  b)"],
    ["py", "f($A)", "$A", "f(a\n  .b())", "(a\n  .b())"],
    ["go", "f($A)", "$A == b", "if f(T{}) {\n}\nx := f(T{})", "if (T{} == b) {\n}\nx := T{} == b"],
    ["go", "f($A)", "$A.g()", "x := f(*p)\ny := f(<-c)", "x := (*p).g()\ny := (<-c).g()"],
    ["rs", "f($A)", "$A?", "let x = (f(a as B), f(&a), f(a.b()));", "let x = ((a as B)?, (&a)?, a.b()?);"],
    ["rs", "f($A)", "$A.len()", "let x = f(0..n);", "let x = (0..n).len();"],
    ["rs", "f($A)", "$A < n", "let x = f(a as usize);", "let x = (a as usize) < n;"],
    ["rs", "f($A)", "$A()", "let x = f(a.b);", "let x = (a.b)();"],
    [
      "rs",
      "f($A)",
      'assert!($A == 1, "{}", $A)',
      "f(a || b); f(a + b);",
      'assert!((a || b) == 1, "{}", a || b); assert!(a + b == 1, "{}", a + b);',
    ],
    [
      "rs",
      "f($A)",
      "m![$A.len()]",
      "f(&a); f(A::b(c)); f(n!(1));",
      "m![(&a).len()]; m![A::b(c).len()]; m![n!(1).len()];",
    ],
    ["rs", "check!($$$A)", "assert!(!$$$A)", "check!(a < b); check!(a.b());", "assert!(!(a < b)); assert!(!a.b());"],
    ["rb", "f($A)", "g $A", "x = f(a) + 1\nh(1, f(a))\nf(a)", "x = (g a) + 1\nh(1, (g a))\ng a"],
    ["c", "f($A)", "-$A", "x = f(1) + f(a = b) + f(a + b);", "x = -1 + -(a = b) + -(a + b);"],
    ["c", "f($A)", "$A + 1", "x = (size_t)f(a);", "x = (size_t)(a + 1);"],
    ["java", "f($A)", "(B) $A", "x = f(a + b).c();", "x = ((B) (a + b)).c();"],
    ["cs", "f($A)", "await $A", "x = f(a ?? b).C;", "x = (await (a ?? b)).C;"],
    ["kt", "f($A)", "$A.g()", "val x = h(f(-a), f(a ?: b), f(a.b))", "val x = h((-a).g(), (a ?: b).g(), a.b.g())"],
    ["scala", "f($A)", "$A * 2", "val x = 1 + f(a + b)", "val x = 1 + (a + b) * 2"],
    ["swift", "f($A)", "$A.g", "let x = h(f(a + b), f(a.b()))", "let x = h((a + b).g, a.b().g)"],
  ]);
});

describe("one statement stays one", () => {
  each([
    ["c", "f($A)", "a($A); b()", "if (x) f(1);\nf(2);", "if (x) { a(1); b(); }\na(2); b();"],
    ["js", "f($A)", "if ($A) a()", "if (x) f(1); else b();", "if (x) { if (1) a(); } else b();"],
    ["js", "f($A);", "", "if (x) f(1);\nf(2);\ng();", "if (x) {  }\n\ng();"],
    ["js", "if ($C) { $$$B }", "while ($C) $$$B", "if (x) { a(); b(); }", "while (x) { a(); b(); }"],
    ["rs", "f($A)", "a(); b($A)", "match x { _ => f(1), }", "match x { _ => { a(); b(1) }, }"],
    ["rb", "f($A)", "a; b($A)", "f(1) if x", "(a; b(1)) if x"],
    ["py", "f($A)", "a()\nb($A)", "if x:\n    f(1)", "if x:\n    a()\n    b(1)"],
    ["py", "if $C: $$$B", "while $C: $$$B", "if x:\n  a()\n  b()\nc()", "while x:\n  a()\n  b()\nc()"],
    ["js", "function $F() {}", "const $F = () => {}", "function a() {}\n(b)()", "const a = () => {};\n(b)()"],
    ["py", "f($A)", "a()\nb($A)", "if x: f(1)", /group differently/],
    ["js", "f($A)", "a(); b($A)", "g = () => f(1);", /group differently/],
    ["sh", "f $A", "a $A; b", "x && f 1", "x && { a 1; b; }"],
  ]);
});

describe("a deletion leaves no gap", () => {
  each([
    ["js", "f($A)", "", "g(a, f(1))\nf(2)", "g(a, )\n"],
    ["js", "f($A)", "", "x = f(1)\ng()", /needs a value/],
    ["js", "f($A)", "", "x = [f(1), 2]", /needs a value/],
    ["py", "f($A)", "", "x = f(1)\ng()", /needs a value/],
    ["rb", "f $A", "", "f 1 if x", /needs a value/],
  ]);
});

describe("code that the pattern passes over is not dropped", () => {
  each([
    ["js", "f($$$A, function () { $$$B })", "f($$$A, () => { $$$B })", "f(a, async function () { b })", /`async`/],
    ["js", "f(function () { $$$B })", "f(async () => { $$$B })", "f(async function () { b })", "f(async () => { b })"],
    ["js", "for (const $A of $B) $C", "for (let $A of $B) $C", "for await (const a of b) c()", /`await`/],
    ["js", "f($_, $A == $A)", "g($A)", "f(async () => 1, a - b == a - b)", "g(a - b)"],
    ["py", "with f($A) as $B: $$$C", "with g($A) as $B: $$$C", "with f(a) as b, d as e:\n  c()", /`d`/],
    ["rb", "g($A.f)", "h($A)", "g(a.f { 1 })", /would drop/],
  ]);

  test("by a rule, whose fix replaces the whole node", async () => {
    const rule = "rule: { any: [{ pattern: var $A = $B }, { pattern: const $A = $B }] }";
    const rules = loadRules(`language: js\n${rule}\nfix: let $A = $B;\n`, "r.yml");
    expect(await rewritten("js", { rules }, "var a = 1;")).toBe("let a = 1;");
    expect(await rewritten("js", { rules }, "var a = 1, b = 2;")).toMatch(/`b`/);
  });
});

describe("separators", () => {
  each([
    ["js", "f($$$A)", "$$$A + 1", "x = f(a,)", "x = a + 1"],
    ["py", "$A.f($$$B)", "$A[$$$B]", "x = a.f(b,)", "x = a[b]"],
    ["js", "f({ $$$P })", "f({ $$$P, b: 2 })", "f({\n  a: 1,\n})", "f({ a: 1, b: 2 })"],
    ["js", "f($$$A)", "g($$$A, z)", "f(a, b,); f()", "g(a, b, z); g(z)"],
    ["js", "f($$$A)", "g(z, $$$A)", "f(a); f()", "g(z, a); g(z)"],
    ["js", "f($$$A)", "g(y, $$$A, z)", "f()", "g(y, z)"],
    [
      "js",
      "f(() => { $$$B })",
      "f(() => { $$$B; z() })",
      "f(() => { a(); }); f(() => {})",
      "f(() => { a(); z() }); f(() => { z() })",
    ],
    ["py", "f($$$A)", "($$$A, z)", "x = f()", "x = (z,)"],
    ["py", "f($$$A)", "(z, $$$A)", "x = f()", "x = (z,)"],
    ["go", "f($$$A)", "g(\n\tz,\n\t$$$A,\n)", "f(\n\ta,\n)\nf()", "g(\n\tz,\n\ta,\n)\ng(\n\tz,\n\t)"],
  ]);
});

describe("comments", () => {
  each([
    ["js", "f($A, $B)", "g($B, $A)", "f(a, /* b */ b)", "g(/* b */ b, a)"],
    ["js", "f($A, $B)", "g($B, $A)", "f(a /* a */, b)", "g(b, a /* a */)"],
    ["js", "f($A, $B)", "g($B, $A)", "f(\n  a, // a\n  b // b\n); h()", "g(b, // b\na // a\n); h()"],
    ["js", "f($$$A)", "g($$$A, z)", "f(\n  // first\n  a, // a\n)", "g(// first\na, // a\nz)"],
    ["js", "f($$$A)", "g($$$A, z)", "f(/* none */)", "g(/* none */z)"],
    ["js", "f(() => { $$$B })", "{ $$$B }", "f(() => {\n  a() // a\n})", "{ a() // a\n}"],
    ["go", "f($A, $B)", "g($B, $A)", "f(\n\ta, // a\n\tb,\n)", "g(b, a, // a\n)"],
    ["py", "f($$$A)", "g($$$A)", "f(a,  # a\n  b,  # b\n)", "g(a,  # a\n  b,  # b\n)"],
    ["js", "$A.f()", "$A.g()", "a\n  // a\n  .f()", "a\n  // a\n  .g()"],
    ["js", "f($A)", "g($A) // check", "f(a); h()", "g(a); // check\n h()"],
    ["js", "f($A, $B)", "g($A)", "f(a, () => { /* b */ })", /no place for a comment/],
    ["js", "f($A)", "$A + 1", "x = f(a // a\n)", /no place for a comment/],
    ["js", "f($A)", "return $A", "f(// a\n  a)", /no place for a comment/],
    ["py", "f($A)", "$A", "x = f(a  # a\n) + 1", /end its line/],
    ["js", "f($A)", "// check\ng($A)", "function m() { return f(a) }", /end its line/],
  ]);
});

test.each([
  ["rule: { pattern: f($A) }\nfix: |\n  $A + 1", "x = f(a) * 2", "x = (a + 1) * 2"],
  ["rule: { kind: comment }\nfix: ''", "a() // b", "a() "],
  [
    'rule: { pattern: f($A) }\ntransform: { B: "replace($A, replace=a, by=c)" }\nfix: $B * 2',
    "f(a + b)",
    "(c + b) * 2",
  ],
  [
    "rule: { pattern: f($A) }\ntransform: { B: 'rewrite($A, rewriters=[r])' }\nfix: $B.g\nrewriters: [{ id: r, rule: { pattern: h($C) }, fix: $C - 1 }]",
    "x = f(2 * h(a << b))",
    "x = (2 * ((a << b) - 1)).g",
  ],
])("a rule's fix is held to the same: %j", async (rule, code, expected) => {
  expect(await rewritten("js", { rules: loadRules(`language: js\n${rule}\n`, "r.yml") }, code)).toBe(expected);
});

test("a file with thousands of fixes in one sum is left out", async () => {
  const text = Buffer.from(`x = ${"f(1) + ".repeat(2000)}1`);
  expect((await matchText({ pattern: "f($A)", replacement: "-$A" }, "a.js", text)).omitted).toMatch(/more work/);
});

function expressionsOf({ binary, unary, choice }) {
  const { term } = fc.letrec((tie) => ({
    term: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom("1", "2", "3", "7"),
      fc.tuple(tie("term"), fc.constantFrom(...binary), tie("term")).map((parts) => parts.join(" ")),
      fc.tuple(fc.constantFrom(...unary), tie("term")).map((parts) => parts.join("")),
      fc.tuple(tie("term"), tie("term"), tie("term")).map((parts) => choice(...parts)),
      fc.tuple(tie("term"), tie("term")).map(([a, b]) => `f(${a}, ${b})`),
    ),
  }));
  return term;
}

const JS = {
  binary: ["+", "-", "*", "<<", "<", "==", "&", "^", "|", "&&", "||"],
  unary: ["- ", "!", "~"],
  choice: (a, b, c) => `${a} ? ${b} : ${c}`,
  define: (body) => `const f = ($A, $B) => ${body}`,
  run: (code) => JSON.stringify(runInNewContext(`const r = [];\n${code}\nr`)),
  record: (value) => `r.push(${value});`,
};
const PYTHON = {
  binary: ["+", "-", "*", "<", "==", "&", "^", "|", "and", "or"],
  unary: ["-", "~"],
  choice: (a, b, c) => `${a} if (${b}) else ${c}`,
  define: (body) => `def f(A, B): return ${body.replaceAll("$", "")}`,
  run(input) {
    const { stdout, stderr, status } = spawnSync(process.platform === "win32" ? "python" : "python3", {
      input,
      encoding: "utf8",
    });
    expect(status, stderr).toBe(0);
    return stdout;
  },
  record: (value) => `print(${value})`,
};

test.each([
  ["js", JS, ["$A - $B", "$B ? -$A : $A | 1", "!$A == $B", "$A && $B"]],
  ["py", PYTHON, ["$A - $B", "-$A if $B else $A & 1", "not $A == $B", "$A or $B"]],
])("an inlined function gives the same values in %s", async (extension, language, bodies) => {
  for (const [seed, replacement] of bodies.entries()) {
    const code = fc.sample(expressionsOf(language), { seed, numRuns: 150 }).map(language.record).join("\n");
    const inlined = await rewritten(extension, { pattern: "f($A, $B)", replacement }, code);
    expect(inlined).not.toBe(code);
    const run = (statements) => language.run(`${language.define(replacement)}\n${statements}`);
    expect(run(inlined), replacement).toBe(run(code));
  }
});
