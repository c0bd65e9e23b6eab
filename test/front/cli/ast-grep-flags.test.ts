import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { tempTree } from "../../support/files.ts";
import { commandLine, openDowse, pathsOf } from "../../support/product.ts";

const FILES = {
  "lib/x.c": "int x() { return f(1); }\n",
  "lib/y.c": "int y(int p) { return f(-p); }\n",
  "src/a.py": "f(2)\n",
  "src/run.sh": "cp -r a b\n",
  "rule.yml": "language: c\nrule: { pattern: 'return $A;' }\nfix: return 0;\n",
};

function setUp() {
  const [dir, { run }] = [tempTree(FILES), commandLine()];
  return { dowse: (line) => run(dir, ...line.split(" ")), textOf: (path) => readFileSync(join(dir, path), "utf8") };
}

test("match takes paths and short flags, and patterns that start with a dash", () => {
  const { dowse } = setUp();
  for (const [line, paths] of [
    ["-l c f($A)", ["lib/x.c", "lib/y.c"]],
    ["-p f($A) src/ lib/x.c", ["lib/x.c", "src/a.py"]],
    ["f($A) src/", ["src/a.py"]],
    ["lib -l=c --pattern f(1)", ["lib/x.c"]],
    ["--dir lib f($A) lib/y.c", ["lib/y.c"]],
    ["--rules rule.yml lib/y.c", ["lib/y.c"]],
    ["-l c -$A lib", ["lib/y.c"]],
    ["-l c -p -$A", ["lib/y.c"]],
    ["--lang c -p", ["lib/y.c"]],
    ["-l c -- -p lib", ["lib/y.c"]],
  ])
    expect(dowse(`match ${line}`).stdout.match(/^[^:\n]+/gm), line).toEqual(paths);
});

test("the library's paths are relative to the directory, and a cursor holds for them alone", async () => {
  const [dir, dowse] = [tempTree(FILES), await openDowse()];
  const page = await dowse.match("f($A)", { dir, paths: ["lib/y.c", "src"], limit: 1 });
  expect([pathsOf(page), page.total.direct]).toEqual([["lib/y.c"], 2]);
  await expect(dowse.match("f($A)", { dir, paths: ["lib"], cursor: page.next })).rejects.toThrow("cursor");
});

test("rewrite takes short flags, but for those that are its pattern or replacement", () => {
  const { dowse, textOf } = setUp();
  for (const [line, added] of [
    ["-l python f($A) g($A)", "+g(2)"],
    ["-p f($A) -r -$A src/a.py", "+-2"],
    ["--word -r -U", "+cp -U a b"],
    ["--word -r -l src", "+cp -l a b"],
  ])
    expect(dowse(`rewrite ${line}`).stdout.match(/^\+(?!\+).*/gm), line).toEqual([added]);
  expect(textOf("src/run.sh")).toBe(FILES["src/run.sh"]);
  expect(dowse("rewrite -p f($A) -r g($A) -l python -U").stdout).toBe("src/a.py\n");
  expect(dowse("rewrite --rules rule.yml -U lib/x.c").stdout).toBe("lib/x.c\n");
  expect(["src/a.py", "lib/x.c"].map(textOf)).toEqual(["g(2)\n", "int x() { return 0; }\n"]);
});

test("what cannot work is one error that says what to use", () => {
  const { dowse } = setUp();
  for (const [line, message] of [
    ["match -p f($A) -r g($A)", "unknown flag -r; replace with `dowse rewrite`, or name a rule file with --rules"],
    ["match f($A) -C 3", "unknown flag -C; `dowse grep` prints context"],
    ["match -l c", "match takes one pattern"],
    ["match -p f($A) --rules rule.yml", "match takes one pattern"],
    ["match f($A) lost", "lost: no such file"],
    ["match f($A) ..", "name a directory that holds it with --dir"],
    ["match --all f($A) src", "--all takes no paths"],
    ["match --server http://127.0.0.1:1 f($A) src", "--server takes no paths"],
    ["rewrite -p f($A) -r g($A) -i", "--interactive"],
    ["rewrite -r rule.yml -U", "a rule file is named with --rules"],
    ["rewrite -p f($A) -r g($A) -U --check", "--write and --check exclude each other"],
    ["rewrite --word cp -U mistyped", "use --write"],
  ]) {
    const { status, stdout, stderr } = dowse(line);
    expect([status, stdout, stderr.split("\n").length], line).toEqual([2, "", 2]);
    expect(stderr.toLowerCase()).toContain(message.toLowerCase());
  }
});
