import { expect, test } from "vitest";
import { project, word } from "./support.ts";

test.each([
  [["f($A)", "f(f($A))"], "a.js", "f(1)\n", "f(f(1))\n"],
  [["f($A)", "g($A)", "--until-stable"], "a.js", "f(f(f(1)), 2); f(f(3))\n", "f(g(g(1)), 2); g(g(3))\n"],
  [["f($A)", "$el.g($A, `$\u007bx}`)"], "a.js", "f('$&' + '$1')\n", "$el.g('$&' + '$1', `$\u007bx}`)\n"],
  [["f($A)", "g($A)"], "a.js", "\ufeff/*“😀”*/f('“😀”');\r\nf(2);\nf(3)", "\ufeff/*“😀”*/g('“😀”');\r\ng(2);\ng(3)"],
  [["f($A)", "g($A)\nh()"], "a.py", 'if x:\r\n    f("""a\r\nb""")\r\n', 'if x:\r\n    g("""a\r\nb""")\r\n    h()\r\n'],
  [["--regex", "a", "x\ny"], "a.txt", "a\r\na\nb\r\na", "x\r\ny\r\nx\ny\nb\r\nx\r\ny"],
  [["--regex", "(?<n>\\d+) (.*)", "$2=$\u007bn}$$"], "a.txt", "1 $1\r\n", "$1=1$\r\n"],
  [["--regex", "^", "> "], "a.txt", "a\n\nb\n", "> a\n> \n> b\n"],
  [["--regex", "--multiline", "^", "> "], "a.txt", "a\r\n\r\nb\r\n", "> a\r\n> \r\n> b\r\n"],
  [["--regex", "--ignore-case", "É", "e"], "a.txt", "éÉ\n", "ee\n"],
  [["--regex", "--until-stable", "\\(\\)", ""], "a.txt", "a((()))b\n", "ab\n"],
  [["--word", "id", "$1"], "a.txt", "id ids _id Id (id)\n", "$1 ids _id Id ($1)\n"],
])("%j on %s", async (args, name, before, after) => {
  const { run, contents } = await project({ [name]: before });
  expect((await run(...args, "--write")).status).toBe(0);
  expect(contents()).toEqual({ [name]: after });
});

test("a structural edit keeps Latin-1 and UTF-16, also in what it captures", async () => {
  const filesOf = (name) => ({
    "a.js": Buffer.from(`// caf\xe9\n${name}("\xe9");\n`, "latin1"),
    "b.js": Buffer.from(`\ufeff// 😀\r\n${name}("é");\r\n`, "utf16le"),
  });
  const { run, contents } = await project(filesOf("f"));
  await run("f($A)", "go($A)", "--write");
  expect(contents("hex")).toEqual((await project(filesOf("go"))).contents("hex"));
});

test("a match inside another is reported, and counts are of the edits made", async () => {
  const { dir, dowse, run, contents } = await project({ "a.js": "\nf(f(1))\n" });
  const change = { pattern: "f($A)", replacement: "g($A)" };
  expect(await dowse.rewrite(change, { dir, untilStable: true })).toMatchObject({ edits: 2, skipped: [] });
  expect((await run("f($A)", "g($A)", "--write")).stderr).toMatch(
    /skipped 1 match .* at a.js:2;.*\nmade 1 edit in 1 file/,
  );
  expect(contents()).toEqual({ "a.js": "\ng(f(1))\n" });
});

const rulesOf = (...rules) =>
  rules
    .map(
      ([id, from, to]) => `id: ${id}\nlanguage: js\nrule: { pattern: "${from}" }\nfix: "${to}"\nignores: [kept.js]\n`,
    )
    .join("---\n");

test("rules feed each other with --until-stable, and a cycle is named before anything is written", async () => {
  const chain = [
    ["first", "a($X)", "b($X)"],
    ["second", "b($X)", "c($X)"],
  ];
  const files = {
    "0.js": "a()\n",
    "a.js": "a(1)\n",
    "kept.js": "a(1)\n",
    "chain.yml": rulesOf(...chain),
    "cycle.yml": rulesOf(...chain, ["third", "c($X)", "b($X)"]),
    "grow.yml": rulesOf(["double", "a($X)", "a(a($X) + a($X))"]),
  };
  const { run, contents } = await project(files);
  const stable = (rules) => run("--rules", rules, "--until-stable", "--write");
  expect(await stable("cycle.yml")).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/a.js never becomes stable.* second -> third -> second;/),
  });
  expect((await stable("grow.yml")).stderr).toMatch(/still changes after \d+ passes.*double -> double/);
  expect((await run("--regex", "1", "1+", "--until-stable", "--write")).stderr).toMatch(/replacement matches again/);
  expect(contents()).toEqual(files);
  expect((await stable("chain.yml")).stderr).toMatch(/^first {3}1 edit in 1 file\nsecond {2}1 edit in 1 file\nmade 2/);
  expect(contents()).toEqual({ ...files, "a.js": "c(1)\n" });
});

test("a file is refused for a new syntax error, unless the check is off", async () => {
  const { run, contents } = await project({ "a.js": "let old = 1;\n", "b.js": "f(; // old\n", "c.txt": "old\n" });
  const { status, stderr } = await run("--word", "old", "1x", "--write");
  expect([status, stderr.split("\n")[0]]).toEqual([
    2,
    expect.stringMatching(/^not changed: a.js: it would have a new syntax error/),
  ]);
  expect(contents()).toEqual({ "a.js": "let old = 1;\n", "b.js": "f(; // 1x\n", "c.txt": "1x\n" });
  await run("--word", "old", "1x", "--write", "--no-syntax-check");
  expect(contents()["a.js"]).toBe("let 1x = 1;\n");
});

test("of structural edits, only those that add a syntax error are refused", async () => {
  const { dir, dowse, contents } = await project({ "a.py": "f(a)\nf(z=2)\nf(b)\nf(c)\nf(z=3)\n", "b.py": "f(z=2)\n" });
  const { refused } = await dowse.rewrite({ pattern: "f($$$A)", replacement: "f($$$A, z=1)" }, { dir, write: true });
  expect(refused.map(({ path, line }) => [path, line]).sort()).toEqual(
    [
      ["a.py", 2],
      ["a.py", 5],
      ["b.py", undefined],
    ].sort(),
  );
  expect(contents()).toEqual({ "a.py": "f(a, z=1)\nf(z=2)\nf(b, z=1)\nf(c, z=1)\nf(z=3)\n", "b.py": "f(z=2)\n" });
});

test("binary files and broken UTF-16 are named and left", async () => {
  const { dir, dowse } = await project({
    late: `old\n${"x\n".repeat(40_000)}\0`,
    odd: Buffer.from("\ufeffold\n\ud800", "utf16le"),
  });
  expect(await dowse.rewrite(word("old", "fresh"), { dir, write: true })).toMatchObject({
    files: [],
    omissions: [{ path: "late" }],
    refused: [{ path: "odd" }],
  });
});

test("--check does not pass while a file that it is for could not be searched", async () => {
  const { run } = await project({ "logs/late": `old\n${"x\n".repeat(40_000)}\0`, "src/a": "other\n" });
  const checked = async (...args) => (await run("--word", "old", "fresh", "--check", ...args)).status;
  expect([await checked(), await checked("src"), await checked("--where=-path:logs")]).toEqual([2, 0, 0]);
});

test("a file with millions of matches is refused", async () => {
  const { run } = await project({ a: "a ".repeat(2_100_000) });
  expect((await run("--word", "a", "b")).stderr).toMatch(/^not changed: a: it has more than 2 million matches/);
});

test("filters, a language and paths narrow it, and --check tells whether anything would change", async () => {
  const { run } = await project({
    "src/a.js": "old\n",
    "src/a.test.js": "old\n",
    "src/b.py": "old\n",
    "c.js": "old\n",
  });
  const pathsWith = async (...args) =>
    JSON.parse((await run("--word", "old", "fresh", "--json", ...args)).stdout).files.map(({ path }) => path);
  expect(await pathsWith("--where", "path:src/ -is:test")).toEqual(["src/a.js", "src/b.py"]);
  expect(await pathsWith("--where", "is:test OR path:b.py", "--lang", "js")).toEqual(["src/a.test.js"]);
  expect(await pathsWith("c.js", "src/b.py")).toEqual(["c.js", "src/b.py"]);
  expect(await pathsWith("--dir", "src", "--lang", "python")).toEqual(["b.py"]);
  expect(await pathsWith("--lang", "go")).toEqual([]);
  const checked = async (pattern) => (await run("--word", pattern, "old", "--check")).status;
  expect([(await run("--word", "old", "x", "--check")).status, await checked("absent"), await checked("old")]).toEqual([
    1, 0, 0,
  ]);
});

test("--interactive writes what was chosen, and nothing if the answers run out", async () => {
  const files = { a: "old old\nold\n", b: "old\nold\n", c: "old\n" };
  const { run, contents } = await project(files);
  const answering = (stdin) => run("--word", "old", "x", "--interactive", { stdin });
  expect([(await answering("y\ny\n")).status, contents()]).toEqual([2, files]);
  expect((await answering("n\nwhat\n\nyes\ns\ny\nq\n")).stderr).toContain("-old old\n+old x\n");
  expect(contents()).toEqual({ a: "old x\nold\n", b: "x\nold\n", c: "old\n" });
  await answering("n\r\na");
  expect(contents()).toEqual({ a: "old x\nx\n", b: "x\nx\n", c: "x\n" });
});

test.each([
  [["f($A)", "g($B)"], /\$B, which no pattern captures/],
  [["--regex", "(f)", "$1x"], /write \$\{1\}x/],
  [["--regex", "f", "$el"], /write \$\$ for a dollar/],
  [["--regex", "(", "x"], /unclosed group/],
  [["--word", "", "x"], /pattern is empty/],
  [["--rename", "f", "a.b"], /"a.b" is not one/],
  [["--word", "--regex", "f", "g"], /exclude each other/],
  [["--multiline", "f", "g"], /only with --regex/],
  [["f"], /a pattern and a replacement/],
  [["--word", "f", "g", "--where", "text"], /takes filters/],
  [["--word", "f", "g", "--lang", "pyhton"], /python/i],
  [["--word", "f", "g", "absent.js"], /cannot open/],
  [["--word", "f", "g", ".."], /leads out/],
  [["--undo"], /takes only/],
])("%j is refused before any write", async (args, message) => {
  const { run, contents } = await project({ "a.js": "f(1)\n" });
  expect(await run(...args, "--write")).toEqual({ status: 2, stdout: "", stderr: expect.stringMatching(message) });
  expect(contents()).toEqual({ "a.js": "f(1)\n" });
});
