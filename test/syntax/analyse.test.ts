import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { dialectOf, nameCharactersOf } from "../../src/syntax/dialects.ts";
import { MAX_FILE_BYTES, MAX_PARSED_CHARACTERS } from "../../src/syntax/limits.ts";
import { OutlineBuilder } from "../../src/syntax/outline-builder.ts";
import { analyseFile, namesIn, samples, showDefinition, textsOf } from "./support.ts";

test("a path chooses its dialect", () => {
  expect(dialectOf("src/a.h")).toBe(dialectOf("b.c"));
  expect(dialectOf("lib/Makefile")).toBe(dialectOf("rules.mk"));
  expect(dialectOf("build.gradle.kts")).toBe(dialectOf("A.kt"));
  expect(dialectOf("README.md")).toBeUndefined();
  expect(dialectOf("constructor")).toBeUndefined();
});

test("a dialect tells the characters of its names", () => {
  expect(nameCharactersOf(dialectOf("a.rb"))).toEqual({ anywhere: "", last: "!?" });
  expect(nameCharactersOf(dialectOf("a.ts"))).toEqual({ anywhere: "$", last: "" });
  expect(nameCharactersOf(undefined)).toEqual({ anywhere: "", last: "" });
});

describe("positions are in bytes", () => {
  const openings = [
    ["a.js", "/* ", " */ function target() {}"],
    ["a.c", "/* ", " */ int target(void) {}"],
    ["a.py", "_ = '", "'; target = 1"],
    ["a.proto", "/* ", " */ message target {}"],
  ];
  const fillers = [
    Buffer.from("😀é"),
    // Pairs of UTF-16 units fall on the borders of the parser's chunks.
    Buffer.from(`é${"😀".repeat(700)}`),
    Buffer.from("caf\xe9 \xff\xc3 \xf0\x9f \xed\xa0\x80 \xf4\xbf\xbf\xbf", "latin1"),
  ];
  test.each(openings)("in %s", async (path, before, after) => {
    for (const filler of fillers) {
      const text = Buffer.concat([Buffer.from(`\r\n${before}`), filler, Buffer.from(after)]);
      const { definitions, status } = await analyseFile(path, text);
      expect(definitions).toMatchObject([{ name: "target", line: 2, column: text.indexOf("target") - 1 }]);
      expect(status.kind).toBe("whole");
    }
  });
});

describe("a file that does not parse gives what it can", () => {
  test.each([
    ["a.go", "package a\nfunc first() {}\nvar = ?\nfunc last() {}\n"],
    ["a.c", "int first(void) {}\nint last(void) {\n  if (unfinished) {\n}\nint after(void) {}\n"],
    ["a.py", "def first(): pass\n) ? (\ndef last(): pass\n"],
  ])("%s", async (path, text) => {
    const analysis = await analyseFile(path, text);
    expect(analysis.status.kind).toBe("errors");
    expect(namesIn(analysis)).toEqual(expect.arrayContaining(["first", "last"]));
  });

  test("a file may end in the middle of an annotation", async () => {
    expect(namesIn(await analyseFile("a.kt", "val first = 1\nval last = 2\n@"))).toContain("first");
  });

  test("an unclosed comment or string lasts to the end", async () => {
    const comment = Buffer.from("int a; /* int b;");
    expect(textsOf((await analyseFile("a.c", comment)).comments, comment)).toEqual(["/* int b;"]);
    const string = Buffer.from('val a = """ $b c');
    expect(textsOf((await analyseFile("a.kt", string)).strings, string)).toEqual(['""" ', " c"]);
  });
});

describe("limits", () => {
  test("a header of nothing but macros is read whole, though it is larger than the parser's limit", async () => {
    const lines = Array.from({ length: 100_000 }, (_, i) => `#define REGISTER_${i}_MASK          0x0000FFFFL`);
    const text = `${lines.join("\n")}\nint last;`;
    expect(text.length).toBeGreaterThan(MAX_PARSED_CHARACTERS);
    const { definitions, status } = await analyseFile("registers.h", text);
    expect(status.kind).toBe("whole");
    expect(definitions).toHaveLength(100_001);
    expect(definitions.slice(-2).map(showDefinition)).toEqual([
      "100000:9 macro REGISTER_99999_MASK [100000-100000]",
      "100001:5 variable last [100001-100001]",
    ]);
  });

  test("a long skeleton keeps the places of its definitions", async () => {
    const { definitions } = await analyseFile("a.c", Array.from({ length: 9000 }, (_, i) => `int   é${i};\n`).join(""));
    expect(definitions.map(({ name, line, column }) => [name, line, column])).toEqual(
      Array.from({ length: 9000 }, (_, i) => [`é${i}`, i + 1, 7]),
    );
  });

  test("too much code to parse still gives macros and comments", async () => {
    const analysis = await analyseFile("a.c", `#define KEPT 1 // note\n${"int x;".repeat(MAX_PARSED_CHARACTERS / 4)}`);
    expect(analysis.status).toEqual({ kind: "too-large", reason: "it has more than 4 MiB of code to parse" });
    expect(namesIn(analysis)).toEqual(["KEPT"]);
    expect([...analysis.comments]).toEqual([15, 22]);
  });

  test("too large a file is not read", async () => {
    expect((await analyseFile("a.sql", Buffer.alloc(MAX_FILE_BYTES + 1))).status.kind).toBe("too-large");
    expect((await analyseFile("a.js", Buffer.alloc(MAX_PARSED_CHARACTERS + 1, " "))).status.kind).toBe("too-large");
  });

  test("a parse that runs away is stopped, and the next one starts afresh", async () => {
    const { status } = await analyseFile("a.scala", "}".repeat(30_000));
    expect(status).toEqual({ kind: "too-slow", reason: "parsing it takes far more work than its size explains" });
    expect(namesIn(await analyseFile("a.scala", "class Next"))).toEqual(["Next"]);
  });

  test("objects that nest without end are given up", async () => {
    const { status } = await analyseFile("a.js", `a = ${"{b: ".repeat(20_000)}1${"}".repeat(20_000)}`);
    expect(status.kind).toBe("too-slow");
  });

  test("deep nesting is read", async () => {
    const depth = 5000;
    const analysis = await analyseFile("a.js", `const deep = ${"[".repeat(depth)}${"]".repeat(depth)};`);
    expect(namesIn(analysis)).toEqual(["deep"]);
    expect(namesIn(await analyseFile("a.kt", `val deep = ${'"${'.repeat(depth)}`))).toEqual(["deep"]);
  });
});

test("a crash spoils one file only, even of several that are waiting", async () => {
  vi.spyOn(OutlineBuilder.prototype, "add").mockImplementationOnce(() => {
    throw new WebAssembly.RuntimeError("memory access out of bounds");
  });
  const [crashed, next] = await Promise.all([analyseFile("a.py", "a = 1"), analyseFile("b.py", "b = 1")]);
  expect(crashed.status).toEqual({ kind: "crashed", reason: "the parser failed: memory access out of bounds" });
  expect(namesIn(next)).toEqual(["b"]);
});

describe("whatever is cut from or put into a sample", () => {
  const insertions = ['"', "'", "{", "}", "(", ")", "/*", "\\", "\n#else\n", "${", "\xff", "\xc3", "\0", "\r", "`"];
  const edit = fc.tuple(fc.nat(), fc.nat(20), fc.constantFrom("", ...insertions));

  test.each(samples)("names and ranges stay true to the text of $name", async ({ name, text: sample }) => {
    const property = fc.asyncProperty(fc.array(edit, { maxLength: 4 }), async (edits) => {
      let source = sample.toString("latin1");
      for (const [place, cut, inserted] of edits) {
        const at = place % (source.length + 1);
        source = source.slice(0, at) + inserted + source.slice(at + cut);
      }
      const { definitions, comments, strings, status } = await analyseFile(name, Buffer.from(source, "latin1"));
      expect(status.kind).not.toBe("crashed");

      const lines = source.split("\n");
      for (const { name, line, column, firstLine, lastLine } of definitions) {
        const rest = Buffer.from(lines[line - 1].slice(column - 1), "latin1").toString();
        expect(rest.slice(0, name.length)).toBe(name);
        expect(firstLine <= line && line <= lastLine && lastLine <= lines.length).toBe(true);
      }
      const covered = new Uint8Array(source.length);
      for (const ranges of [comments, strings]) {
        expect(ranges).toEqual(ranges.toSorted());
        expect(ranges.at(-1) ?? 0).toBeLessThanOrEqual(source.length);
        for (let i = 0; i < ranges.length; i += 2) for (let at = ranges[i]; at < ranges[i + 1]; at++) covered[at]++;
      }
      expect(covered).not.toContain(2);
    });
    await fc.assert(property, { seed: 1, numRuns: 25 });
  });
});

const pathsIn = async (path: string, text: string): Promise<string[]> => {
  const { definitions, status } = await analyseFile(path, text);
  expect(status.kind).toBe("whole");
  return definitions.map(({ kind, container, name }) => `${kind} ${container ? `${container}.` : ""}${name}`);
};

test.each([
  ["a.rs", "fn outer() { let x = 1; run(|| { fn inner() { x } }); }\nfn last() {}", "function outer.inner"],
  ["a.go", "package a\nfunc outer() {\n var x = 1\n if ok { type inner int }\n}\nfunc last() {}", "type outer.inner"],
  ["a.kt", "fun outer() {\n val x = 1\n fun inner() { x }\n}\nfun last() {}", "function outer.inner"],
  ["a.swift", "func outer() {\n let x = 1\n func inner() { x }\n}\nfunc last() {}", "function outer.inner"],
  ["a.cs", "void outer() {\n int x = 1;\n int Inner(int y) => x;\n}\nvoid last() {}", "function outer.Inner"],
])("%s keeps what a function names inside it, but for its variables", async (path, text, inner) => {
  expect(await pathsIn(path, text)).toEqual(["function outer", inner, "function last"]);
});

test("a definition that is nested too deep hides nothing after it", async () => {
  const text = `fn outer() ${"{".repeat(50_000)} fn inner() {} ${"}".repeat(50_000)}\nfn last() {}`;
  expect(await pathsIn("a.rs", text)).toEqual(["function outer", "function last"]);
});

test.each([
  [
    "a.py",
    "class A:\n def __init__(self):\n  if x:\n   self.size = n = 0\n  b.c = 1\n def f(self):\n  self.later = 1\n",
  ],
  ["a.js", "class A { constructor() { this.size = 0; this.f = this.f.bind(this); b.c = 1 } f() { this.later = 1 } }"],
])("in %s, what a constructor sets is a field", async (path, text) => {
  expect((await pathsIn(path, text)).filter((one) => one.startsWith("field"))).toEqual(["field A.size"]);
});

test("Rust's common macros and Rails' associations define names", async () => {
  const text = `bitflags! { struct Mode: u8 { const READ = 1; } }
thread_local!(static DEPTH: u8 = 0);
cfg_if! { if #[cfg(unix)] { fn unix() {} } else { fn other() {} } }
static NONE: *const u8 = null();`;
  expect(await pathsIn("a.rs", text)).toEqual([
    "struct Mode",
    "constant READ",
    "variable DEPTH",
    "function unix",
    "function other",
    "variable NONE",
  ]);
  expect(
    await pathsIn("a.rb", "class User\n has_many :posts, through: :blog\n scope :active, -> { all }\nend"),
  ).toEqual(["class User", "method User.posts", "method User.active"]);
});
