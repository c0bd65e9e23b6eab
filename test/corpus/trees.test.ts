import { chmodSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, symlinkSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { git, tempTree, writeFiles } from "../support/files.ts";
import { grepped, indexFiles, manyLines, openDowse, pathsOf } from "../support/product.ts";

const rootsOf = async (dowse) => (await dowse.status()).flatMap(({ trees }) => trees.map(({ root }) => root));

function repository(files) {
  const dir = tempTree(files);
  git(dir, "init", "-q");
  git(dir, "add", ".");
  git(dir, "commit", "-qm", "first");
  return dir;
}

test("each directory sees only its own files, through a link too", async () => {
  const top = tempTree({ "app/src/a.ts": "needle\n", "app/b.ts": "needle\n", "app2/c.ts": "needle\n" });
  symlinkSync("app", join(top, "link"));
  const dowse = await openDowse();
  await dowse.index(join(top, "app"));
  const found = async (dir) => pathsOf(await dowse.search("needle", { dir: join(top, dir) }));
  expect(await found("app/src")).toEqual(["a.ts"]);
  expect(await found("link")).toEqual(["b.ts", "src/a.ts"]);
  expect(await rootsOf(dowse)).toEqual([join(top, "app")]);
  expect(await found("app2")).toEqual(["c.ts"]);
});

test("first use indexes the enclosing work tree with what git tracks, or an ignored directory by itself", async () => {
  const dir = repository({
    ".gitignore": "out/\n",
    ".github/ci.yml": "needle\n",
    "src/a.ts": "needle\n",
    "out/b.js": "needle\n",
  });
  const dowse = await openDowse();
  expect(pathsOf(await dowse.search("needle", { dir: join(dir, "src") }))).toEqual(["a.ts"]);
  expect(await rootsOf(dowse)).toEqual([dir]);
  expect(pathsOf(await dowse.search("needle", { dir }))).toEqual([".github/ci.yml", "src/a.ts"]);
  expect(await grepped(dowse, "needle", { dir })).toEqual(["src/a.ts:1:needle"]);
  expect(pathsOf(await dowse.search("needle", { dir: join(dir, "out") }))).toEqual(["b.js"]);
  expect(await rootsOf(dowse)).toEqual([dir, join(dir, "out")]);
});

test("grep never creates an index", async () => {
  const dowse = await openDowse();
  expect(await grepped(dowse, "needle", { dir: tempTree({ a: "needle\n" }) })).toEqual(["a:1:needle"]);
  expect(readdirSync(dowse.home)).toEqual([]);
});

test("the home directory is indexed only when asked for", async () => {
  const dir = tempTree({ "notes.txt": "needle\n" });
  vi.stubEnv("HOME", dir);
  onTestFinished(() => void vi.unstubAllEnvs());
  const dowse = await openDowse();
  await expect(dowse.search("needle", { dir })).rejects.toMatchObject({
    code: "needs-index",
    message: expect.stringContaining("dowse index"),
  });
  await dowse.index(dir);
  expect(pathsOf(await dowse.search("needle", { dir }))).toEqual(["notes.txt"]);
});

test("work trees of one repository store equal text once, and keep it while either needs it", async () => {
  const first = repository({ "big.txt": manyLines(60_000), "a.txt": "first\n" });
  const second = join(tempTree(), "second");
  git(first, "worktree", "add", "-q", second);
  writeFiles(second, { "a.txt": "second\n" });
  const dowse = await openDowse();
  await dowse.index(first);
  const [{ bytes: alone }] = await dowse.status();
  await dowse.index(second);
  const [{ bytes: together, trees }] = await dowse.status();
  expect(trees).toHaveLength(2);
  expect(together).toBeLessThan(1.01 * alone);
  expect(await grepped(dowse, "first|second", { dir: first })).toEqual(["a.txt:1:first"]);
  await dowse.remove(first);
  const other = await openDowse({ home: dowse.home, live: false });
  expect(await grepped(other, 'first|second|line 60000"', { dir: second })).toEqual([
    "a.txt:1:second",
    expect.stringMatching(/^big.txt:60000:/),
  ]);
  await dowse.remove(second);
  expect(readdirSync(join(dowse.home, "indexes"))).toEqual([]);
  await expect(dowse.remove(second)).rejects.toMatchObject({ code: "not-found" });
});

test("a frozen library answers from its last index()", async () => {
  const dir = tempTree({ a: "before\n" });
  const dowse = await openDowse({ live: false });
  await dowse.index(dir);
  writeFiles(dir, { a: "after\n" });
  expect(await grepped(dowse, ".", { dir })).toEqual(["a:1:before"]);
  await dowse.index(dir);
  expect(await grepped(dowse, ".", { dir })).toEqual(["a:1:after"]);
});

test("a file or directory that cannot be read is named, and the rest is searched", async () => {
  const dir = tempTree({ "open.txt": "needle\n", "shut.txt": "needle\n", "vault/a.txt": "needle\n" });
  const dowse = await openDowse({ watch: false });
  // Loads the program while it may be read, since root has to become someone whom modes keep out.
  await (await openDowse()).search("needle", { dir });
  await dowse.files("", { dir: tempTree() });
  chmodSync(dir, 0o755);
  for (const name of ["shut.txt", "vault"]) chmodSync(join(dir, name), 0);
  for (const folder of ["", "indexes", "trees"]) chmodSync(join(dowse.home, folder), 0o777);
  const asStranger = async (work) => {
    if (process.getuid() !== 0) return work();
    process.seteuid(65534);
    return work().finally(() => process.seteuid(0));
  };
  const page = await asStranger(() => dowse.search("needle", { dir }));
  expect(pathsOf(page)).toEqual(["open.txt"]);
  expect(page.omissions).toEqual(
    ["shut.txt", "vault"].map((path) => ({ path, reason: expect.stringMatching(/permission denied/i) })),
  );
  for (const name of ["shut.txt", "vault"]) chmodSync(join(dir, name), 0o755);
  const later = await asStranger(() => dowse.search("needle", { dir }));
  expect([pathsOf(later), later.omissions]).toEqual([["open.txt", "shut.txt", "vault/a.txt"], []]);
});

test("all that is stored is its owner's only", async () => {
  const home = join(tempTree(), "new/home");
  await (await openDowse({ home })).search("needle", { dir: tempTree({ a: "needle\n" }) });
  const paths = [home, ...readdirSync(home, { recursive: true }).map((path) => join(home, path))];
  expect(paths.filter((path) => (statSync(path).mode & 0o077) !== 0)).toEqual([]);
  expect(indexFiles(home)).toHaveLength(3);
});

test("indexes of trees that are gone or long unused are removed, and nothing else", async () => {
  const [gone, unused, used] = [1, 2, 3].map((n) => tempTree({ a: `${n}\n` }));
  const home = tempTree({ "indexes/not-ours/file": "kept\n" });
  const builder = await openDowse({ home });
  await builder.index(unused);
  const longAgo = new Date(Date.now() - 61 * 86_400_000);
  for (const mark of readdirSync(join(home, "trees"))) utimesSync(join(home, "trees", mark), longAgo, longAgo);
  utimesSync(join(home, "indexes/not-ours"), longAgo, longAgo);
  await builder.index(gone);
  await builder.index(used);
  await builder.close();
  rmSync(gone, { recursive: true });
  expect(await rootsOf(await openDowse({ home }))).toEqual([used]);
  expect(readdirSync(join(home, "indexes"))).toHaveLength(2);
  expect(readFileSync(join(home, "indexes/not-ours/file"), "utf8")).toBe("kept\n");
});

test("only so many trees stay open, and a closed one opens again", async () => {
  const dowse = await openDowse();
  const top = tempTree();
  const dirs = Array.from({ length: 20 }, (_, n) => join(top, `t${n}`));
  for (const dir of dirs) {
    mkdirSync(dir);
    await dowse.search("needle", { dir });
  }
  expect(dowse.openTrees).toEqual(dirs.slice(4));
  writeFiles(dirs[0], { a: "needle\n" });
  expect(pathsOf(await dowse.search("needle", { dir: dirs[0] }))).toEqual(["a"]);
});

test("indexing reports progress, can be aborted, and leaves nothing behind then", async () => {
  const dir = tempTree({ a: manyLines(400_000), b: "needle\n" });
  const dowse = await openDowse();
  const caller = new AbortController();
  const onProgress = () => caller.abort(new Error("enough"));
  await expect(dowse.index(dir, { signal: caller.signal, onProgress })).rejects.toThrow("enough");
  expect(indexFiles(dowse.home)).toEqual([]);
  const reports = [];
  await dowse.index(dir, { onProgress: (progress) => reports.push(progress) });
  expect(reports.at(-1)).toMatchObject({ files: 2, totalFiles: 2 });
  await dowse.close();
  await expect(dowse.search("needle", { dir })).rejects.toMatchObject({ code: "closed" });
});
