import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { filesCommand, searchCommand } from "../../../src/front/cli/search/commands.ts";
import { searcher } from "../../ops/search/searcher.ts";
import { testIo } from "../../support/io.ts";

const FILES = {
  "src/form.js": "// é\n\tconst é = form(1);\n",
  "src/load.py": "from x import y\n",
  "run.sh": "push --force\n",
};

async function runner(files = FILES) {
  const { dir, dowse } = await searcher(files);
  await dowse.index(dir);
  return async ([name, ...args], options = {}) => {
    const io = testIo({ cwd: dir, ...options });
    const status = await { search: searchCommand, files: filesCommand }[name].run(args, io, dowse);
    return { status, out: io.text(), err: io.errors() };
  };
}

const plainTerminal = { isTerminal: true, env: { NO_COLOR: "1" } };

test("a pipe gets path:line:column:text, and typos only when there is nothing else", async () => {
  const run = await runner();
  expect(await run(["search", "form"])).toEqual({ status: 0, out: "src/form.js:2:13:\tconst é = form(1);\n", err: "" });
  expect(await run(["search", "improt"])).toEqual({
    status: 0,
    out: "src/load.py:1:8:from x import y\n",
    err: "corrected improt to import (1 file)\n",
  });
  expect(await run(["search", "qzxwvk"])).toEqual({ status: 1, out: "", err: "" });
  expect((await run(["search", "--", "--force"])).out).toBe("run.sh:1:6:push --force\n");
  expect((await run(["search", "--dir", "src", "file:form"])).out).toBe("src/form.js:1:1:// é\n");
  expect((await run(["search", "x", "file:\\.py$"])).err).toContain("try file:/\\.py$/");
  expect((await run(["search", "-i", "form"])).err).toContain('-i leaves out every file that holds "i"');
  await expect(run(["search"])).rejects.toThrow("needs a query");
});

test("a terminal gets files with their lines, and labels on typos", async () => {
  const run = await runner();
  expect(await run(["search", "form"], plainTerminal)).toEqual({
    status: 0,
    out: "src/form.js\n  2  const é = form(1);\n\nsrc/load.py  (typo)\n  1  from x import y\n",
    err: "\ncorrected form to from (1 file)\n2 files (1 direct, 1 with typos)\n",
  });
  const { out } = await run(["search", "form", "--facets", "--explain"], { isTerminal: true });
  expect(out).toContain("\x1b[1;31mform\x1b[0m(1)");
  expect(out).toContain("\x1b]8;;file:///");
  expect(stripVTControlCharacters(out)).toMatch(/score [\d.]+ = match 40 .*language\n {2}1 {2}JavaScript\n/s);
});

test("the way to more results works", async () => {
  const run = await runner();
  const first = await run(["search", "src", "--limit", "1"]);
  const [, cursor] = /1 of 2 files; for more add --cursor (\w+)/.exec(first.err);
  const second = await run(["search", "src", "--limit", "1", "--cursor", cursor]);
  expect([first.out, second.out, second.err]).toEqual([
    "src/form.js:1:1:// é\n",
    "src/load.py:1:1:from x import y\n",
    "",
  ]);
});

test("long lines are cut to the terminal's width around the match", async () => {
  const run = await runner({ a: `${"語".repeat(90)} target ${"x".repeat(90)}\n` });
  const [, line] = (await run(["search", "target"], plainTerminal)).out.split("\n");
  expect(line).toMatch(/^ {2}1 {2}…語+ target x+…$/);
  expect(line.replaceAll("語", "12")).toHaveLength(100);
});

test("control characters never reach a terminal", async () => {
  const controls = "\x1b[2J\x07\x9b\u202e\r";
  const run = await runner({ [`target${controls}\n.txt`]: `target${controls}x\n` });
  for (const args of [["search", "--facets"], ["search", "--json"], ["files"]]) {
    const { out, err } = await run([...args, "target"], plainTerminal);
    expect(out).toContain("target");
    expect((out + err).replaceAll("\n", "")).not.toMatch(/[\p{Cc}\u202e]/u);
  }
  expect(JSON.parse((await run(["search", "--json", "target"])).out).hits[0].snippets[0].text).toBe(
    `target${controls}x`,
  );
});

test("files lists all paths, or the best first", async () => {
  const run = await runner();
  expect(await run(["files"])).toEqual({ status: 0, out: "run.sh\nsrc/form.js\nsrc/load.py\n", err: "" });
  expect((await run(["files", "laod", "lang:py"])).out).toBe("src/load.py\n");
  expect((await run(["files", "import"])).status).toBe(1);
});

test("a terminal is told what a line defines or lies in, and a pipe is not", async () => {
  const run = await runner({ "a.py": "def load():\n  pass\ndef main():\n  load()\n  load()\n" });
  expect((await run(["search", "load"], plainTerminal)).out).toBe(
    "a.py\n  1  def load():  (defines function)\n  4  load()  in function main\n  5  load()\n",
  );
  expect((await run(["search", "load"])).out).toBe("a.py:1:5:def load():\na.py:4:3:  load()\na.py:5:3:  load()\n");
});

test("a line in a constructor is labelled with the constructor's type", async () => {
  const run = await runner({ "a.js": "class Shape {\n  constructor() {\n    load();\n  }\n}\n" });
  expect((await run(["search", "load"], plainTerminal)).out).toBe("a.js\n  3  load();  in constructor Shape\n");
});
