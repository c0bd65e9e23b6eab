import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { tempTree, writeFiles } from "../support/files.ts";
import { commandLine, grepped, indexFiles, manyLines, openDowse, pathsOf } from "../support/product.ts";

const flip = (at) => (bytes) => bytes.map((byte, i) => (i === Math.floor(at(bytes.length)) ? byte ^ 0x10 : byte));
const harms = {
  emptied: () => Buffer.alloc(0),
  truncated: (bytes) => bytes.subarray(0, bytes.length >> 1),
  "of a later format": (bytes) => bytes.map((byte, i) => (i === 6 ? byte + 1 : byte)),
  "flipped at its start": flip(() => 14),
  "flipped at its end": flip((size) => size - 2),
  missing: undefined,
};

async function harmedIndex(files, ending, harm) {
  const dir = tempTree(files);
  const home = tempTree();
  // grep reads a file from disk whose stamp was too recent to be trusted.
  await sleep(40);
  const builder = await openDowse({ home });
  await builder.index(dir);
  await builder.close();
  const file = indexFiles(home).find((path) => path.endsWith(ending));
  if (harm) writeFileSync(file, harm(readFileSync(file)));
  else rmSync(file);
  const notices = [];
  return { home, notices, options: { dir, onNotice: (notice) => notices.push(notice) } };
}

const cases = ["manifest", ".rows", ".segment"].flatMap((ending) => Object.keys(harms).map((harm) => [ending, harm]));

test.each(cases)("an index whose %s is %s is rebuilt", async (ending, harm) => {
  const { home, notices, options } = await harmedIndex({ "a.txt": "needle\n", "b.txt": "hay\n" }, ending, harms[harm]);
  const dowse = await openDowse({ home });
  expect(pathsOf(await dowse.search("needle", options))).toEqual(["a.txt"]);
  // An index without a manifest is merely empty.
  if (ending !== "manifest" || harm !== "missing")
    expect(notices).toEqual([expect.stringMatching(/^rebuilding the index of .*, because /)]);
  expect(await dowse.check()).toEqual([expect.not.objectContaining({ damage: expect.anything() })]);
});

test("grep does without an index that cannot be opened, which is rebuilt in the background", async () => {
  const { home, notices, options } = await harmedIndex({ "a.txt": "needle\n" }, "manifest", harms.truncated);
  const dowse = await openDowse({ home });
  expect(await grepped(dowse, "needle", options)).toEqual(["a.txt:1:needle"]);
  expect(notices).toEqual([expect.stringMatching(/^searching without the index: .*manifest/)]);
  await expect.poll(() => dowse.backlog(options.dir), { timeout: 30_000 }).toBe("small");
});

test("no flipped byte of a segment gives a wrong answer, and check finds each", async () => {
  const files = { "a.txt": `needle\n${"common word;\n".repeat(60)}`, "b.txt": "common hay\n" };
  const { home, options } = await harmedIndex(files, ".segment", (bytes) => bytes);
  const whole = indexFiles(home).map((path) => [path, readFileSync(path)]);
  const [segment, bytes] = whole.find(([path]) => path.endsWith(".segment"));
  for (let at = 0; at < bytes.length; at += 13) {
    for (const checks of [false, true]) {
      rmSync(dirname(segment), { recursive: true, force: true });
      writeFiles("/", { ...Object.fromEntries(whole), [segment]: flip(() => at)(bytes) });
      const dowse = await openDowse({ home, live: false });
      if (checks) {
        expect((await dowse.check())[0].damage, `byte ${at}`).toContain(basename(segment));
      } else {
        expect(await grepped(dowse, "needl|hay", options)).toEqual(["a.txt:1:needle", "b.txt:1:common hay"]);
        expect(pathsOf(await dowse.search("commno", options))).toEqual(["a.txt", "b.txt"]);
      }
      await dowse.close();
    }
  }
});

test("an answer that meets damage halfway goes on after the rebuild, without a line lost or repeated", async () => {
  const text = manyLines(100_000);
  const { home, notices, options } = await harmedIndex(
    { big: text },
    ".segment",
    flip((size) => size / 4),
  );
  writeFiles(options.dir, { changed: "filler\n" });
  const found = await grepped(await openDowse({ home }), "filler", options);
  expect(found.pop()).toBe("changed:1:filler");
  expect(notices).toHaveLength(1);
  const expected = text
    .trimEnd()
    .split("\n")
    .map((line, i) => `big:${i + 1}:${line}`);
  expect(found.length).toBe(expected.length);
  expect(found.every((line, i) => line === expected[i])).toBe(true);
});

test("a killed indexer leaves the old index whole, and the next one removes what it left", async () => {
  const { home, run, start } = commandLine({ env: { DOWSE_DAEMON: "0" } });
  const dir = tempTree({ "old.txt": "needle\n" });
  run(dir, "index");
  const committed = indexFiles(home);
  writeFiles(dir, { "big.txt": `${manyLines(600_000)}needle\n` });
  const indexer = start(dir, "index");
  while (indexFiles(home).length === committed.length) await sleep(1);
  indexer.kill("SIGKILL");
  await once(indexer, "close");
  const leftovers = indexFiles(home).filter((path) => !committed.includes(path));

  const frozen = await openDowse({ home, live: false });
  expect(await grepped(frozen, "needle", { dir })).toEqual(["old.txt:1:needle"]);
  expect(run(dir, "grep", "-l", "needle")).toEqual({ status: 0, stdout: "big.txt\nold.txt\n", stderr: "" });
  expect(run(dir, "search", "needle").status).toBe(0);
  expect(leftovers.filter(existsSync)).toEqual([]);
  expect(run(dir, "check").status).toBe(0);
});

test("when no more can be written, indexing says so, grep still answers, and the old index stays", () => {
  const { home, run, shell } = commandLine({ env: { DOWSE_DAEMON: "0" } });
  const dir = tempTree({ "old.txt": "needle\n" });
  run(dir, "index");
  const committed = indexFiles(home);
  writeFiles(dir, { "big.txt": `${manyLines(60_000)}needle\n` });
  const full = (command) => shell(dir, `ulimit -f 100; dowse ${command}`);
  expect(full("index")).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^dowse: cannot store the index in .*DOWSE_HOME.*\n$/),
  });
  expect(full("grep -l needle")).toEqual({ status: 0, stdout: "big.txt\nold.txt\n", stderr: "" });
  expect(indexFiles(home)).toEqual(committed);
  expect(run(dir, "check").status).toBe(0);
  expect(readdirSync(join(dir))).toEqual(["big.txt", "old.txt"]);
});
