import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, onTestFinished, test } from "vitest";
import { tryLock } from "../../src/store/files/lock.ts";
import { git, tempTree, writeFiles } from "../support/files.ts";
import { commandLine, grepped, indexFiles, manyLines, openDowse, outcomeOf, pathsOf } from "../support/product.ts";

/** Holds the writer's lock, as a suspended `dowse index` does. Returns its release. */
function holdLock(home) {
  let release = tryLock(join(dirname(indexFiles(home)[0]), "lock"));
  expect(release).toBeDefined();
  const releaseOnce = () => {
    release?.();
    release = undefined;
  };
  onTestFinished(releaseOnce);
  return releaseOnce;
}

const dump = `${manyLines(60_000)}needle\n`;

describe.each([true, false])("with watch: %s", (watch) => {
  test("grep indexes nothing, and reads from disk just what has changed", async () => {
    const dir = tempTree({ "src/a.txt": "needle\n", "src/b.txt": "needle\n" });
    await sleep(100);
    const dowse = await openDowse({ watch });
    await dowse.index(dir);
    holdLock(dowse.home);
    writeFiles(dir, { "dump.txt": dump, "src/b.txt": "a needle\n" });
    expect(await grepped(dowse, "needle", { dir: join(dir, "src") })).toEqual(["a.txt:1:needle", "b.txt:1:a needle"]);
    expect(await grepped(dowse, "^needle", { dir })).toEqual(["dump.txt:60001:needle", "src/a.txt:1:needle"]);
    const omitted = await dowse.coverPartially(dir, {}, async (view) => view?.snapshot.rows.omissions);
    expect(omitted?.map(({ path }) => path)).toEqual(["dump.txt", "src/b.txt"]);
  });

  test("behind another writer a search answers if it can, and else all who wait say what for", async () => {
    const dir = tempTree({ "a.txt": "hay\n" });
    const dowse = await openDowse({ watch });
    await dowse.index(dir);
    const release = holdLock(dowse.home);
    writeFiles(dir, { "a.txt": "needle\n" });
    expect(pathsOf(await dowse.search("needle", { dir }))).toEqual(["a.txt"]);
    writeFiles(dir, { "dump.txt": dump });
    const told = [];
    const search = (who) => dowse.search("needle", { dir, onNotice: (notice) => told.push(`${who}: ${notice}`) });
    const searches = [search("first"), search("second")];
    await expect.poll(() => told, { timeout: 30_000 }).toHaveLength(2);
    searches.push(search("late"));
    expect(await grepped(dowse, "^needle", { dir })).toHaveLength(2);
    await expect.poll(() => told).toHaveLength(3);
    release();
    for (const page of await Promise.all(searches)) expect(pathsOf(page)).toEqual(["a.txt", "dump.txt"]);
    const notice = `waiting for another dowse that is indexing ${dir}`;
    expect(told).toEqual(["first", "second", "late"].map((who) => `${who}: ${notice}`));
  });
});

test.each(["0", "1"])(
  "the command's grep answers behind another writer, with DOWSE_DAEMON=%s",
  async (DOWSE_DAEMON) => {
    const { home, run, start } = commandLine({ env: { DOWSE_DAEMON } });
    const dir = tempTree({ "a.txt": "needle\n" });
    run(dir, "index");
    run(dir, "stop");
    holdLock(home);
    writeFiles(dir, { "dump.txt": dump, "b.txt": "needle\n" });
    for (const _ of ["starts the daemon", "asks it"]) {
      const outcome = await outcomeOf(start(dir, "grep", "-c", "needle"));
      expect(outcome).toEqual({ status: 0, stdout: "a.txt:1\nb.txt:1\ndump.txt:1\n", stderr: "" });
    }
  },
);

test("without a watcher, grep passes over an index only if most of its files have changed", async () => {
  const filesOf = (count, text) => Object.fromEntries(Array.from({ length: count }, (_, i) => [`f${1000 + i}`, text]));
  const dir = tempTree(filesOf(600, "hay\n"));
  await sleep(100);
  const dowse = await openDowse({ watch: false });
  await dowse.index(dir);
  for (const [changed, usesIndex] of [
    [100, true],
    [500, false],
  ]) {
    writeFiles(dir, filesOf(changed, "needle\n"));
    expect(await dowse.coverPartially(dir, {}, async (view) => view !== undefined)).toBe(usesIndex);
    expect(await grepped(dowse, "needle", { dir })).toHaveLength(changed);
  }
});

test.runIf(process.platform === "linux")("grep without a daemon does not run git", () => {
  const dir = tempTree({ "a.txt": "needle\n", ".tracked": "needle\n" });
  git(dir, "init", "-q");
  git(dir, "add", ".");
  const { run, shell } = commandLine({ env: { DOWSE_DAEMON: "0" } });
  run(dir, "index");
  const bin = tempTree({ git: '#!/bin/sh\ntouch "$0.ran"\n' });
  const script = `chmod +x ${bin}/git; PATH=${bin}:$PATH; dowse grep needle; dowse grep --hidden -g '!.git' -c needle; ls ${bin}`;
  expect(shell(dir, script)).toEqual({ status: 0, stdout: "a.txt:needle\n.tracked:1\na.txt:1\ngit\n", stderr: "" });
});

test.runIf(process.platform === "linux")("a command that waits for git says so", () => {
  const dir = tempTree({ "a.txt": "needle\n" });
  git(dir, "init", "-q");
  git(dir, "add", ".");
  // This git answers only once the notice is there.
  const bin = tempTree({ git: '#!/bin/sh\nuntil [ -s "$0.err" ]; do sleep 0.1; done\n' });
  const script = `chmod +x ${bin}/git; PATH=${bin}:$PATH dowse files 2> ${bin}/git.err; cat ${bin}/git.err`;
  const { stdout } = commandLine({ env: { DOWSE_DAEMON: "0" } }).shell(dir, script);
  expect(stdout).toBe(`a.txt\ndowse: waiting for git to list the files of ${dir}\n`);
});

test("what grep had to read from disk is indexed in the background", async () => {
  const dir = tempTree({ "a.txt": "hay\n" });
  const builder = await openDowse({ watch: false });
  await builder.index(dir);
  writeFiles(dir, { "a.txt": "needle\n" });
  const dowse = await openDowse({ home: builder.home });
  expect(await grepped(dowse, "needle", { dir })).toEqual(["a.txt:1:needle"]);
  const omitted = () => dowse.coverPartially(dir, {}, async (view) => view?.snapshot.rows.omissions);
  await expect.poll(omitted, { timeout: 30_000 }).toEqual([]);
});
