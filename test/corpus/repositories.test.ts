import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Home } from "../../src/corpus/home.ts";
import { readCatalog } from "../../src/corpus/repositories/catalog.ts";
import { readManifest } from "../../src/store/commit/manifest.ts";
import { DiskDirectory } from "../../src/store/files/directory.ts";
import { waitForLock } from "../../src/store/files/lock.ts";
import { Segment } from "../../src/store/segment/segment.ts";
import { storedTexts } from "../store/support.ts";
import { git, tempTree, writeFiles } from "../support/files.ts";
import { mockHost } from "../support/hosts.ts";
import { commandLine, editList, manyLines, openDowse, outcomeOf } from "../support/product.ts";
import { bareEnv, gitHandler, makeRemote, serve } from "../support/remotes.ts";
import { embeddedOnly, environmentOf, store } from "../support/store.ts";

const env = bareEnv;
const outcomes = (results) => results.map(({ name, outcome }) => `${outcome} ${name}`);

/** Every row of every ref, as `ref path: text`. */
function contentsOf(dowse) {
  return dowse.coverAll({}, async ({ snapshot, everyRef, refsOf }) => {
    const texts = new Map();
    for await (const { bytes, bounds, rows } of snapshot.read(await snapshot.candidates({ kind: "all" }, everyRef))) {
      for (const [i, row] of rows.entries())
        texts.set(row, (texts.get(row) ?? "") + bytes.toString("utf8", bounds[i], bounds[i + 1]));
    }
    const lines = snapshot.rows.paths.flatMap((path, row) => {
      const refs = refsOf(row).map(({ name }) => name);
      return (refs.length > 0 ? refs : ["-"]).map((ref) => `${ref} ${path}: ${texts.get(row)?.trim() ?? ""}`);
    });
    return lines.sort();
  });
}

const everyFileIn = (home) =>
  readdirSync(home, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));

test("results follow the remote's tip through a force push and a renamed default branch", async () => {
  const remote = makeRemote({ branch: "trunk" });
  remote.commit({ "a.txt": "one\n", "kept.txt": "kept\n" });
  const dowse = await openDowse();
  expect(outcomes(await dowse.addRepository(remote.url, { env }))).toEqual(["added acme/api"]);
  expect(outcomes(await dowse.syncRepositories({ env }))).toEqual(["unchanged acme/api"]);
  writeFiles(remote.work, { "a.txt": "two\n" });
  git(remote.work, "commit", "-qa", "--amend", "-m", "again");
  git(remote.work, "push", "-qf", remote.url, "trunk");
  expect(outcomes(await dowse.syncRepositories({ env }))).toEqual(["updated acme/api"]);
  expect(await contentsOf(dowse)).toEqual(["trunk acme/api/a.txt: two", "trunk acme/api/kept.txt: kept"]);
  const tip = git(remote.work, "rev-parse", "HEAD").trim();
  await dowse.coverAll({}, async ({ lastCommitOf }) =>
    expect([0, 1].map((row) => lastCommitOf(row).id)).toEqual([tip, tip]),
  );
  git(remote.url, "branch", "-m", "trunk", "next");
  await dowse.syncRepositories({ env });
  expect(await contentsOf(dowse)).toEqual(["next acme/api/a.txt: two", "next acme/api/kept.txt: kept"]);
});

test.each([1, 2])("after any pushes, each branch and tag has just the files that git shows (seed %i)", async (seed) => {
  const remote = makeRemote();
  remote.commit({ a: "0\n", "dir/b": "0\n", "dir/c": "1\n" });
  const dowse = await openDowse();
  await dowse.addRepository(remote.url, { env, branches: ["*"], tags: ["v*"], definitions: false });
  const work = (...args) => git(remote.work, ...args);
  const branch = fc.constantFrom("main", "dev", "release/1", "zeta");
  const edits = fc.array(fc.tuple(fc.constantFrom("a", "dir/b", "dir/c", "d"), fc.nat(3)), {
    minLength: 1,
    maxLength: 3,
  });
  const step = fc.tuple(
    fc.constantFrom("edit", "edit", "edit", "delete", "reset", "tag", "default"),
    branch,
    branch,
    edits,
  );
  for (const [i, steps] of fc.sample(fc.array(step, { minLength: 1, maxLength: 3 }), { seed, numRuns: 10 }).entries()) {
    for (const [action, name, other, changes] of steps) {
      const exists = (ref) => work("branch", "--list", ref) !== "";
      work("checkout", "-q", ...(exists(name) ? [name] : ["-b", name]));
      if (action === "reset" && exists(other)) work("reset", "-q", "--hard", other);
      if (action === "tag") work("tag", "-f", `v${changes.length}`);
      if (
        action === "delete" &&
        other !== name &&
        exists(other) &&
        git(remote.url, "symbolic-ref", "--short", "HEAD").trim() !== other
      )
        work("branch", "-qD", other);
      for (const [path, text] of action === "edit" ? changes : []) {
        if (text === 3) rmSync(join(remote.work, path), { force: true });
        else writeFiles(remote.work, { [path]: `${text}\n` });
      }
      work("add", "-A");
      if (action === "edit") work("commit", "-q", "--allow-empty", "-m", "edit");
      work("push", "-q", "--mirror", remote.url);
      if (action === "default") git(remote.url, "symbolic-ref", "HEAD", `refs/heads/${name}`);
    }
    await dowse.syncRepositories({ env, definitions: false });
    const lines = (text) => text.split("\n").filter(Boolean);
    const expected = lines(work("for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/tags")).flatMap(
      (ref) =>
        lines(work("ls-tree", "-r", "--name-only", ref)).map(
          (path) => `${ref} acme/api/${path}: ${work("show", `${ref}:${path}`).trim()}`,
        ),
    );
    expect(await contentsOf(dowse), `round ${i}`).toEqual(expected.sort());
    await dowse.coverAll({}, async ({ snapshot, scope }) => {
      const defaults = snapshot.rows.paths.filter((_, row) => scope.mask?.[row] !== 0);
      expect(defaults).toEqual(
        lines(git(remote.url, "ls-tree", "-r", "--name-only", "HEAD")).map((path) => `acme/api/${path}`),
      );
      expect(snapshot.rows.paths).toHaveLength(new Set(expected.map((line) => line.replace(/^\S+ /, ""))).size);
    });
  }
});

test("a remote that is empty, gone or locked stops no other, and those that fail keep their results", async () => {
  const root = tempTree();
  const [empty, gone, locked, good] = ["a/empty", "a/utils", "a/locked", "b/utils"].map((name) =>
    makeRemote({ root, name }),
  );
  for (const remote of [gone, locked, good]) remote.commit({ file: "old\n" });
  let handle = gitHandler(root);
  const { url } = await serve((request, response) => handle(request, response));
  const cluster = store.newCluster?.();
  const { home, start } = commandLine({ env: { ...env, ...environmentOf(cluster), DOWSE_DAEMON: "0" } });
  const run = (...args) => outcomeOf(start(root, "repo", ...args));
  for (const source of [empty.url, gone.url, `${url}/a/locked.git`, good.url])
    expect((await run("add", source)).status).toBe(0);
  for (const remote of [locked, good]) remote.commit({ file: "new\n" });
  rmSync(gone.url, { recursive: true });
  handle = gitHandler(root, "secret");

  const { status, stdout, stderr } = await run("sync");
  expect([status, stdout]).toEqual([2, "updated     b/utils\n"]);
  expect(stderr).toMatch(/^failed {6}a\/locked: .+\nfailed {6}a\/utils: .+\n1 unchanged, 2 failed, 1 updated\n$/);
  const dowse = await openDowse({ home, cluster });
  expect(await contentsOf(dowse)).toEqual([
    "main a/locked/file: old",
    "main a/utils/file: old",
    "main b/utils/file: new",
  ]);
  expect((await dowse.listRepositories()).map(({ name, state, files }) => `${name} ${state} ${files}`)).toEqual([
    "a/empty ok 0",
    "a/locked failed 1",
    "a/utils failed 1",
    "b/utils ok 1",
  ]);
});

test("files keep their real names, links are not followed, and LFS files and submodules are named as left out", async () => {
  const remote = makeRemote();
  const outside = tempTree({ secret: "secret\n" });
  symlinkSync(join(outside, "secret"), join(remote.work, "link"));
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 9\n`;
  const big = manyLines(150_000);
  remote.commit({
    "目录/é.ts": "one\n",
    'q"\t.txt': "two\n",
    "model.bin": pointer,
    "big.txt": big,
    "bom.txt": "\ufeffthree\n",
  });
  git(remote.work, "update-index", "--add", "--cacheinfo", `160000,${"b".repeat(40)},vendor/lib`);
  git(remote.work, "commit", "-qm", "submodule");
  git(remote.work, "push", "-q", remote.url, "main");
  const dowse = await openDowse();
  await dowse.addRepository(remote.url, { env });
  await dowse.coverAll({}, async ({ snapshot }) => {
    const { "acme/api/big.txt": stored, ...others } = await storedTexts(snapshot);
    expect(others).toEqual({
      "acme/api/目录/é.ts": "one\n",
      'acme/api/q"\t.txt': "two\n",
      "acme/api/bom.txt": "three\n",
    });
    expect(stored === big).toBe(true);
    expect(snapshot.rows.omissions).toEqual([
      { path: "acme/api/model.bin", reason: expect.stringContaining("LFS") },
      { path: "acme/api/vendor/lib", reason: expect.stringContaining("submodule") },
    ]);
  });
});

test("many files in LFS are one omission", async () => {
  const remote = makeRemote();
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 9\n`;
  remote.commit(Object.fromEntries(Array.from({ length: 21 }, (_, i) => [`${i}.bin`, pointer])));
  const dowse = await openDowse();
  await dowse.addRepository(remote.url, { env });
  const { omissions } = await dowse.search("needle", { all: true });
  expect(omissions).toEqual([{ path: "acme/api", reason: "the content of 21 files is in Git LFS" }]);
});

embeddedOnly()(
  "a typed token is used and kept nowhere, bad input is refused, and a removed directory stays",
  async () => {
    const root = tempTree();
    makeRemote({ root }).commit({ file: "text\n" });
    const { url } = await serve(gitHandler(root, "dummy-token"));
    const dir = tempTree({ "own/notes/a.txt": "mine\n" });
    const { home, start } = commandLine({ env: { ...env, DOWSE_DAEMON: "0" } });
    const said = [];
    const run = async (...args) => {
      const outcome = await outcomeOf(start(dir, "repo", ...args));
      said.push(outcome.stdout, outcome.stderr);
      return outcome.status;
    };
    const secret = url.replace("//", "//user:dummy-token@");
    expect([
      await run("add", `${secret}/acme/api.git`),
      await run("add", "own/notes"),
      await run("list", "--json"),
    ]).toEqual([0, 0, 0]);
    const refused = [
      ["sync"],
      ["add", `${secret}/acme/missing.git`],
      ["add", "--", "-u/x"],
      ["add", "own", "--name", "../x"],
      ["remove", `${secret}/x`],
      ["list", "--prune"],
    ];
    for (const args of refused) expect(await run(...args), args.join(" ")).toBe(2);
    expect([...said, ...everyFileIn(home).map((path) => readFileSync(path, "latin1"))].join()).not.toContain(
      "dummy-token",
    );
    expect([await run("remove", "own/notes"), await run("remove", "acme/api")]).toEqual([0, 0]);
    expect(readFileSync(join(dir, "own/notes/a.txt"), "utf8")).toBe("mine\n");
    expect(readFileSync(join(home, "repositories.yaml"), "utf8")).toContain("repositories: []");
    expect(everyFileIn(home).filter((path) => /clones|\.segment$/.test(path))).toEqual([]);
  },
);

async function organization() {
  const root = tempTree();
  const text = manyLines(20_000);
  for (const name of ["acme/api", "acme/copy", "acme/sandbox"])
    makeRemote({ root, name }).commit({ "same.txt": text, name: `${name}\n` });
  const repositories = [
    { id: 1, name: "acme/api" },
    { id: 2, name: "acme/copy", fork: true, archived: true },
    { id: 3, name: "acme/sandbox" },
  ];
  const host = await mockHost("gitea", { repositories, root });
  const dowse = await openDowse();
  const results = await dowse.addRepository(`${host.url}/acme`, { env, host: "gitea", exclude: ["sand*"] });
  expect(outcomes(results)).toEqual(["added acme/api", "added acme/copy"]);
  const sync = async (options) => outcomes(await dowse.syncRepositories({ env, ...options }));
  const names = async () => (await contentsOf(dowse)).filter((line) => line.includes("/name: "));
  return { root, host, dowse, sync, names, textBytes: text.length };
}

test("an organization's repositories are followed by their ids", async () => {
  const { root, host, dowse, sync, names } = await organization();
  expect(await dowse.listRepositories()).toMatchObject([
    { isFork: false },
    { isFork: true, isArchived: true, url: `${host.url}/acme/copy` },
  ]);
  await dowse.coverAll({}, async ({ snapshot }) => expect(snapshot.rows.paths).toHaveLength(4));

  renameSync(join(root, "acme/api.git"), join(root, "acme/core.git"));
  makeRemote({ root, name: "acme/new" }).commit({ name: "new\n" });
  host.repositories = [
    { id: 1, name: "acme/core" },
    { id: 4, name: "acme/new" },
  ];
  const results = await dowse.syncRepositories({ env });
  expect(outcomes(results)).toEqual(["unreachable acme/copy", "unchanged acme/core", "added acme/new"]);
  expect(results[1].renamedFrom).toBe("acme/api");
  expect(await names()).toEqual(["main acme/core/name: acme/api", "main acme/new/name: new"]);

  host.intercept = (_, response) => response.writeHead(400).end();
  expect(await sync({ prune: true })).toEqual([`failed ${host.url}/acme`]);
  expect(await names()).toHaveLength(2);
  host.intercept = undefined;
  expect(await sync({ prune: true })).toEqual(["removed acme/copy", "unchanged acme/core", "unchanged acme/new"]);
  expect(await dowse.removeRepository("acme/new")).toEqual(["acme/new"]);
  expect(await sync()).toEqual(["unchanged acme/core"]);
  expect(everyFileIn(dowse.home).filter((path) => path.endsWith("HEAD"))).toHaveLength(1);
});

embeddedOnly()("forks are stored once", async () => {
  const { dowse, textBytes } = await organization();
  const index = new DiskDirectory(join(dowse.home, "repositories/named"));
  const stored = readManifest(index).segments.map((name) => new Segment(name, index.open(name)).facts.textBytes);
  expect(stored.reduce((a, b) => a + b)).toBeLessThan(textBytes + 100);
  expect((await dowse.status())[0].repositories).toMatchObject({ count: 2, files: 4 });
});

test("a new repository that takes a deleted one's name does not inherit its text", async () => {
  const { root, host, dowse, sync, names } = await organization();
  rmSync(join(root, "acme/api.git"), { recursive: true });
  makeRemote({ root, name: "acme/api" }).commit({ name: "successor\n" });
  host.repositories = [{ id: 9, name: "acme/api" }];
  expect(await sync({ name: "acme/api" })).toEqual(["added acme/api"]);
  expect(await names()).toEqual(["main acme/api/name: successor"]);
  expect((await dowse.listRepositories()).map(({ name }) => name)).toContain("unreachable~1/acme/api");
});

embeddedOnly()("nothing is removed because of a mistake in the list, or an entry that is gone from it", async () => {
  const { dowse, sync } = await organization();
  const list = join(dowse.home, "repositories.yaml");
  writeFileSync(list, "version: 1\nrepositories:\n  - gitae: acme\n");
  await expect(sync({ prune: true })).rejects.toThrow(/repositories.yaml:3: /);
  rmSync(list);
  await expect(sync({ prune: true })).rejects.toThrow(/is missing; restore it/);
  writeFileSync(list, "version: 1\nrepositories: []\n");
  expect(await sync()).toEqual(["unreachable acme/api", "unreachable acme/copy"]);
  expect(readdirSync(join(dowse.home, "repositories/clones"))).toHaveLength(2);
});

embeddedOnly().each([
  ["manifest", (path) => rmSync(path)],
  [".rows", (path) => writeFileSync(path, "")],
  [".segment", (path) => writeFileSync(path, readFileSync(path).with(20, 0xff))],
])("an index with a bad %s is rebuilt from the clones, without the network", async (ending, harm) => {
  const { root, dowse: first } = await organization();
  const expected = await contentsOf(first);
  rmSync(root, { recursive: true });
  harm(everyFileIn(join(first.home, "repositories/named")).find((path) => path.endsWith(ending)));
  const dowse = await openDowse({ home: first.home });
  expect((await contentsOf(dowse)).join() === expected.join()).toBe(true);
  expect((await dowse.check()).map(({ damage }) => damage)).toEqual([undefined]);
});

test("a folder's checkouts are read in place, and a committed file has its last commit", async () => {
  const folder = join(
    tempTree({ "src/one/a.txt": "committed\n", "src/one/b.txt": "b\n", "src/plain/c.txt": "c\n" }),
    "src",
  );
  const one = join(folder, "one");
  for (const args of ["init -q", "add .", "commit -qm first"]) git(one, ...args.split(" "));
  writeFiles(one, { "b.txt": "edited\n" });
  const dowse = await openDowse();
  expect(outcomes(await dowse.addRepository(folder, { env }))).toEqual(["added src/one"]);
  const authors = () => dowse.coverAll({}, async ({ lastCommitOf }) => [0, 1].map((row) => lastCommitOf(row)?.author));
  expect(await contentsOf(dowse)).toEqual(["main src/one/a.txt: committed", "main src/one/b.txt: edited"]);
  expect(await authors()).toEqual(["test", undefined]);
  git(one, "commit", "-qam", "second");
  execFileSync("git", ["clone", "-q", one, join(folder, "two")]);
  expect(outcomes(await dowse.syncRepositories({ env }))).toEqual(["updated src/one", "added src/two"]);
  expect(await authors()).toEqual(["test", "test"]);
  expect(await dowse.removeRepository(folder)).toEqual(["src/one", "src/two"]);
  expect(existsSync(join(one, "a.txt"))).toBe(true);
  await expect(contentsOf(dowse)).rejects.toMatchObject({ code: "not-found" });
});

test("a last commit follows a revert, and a force push on any branch, in a clone and in a checkout", async () => {
  const [remote, dowse] = [makeRemote(), await openDowse()];
  remote.commit({ a: "1\n", é: "1\n", still: "1\n" });
  remote.git("checkout", "-qb", "side");
  remote.commit({ own: "1\n" });
  await dowse.addRepository(remote.url, { env, branches: ["*"] });
  await dowse.addRepository(remote.work, { env, name: "local/api" });
  async function expectGitsCommits() {
    await dowse.syncRepositories({ env });
    await dowse.coverAll({}, async ({ snapshot: { rows }, refsOf, lastCommitOf }) => {
      const logged = (path, row) =>
        remote.git("log", "-1", "--format=%H", refsOf(row)[0].name, "--", path.split("/")[2]);
      expect(rows.paths.map((path, row) => [path, lastCommitOf(row)?.id])).toEqual(
        rows.paths.map((path, row) => [path, logged(path, row)]),
      );
    });
  }
  remote.commit({}, "--amend", "-m", "reworded");
  await expectGitsCommits();
  remote.git("checkout", "-q", "main");
  await expectGitsCommits();
  for (const text of ["2\n", "1\n"]) remote.commit({ a: text, é: text });
  await expectGitsCommits();
  // The old text is now the side's alone, whose history has no revert.
  remote.commit({ a: "3\n" });
  await expectGitsCommits();
});

embeddedOnly()("a clone that a killed removal left behind is deleted by the next sync", async () => {
  const [remote, dowse] = [makeRemote(), await openDowse()];
  remote.commit({ a: "1\n" });
  await dowse.addRepository(remote.url, { env });
  const clones = join(dowse.home, "repositories/clones");
  const kept = readdirSync(clones);
  writeFiles(clones, { "0123/HEAD": "", [`${kept[0]}.new/HEAD`]: "" });
  await dowse.syncRepositories({ env });
  expect(readdirSync(clones)).toEqual(kept);
});

test("an interrupt ends the git that a sync has started", async () => {
  let onRequest = (_) => {};
  const host = await serve((request) => onRequest(request));
  const asked = new Promise((resolve) => (onRequest = resolve));
  const child = commandLine({ env }).start("/", "repo", "add", `${host.url}/acme/api.git`);
  const { socket } = await asked;
  const closed = new Promise((resolve) => socket.on("close", resolve));
  child.kill("SIGINT");
  expect(await outcomeOf(child)).toMatchObject({ status: 2, stderr: "dowse: interrupted\n" });
  await closed;
});

embeddedOnly()(
  "a checkout's committed files link to the host of its origin, whose credentials are kept nowhere",
  async () => {
    const origins = {
      "alone/api": "https://ada:s3cret@github.com/acme/api.git",
      "src/odd": "helper::s3cret",
      "src/own": "https://git.example/acme/own",
      "src/web": "git@gitlab.com:acme/web.git",
    };
    const root = tempTree(Object.fromEntries(Object.keys(origins).map((name) => [`${name}/a.txt`, "needle\n"])));
    for (const [name, url] of Object.entries(origins)) {
      for (const args of ["init -q", "add .", "commit -qm first", `remote add origin ${url}`])
        git(join(root, name), ...args.split(" "));
    }
    writeFiles(root, { "alone/api/new.txt": "needle\n" });
    const home = tempTree({});
    const dowse = await openDowse({ home });
    for (const source of ["alone/api", "src"]) await dowse.addRepository(join(root, source), { env });
    const { hits } = await dowse.search("needle", { all: true });
    const tipOf = (name) => git(join(root, name), "rev-parse", "HEAD").trim();
    expect(Object.fromEntries(hits.map(({ repo, path, url }) => [`${repo}/${path}`, url ?? null]))).toEqual({
      "alone/api/a.txt": `https://github.com/acme/api/blob/${tipOf("alone/api")}/a.txt#L1`,
      "alone/api/new.txt": null,
      "src/odd/a.txt": null,
      "src/own/a.txt": null,
      "src/web/a.txt": `https://gitlab.com/acme/web/-/blob/${tipOf("src/web")}/a.txt#L1`,
    });
    expect(everyFileIn(home).filter((file) => readFileSync(file).includes("s3cret"))).toEqual([]);
  },
);

test("where a remote has no default branch, the first that was chosen stands in", async () => {
  const remote = makeRemote({ branch: "dev" });
  remote.commit({ "a.txt": "alpha\n" });
  remote.git("checkout", "-qb", "prod");
  remote.commit({ "b.txt": "beta\n" });
  remote.setDefault("unborn");
  const dowse = await openDowse();
  await dowse.addRepository(remote.url, { env, branches: ["*"] });
  expect(await contentsOf(dowse)).toEqual([
    "dev acme/api/a.txt: alpha",
    "prod acme/api/a.txt: alpha",
    "prod acme/api/b.txt: beta",
  ]);
  expect((await dowse.search("alpha", { all: true })).total.direct).toBe(1);
});

test("a submodule is still named as left out when another fetched branch becomes the default", async () => {
  const remote = makeRemote();
  remote.commit({ "a.txt": "alpha\n" });
  remote.git("update-index", "--add", "--cacheinfo", `160000,${"b".repeat(40)},lib`);
  remote.git("commit", "-qm", "submodule");
  remote.git("branch", "next");
  remote.push();
  const dowse = await openDowse();
  await dowse.addRepository(remote.url, { env, branches: ["*"] });
  remote.setDefault("next");
  await dowse.syncRepositories({ env });
  expect((await dowse.search("alpha", { all: true })).omissions.map(({ path }) => path)).toEqual(["acme/api/lib"]);
});

test("a sync by name takes a repository that was just renamed, and an organization that was never synced", async () => {
  const [remote, other] = [makeRemote(), makeRemote({ name: "team/web" })];
  remote.commit({ "a.txt": "one\n" });
  other.commit({ "b.txt": "web\n" });
  const dowse = await openDowse();
  await dowse.addRepository(remote.url, { env });
  const repositories = [{ git: remote.url, name: "acme/core" }, { git: other.url }];
  await editList(dowse, () => JSON.stringify({ version: 1, repositories }));
  remote.commit({ "a.txt": "two\n" });
  expect(outcomes(await dowse.syncRepositories({ env, name: "acme/api" }))).toEqual(["updated acme/core"]);
  expect(outcomes(await dowse.syncRepositories({ env, name: "Team" }))).toEqual(["added team/web"]);
  expect(await contentsOf(dowse)).toEqual(["main acme/core/a.txt: two", "main team/web/b.txt: web"]);
});

embeddedOnly().each([
  ["catalog.lock", "unchanged"],
  ["named/lock", "unreachable"],
])("a sync that waits for %s prunes nothing that the list has again after the wait", async (lock, outcome) => {
  const [first, second] = [tempTree({ "a.txt": "one\n" }), tempTree({ "b.txt": "two\n" })];
  const dowse = await openDowse();
  await dowse.addRepository(first, { name: "acme/first" });
  await dowse.addRepository(second, { name: "acme/second" });
  const list = readFileSync(join(dowse.home, "repositories.yaml"), "utf8");
  const repositories = [{ directory: first, name: "acme/first" }];
  writeFiles(dowse.home, { "repositories.yaml": JSON.stringify({ version: 1, repositories }) });
  let syncing: Promise<unknown> | undefined;
  const unlock = await waitForLock(join(dowse.home, "repositories", lock), {});
  await new Promise((onNotice) => {
    syncing = dowse.syncRepositories({ prune: true, onNotice });
  });
  writeFiles(dowse.home, { "repositories.yaml": list });
  unlock();
  expect(outcomes(await syncing)).toEqual(["unchanged acme/first", `${outcome} acme/second`]);
});

embeddedOnly()("an add that is cut short is named in answers, and removing it leaves no clone", async () => {
  const remote = makeRemote();
  remote.commit({ "a.txt": "alpha\n" });
  const dowse = await openDowse();
  await dowse.addRepository(tempTree({ "b.txt": "alpha\n" }), { name: "acme/notes" });
  const stop = new AbortController();
  const { root } = remote;
  const host = await serve((request, response) => {
    if (existsSync(join(dowse.home, "repositories", "clones"))) stop.abort();
    gitHandler(root, undefined)(request, response);
  });
  await expect(dowse.addRepository(`${host.url}/acme/api.git`, { env, signal: stop.signal })).rejects.toThrow();
  expect((await dowse.search("alpha", { all: true })).omissions.map(({ path }) => path)).toEqual(["acme/api"]);
  await dowse.removeRepository("acme/api");
  expect(readdirSync(join(dowse.home, "repositories", "clones"))).toEqual([]);
});

embeddedOnly()("an add that is refused leaves the list as it was", async () => {
  const folder = tempTree({ "one/a.txt": "alpha\n" });
  git(join(folder, "one"), "init", "-q");
  const dowse = await openDowse();
  await dowse.addRepository(folder, { name: "acme" });
  await expect(dowse.addRepository(join(folder, "one"), { name: "x/y" })).rejects.toThrow("already there, as acme/one");
  await expect(dowse.addRepository(tempTree(), { jobs: 0 })).rejects.toThrow("jobs must be");
  await expect(dowse.addRepository(tempTree(), { timeoutMs: 3e9 })).rejects.toThrow("at most 24 days");
  expect((await dowse.listRepositories()).map(({ name }) => name)).toEqual(["acme/one"]);
});

embeddedOnly()("a clone with a broken object does not fail another repository that has the same file", async () => {
  const root = tempTree();
  const remotes = ["acme/a", "acme/b"].map((name) => makeRemote({ root, name }));
  const dowse = await openDowse();
  for (const remote of remotes) {
    remote.commit({ "a.txt": "one\n" });
    await dowse.addRepository(remote.url, { env });
  }
  const text = manyLines(500);
  for (const remote of remotes) remote.commit({ "a.txt": text });
  const stop = new AbortController();
  const onProgress = ({ files, totalFiles }) => files === totalFiles && stop.abort();
  await expect(dowse.syncRepositories({ env, signal: stop.signal, onProgress })).rejects.toThrow();
  const { id } = readCatalog(new Home(dowse.home).repositories).find(({ name }) => name === "acme/a");
  const blob = remotes[0].git("rev-parse", "HEAD:a.txt");
  const object = join(new Home(dowse.home).cloneOf(id), "objects", blob.slice(0, 2), blob.slice(2));
  const start = readFileSync(object).subarray(0, -100);
  rmSync(object);
  writeFileSync(object, start);
  expect(outcomes(await dowse.syncRepositories({ env, jobs: 1 }))).toEqual(["failed acme/a", "updated acme/b"]);
});

embeddedOnly()("a prune leaves no definitions of what it removes", async () => {
  const dowse = await openDowse();
  await dowse.addRepository(tempTree({ "a.py": "def alpha(): pass\n" }), { name: "acme/a" });
  writeFiles(dowse.home, { "repositories.yaml": "version: 1\nrepositories: []\n" });
  expect(outcomes(await dowse.syncRepositories({ prune: true }))).toEqual(["removed acme/a"]);
  expect(everyFileIn(dowse.home).filter((path) => path.endsWith(".segment"))).toEqual([]);
});

test("a directory is updated by an edit, and not by a file that is saved as it was", async () => {
  const dir = tempTree({ "a.txt": "one\n" });
  const dowse = await openDowse();
  await dowse.addRepository(dir, { name: "acme/notes" });
  writeFiles(dir, { "a.txt": "one\n" });
  expect(outcomes(await dowse.syncRepositories())).toEqual(["unchanged acme/notes"]);
  writeFiles(dir, { "a.txt": "two\n" });
  expect(outcomes(await dowse.syncRepositories())).toEqual(["updated acme/notes"]);
});
