import fs from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import extensions from "fs-native-extensions";
import { expect, test } from "vitest";
import { tempTree, writeFiles } from "../../support/files.ts";
import { commandLine, grepped, manyLines, openDowse, outcomeOf } from "../../support/product.ts";
import { watchSteps } from "./faults.cjs";
import { contentsOf, project, word } from "./support.ts";

const WRITE = ["--word", "old", "fresh", "--write"];
const journalsOf = (home) => join(home, "journals", fs.readdirSync(join(home, "journals"))[0]);

async function watching({ dir, dowse }, onStep, work) {
  const stop = watchSteps([dir, join(dowse.home, "journals")], onStep);
  return work().finally(stop);
}

test("modes, owners and links stay, a file with two paths is edited once, and other files are not touched", async () => {
  const { dir, run, contents } = await project({ run: "old\n", secret: "old\n", twin: "old\n", other: "x\n" });
  const at = (name) => join(dir, name);
  if (process.getuid() === 0) fs.chownSync(at("run"), 1234, 5678);
  fs.chmodSync(at("run"), 0o4755);
  fs.chmodSync(at("secret"), 0o600);
  fs.symlinkSync("secret", at("link"));
  fs.linkSync(at("twin"), at("twin2"));
  const facts = () => [
    ...["run", "secret", "twin", "link"]
      .map((name) => fs.lstatSync(at(name)))
      .map((s) => [s.mode, s.uid, s.gid, s.nlink]),
    fs.statSync(at("other")).mtimeMs,
    fs.statSync(at("twin")).ino === fs.statSync(at("twin2")).ino,
  ];
  const [factsBefore, before] = [facts(), contents()];
  expect((await run("--word", "old", "old old", "--write", "link", "secret")).stdout).toBe("secret\n");
  expect((await run("--word", "old", "old old", "--write", "run", "twin", "twin2")).stderr).toMatch(/^made 2 edits/);
  expect(Object.values(contents()).sort()).toEqual([...Array(4).fill("old old\n"), "x\n"]);
  expect(facts()).toEqual(factsBefore);
  await run("--undo");
  await run("--undo");
  expect([facts(), contents()]).toEqual([factsBefore, before]);
  expect((await run(...WRITE, "twin")).stderr).toMatch(/twin: other hard links.* keep the old text/);
  expect(contents()).toEqual({ ...before, twin: "fresh\n" });
});

/** Linux's form of a list that lets the owner read and write, and this user read. */
function accessList(user) {
  const entries = [
    [1, 6, -1],
    [2, 4, user],
    [4, 0, -1],
    [16, 4, -1],
    [32, 0, -1],
  ];
  return Buffer.from(Int32Array.of(2, ...entries.flatMap(([tag, rights, id]) => [tag | (rights << 16), id])).buffer);
}

test.runIf(process.platform === "linux")("extended attributes and access lists stay, and none is gained", async () => {
  const { dir, run, contents } = await project({ listed: "old\n", plain: "old\n" });
  const using = (name, use) => {
    const fd = fs.openSync(join(dir, name), "r");
    const result = use(fd);
    fs.closeSync(fd);
    return result;
  };
  const set = (name, key, value) => using(name, (fd) => extensions.setAttrSync(fd, key, value));
  set("listed", "user.note", "kept");
  set("listed", "user.empty", "");
  set("listed", "system.posix_acl_access", accessList(1234));
  set(".", "system.posix_acl_default", accessList(5678));
  const factsOf = (fd) => [
    fs.fstatSync(fd).mode,
    Object.fromEntries(extensions.listAttrsSync(fd).map((key) => [key, extensions.getAttrSync(fd, key)])),
  ];
  const facts = () => ["listed", "plain"].map((name) => using(name, factsOf));
  const before = facts();
  await run(...WRITE);
  expect([facts(), contents()]).toEqual([before, { listed: "fresh\n", plain: "fresh\n" }]);
  await run("--undo");
  expect([facts(), contents()]).toEqual([before, { listed: "old\n", plain: "old\n" }]);
});

test("--json does write with --write, and the next search sees it", async () => {
  const { dir, dowse, run } = await project({ a: "old\n" });
  const preview = JSON.parse((await run("--word", "old", "fresh", "--json")).stdout);
  expect(preview).toMatchObject({ written: false, edits: 1, files: [{ diff: expect.stringContaining("+fresh\n") }] });
  expect(await grepped(dowse, "fresh", { dir })).toEqual([]);
  expect(JSON.parse((await run(...WRITE, "--json")).stdout)).toMatchObject({
    written: true,
    files: [{ path: "a", edits: 1 }],
  });
  expect(await grepped(dowse, "fresh", { dir })).toEqual(["a:1:fresh"]);
});

test.each([
  ["when the journal is written", (name, path) => name === "rename" && path.endsWith("draft")],
  ["while its new bytes are written", (name) => name === "chmod"],
])("a file that changes %s is refused, and stays out of the undo", async (_, isTime) => {
  const tree = await project({ a: "old\n", b: "old\n" });
  const meddle = (name, path) => isTime(name, path) && writeFiles(tree.dir, { a: "own\n" });
  const { status, stderr } = await watching(tree, meddle, () => tree.run(...WRITE));
  expect(stderr).toMatch(/^not changed: a: it has changed since it was read\nmade 1 edit in 1 file/);
  expect([status, tree.contents()]).toEqual([2, { a: "own\n", b: "fresh\n" }]);
  expect([(await tree.run("--undo")).status, tree.contents()]).toEqual([0, { a: "own\n", b: "old\n" }]);
});

test("--undo goes back rewrite by rewrite, and never over a later edit", async () => {
  const { dir, run, contents } = await project({ a: "old\n", "sub/b": "old\n" });
  expect((await run("--undo")).stderr).toMatch(/there is no rewrite/);
  await run(...WRITE);
  await run("--word", "fresh", "last", "--write");
  writeFiles(dir, { a: "last, edited\n" });
  expect(await run("--undo", { cwd: join(dir, "sub") })).toMatchObject({
    status: 2,
    stdout: "b\n",
    stderr: expect.stringMatching(/^not restored: ..\/a: it has been edited since/),
  });
  expect((await run("--undo")).status).toBe(2);
  expect(contents()).toEqual({ a: "last, edited\n", "sub/b": "fresh\n" });
  writeFiles(dir, { a: "last\n" });
  expect((await run("--undo")).stderr).toBe("restored 1 file of the rewrite --word fresh last\n");
  fs.rmSync(join(dir, "a"));
  expect((await run("--undo")).stderr).toMatch(/a: it is gone/);
  expect((await run("--undo", "--forget")).status).toBe(0);
  expect([(await run("--undo")).status, contents()]).toEqual([2, { "sub/b": "old\n" }]);
});

test("journals are not rewritten where the home lies in the tree", async () => {
  const dir = tempTree({ a: "old\n" });
  const dowse = await openDowse({ home: join(dir, "home"), watch: false });
  await dowse.rewrite(word("old", "fresh"), { dir, write: true });
  expect((await dowse.rewrite(word("fresh", "last"), { dir, write: true })).files).toEqual([{ path: "a", edits: 1 }]);
});

test("a write with --dir says that its undo needs that too", async () => {
  const { run } = await project({ "sub/a": "old\n" });
  expect((await run(...WRITE, "--dir", "sub")).stderr).toMatch(/--undo` with the same --dir reverts that/);
});

test("--undo does not follow a link that has taken a directory's place", async () => {
  const { dir, run } = await project({ "sub/a": "old\n" });
  await run(...WRITE);
  const elsewhere = tempTree({ a: "fresh\n" });
  fs.rmSync(join(dir, "sub"), { recursive: true });
  fs.symlinkSync(elsewhere, join(dir, "sub"));
  expect([(await run("--undo")).status, contentsOf(elsewhere)]).toEqual([2, { a: "fresh\n" }]);
});

test.each([
  [(text) => text.replace('"old"', '"odd"'), /is damaged/],
  [(text) => text.slice(0, text.indexOf("\n") + 1), /is damaged/],
  [() => "", /is damaged/],
  [(text) => text.replace('"version":1', '"version":2'), /has format 2/],
])("a journal that cannot be trusted changes nothing, and is kept: %#", async (spoil, message) => {
  const { dowse, run, contents } = await project({ a: "old\n" });
  await run(...WRITE);
  const path = join(journalsOf(dowse.home), "1.done");
  fs.writeFileSync(path, spoil(fs.readFileSync(path, "utf8")));
  expect((await run("--undo")).stderr).toMatch(message);
  expect([contents(), fs.existsSync(path)]).toEqual([{ a: "fresh\n" }, true]);
});

test("the journal is durable before a file changes, and each file before it takes its name or its record goes", async () => {
  const tree = await project({ a: "old\n", "sub/b": "old\n" });
  const unsynced = new Set();
  let renames = 0;
  const check = (name, path, to) => {
    if (name === "sync") unsynced.delete(path);
    if (name === "write" || name === "chmod") unsynced.add(path);
    const isInTree = (other) => other.startsWith(tree.dir);
    if (name === "rename" || (name === "remove" && path.endsWith(".open"))) {
      expect([...unsynced].filter((other) => other === path || isInTree(other) !== isInTree(path))).toEqual([]);
      unsynced.add(dirname(to ?? path));
      renames += Number(isInTree(path));
    }
  };
  for (const args of [WRITE, ["--undo"]]) expect((await watching(tree, check, () => tree.run(...args))).status).toBe(0);
  expect([renames, unsynced.size]).toEqual([4, 0]);
});

const before = { a: "old 1\n", "sub/b": "old 2\n", twin: "old 1\n" };
const after = { a: "fresh 1\n", "sub/b": "fresh 2\n", twin: "fresh 1\n" };

function linkedTree() {
  const dir = tempTree({ a: before.a, "sub/b": before["sub/b"] });
  fs.linkSync(join(dir, "a"), join(dir, "twin"));
  return dir;
}

function expectWhole(dir) {
  const now = contentsOf(dir);
  for (const path in before) expect([before[path], after[path]]).toContain(now[path]);
}

function expectRestored(dir) {
  expect([contentsOf(dir), fs.statSync(join(dir, "a")).nlink]).toEqual([before, 2]);
}

test.each([
  ["writing", "one step fails", false],
  ["writing", "all steps fail from one on", true],
  ["undoing", "one step fails", false],
  ["undoing", "all steps fail from one on", true],
])("if in %s %s, every file is whole, and --undo restores all", async (phase, _, isFatal) => {
  const { dowse, run } = await project({});
  let steps = 0;
  for (let didFail = true; didFail; steps++) {
    const dir = linkedTree();
    if (phase === "undoing") await run(...WRITE, { cwd: dir });
    let seen = 0;
    didFail = false;
    const fail = () => {
      if (seen++ !== steps && !(didFail && isFatal)) return;
      didFail = true;
      throw Object.assign(new Error("ENOSPC: no space left on device, write"), { code: "ENOSPC", syscall: "write" });
    };
    const args = phase === "undoing" ? ["--undo"] : WRITE;
    const { status, stderr } = await watching({ dir, dowse }, fail, () => run(...args, { cwd: dir }));
    expect([status, /no space left/.test(stderr)], `step ${steps}: ${stderr}`).toEqual([didFail ? 2 : 0, didFail]);
    expectWhole(dir);
    if (!isFatal) expect(Object.keys(contentsOf(dir))).toHaveLength(3);
    await run("--undo", { cwd: dir });
    expectRestored(dir);
  }
  expect(steps).toBeGreaterThan(15);
});

const preload = fileURLToPath(new URL("faults.cjs", import.meta.url));

function runWithFault(home, dir, fault, args) {
  const FAULT = JSON.stringify({ directories: [dir, join(home, "journals")], ...fault });
  const env = { FAULT, NODE_OPTIONS: `--require "${preload}"`, DOWSE_DAEMON: "0" };
  return commandLine({ home, env }).run(dir, "rewrite", ...args);
}

test.each([
  ["write", 0],
  ["chmod", 0],
  ["rename", 2],
  ["rename", 3],
  ["rename", 4],
])("after a kill at %s %i, --undo reverts that rewrite and no other", async (name, skip) => {
  const { dowse, run } = await project({});
  const cwd = linkedTree();
  writeFiles(cwd, { earlier: "one\n" });
  await run("--word", "one", "two", "--write", { cwd });
  expect(runWithFault(dowse.home, cwd, { name, skip, signal: "SIGKILL" }, WRITE).status).toBe(null);
  expectWhole(cwd);
  expect((await run("--undo", { cwd })).status).toBe(0);
  expect(contentsOf(cwd)).toEqual({ ...before, earlier: "two\n" });
  // An undo that restored nothing does not open the way to the rewrite before.
  if (name !== "rename") {
    expect((await run("--undo", { cwd })).stderr).toMatch(/was stopped, and no file has its edits/);
    expect((await run("--undo", "--forget", { cwd })).stderr).toMatch(/^forgot/);
  }
  await run("--undo", { cwd });
  expect(contentsOf(cwd)).toEqual({ ...before, earlier: "one\n" });
});

test.each([
  ["all its files", { a: "old\n", b: "old\n" }],
  ["one of its files", { a: "old\n" }],
])("a rewrite stays the last one while %s are stashed", async (_, stashed) => {
  const { dir, run, contents } = await project({ a: "old\n", b: "old\n", earlier: "one\n" });
  await run("--word", "one", "two", "--write");
  await run(...WRITE);
  writeFiles(dir, stashed);
  for (const _ of [1, 2])
    expect(await run("--undo")).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/a: it has its old text already/),
    });
  for (const path in stashed) writeFiles(dir, { [path]: "fresh\n" });
  expect([(await run("--undo")).status, contents()]).toEqual([0, { a: "old\n", b: "old\n", earlier: "two\n" }]);
});

test("a write that is interrupted while it plans is the last rewrite, and one that finds nothing is none", async () => {
  const { dir, dowse, run, contents } = await project({ a: "old\n", earlier: "one\n" });
  await run("--word", "one", "two", "--write");
  const interrupt = new AbortController();
  const confirm = async () => {
    interrupt.abort();
    throw interrupt.signal.reason;
  };
  await expect(
    dowse.rewrite(word("old", "fresh"), { dir, write: true, confirm, signal: interrupt.signal }),
  ).rejects.toThrow();
  for (const _ of [1, 2]) expect(await dowse.undoRewrite({ dir })).toEqual({ files: [], refused: [] });
  await run(...WRITE);
  await run("--word", "absent", "x", "--write");
  await run("--undo");
  await run("--undo");
  expect(contents()).toEqual({ a: "old\n", earlier: "one\n" });
});

test("an interrupt stops between files, and leaves nothing in the tree", async () => {
  const files = Object.fromEntries(Array.from({ length: 200 }, (_, i) => [`f${i}`, "old\n"]));
  const { dir, dowse, run, contents } = await project(files);
  const { status, stderr } = runWithFault(dowse.home, dir, { name: "chmod", skip: 0, signal: "SIGINT" }, WRITE);
  expect([status, stderr]).toEqual([2, expect.stringMatching(/not complete; run `dowse rewrite --undo`/)]);
  expect(Object.keys(contents())).toHaveLength(200);
  await run("--undo");
  expect(contents()).toEqual(files);
});

test("two rewrites at once take turns, and large files are planned on other threads", async () => {
  const text = manyLines(12_000);
  const { dir, dowse, contents } = await project({ a: `${text}one two\n`, b: "one two\n" });
  await Promise.all([word("one", "1"), word("two", "2")].map((change) => dowse.rewrite(change, { dir, write: true })));
  expect(contents()).toEqual({ a: `${text}1 2\n`, b: "1 2\n" });
});

test("the daemon previews, and leaves writing and asking to the caller", async () => {
  const dir = tempTree({ "a.js": "f(1);\nf(2);\n" });
  const { home, run, shell, start } = commandLine();
  run(dir, "files");
  const hidden = { NODE_OPTIONS: `--require "${preload}"` };
  const killer = {
    ...hidden,
    FAULT: JSON.stringify({ directories: [dir], name: "create", skip: 0, signal: "SIGKILL" }),
  };
  expect(commandLine({ home, env: killer }).run(dir, "rewrite", "f($A)", "g($A)", "--write").status).toBe(null);
  expect(shell(dir, "printf 'n\\ny\\n' | dowse rewrite 'f($A)' 'g($A)' --interactive").status).toBe(0);
  expect(shell(dir, "dowse rewrite 'f($A)' 'h($A)' | git apply").status).toBe(0);
  expect(contentsOf(dir)).toEqual({ "a.js": "h(1);\ng(2);\n" });
  expect((await outcomeOf(start(dir, "rewrite", "--undo"))).stderr).toMatch(/edited since/);
});

test("the daemon plans a write, with the report of one that is planned by the caller", async () => {
  const files = { "a.js": "f(f(1));\n", "b.js": `f(2);\n`.repeat(20_000), "c.js": "f(1, 2);\n", "d.js": "x = f(3);\n" };
  const outcomes = ["0", "1"].map((DOWSE_DAEMON) => {
    const [dir, { run }] = [tempTree(files), commandLine({ env: { DOWSE_DAEMON } })];
    run(dir, "files");
    const written = run(dir, "rewrite", "f($A)", "if ($A) g()", "--write", "--json");
    return [written, contentsOf(dir), run(dir, "rewrite", "--undo"), contentsOf(dir)];
  });
  expect(JSON.parse(outcomes[0][0].stdout)).toMatchObject({
    edits: 20_001,
    refused: [{ path: "d.js" }],
    skipped: [{}],
  });
  expect(outcomes[1]).toEqual(outcomes[0]);
});

test("plans that were handed over are used as they are, unless a file has changed meanwhile", async () => {
  const { dir, dowse, contents } = await project({ a: "one two\n" });
  const plansFor = (change) =>
    dowse
      .rewrite(change, {
        dir,
        write: true,
        handOver: (plans) => {
          throw plans;
        },
      })
      .catch((plans) => plans);
  const [first, second] = [await plansFor(word("one", "1")), await plansFor(word("two", "2"))];
  await dowse.rewrite(word("absent", "x"), { dir, write: true, handedOver: first });
  await dowse.rewrite(word("two", "2"), { dir, write: true, handedOver: second });
  expect(contents()).toEqual({ a: "1 2\n" });
});
