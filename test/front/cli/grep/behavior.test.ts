import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import { expect, test } from "vitest";
import { identityOf } from "../../../../src/base/platform.ts";
import { flags } from "../../../../src/front/cli/grep/args/table.ts";
import { grep } from "../../../../src/front/cli/grep/command.ts";
import { longNames } from "../../../../src/model/flags.ts";
import { tempTree } from "../../../support/files.ts";
import { expectAsRipgrep, runGrep, unindexed } from "../../../support/grep.ts";
import { testIo } from "../../../support/io.ts";

const manyFiles = (count, content) =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => [`d${i % 7}/f${i}.txt`, content(i)]));

test("the table has each of ripgrep's flags once, and three of its own", () => {
  const spellings = Object.entries(flags).flatMap(([name, flag]) => [
    ...longNames(name, flag).map((long) => `--${long}`),
    ...(flag.short ? [`-${flag.short}`] : []),
  ]);
  const completions = execFileSync(rgPath, ["--generate", "complete-bash"], { encoding: "utf8" });
  const theirs = /opts="(-.*)"/.exec(completions)[1].match(/(?<=^| )-\S+/g);
  expect(theirs.length).toBeGreaterThan(150);
  expect(spellings.toSorted()).toEqual(
    [...theirs, "--maxdepth", "--passthrough", "--all", "--server", "--branch"].sort(),
  );
});

test.each([
  ["-P x", "-P is not supported"],
  ["--engine pcre2 x", "--engine pcre2 is not supported"],
  ["--generate man", "dowse completions"],
  ["--ignorecase x", "did you mean --ignore-case?"],
  ["-m many -m 1 x", "-m takes a whole number"],
  ["\\x00", "add --text"],
  ["-n", "needs a pattern"],
  ["x missing", "dowse: missing: no such file or directory\n"],
  ["x", "no files were searched"],
])("%s fails and says why", async (line, message) => {
  const { status, stdout, stderr } = await runGrep(line.split(" "), { cwd: tempTree() });
  expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
  expect(stderr).toContain(message);
});

test("--no-messages keeps the exit status", async () => {
  expect(await runGrep(["--no-messages", "x", "missing"], { cwd: tempTree() })).toMatchObject({
    status: 2,
    stderr: "",
  });
});

test("--type-list shows changed types", async () => {
  const { stdout } = await runGrep("--type-clear c --type-add c:*.x --type-add c:*.a --type-list".split(" "), {
    cwd: "/",
  });
  expect(stdout).toContain("\nc: *.a, *.x\n");
});

test.each([
  [{ TERM: "xterm" }, "\x1b[0m\x1b[35ma\x1b[0m\n\x1b[0m\x1b[32m1\x1b[0m:\x1b[0m\x1b[1m\x1b[31mx\x1b[0m\n"],
  [{ TERM: "xterm", NO_COLOR: "1" }, "a\n1:x\n"],
  [{ TERM: "dumb" }, "a\n1:x\n"],
])("a terminal with %j gets headings and numbers", async (env, expected) => {
  expect((await runGrep(["x"], { cwd: tempTree({ a: "x\n" }), env, isTerminal: true })).stdout).toBe(expected);
});

test("standard input alone gets no numbers, even on a terminal", async () => {
  expect((await runGrep(["x"], { cwd: "/", stdin: "x\n", isTerminal: true })).stdout).toBe("x\n");
});

test("a line of standard input is printed before the next is read, and -m ends the reading", async () => {
  const seen = [];
  function* stdin() {
    for (const piece of ["one hit\ntw", "o hi", "t\n", "three hit\n", "never read\n"]) {
      yield piece;
      seen.push(io.text());
    }
  }
  const io = testIo({ cwd: "/", stdin: stdin() });
  expect(await grep.run(["-m3", "hit"], io, unindexed)).toBe(0);
  expect(seen).toEqual(["one hit\n", "one hit\n", "one hit\ntwo hit\n"]);
});

test("a byte order mark and a character may be split between pieces", async () => {
  const stdin = Array.from(Buffer.from("\ufeff😀 hit\n", "utf16le"), (byte) => Buffer.of(byte));
  expect((await runGrep(["hit"], { cwd: "/", stdin })).stdout).toBe("😀 hit\n");
});

test("a named pipe is read without blocking its writer", async () => {
  const cwd = tempTree();
  execFileSync("mkfifo", ["pipe"], { cwd });
  const [{ stdout }] = await Promise.all([runGrep(["hit", "pipe"], { cwd }), writeFile(join(cwd, "pipe"), "a hit\n")]);
  expect(stdout).toBe("a hit\n");
});

// As ripgrep 15.1 and later, whose first read is of three bytes.
test.each([
  ["x\nhit\0", "x", "x\n", 5],
  [`/*\n${"filler of 16 b.\n".repeat(4095)}the last hit...\nhit\n\0`, "hit", "the last hit...\n", 65543],
])("lines are printed up to the window that holds a NUL (%#)", async (content, pattern, lines, offset) => {
  const { stdout } = await runGrep(["-I", pattern], { cwd: tempTree({ a: content }) });
  expect(stdout).toBe(
    `${lines}WARNING: stopped searching binary file after match (found "\\0" byte around offset ${offset})\n`,
  );
});

test("the file that takes the output is not searched", async () => {
  const cwd = tempTree({ a: "hit\n", out: "a:hit\n" });
  const io = testIo({ cwd });
  io.stdout.file = identityOf(statSync(join(cwd, "out"), { bigint: true }));
  await grep.run(["hit"], io, unindexed);
  expect(io.text()).toBe("a:hit\n");
});

test.each([["-n"], ["--heading", "-C1", "--stats"], ["-c"]])("threads keep the order of files with %s", (...args) => {
  const cwd = tempTree(manyFiles(1500, (i) => `line ${i}\n`.repeat(i % 50)));
  return expectAsRipgrep([...args, "\\w+ \\d*7$"], { cwd });
});

test("a file with more output than a batch may hold is streamed in its place", async () => {
  const big = `${"hit ".repeat(250)}\n`.repeat(12_000);
  const io = testIo({ cwd: tempTree({ a: "hit\n", b: big, c: "hit\n" }) });
  await grep.run(["--heading", "hit"], io, unindexed);
  expect(io.text() === `a\nhit\n\nb\n${big}\nc\nhit\n`).toBe(true);
  expect(Math.max(...io.stdout.chunks.map((chunk) => chunk.length))).toBeLessThan(2 ** 20);
});

test("numbers, offsets and context hold across reads and very long lines", () => {
  const lines = Array.from({ length: 60_000 }, (_, i) => (i % 20_000 === 9 ? "y".repeat(300_000) : `line ${i}`));
  return expectAsRipgrep(["-nb", "-C3", "-M50", "[05]0[01]7$"], { cwd: tempTree({ a: lines.join("\n") }) });
});

test("a very long run of NULs in a named file is split into lines", async () => {
  const cwd = tempTree({ image: Buffer.concat([Buffer.alloc(20 * 2 ** 20), Buffer.from("hit\0hit")]) });
  expect((await runGrep(["-c", "hit", "image"], { cwd })).stdout).toBe("2\n");
});

test("a closed output ends the search", async () => {
  const closing = new AbortController();
  const io = testIo({ cwd: tempTree(manyFiles(200, () => "hit\n")), signal: closing.signal });
  io.stdout.write = async () => closing.abort();
  await expect(grep.run(["hit"], io, unindexed)).rejects.toThrow("aborted");
});
