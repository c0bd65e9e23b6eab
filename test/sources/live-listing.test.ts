import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { STAMP_WIDTH } from "../../src/model/listing.ts";
import { trustedCtime } from "../../src/sources/listing/stamps.ts";
import { LiveListing } from "../../src/sources/live-listing.ts";
import { FileSelector } from "../../src/sources/walk.ts";
import { isBelowAny, nativePath, pathToBytes } from "../../src/text/paths.ts";
import { git, tempTree, writeFiles } from "../support/files.ts";
import { emptyFiles, isolateHome, repository, ripgrepFiles, ruleText } from "./support.ts";

// The real calls, but for the tests that make one fail.
vi.mock("node:fs", async (original) => {
  const real = await original();
  const spied = ["watch", "statfsSync", "readdirSync"].map((name) => [name, vi.fn(real[name])]);
  return { ...real, ...Object.fromEntries(spied) };
});
const realFs = await vi.importActual("node:fs");

isolateHome();
afterEach(() => {
  vi.resetAllMocks();
  vi.useRealTimers();
});

const systemError = (code, message) => Object.assign(new Error(`${code}: ${message}, call`), { code, syscall: "call" });
const fresh = (root) => new LiveListing(root, undefined).current();
const pathsOf = async (live, under) => (await live.current(under)).paths;

function open(root, isWatched = true, onWarning = (message) => expect.fail(message)) {
  const watch = isWatched ? { barrierDir: join(process.env.HOME, "barriers") } : undefined;
  const live = new LiveListing(root, undefined, { watch, onWarning });
  onTestFinished(() => live.close());
  return live;
}

/** Makes every stamp count as old, so that only events and polls can reveal a change. */
function trustAllStamps() {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3_600_000 });
}

/** Waits until a write gets a later time than the last one. */
const tick = () => setTimeout(12);

async function opened(root, isWatched) {
  trustAllStamps();
  const live = open(root, isWatched);
  await live.current();
  await tick();
  return live;
}

async function expectCurrent(live, root, paths) {
  const listing = await live.current();
  expect(listing).toEqual(await fresh(root));
  if (paths) expect(listing.paths).toEqual(paths);
}

describe("a listing", () => {
  test("holds what ripgrep searches and what git tracks", async () => {
    const root = repository(emptyFiles(".github/ci.yml", "out/kept", "a", '.目录/"\t'));
    writeFiles(root, { ".gitignore": "out/\n", ...emptyFiles("out/built", ".github/new", "src/b") });
    fs.writeFileSync(pathToBytes(`${root}/.\udcff`), "");
    fs.symlinkSync("a", join(root, "link"));
    git(root, "add", "link", ".?");
    const listing = await fresh(root);
    expect(listing.paths).toEqual([".github/ci.yml", '.目录/"\t', ".\udcff", "a", "out/kept", "src/b"]);
    expect([...listing.skippedByWalk]).toEqual([1, 1, 1, 0, 1, 0]);
    expect(listing.directories).toEqual(["", "src"]);
    expect(listing.skipped).toEqual([".git", ".github", ".gitignore", ".目录", ".\udcff", "link", "out"]);
  });

  test("does not reach a tracked file through a link", async () => {
    const root = repository(emptyFiles(".conf/key"));
    fs.rmSync(join(root, ".conf"), { recursive: true });
    fs.symlinkSync(tempTree({ key: "" }), join(root, ".conf"));
    const live = open(root, false);
    expect([await pathsOf(live), await pathsOf(live, ".conf/key")]).toEqual([[], []]);
  });

  test("heeds neither a repository's monitor program nor a hook's variables", async () => {
    const [root, other] = [repository(emptyFiles(".mine")), repository(emptyFiles(".theirs"))];
    git(root, "config", "core.fsmonitor", "touch ran; false");
    vi.stubEnv("GIT_DIR", join(other, ".git"));
    vi.stubEnv("GIT_INDEX_FILE", join(other, ".git/index"));
    expect((await fresh(root)).paths).toEqual([".mine"]);
  });

  test("says so when git is missing or fails, and recovers", async () => {
    const root = repository(emptyFiles(".tracked", "a"));
    const index = fs.readFileSync(join(root, ".git/index"));
    writeFiles(root, { ".git/index": "damaged" });
    const live = await opened(root, true);
    expect(await live.current()).toMatchObject({ paths: ["a"], omissions: [{ path: ".git" }] });
    writeFiles(root, { ".git/index": index });
    expect(await live.current()).toMatchObject({ paths: [".tracked", "a"], omissions: [] });
    vi.stubEnv("PATH", tempTree());
    expect((await fresh(root)).omissions[0].reason).toMatch(/git is not installed/);
  });

  test("names a directory that it may not read, and so does a selection", async () => {
    const root = tempTree(emptyFiles("a", "secret/b"));
    fs.readdirSync.mockImplementation((path, options) => {
      if (String(path).endsWith("secret")) throw systemError("EACCES", "permission denied");
      return realFs.readdirSync(path, options);
    });
    const listing = await fresh(root);
    const omission = { path: "secret", reason: "permission denied" };
    expect(listing).toMatchObject({ paths: ["a"], omissions: [omission] });
    const problems = [];
    const { remainder } = new FileSelector({ cwd: root }).select("", listing, "", (problem) => problems.push(problem));
    expect([[...remainder], problems]).toEqual([[], [{ kind: "entry", ...omission }]]);
  });

  test("rereads only the directory that is asked for, and any new one above it", async () => {
    const root = tempTree(emptyFiles("a/x", "b/x"));
    const live = new LiveListing(root, await fresh(root));
    writeFiles(root, emptyFiles("a/y", "b/y", "c/d/x", "c/y"));
    expect(await pathsOf(live, "a")).toEqual(["a/x", "a/y", "b/x"]);
    expect((await live.current("c/d")).directories).toEqual(["", "a", "b", "c", "c/d"]);
    writeFiles(root, { ".ignore": "c\n" });
    expect(await live.current("c/d")).toMatchObject({ paths: ["a/x", "a/y", "b/x"], skipped: ["c"] });
  });

  test("distrusts a time that a second write could share", () => {
    const trusts = (ctimeMs, age) => !Number.isNaN(trustedCtime({ ctimeMs }, ctimeMs + age));
    expect([-1000, 5, 100].map((age) => trusts(1_000_000.25, age))).toEqual([false, false, true]);
    expect([100, 1900, 3000].map((age) => trusts(1_000_000, age))).toEqual([false, false, true]);
  });
});

describe.each([
  ["with", true],
  ["without", false],
])("%s a watcher", (_, isWatched) => {
  test("what did not change keeps its identity", async () => {
    const root = repository({ a: "aaaa", "b/c": "" });
    fs.utimesSync(join(root, "a"), 1000, 1000);
    const live = await opened(root, isWatched);
    const before = await live.current();
    git(root, "status");
    expect(await live.current()).toBe(before);
    writeFiles(root, { a: "bbbb" });
    fs.utimesSync(join(root, "a"), 1000, 1000);
    const after = await live.current();
    expect(after.paths).toBe(before.paths);
    expect(after.stamps).not.toEqual(before.stamps);
  });

  test("an untrusted stamp is taken again until it can be trusted", async () => {
    const root = tempTree({ a: "" });
    vi.useFakeTimers({ toFake: ["Date"], now: fs.statSync(join(root, "a")).ctimeMs });
    const live = open(root, isWatched);
    const first = await live.current();
    expect(first.stamps[2]).toBeNaN();
    expect(await live.current()).not.toBe(first);
    vi.setSystemTime(Date.now() + 5000);
    expect((await live.current()).stamps[2]).not.toBeNaN();
  });

  test("each of many overlapping calls sees the write before it", async () => {
    const root = tempTree({ "dir/a": "" });
    const live = await opened(root, isWatched);
    const calls = [];
    for (let size = 1; size <= 200; size++) {
      writeFiles(root, { [size % 2 ? "dir/a" : "dir/.tmp"]: "x".repeat(size) });
      if (size % 2 === 0) fs.renameSync(join(root, "dir/.tmp"), join(root, "dir/a"));
      calls.push(live.current().then(({ stamps }) => stamps[0] >= size));
      await (size % 3 ? Promise.resolve() : calls.at(-1));
    }
    expect(await Promise.all(calls)).not.toContain(false);
  });

  test("files leave and return with the rules, wherever those are kept", async () => {
    const outer = repository(emptyFiles("other"));
    const [root, home] = [join(outer, "root"), process.env.HOME];
    writeFiles(root, emptyFiles("gen/a", "z"));
    fs.symlinkSync(join(home, "linked"), join(root, ".rgignore"));
    const live = await opened(root, isWatched);
    const inOuter = ["root/.gitignore", ".gitignore", ".ignore", ".git/info/exclude"].map((path) => join(outer, path));
    for (const path of [...inOuter, join(home, ".config/git/ignore"), join(home, "linked")]) {
      writeFiles("/", { [path]: "gen/\n" });
      await expectCurrent(live, root, ["z"]);
      writeFiles("/", { [path]: "" });
      await expectCurrent(live, root, ["gen/a", "z"]);
    }
  });

  test("git's rules begin to count when a repository appears, at the root or above it", async () => {
    const outer = tempTree({ "root/.gitignore": "a\n", "root/a": "" });
    const root = join(outer, "root");
    const live = await opened(root, isWatched);
    for (const dir of [root, outer]) {
      git(dir, "init");
      await expectCurrent(live, root, []);
      fs.rmSync(join(dir, ".git"), { recursive: true });
      await expectCurrent(live, root, ["a"]);
    }
  });

  test("hidden files come and go with git's index, in submodules too", async () => {
    const root = repository(emptyFiles("a"));
    git(root, "-c", "protocol.file.allow=always", "submodule", "add", repository(emptyFiles(".b")), "sub");
    writeFiles(root, emptyFiles(".ci/deep/run", "sub/.c"));
    const live = await opened(root, isWatched);
    git(root, "add", ".ci");
    await expectCurrent(live, root, [".ci/deep/run", ".gitmodules", "a", "sub/.b"]);
    writeFiles(root, { ".ci/deep/run": "edited" });
    git(join(root, "sub"), "add", ".c");
    git(join(root, "sub"), "rm", "--cached", ".b");
    await expectCurrent(live, root, [".ci/deep/run", ".gitmodules", "a", "sub/.c"]);
  });

  test("a root that is removed or moved away is an error until there is one again", async () => {
    const outer = tempTree(emptyFiles("parent/root/a"));
    const root = join(outer, "parent/root");
    const live = await opened(root, isWatched);
    fs.rmSync(root, { recursive: true });
    await expect(live.current()).rejects.toMatchObject({ code: "not-found" });
    writeFiles(root, emptyFiles("b"));
    await expectCurrent(live, root, ["b"]);
    fs.renameSync(join(outer, "parent"), join(outer, "moved"));
    writeFiles(root, emptyFiles("c"));
    await expectCurrent(live, root, ["c"]);
    writeFiles(root, emptyFiles("d"));
    await expectCurrent(live, root, ["c", "d"]);
  });

  test("a write through a hard link is seen", async () => {
    const [root, outside] = [tempTree({ plain: "" }), tempTree({ shared: "" })];
    fs.linkSync(join(outside, "shared"), join(root, "shared"));
    const live = await opened(root, isWatched);
    writeFiles(outside, { shared: "123" });
    fs.linkSync(join(root, "plain"), join(root, "twin"));
    writeFiles(root, { twin: "12345" });
    const { stamps } = await live.current();
    expect([...stamps.filter((_, i) => i % STAMP_WIDTH === 0)]).toEqual([5, 3, 5]);
  });
});

describe.runIf(process.platform === "linux")("a watcher", () => {
  const watchedPaths = () => fs.watch.mock.calls.map(([path]) => String(path));

  test("reads no directory for an unchanged tree or a saved file, and tells of events", async () => {
    const root = repository(emptyFiles("a/b"));
    const live = await opened(root, true);
    fs.readdirSync.mockClear();
    await live.current();
    await new Promise((resolve) => {
      live.onChange = resolve;
      writeFiles(root, { "a/b": "x" });
    });
    expect((await live.current()).stamps[0]).toBe(1);
    expect([live.watcher, fs.readdirSync.mock.calls]).toEqual(["watching", []]);
  });

  test("leaves ignored directories alone, and no watch or file behind", async () => {
    const inotifyWatches = () =>
      fs
        .readdirSync("/proc/self/fdinfo")
        .filter((fd) => fs.existsSync(`/proc/self/fdinfo/${fd}`))
        .flatMap((fd) => fs.readFileSync(`/proc/self/fdinfo/${fd}`, "utf8").match(/^inotify/gm) ?? []).length;
    const root = tempTree({ ".ignore": "out\n", ...emptyFiles("out/a/b", "src/c/d") });
    const live = await opened(root, true);
    expect(watchedPaths().filter((path) => path.includes("/out"))).toEqual([]);
    expect(inotifyWatches()).toBe(4);
    writeFiles(root, { ".ignore": "out\nc\n" });
    await live.current();
    expect(inotifyWatches()).toBe(2);
    live.close();
    expect([inotifyWatches(), fs.readdirSync(join(process.env.HOME, "barriers"))]).toEqual([0, []]);
  });

  test("recovers when another tree's burst overflows the queue", async () => {
    const [busy, quiet] = [tempTree({ a: "", b: "" }), tempTree()];
    const [busyLive, quietLive] = [await opened(busy, true), await opened(quiet, true)];
    const capacity = Number(fs.readFileSync("/proc/sys/fs/inotify/max_queued_events", "utf8"));
    for (let i = 0; i < capacity + 100; i++) fs.utimesSync(join(busy, i % 2 ? "a" : "b"), i, i);
    writeFiles(quiet, emptyFiles("lost/file"));
    await setTimeout(0);
    await expectCurrent(quietLive, quiet, ["lost/file"]);
    await expectCurrent(busyLive, busy);
    fs.readdirSync.mockClear();
    await Promise.all([busyLive.current(), quietLive.current()]);
    expect(fs.readdirSync).not.toHaveBeenCalled();
  });

  test("rescans when no event comes at all", async () => {
    fs.watch.mockImplementation(() => ({ close() {} }));
    vi.useFakeTimers({ toFake: ["setTimeout"] });
    const root = tempTree();
    const live = open(root);
    for (const name of ["a", "b"]) {
      writeFiles(root, emptyFiles(name));
      const paths = pathsOf(live);
      await vi.advanceTimersByTimeAsync(10_000);
      expect(await paths).toContain(name);
    }
  });

  test.each([
    [
      /max_user_watches/,
      () =>
        fs.watch.mockImplementation((path, ...rest) => {
          if (path.endsWith("/b"))
            throw Object.assign(systemError("ENOSPC", "System limit for number of file watchers reached"), {
              syscall: "watch",
            });
          return realFs.watch(path, ...rest);
        }),
    ],
    [
      /file system/,
      () => fs.statfsSync.mockImplementation((path) => ({ type: path.endsWith("/b") ? 0x6969 : 0xef53 })),
    ],
    [/exists/, () => writeFiles(process.env.HOME, { barriers: "" })],
  ])("gives way to rescans with one warning: %s", async (warning, sabotage) => {
    const root = tempTree(emptyFiles("a/x", "b/x", "c/x"));
    sabotage();
    const warnings = [];
    const live = open(root, true, (message) => warnings.push(message));
    await live.current();
    writeFiles(root, emptyFiles("b/y"));
    expect(await pathsOf(live)).toEqual(["a/x", "b/x", "b/y", "c/x"]);
    expect([live.watcher, warnings]).toEqual(["rescanning", [expect.stringMatching(warning)]]);
  });

  test.each([
    ["file", "b/x"],
    ["directory", "c"],
  ])("gives back the watches of files once none is left for a %s", async (_, refused) => {
    // The process would remember that none are spare.
    vi.resetModules();
    const { LiveListing: Fresh } = await import("../../src/sources/live-listing.ts");
    const root = tempTree(emptyFiles("a/x", "b/x"));
    const watched = new Set();
    fs.watch.mockImplementation((path, ...rest) => {
      if (path === join(root, refused) && watched.has(join(root, "a/x"))) throw systemError("ENOSPC", "no watchers");
      const watcher = realFs.watch(path, ...rest);
      watched.add(path);
      return {
        close() {
          watched.delete(path);
          watcher.close();
        },
      };
    });
    const live = new Fresh(root, undefined, { watch: { barrierDir: tempTree() }, onWarning: expect.fail });
    onTestFinished(() => live.close());
    await live.current();
    writeFiles(root, emptyFiles("c/x"));
    expect([await pathsOf(live), live.watcher]).toEqual([["a/x", "b/x", "c/x"], "watching"]);
    expect([...watched].filter((path) => path.endsWith("/x"))).toEqual([]);
  });

  test("goes on when a nested tree that shares its directories is closed", async () => {
    const root = tempTree(emptyFiles("inner/a"));
    const [outer, inner] = [await opened(root, true), await opened(join(root, "inner"), true)];
    writeFiles(root, emptyFiles("inner/b"));
    expect([await pathsOf(inner), await pathsOf(outer)]).toEqual([
      ["a", "b"],
      ["inner/a", "inner/b"],
    ]);
    inner.close();
    writeFiles(root, emptyFiles("inner/c"));
    expect(await pathsOf(outer)).toContain("inner/c");
  });

  test("keeps a process alive for an answer and no longer", () => {
    const module = new URL("../../src/sources/live-listing.ts", import.meta.url);
    const script = `const { LiveListing } = await import("${module}");
      const live = new LiveListing(process.argv[1], undefined, { watch: { barrierDir: process.argv[2] } });
      await live.current();
      console.log((await live.current()).paths.join(), live.watcher);`;
    const args = ["--import=tsx", "--input-type=module", "-e", script, tempTree({ a: "" }), tempTree()];
    expect(execFileSync(process.execPath, args, { encoding: "utf8", timeout: 60_000 })).toBe("a watching\n");
  });
});

test("after any edits, renames and checkouts a listing equals a fresh one", async () => {
  const path = fc
    .array(fc.constantFrom("a", "b", ".h", "x.c", "\udce9"), { minLength: 1, maxLength: 3 })
    .map((names) => names.join("/"));
  const ruleFile = fc.constantFrom(".gitignore", "a/.gitignore", "a/b/.ignore", ".git/info/exclude");
  const command = fc.constantFrom(
    "add -Af",
    "rm -r --cached a",
    "commit -am next",
    "checkout -f main",
    "checkout -f other",
  );
  const step = fc.oneof(
    fc.tuple(fc.constantFrom("write", "write", "remove", "link", "rename", "rename"), path, path),
    fc.tuple(fc.constant("write"), ruleFile, ruleText),
    fc.tuple(fc.constant("git"), command),
  );
  const apply = (root, [action, first, second]) => {
    const at = (relative) => nativePath(join(root, relative));
    if (action === "git") return git(root, ...first.split(" "));
    if (action === "remove") return fs.rmSync(at(first), { recursive: true });
    fs.mkdirSync(at(dirname(action === "rename" ? second : first)), { recursive: true });
    if (action === "write") return fs.writeFileSync(at(first), second);
    return action === "link" ? fs.symlinkSync(at(second), at(first)) : fs.renameSync(at(first), at(second));
  };
  const rounds = fc.array(fc.array(step, { minLength: 1, maxLength: 4 }), { minLength: 15, maxLength: 15 });
  trustAllStamps();
  await fc.assert(
    fc.asyncProperty(rounds, async (rounds) => {
      const root = repository(emptyFiles("a/b/x.c", "a/x.c", ".h/a/b", "x.c"));
      git(root, "checkout", "-b", "other");
      git(root, "mv", "a", "b");
      git(root, "commit", "-m", "moved");
      const [watched, partial] = [open(root), open(root, false)];
      await Promise.all([watched.current(), partial.current()]);
      for (const steps of rounds) {
        await tick();
        // Many steps do not fit the tree as it is, and fail.
        await Promise.allSettled(steps.map(async (step) => apply(root, step)));
        const expected = await fresh(root);
        expect(await watched.current()).toEqual(expected);
        const inside = ({ paths }) => paths.filter((path) => path.startsWith("a/b/"));
        expect(inside(await partial.current("a/b"))).toEqual(inside(expected));
      }
      const { paths, skippedByWalk, unlisted } = await watched.current();
      const walked = ripgrepFiles({ cwd: root }).filter((path) => !isBelowAny(path, new Set(unlisted)));
      expect(paths.filter((_, row) => !skippedByWalk[row])).toEqual(walked);
      watched.close();
    }),
    { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 8), endOnFailure: true },
  );
});
