import { join } from "node:path";
import { expect, test } from "vitest";
import { git, tempTree } from "../../../support/files.ts";
import { runGrep, runRipgrep } from "../../../support/grep.ts";
import { commandLine, manyLines, openDowse } from "../../../support/product.ts";
import { bareEnv as env, makeRemote } from "../../../support/remotes.ts";

const FILES = {
  "acme/api": {
    "src/a.go": "one\nfoo bar\ntwo\nthree\nfour\nfoo foo\n",
    "src/deep/b.py": "\ufefffoo\r\nbar\r\nno end foo",
    ".github/ci.yml": "foo: 1\n",
    ".hidden.go": "foo\n",
    "image.png": "\0foo\n",
    empty: "",
  },
  "acme/web": { "src/a.go": "one\nfoo bar\ntwo\nthree\nfour\nfoo foo\n", "none.txt": "nothing\n" },
  "other/.dot": { "c.go": "Foo\nbar\n" },
};

/** The repositories, synced, and a folder with a checkout of each under its name. */
async function company() {
  const [engine, cwd] = [await openDowse(), tempTree()];
  for (const [name, files] of Object.entries(FILES)) {
    const remote = makeRemote({ name });
    remote.commit(files);
    git(cwd, "clone", "-q", remote.url, name);
    remote.git("checkout", "-qb", "dev");
    if (name === "acme/web") remote.commit({ "src/a.go": "foo on dev\n", "new.txt": "foo\n" });
    await engine.addRepository(remote.url, { env, name, branches: ["*"], definitions: false });
  }
  return { engine, cwd, run: (...args) => runGrep(["--all", ...args], { engine, cwd: "/", stdin: "foo\n" }) };
}

const withoutTimes = (text) => text.replace(/"elapsed(_total)?":\{[^}]*\}|^\{"data":.*"summary"\}$/gm, "");

test("every kind of output is ripgrep's over checkouts", async () => {
  const { cwd, run } = await company();
  const flagSets = [
    "-n",
    "-i --column -b",
    "-o -r x",
    "-C1 -n",
    "-A1 --heading",
    "-v -n",
    "-v -c",
    "-c",
    "-c --include-zero",
    "--count-matches",
    "-l",
    "--files-without-match",
    "--json",
    "--json -B2",
    "--passthru",
    "-m1",
    "-q",
    "--vimgrep",
    "--stop-on-nonmatch",
    "--crlf -x",
    "-U -n -e bar\\s+\\w+",
    "-t go",
    "-T go",
    "-g *.yml",
    "-g !deep",
    "--hidden -g !.git",
    "-d2",
    "--max-filesize 20",
    "--sortr path",
  ];
  const pathSets = [Object.keys(FILES), ["acme/web/", "acme/api/src/deep", "acme/api/.github"]];
  for (const flags of flagSets) {
    for (const paths of pathSets) {
      const args = [...flags.split(" "), "-e", "foo", ...paths];
      const expected = runRipgrep(["--sort", "path", ...args], { cwd });
      const { status, stdout } = await run(...args);
      expect([status, withoutTimes(stdout)], args.join(" ")).toEqual([
        expected.status,
        withoutTimes(`${expected.stdout}`),
      ]);
    }
  }
  const listed = runRipgrep(["--sort", "path", "--files", ...Object.keys(FILES)], { cwd });
  expect((await run("--files")).stdout).toBe(`${listed.stdout}`);
});

test("globs apply within each repository, and a branch is named only where a path repeats", async () => {
  const { engine, run } = await company();
  expect((await run("-l", "-g", "/src/*.go", "foo")).stdout).toBe("acme/api/src/a.go\nacme/web/src/a.go\n");
  expect((await run("-il", "foo", "other", "acme/api/.hidden.go")).stdout).toBe(
    "other/.dot/c.go\nacme/api/.hidden.go\n",
  );
  expect((await run("-l", "--branch", "dev", "foo", "acme/web")).stdout).toBe("acme/web/new.txt\nacme/web/src/a.go\n");
  expect((await run("-c", "--branch", "*", "foo", "acme/web")).stdout).toBe(
    "acme/web/new.txt:1\nacme/web/src/a.go@main:2\nacme/web/src/a.go@dev:1\n",
  );
  const found = [];
  for await (const file of engine.grep("foo ", { all: true, types: ["go"], branches: ["HEAD", "dev"] }))
    found.push(file);
  expect(found.map(({ repo, path, branches, lines }) => `${repo} ${path} ${branches} ${lines.length}`)).toEqual([
    "acme/api src/a.go main 2",
    "acme/web src/a.go main 2",
    "acme/web src/a.go dev 1",
  ]);
});

test("what cannot work is refused by name, and an omission is no failure", async () => {
  const { engine, run } = await company();
  for (const flag of ["-a", "-z", "-L", "--pre cat", "-E latin1", "--sort created"])
    expect(await run(...flag.split(" "), "foo")).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(`${flag} does not work with --all`),
    });
  expect(await run("foo", "acme/ap")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("acme/ap: no such path"),
  });
  expect((await runGrep(["--branch", "dev", "foo"], { cwd: "/" })).stderr).toContain("add --all");
  const remote = makeRemote({ name: "acme/big" });
  remote.commit({ "a.bin": `version https://git-lfs.github.com/spec/v1\noid sha256:${"0".repeat(64)}\nsize 9\n` });
  await engine.addRepository(remote.url, { env, definitions: false });
  expect(await run("foo")).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("not searched: acme/big/a.bin"),
  });
  expect(await run("foo", "acme/api")).toMatchObject({ status: 0, stderr: "" });
});

test("texts that span many batches and threads come whole and in order", () => {
  const cwd = tempTree({ "o/r/a": manyLines(90_000), "o/r/b": manyLines(30_000, "x"), "o/r/c": "line 7" });
  const { run } = commandLine({ env: { DOWSE_DAEMON: "0" } });
  run(cwd, "repo", "add", join(cwd, "o/r"), "--name", "o/r");
  const args = ["-vnb", "line [1-6]", "o/r"];
  expect(
    run("/", "grep", "--all", ...args).stdout === `${runRipgrep(["--sort", "path", ...args], { cwd }).stdout}`,
  ).toBe(true);
});
