import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { identityOf } from "../../../../src/base/platform.ts";
import { grep } from "../../../../src/front/cli/grep/command.ts";
import { git, tempTree, writeFiles } from "../../../support/files.ts";
import { expectAsRipgrep, openEngine, runGrep } from "../../../support/grep.ts";
import { testIo } from "../../../support/io.ts";

const frozen = await openEngine({ live: false });

async function indexedTree(files) {
  const cwd = tempTree(files);
  await frozen.index(cwd);
  return cwd;
}

test.each(["-n", "-o", "-c", "-l", "-m1", "-rX", "-U", "--vimgrep", "--json", "--stats", "-p", "-g*.txt"])(
  "%s opens no file",
  async (flag) => {
    const cwd = await indexedTree({ "stored.txt": "hit\n" });
    rmSync(join(cwd, "stored.txt"));
    const { status, stdout } = await runGrep([flag, "hit"], { cwd, engine: frozen });
    expect({ status, stdout }).toEqual({ status: 0, stdout: expect.stringContaining("stored.txt") });
  },
);

test.each([
  ["-C1", "a:hit now\n"],
  ["--sortr=path", "a:hit now\n"],
  ["--files-without-match", "b\n"],
  ["--passthru", "a:hit now\nb:hit now\n"],
  ["-Elatin1", "a:hit now\nb:hit now\n"],
])("%s reads the files that the index cannot rule out", async (flag, expected) => {
  const cwd = await indexedTree({ a: "hit\n", b: "other\n" });
  writeFiles(cwd, { a: "hit now\n", b: "hit now\n" });
  expect((await runGrep([flag, "hit"], { cwd, engine: frozen })).stdout).toBe(expected);
});

test.each([["-n"], ["-n", "--hidden", "-g!.git"], ["-c", "-u"]])(
  "stored lines of many batches and files from disk merge in order with %s",
  async (...args) => {
    const lines = "a line with a hit in it, and some more text\n".repeat(12_000);
    const names = ["a/.x", "a/big", "b/big", "b/skipped", "c/.tracked", "c/big", "d/.x"];
    const cwd = tempTree({
      ".gitignore": "skipped\n",
      ...Object.fromEntries(names.map((name) => [name, name + lines])),
    });
    git(cwd, "init");
    git(cwd, "add", "c/.tracked");
    await frozen.index(cwd);
    await expectAsRipgrep([...args, "hit"], { cwd, engines: [frozen] });
  },
);

test("a count of zero comes from the index, and the others from the files", async () => {
  const cwd = await indexedTree({ a: "hit\n", b: "other\n" });
  writeFiles(cwd, { a: "hit\nhit\n", b: "hit\n" });
  expect((await runGrep(["-c", "--include-zero", "hit"], { cwd, engine: frozen })).stdout).toBe("a:2\nb:0\n");
});

test("below the root, only that directory is searched, with paths as typed", async () => {
  const root = await indexedTree({ "app/a": "hit\n", "app/src/b": "hit\n", "app2/c": "hit\n" });
  await expectAsRipgrep(["hit"], { cwd: join(root, "app"), engines: [frozen] });
  await expectAsRipgrep(["hit", "../../app2/", "b", "."], { cwd: join(root, "app/src"), engines: [frozen] });
});

test("the file that takes the output is left out of the index's answer", async () => {
  const cwd = await indexedTree({ a: "hit\n", out: "a:hit\n" });
  const io = testIo({ cwd });
  io.stdout.file = identityOf(statSync(join(cwd, "out"), { bigint: true }));
  await grep.run(["hit"], io, frozen);
  expect(io.text()).toBe("a:hit\n");
});
