import { describe, expect, test } from "vitest";
import { searcher } from "./searcher.ts";

const linesOf = ({ snippets }) => snippets.map(({ line }) => line);

describe("a definition comes first", () => {
  const uses = "parseConfig(a); // parse config\n".repeat(50);

  test.each(["parseConfig", "PARSECONFIG", "parse_config", "parse config", "parseConfig(", "parseConfgi", "arseConf"])(
    "in a fresh tree, for %s",
    async (query) => {
      const { search, notices } = await searcher({
        "parseConfig.js": uses,
        "test/a.test.js": uses,
        "vendor/lib.js": `function parseConfig() {}\n${uses}`,
        "src/deep/load.js": "parseConfig(1);\nparseConfig(2);\n\nfunction parseConfig(text) {}\n",
      });
      const [hit] = (await search(query, { limit: 1 })).hits;
      expect(hit.path).toBe("src/deep/load.js");
      expect(hit.snippets[0]).toMatchObject({ line: 4, defines: { name: "parseConfig", kind: "function" } });
      expect(notices.join()).not.toContain("order");
    },
  );

  test("even if only a test has it", async () => {
    const { paths } = await searcher({ "src/fake.py": "make_fake()\n", "tests/test_a.py": "def make_fake(): pass\n" });
    expect(await paths("make_fake")).toEqual(["tests/test_a.py", "src/fake.py"]);
  });

  test("by its kind: a body, a stub, a variable, a declaration, assembly", async () => {
    const { paths } = await searcher({
      "a.S": "ENTRY(flush_all)\n\tret\n",
      "b.h": "void flush_all(void);\n",
      "c.c": "int flush_all = 1;\n",
      "d.h": "static inline void flush_all(void) {}\n",
      "e.c": `void flush_all(void)\n{\n${"\tstep();\n".repeat(9)}}\n`,
    });
    expect(await paths("flush_all")).toEqual(["e.c", "d.h", "c.c", "b.h", "a.S"]);
  });

  test("a class before its constructor", async () => {
    const { search } = await searcher({ "A.java": "class Pump {\n  Pump() {\n    run();\n  }\n}\n" });
    expect(linesOf((await search("Pump")).hits[0])).toEqual([1, 2]);
  });

  test("with its container, or its mark", async () => {
    const { paths, search } = await searcher({
      "a.rb": "class Post\n  def save\n  end\nend\n",
      "b.rb": "User.save\nuser.save!\n",
      "c.rb": "class User\n  def save\n  end\nend\n",
      "d.rb": "def save!\nend\n",
    });
    expect(await paths("User.save")).toEqual(["c.rb", "b.rb"]);
    expect(await paths("user::save")).toEqual(["c.rb"]);
    expect(await paths("User.save", { exact: true })).toEqual(["b.rb"]);
    expect(await paths("sym:User.save")).toEqual(["c.rb"]);
    expect(await paths("save!")).toEqual(["d.rb", "b.rb"]);
    expect((await search("User.save")).hits[0].snippets).toMatchObject([{ line: 2, highlights: [[6, 10]] }]);
  });

  test("the name that is most like the query", async () => {
    const { paths } = await searcher({
      "a.py": "def _get_field(): pass\n",
      "b.py": "def getfield(): pass\n",
      "c.py": "def get_field(): pass\n",
    });
    expect((await paths("get field"))[0]).toBe("c.py");
    expect((await paths("get_feild"))[0]).toBe("c.py");
  });

  test("among typos, after fewer edits", async () => {
    const { search } = await searcher({
      "a.py": "reader()\n",
      "b.py": "reader()\n",
      "c.py": "def header(): pass\n",
      "d.py": "def loader(): pass\n",
    });
    const { hits, corrections } = await search("xeader");
    expect(hits.map(({ path }) => path)).toEqual(["c.py", "a.py", "b.py", "d.py"]);
    expect(corrections.map(({ word }) => word)).toEqual(["header", "reader", "loader"]);
  });

  test("of one term of several, for less", async () => {
    const { paths } = await searcher({
      "a.py": "alpha(omega)\n",
      "b.py": "def alpha(omega): pass\n",
      "c.py": "# alpha omega\n",
    });
    expect(await paths("alpha omega")).toEqual(["c.py", "b.py", "a.py"]);
  });

  test("or a notice says that it may not yet", async () => {
    const { search, notices, dowse, dir } = await searcher({
      "big.py": `def needle(): pass\n${`# ${"x".repeat(97)}\n`.repeat(31_000)}`,
    });
    await search("needle");
    expect(notices).toEqual([expect.stringContaining("the order may still change")]);
    await dowse.index(dir);
    await search("needle");
    expect(notices).toHaveLength(1);
  });
});

test("a snippet says which definition it lies in", async () => {
  const { search } = await searcher({ "a.py": "class A:\n  def run(self, speed):\n    go(speed)\nspeed()\n" });
  const { snippets } = (await search("speed")).hits[0];
  expect(snippets.map(({ within, defines }) => [within?.name, defines])).toEqual([
    ["run", undefined],
    ["run", undefined],
    [undefined, undefined],
  ]);
});

test("sym: shows defining lines only, and in: only its region", async () => {
  const { search, paths } = await searcher({
    "a.py": 'def load(): pass\né = load("load") # load\n',
    "load.txt": "# load\n",
  });
  expect((await search("sym:/^lo/")).hits).toMatchObject([{ snippets: [{ line: 1, highlights: [[4, 8]] }] }]);
  expect((await search("load in:string")).hits).toMatchObject([{ snippets: [{ line: 2, highlights: [[10, 14]] }] }]);
  expect(await paths("load in:comment")).toEqual(["a.py"]);
  expect(await paths("load in:code")).toEqual(["a.py", "load.txt"]);
});

test("short terms are found far into a file, and all their lines are shown", async () => {
  const { search } = await searcher({
    "a.txt": `alpha\n${"\n".repeat(500)}xq =\n${"\n".repeat(500)}q =\nqq\n`,
    "b.txt": "alpha\n",
  });
  for (const [query, lines] of [
    ["alpha q", [1, 502, 1003, 1004]],
    ["alpha x", [1, 502]],
    ["alpha =", [1, 502, 1003]],
  ]) {
    const { hits } = await search(query, { snippets: 0 });
    expect(hits.filter(({ path }) => path === "a.txt").map((hit) => linesOf(hit).sort((a, b) => a - b))).toEqual([
      lines,
    ]);
  }
});

test("a bad query is refused before anything is indexed", async () => {
  const { search, dowse } = await searcher({ "a.py": "" });
  for (const query of ["/(/", "a path:/(/", "-a", "lang:nonesuch"]) await expect(search(query)).rejects.toThrow();
  expect(await dowse.status()).toEqual([]);
});
