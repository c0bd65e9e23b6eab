import { describe, expect, test } from "vitest";
import { searcher } from "./searcher.ts";

const matches = (page) => page.hits.map(({ path, match }) => `${path} ${match}`);
const marked = ({ text, highlights }) => highlights.map(([start, end]) => text.slice(start, end));

describe("ways of matching", () => {
  const files = {
    "1.txt": "parseConfgi()\n",
    "2.txt": "reparseConfigFile()\n".repeat(30),
    "3.txt": "parse-config: PARSE_CONFIG\n".repeat(20),
    "4.txt": "ParseConfig()\n".repeat(10),
    "5.txt": "parseConfig()\n",
  };

  test("an earlier way beats a later one, however often that occurs", async () => {
    const { search } = await searcher(files);
    const page = await search("parseConfig");
    expect(matches(page)).toEqual(["5.txt word", "4.txt case", "3.txt style", "2.txt part", "1.txt typo"]);
    expect(page.total).toEqual({ direct: 4, typo: 1 });
    expect(page.corrections).toEqual([{ term: "parseConfig", word: "parseConfgi", edits: 1, files: 1 }]);
    expect(marked(page.hits[2].snippets[0])).toEqual(["parse-config", "PARSE_CONFIG"]);
  });

  test("exact, quotes, case and exclusions correct nothing", async () => {
    const { paths } = await searcher(files);
    expect(await paths("parseConfig", { exact: true })).toEqual(["5.txt", "4.txt", "2.txt"]);
    expect(await paths('"parseConfig"')).toEqual(["5.txt", "4.txt", "2.txt"]);
    expect(await paths("parseConfig case:yes")).toEqual(["5.txt", "2.txt"]);
    expect(await paths("ParseConfig case:auto")).toEqual(["4.txt"]);
    expect(await paths("/ParseC/ case:auto")).toEqual(["4.txt"]);
    expect(await paths("content:parseConfgi")).toEqual(["1.txt"]);
    expect((await paths("txt -parseConfig")).sort()).toEqual(["1.txt", "3.txt"]);
  });

  test("neighbours are tried as one name, each with its own typos", async () => {
    const { search, paths } = await searcher({
      "a.go": "addMulVVW_g()\n",
      "b.go": "parseConfig\n",
      "c.go": "config\n",
    });
    const [hit] = (await search("add mul vvw g")).hits;
    expect([hit.path, hit.match, marked(hit.snippets[0])]).toEqual(["a.go", "style", ["addMulVVW_g"]]);
    const page = await search("parse confgi");
    expect(matches(page)).toEqual(["b.go typo"]);
    expect(page.corrections).toEqual([{ term: "parse confgi", word: "parseConfig", edits: 1, files: 1 }]);
    expect(await paths("config id")).toEqual([]);
  });

  test("a rare word beats its common typo, and short or strange ones are left alone", async () => {
    const { search, notices } = await searcher({
      "a.py": "from x\n".repeat(1000),
      "b.py": "form\n",
      "c.js": "parseConfig(is)\n",
    });
    expect(matches(await search("form"))).toEqual(["b.py word", "a.py typo"]);
    expect((await search("form", { limit: 1 })).total).toEqual({ direct: 1, typo: null });
    expect((await search("parseConfgi")).corrections[0].word).toBe("parseConfig");
    expect(matches(await search("parse_config"))).toEqual(["c.js style"]);
    expect(notices).toEqual(["found parse_config as parseConfig"]);
    for (const query of ["id", "qzxwvk"]) expect((await search(query)).hits).toEqual([]);
  });

  test("paths match in all five ways, and binary files only so", async () => {
    const { search } = await searcher({
      "e/parseConfgi.c": "",
      "d/reparseConfig.c": "",
      "c/parse-config.c": "",
      "b/ParseConfig.png": "\0parseConfig",
      "a/parseConfig.c": "one\ntwo\n",
      "other.png": "\0parseConfig",
    });
    const page = await search("parseConfig");
    expect(page.hits.map(({ path, match }) => path[0] + match)).toEqual(["aword", "bcase", "cstyle", "dpart", "etypo"]);
    expect(page.hits[0].snippets.map(({ text, highlights }) => [text, highlights])).toEqual([
      ["one", []],
      ["two", []],
    ]);
    expect(page.hits[2].pathHighlights).toEqual([[2, 14]]);
  });

  test("names of any length and script", async () => {
    const [long, longer] = ["aVeryLongNameThatGoesOnAndOnAndOnAndOn", "x1".repeat(200)];
    const { search } = await searcher({
      a: `${long}\n${longer}\nGRÖSSE größe\n__\n`,
      b: `my${long}\n_${longer}\nGRÖẞE\n___\n`,
    });
    for (const term of [long, longer, "__"]) expect(matches(await search(term))).toEqual(["a word", "b part"]);
    expect(matches(await search("größe"))).toEqual(["a word", "b case"]);
  });
});

describe("pasted code", () => {
  const texts = [
    "std::vector",
    "foo(",
    "a[0]",
    "1 << 7",
    "key:value",
    "/api/users/",
    "c++",
    "NOT NULL",
    '"',
    "--force",
  ];
  texts.push("->next", "no such file or directory", "if (ready) go()");

  test("the line that holds the very text comes first", async () => {
    const scrambled = (text) => `x${text.split(" ").reverse().join("x x")}x ${text.split(" ").reverse().join(" ; ")}\n`;
    const files = {};
    texts.forEach((text, i) => {
      const decoy = text.includes(" ") ? scrambled(text).repeat(9) : "";
      files[`a/n${i}`] = decoy;
      files[`test/n${i}`] = `${decoy}x ${text} x\n`;
    });
    const { search } = await searcher(files);
    for (const [i, text] of texts.entries()) {
      const [hit] = (await search(text, { limit: 1 })).hits;
      expect([hit.path, hit.snippets[0].text]).toEqual([`test/n${i}`, `x ${text} x`]);
    }
  });

  test("quoted text is exact", async () => {
    const { paths } = await searcher({ a: "RM -rf /\n", b: 'say "hi"\n', c: "file:x\n", d: "rm x -rf say hi\n" });
    expect(await paths('"rm -rf"')).toEqual(["a"]);
    expect(await paths('"say \\"hi\\""')).toEqual(["b"]);
    expect(await paths('"file:x"')).toEqual(["c"]);
  });

  test("an exclusion that may be pasted text is pointed out", async () => {
    const { paths, notices } = await searcher({ a: "return -ENOMEM;\n", b: "return 0;\n" });
    expect([await paths("return -zero"), notices]).toEqual([["a", "b"], []]);
    expect(await paths("return -ENOMEM;")).toEqual(["b"]);
    expect(notices).toEqual([expect.stringContaining(`type '"return -ENOMEM;"'`)]);
  });

  test("errors say what to type instead", async () => {
    const { search } = await searcher({ a: "a\n" });
    await expect(search("-rf")).rejects.toThrow(`type '"-rf"'`);
    await expect(search("zzz /a(/")).rejects.toThrow(/unclosed group.*put it in double quotes/s);
    await expect(search("/a\\nb/")).rejects.toThrow("dowse grep -U");
    await expect(search("a type:repo")).rejects.toMatchObject({ code: "bad-query" });
    for (const limit of [-1, 1.5, Number.NaN]) await expect(search("a", { limit })).rejects.toThrow("whole number");
    await expect(search("a", { signal: AbortSignal.abort() })).rejects.toThrow("abort");
  });
});

describe("filters", () => {
  const files = {
    "README.md": "Parser\n",
    "docs/readme.txt": "parser\n",
    "src/run.c": "run(x)\n",
    "src/lib/run.go": "run(x)\n",
    "src/lib/run_test.go": "run\n",
    "vendor/x.pb.go": "x\n",
    "View.tsx": "",
    "app.js": `${"x;".repeat(2000)}\n`,
  };

  test("choose files", async () => {
    const { paths, dir } = await searcher(files);
    const cases = {
      "file:readme": ["README.md", "docs/readme.txt"],
      "Parser file:readme case:auto": ["README.md"],
      "/run[(]/ file:.c": ["src/run.c"],
      "path:src/*.C": ["src/run.c"],
      "path:/^src.*o$/ -is:test": ["src/lib/run.go"],
      'filename:"RUN.go"': ["src/lib/run.go"],
      "filename:lib": [],
      "lang:c OR lang:markdown": ["README.md", "src/run.c"],
      "lang:ts": ["View.tsx"],
      "is:vendored": ["vendor/x.pb.go"],
      "is:generated": ["app.js", "vendor/x.pb.go"],
      "content:lib": [],
      "repo:dowse- type:file -is:fork f:app": ["app.js"],
    };
    for (const [query, expected] of Object.entries(cases)) expect((await paths(query)).sort(), query).toEqual(expected);
    expect(await paths("path:lib/*.go -is:test", { dir: `${dir}/src` })).toEqual(["lib/run.go"]);
    expect(await paths("src", { dir: `${dir}/src` })).toEqual([]);
  });

  test("one that matches no file says what would", async () => {
    const { search, notices } = await searcher(files);
    const cases = {
      "file:\\.go$": "try file:/\\.go$/",
      "path:lib/*.go": "try path:**/lib/*.go",
      "path:./src": "try path:src",
      "filename:src/lib": "try path:src/lib",
      'path:"run.c"': "try path:run.c",
      "f:raedme": "try f:README",
      "repo:other": "try repo:dowse-",
      "branch:main": "named repositories",
      "is:archived": "named repositories",
      "lang:rust": "lang:rust matches no file",
    };
    for (const [filter, advice] of Object.entries(cases)) {
      expect((await search(`run ${filter}`)).hits).toEqual([]);
      expect(notices.splice(0)).toEqual([expect.stringContaining(advice)]);
    }
    await search("run -is:archived -is:minified -f:raedme");
    expect(notices).toEqual([expect.stringContaining("try f:README")]);
  });
});

describe("ranking", () => {
  test("tests, vendored and minified files sink", async () => {
    const uses = "parseConfig();\n".repeat(50);
    const { search } = await searcher({
      "a.js": `${"parseConfig();".repeat(200)}\n`,
      "parseConfig.test.js": uses,
      "src/deep/load.js": "function parseConfig() {}\n",
      "vendor/parseConfig.js": uses,
    });
    const [hit] = (await search("parseConfig", { limit: 1, explain: true })).hits;
    expect(hit.path).toBe("src/deep/load.js");
    expect(Object.keys(hit.signals)).toEqual(["match", "frequency", "definition", "kind", "depth"]);
  });

  test("one name beats near terms, and near terms beat far ones", async () => {
    const gap = "\n".repeat(40);
    const { paths } = await searcher({ a: `retry${gap}limit\n`, b: `limit\nretry${gap}`, c: `retryLimit${gap}` });
    expect(await paths("retry limit")).toEqual(["c", "b", "a"]);
  });

  test("fewer edits come first, and a rare alternative before a common one", async () => {
    const { paths } = await searcher({
      a: "handlxx\n".repeat(9),
      "test/b": "handlex\n",
      c: "up\n",
      d: "up\n",
      e: "on\n",
    });
    expect(await paths("handler")).toEqual(["test/b", "a"]);
    expect(await paths("up OR on")).toEqual(["e", "c", "d"]);
  });

  test("files are ranked by how fully the query names them", async () => {
    const names = ["src/deep/router.ts", "AppRouter.ts", "router/index.ts", "subrouter_util.ts", "ruoter.ts"];
    const { files } = await searcher({ ...Object.fromEntries(names.map((name) => [name, ""])), "a.ts": "router\n" });
    expect(await files("router")).toEqual(names);
    expect(await files("app ruoter")).toEqual(["AppRouter.ts"]);
    expect(await files("-router")).toEqual(["a.ts", "ruoter.ts"]);
    expect(await files("")).toEqual([...names, "a.ts"].sort());
  });
});

describe("snippets", () => {
  test("a byte order mark, CRLF and wide characters shift nothing", async () => {
    const { search } = await searcher({ a: "\ufeff😀é target()\r\n" });
    const snippets = [{ line: 1, column: 8, text: "😀é target()", highlights: [[4, 10]] }];
    for (const query of ["target", "targte", "/t.rget/"])
      expect((await search(query)).hits[0].snippets).toEqual(snippets);
    expect(marked((await search("/\\)$/")).hits[0].snippets[0])).toEqual([")"]);
  });

  test("a stray byte counts as one", async () => {
    const { search } = await searcher({ a: Buffer.from("caf\xe9 target\n", "latin1") });
    const snippets = [{ line: 1, column: 6, text: "caf\ufffd target", highlights: [[5, 11]] }];
    for (const query of ["target", "/t.rget/"]) expect((await search(query)).hits[0].snippets).toEqual(snippets);
  });

  test("a long line is cut around the match", async () => {
    const { search } = await searcher({ a: `${"😀".repeat(50_000)} target ${"😀".repeat(50_000)}\n` });
    const [snippet] = (await search("target")).hits[0].snippets;
    expect(snippet).toMatchObject({ column: 200_002, truncated: true });
    expect(marked(snippet)).toEqual(["target"]);
    expect(snippet.text).toMatch(/^😀{10,200} target 😀{10,200}$/u);
  });

  test("the best lines come first, and each term shows", async () => {
    const { search } = await searcher({ a: `mutexes\n${"mutex\n".repeat(5)}unlocked\n` });
    const [hit] = (await search("mutex lock")).hits;
    expect([hit.snippets.map(({ line }) => line), hit.moreLines]).toEqual([[2, 7, 3], 4]);
    expect((await search("mutex lock", { snippets: 0 })).hits[0].snippets).toHaveLength(7);
  });

  test("stray terms do not crowd a line that holds them all", async () => {
    const { search } = await searcher({ a: "or\nerror: file or directory\nfile\n" });
    const { snippets } = (await search("file or directory")).hits[0];
    expect(snippets.map(marked)).toEqual([["file", "or", "directory"]]);
  });
});

test("a cursor belongs to its search", async () => {
  const { search } = await searcher({ a: "word\n", b: "word\n" });
  const { next } = await search("word", { limit: 1 });
  expect((await search("word", { cursor: next })).hits.map(({ path }) => path)).toEqual(["b"]);
  for (const [query, options] of [
    ["other", {}],
    ["word", { exact: true }],
    ["word", { cursor: `${next}0` }],
  ]) {
    await expect(search(query, { cursor: next, ...options })).rejects.toMatchObject({ code: "bad-argument" });
  }
});

test("one word of a path with punctuation may be misspelt, or in another style", async () => {
  const paths = ["src/lsp/workspace.ts", "src/lsp/workspace.tsx", "docs/workspace.md", "src/my-file.ts"];
  const { dowse, dir, files, search } = await searcher(Object.fromEntries(paths.map((path) => [path, "x\n"])));
  for (const query of ["worksapce.ts", "lsp/worksapce.ts", "work_space.ts"])
    expect(await files(query), query).toEqual(["src/lsp/workspace.ts"]);
  expect(await files("myFile.ts")).toEqual(["src/my-file.ts"]);
  expect(await files("dcos/workspace")).toEqual(["docs/workspace.md"]);
  for (const query of ["worksapce.js", '"worksapce.ts"']) expect(await files(query), query).toEqual([]);
  expect(await files("worksapce.ts", { exact: true })).toEqual([]);
  for (const page of [await dowse.files("worksapce.ts", { dir }), await search("worksapce.ts")]) {
    expect(page.corrections).toEqual([{ term: "worksapce.ts", word: "workspace.ts", edits: 1, files: 1 }]);
    expect(page.hits).toMatchObject([{ match: "typo", pathHighlights: [[8, 20]] }]);
  }
});

test("a short name is found inside words of thousands of files, the rare ones too", async () => {
  const lineOf = (i) =>
    i % 7 === 0 ? "nothing" : i % 50 === 1 ? `${"\n".repeat(400)}grid${i}` : i % 2 ? "void" : "VO_ID2 vo_i_d";
  const texts = Array.from({ length: 2600 }, (_, i) => (i % 90 === 3 ? "voi_d" : lineOf(i)));
  const { search } = await searcher(Object.fromEntries(texts.map((text, i) => [`${i}`, `${text}\n`])));
  const { hits, total } = await search("id", { limit: 0 });
  const expected = texts.flatMap((text, i) => (/id/i.test(text) ? `${i}` : []));
  expect(total.direct).toBe(expected.length);
  expect(hits.map(({ path }) => path).sort()).toEqual(expected.sort());
  expect(hits.every(({ snippets }) => snippets[0].highlights.length > 0)).toBe(true);
});
