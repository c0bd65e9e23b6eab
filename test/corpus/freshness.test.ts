import { linkSync, mkdirSync, readdirSync, renameSync, rmSync, statSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { git, tempTree, writeFiles } from "../support/files.ts";
import { runRipgrep } from "../support/grep.ts";
import { grepped, manyLines, openDowse, pathsOf } from "../support/product.ts";

describe.each([
  ["watching", { watch: true }],
  ["checking", { watch: false }],
])("when %s", (_, options) => {
  test("a write is seen by the very next query", async () => {
    const dir = tempTree({ "a.txt": "start\n" });
    const dowse = await openDowse(options);
    await dowse.index(dir);
    for (let round = 100; round < 300; round++) {
      writeFiles(dir, { [round % 2 ? "a.txt" : ".a.tmp"]: `fresh_${round}\n` });
      if (round % 2 === 0) renameSync(join(dir, ".a.tmp"), join(dir, "a.txt"));
      // Only the search indexes the file, which grep otherwise reads from disk.
      if (round % 4 < 2) expect((await dowse.search(`fresh_${round}`, { dir, exact: true })).hits).toHaveLength(1);
      expect(await grepped(dowse, "fresh_", { dir })).toEqual([`a.txt:1:fresh_${round}`]);
    }
  });

  test("a change that keeps size and mtime is seen, also if it was made while nothing ran", async () => {
    const dir = tempTree({ "a.txt": "aaaa\n", "deleted.txt": "aaaa\n" });
    const rewrite = (text) => {
      writeFiles(dir, { "a.txt": text });
      utimesSync(join(dir, "a.txt"), 1e9, 1e9);
    };
    rewrite("aaaa\n");
    // Lets the stamps become trusted, so that they and not a second reading must show the change.
    await sleep(100);
    const first = await openDowse(options);
    await first.index(dir);
    rewrite("bbbb\n");
    await sleep(100);
    expect(pathsOf(await first.search("bbbb", { dir }))).toEqual(["a.txt"]);
    await first.close();
    rewrite("cccc\n");
    rmSync(join(dir, "deleted.txt"));
    writeFiles(dir, { "added.txt": "aaaa\n" });
    await sleep(100);
    const second = await openDowse({ ...options, home: first.home });
    expect(await grepped(second, ".", { dir })).toEqual(["a.txt:1:cccc", "added.txt:1:aaaa"]);
  });

  test.each([1, 2])(
    "random edits, renames and checkouts leave every answer equal to ripgrep's (seed %i)",
    async (seed) => {
      const dir = tempTree({ "a/one": "start\n" });
      git(dir, "init", "-q");
      const home = tempTree();
      // Two of them share the index, as a daemon and an editor's library may.
      const engines = [await openDowse({ ...options, home }), await openDowse({ ...options, home })];
      await engines[0].index(dir);
      const path = fc.constantFrom("a/one", "a/two", "a/b/one", "c/one", "c/d/e/one", "gen/one", ".hid/one", "top");
      const folder = fc.constantFrom("a", "a/b", "c", "gen", ".hid");
      const text = fc
        .array(fc.constantFrom("alpha ", "beta_gamma", "Alpha", "(", "\n", "\r\n", "é"), { maxLength: 9 })
        .map((parts) => parts.join(""));
      const exists = (name) => statSync(join(dir, name), { throwIfNoEntry: false });
      const commits = [];
      const actions = {
        write: ([name, content]) => writeFiles(dir, { [name]: content }),
        writeLarge: ([name, content]) => writeFiles(dir, { [name]: manyLines(40_000, `t${content.length}`) + content }),
        remove: (name) => rmSync(join(dir, name), { recursive: true, force: true }),
        rename([from, to]) {
          if (!exists(from) || exists(to) || to.startsWith(`${from}/`)) return;
          mkdirSync(dirname(join(dir, to)), { recursive: true });
          renameSync(join(dir, from), join(dir, to));
        },
        ignore: ([file, rule]) => writeFiles(dir, { [file]: rule }),
        commit() {
          git(dir, "add", "-A");
          git(dir, "commit", "-q", "--allow-empty", "-m", "step");
          commits.push(git(dir, "rev-parse", "HEAD").trim());
        },
        checkout: (n) => commits.length > 0 && git(dir, "checkout", "-qf", commits[n % commits.length]),
        store: (n) => engines[n].index(dir),
        async reopen(n) {
          await engines[n].close();
          engines[n] = await openDowse({ ...options, home });
        },
      };
      const step = (name, input, weight) => ({ weight, arbitrary: fc.tuple(fc.constant(name), input) });
      const steps = fc.oneof(
        step("write", fc.tuple(path, text), 16),
        step("writeLarge", fc.tuple(path, text), 1),
        step("remove", fc.oneof(path, folder), 3),
        step("rename", fc.oneof(fc.tuple(path, path), fc.tuple(folder, folder)), 6),
        step(
          "ignore",
          fc.tuple(
            fc.constantFrom(".gitignore", ".git/info/exclude", "a/.ignore"),
            fc.constantFrom("", "gen/\n", "one\n"),
          ),
          3,
        ),
        step("commit", fc.nat(), 3),
        step("checkout", fc.nat(), 3),
        step("store", fc.nat(1), 3),
        step("reopen", fc.nat(1), 1),
      );
      const patterns = fc.sample(fc.constantFrom("alpha", "(?i)\\balpha\\b", "_gam|start", "\\(", "^$", "é."), {
        seed,
        numRuns: 100,
      });
      for (const [i, [name, input]] of fc.sample(steps, { seed, numRuns: 100 }).entries()) {
        await actions[name](input);
        const where = i % 4 === 3 && exists("a") ? join(dir, "a") : dir;
        const expected = runRipgrep(["--sort", "path", "-n", patterns[i]], { cwd: where }).stdout.toString();
        const engine = engines[(i >> 2) % 2];
        // This indexes the changes, which grep otherwise reads from disk.
        if (i % 3 > 0) await engine.files("", { dir });
        const actual = await grepped(engine, patterns[i], { dir: where });
        expect(actual, `step ${i}: ${name}`).toEqual(expected.split(/\r?\n/).slice(0, -1));
      }
      expect(await engines[0].check()).toEqual([expect.not.objectContaining({ damage: expect.anything() })]);
    },
  );
});

test("changes that were searched from memory are stored without being asked for", async () => {
  const dir = tempTree({ "a.txt": "before\n" });
  const dowse = await openDowse();
  await dowse.index(dir);
  writeFiles(dir, { "a.txt": "after\n" });
  const stored = async () => grepped(await openDowse({ home: dowse.home, live: false }), ".", { dir });
  await expect.poll(stored, { timeout: 60_000, interval: 200 }).toEqual(["a.txt:1:after"]);
  expect(readdirSync(dir)).toEqual(["a.txt"]);
});

test("index() also sees a write that causes no event", async () => {
  const dir = tempTree({ "a.txt": "before\n" });
  const outside = tempTree();
  await sleep(100);
  const dowse = await openDowse();
  await dowse.index(dir);
  linkSync(join(dir, "a.txt"), join(outside, "link"));
  writeFiles(outside, { link: "after\n" });
  await dowse.index(dir);
  expect(await grepped(dowse, ".", { dir })).toEqual(["a.txt:1:after"]);
});
