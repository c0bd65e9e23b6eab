// Reading other people's checkouts: their configuration runs nothing, changes no answer, and nothing is written or fetched.
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { blameInCheckout, blameInClone } from "../../src/sources/git/blame.ts";
import { fetchRemote } from "../../src/sources/git/clone.ts";
import { headOf, lastCommitsOnDisk, redatedBetween } from "../../src/sources/git/history.ts";
import { readTracked } from "../../src/sources/listing/tracked.ts";
import { git, tempTree, writeFiles } from "../support/files.ts";
import { bareEnv, envWithGit, makeRemote } from "../support/remotes.ts";

const checkoutAt = (root) => ({ root, gitDir: join(root, ".git") });
const commitsOf = (lines) => lines.map((line) => (line?.isBeforeHistory ? "before" : line?.commit.id));
const blame = async (root, path, env = bareEnv) => commitsOf(await blameInCheckout(checkoutAt(root), path, { env }));

async function lastCommitIds(root, paths, env = bareEnv) {
  const { commit } = await headOf(join(root, ".git"), { env });
  const found = await lastCommitsOnDisk(checkoutAt(root), commit, paths, { env });
  return paths.map((path) => found.get(path)?.id);
}

/** A program that leaves a trace. */
function tripwire() {
  const program = join(tempTree({ program: '#!/bin/sh\ntouch "$0.ran"; exit 1\n' }), "program");
  chmodSync(program, 0o755);
  return { program, hasRun: () => existsSync(`${program}.ran`) };
}

const stateOf = (root) =>
  readdirSync(root, { recursive: true })
    .sort()
    .map((path) => [path, statSync(join(root, path)).ctimeMs]);

/** Two commits of `a`, of which the first also has `old` and `far/b`. */
function history() {
  const remote = makeRemote();
  const first = remote.commit({ a: "1\n2\n", old: "old\n", "far/b": "far\n" });
  const second = remote.commit({ a: "1\nchanged\n" });
  git(remote.url, "config", "uploadpack.allowFilter", "true");
  const clone = (...flags) => {
    const root = tempTree();
    git(root, "clone", "-q", ...flags, `file://${remote.url}`, ".");
    return root;
  };
  return { remote, first, second, clone };
}

test("no program that a checkout or its submodule names is run, and nothing is written", async () => {
  const { remote, first, second } = history();
  const { program, hasRun } = tripwire();
  const root = remote.work;
  const signed = remote.git("cat-file", "commit", "HEAD").replace("\n\n", "\ngpgsig -----BEGIN PGP SIGNATURE-----\n\n");
  const head = execFileSync("git", ["hash-object", "-tcommit", "-w", "--stdin"], { cwd: root, input: `${signed}\n` });
  remote.git("reset", "-q", "--soft", String(head).trim());
  remote.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", remote.url, "sub");
  remote.git("mv", "old", "moved");
  const keys = `filter.one.clean filter.one.smudge filter.many.process diff.one.textconv diff.one.command diff.external
    core.fsmonitor core.pager pager.log pager.blame core.sshCommand core.askPass core.alternateRefsCommand gpg.program
    credential.helper uploadpack.packObjectsHook remote.origin.uploadpack`.split(/\s+/);
  const included = join(tempTree(), "included");
  for (const key of keys) remote.git("config", "-f", included, key, program);
  remote.git("config", "-f", included, "log.showSignature", "true");
  for (const dir of [root, join(root, "sub")]) git(dir, "config", "include.path", included);
  writeFiles(root, { ".git/info/attributes": "* filter=many diff=one\na filter=one\n", a: "1\nchanged\nnew\n" });
  const before = stateOf(root);

  const tip = String(head).trim();
  expect((await readTracked(root)).paths).toEqual(expect.arrayContaining(["a", "sub/a"]));
  expect(await blame(root, "a")).toEqual([first, tip, undefined]);
  expect(await blame(root, "moved")).toEqual([first]);
  expect(await lastCommitIds(root, ["far/b", "a"])).toEqual([first, undefined]);
  expect((await redatedBetween(join(root, ".git"), second, tip, {}))("a")).toBe(true);
  expect(await fetchRemote(join(tempTree(), "c.git"), `file://${root}`, { env: bareEnv })).toMatchObject([
    { commit: tip },
  ]);
  expect(hasRun()).toBe(false);
  expect(stateOf(root)).toEqual(before);
});

describe.each(["knows", "ignores"])("a partial clone, with a git that %s GIT_NO_LAZY_FETCH", (kind) => {
  function partialClone(filter) {
    const made = history();
    const root = made.clone(`--filter=${filter}`, "--sparse");
    git(root, "config", "index.sparse", "true");
    git(root, "sparse-checkout", "init", "--cone");
    const { program, hasRun } = tripwire();
    git(root, "config", "remote.origin.uploadpack", program);
    // A fetch would write this setting before it reaches the remote.
    git(root, "config", "--unset", "remote.origin.partialclonefilter");
    const env = kind === "knows" ? bareEnv : envWithGit("GIT_NO_LAZY_FETCH=0");
    vi.stubEnv("PATH", env.PATH);
    const before = stateOf(root);
    return { ...made, root, env, isUntouched: () => !hasRun() && String(stateOf(root)) === String(before) };
  }

  test("without old blobs has last commits, and says what blame and a fetch lack", async () => {
    const { root, env, first, second, isUntouched } = partialClone("blob:none");
    expect(await lastCommitIds(root, ["a", "old"], env)).toEqual([second, first]);
    expect(await blame(root, "old", env)).toEqual([first]);
    expect(await blame(root, "untracked", env)).toEqual([]);
    await expect(blame(root, "a", env)).rejects.toThrow(/lacks earlier versions/);
    await expect(fetchRemote(join(tempTree(), "c.git"), `file://${root}`, { env })).rejects.toThrow(
      /it is a partial clone/,
    );
    expect(isUntouched()).toBe(true);
  });

  test("without old trees fetches none", async () => {
    const { root, env, isUntouched } = partialClone("tree:0");
    expect((await readTracked(root)).paths).toContain("a");
    await expect(lastCommitIds(root, ["old"], env)).rejects.toMatchObject({ code: "storage" });
    expect(isUntouched()).toBe(true);
  });
});

test("a shallow clone credits nothing to the commit at which it is cut off", async () => {
  const { remote, first, second, clone } = history();
  const third = remote.commit({ a: "1\nchanged\nthird\n" });
  const root = clone("--depth=2");
  expect(await lastCommitIds(root, ["a", "old"])).toEqual([third, ""]);
  expect(await blame(root, "a")).toEqual(["before", "before", third]);
  const fetched = join(tempTree(), "c.git");
  await fetchRemote(fetched, `file://${root}`, { env: bareEnv });
  expect(commitsOf(await blameInClone(fetched, third, "a", {}))).toEqual(["before", "before", third]);
  // Git calls this one shallow too, though it has the first commit.
  expect(await blame(clone("--depth=3"), "a")).toEqual([first, second, third]);
});

test("blame follows uncommitted edits as git's does, whatever the line ends", async () => {
  const remote = makeRemote();
  const lines = Array.from({ length: 9 }, (_, i) => `line ${i}\n`);
  for (let count = 3; count <= 9; count += 2) remote.commit({ a: lines.slice(0, count).join("") });
  remote.git("config", "core.autocrlf", "true");
  const edits = [
    ["new\n", ...lines],
    [...lines, "no end"],
    lines.slice(4),
    [...lines.slice(0, 2), "@@ -1 +1 @@\n", "new\n", ...lines.slice(3, 6), ...lines.slice(7)],
    [...lines.slice(0, 5), "new\n", ...lines.slice(5)].map((line) => line.replace("\n", "\r\n")),
  ];
  for (const edit of edits) {
    writeFiles(remote.work, { a: edit.join("") });
    const expected = remote.git("blame", "--porcelain", "a").match(/^\w{40}(?= \d)/gm);
    expect(await blame(remote.work, "a")).toEqual(expected.map((id) => (/^0+$/.test(id) ? undefined : id)));
  }
});

test("settings that shape git's output change no answer, and revisions are ignored where their list exists", async () => {
  const { remote, first, second } = history();
  const settings = `[blame]\nignoreRevsFile = .git-blame-ignore-revs\nignoreRevsFile = old\nshowEmail\nblankBoundary
    [log]\nfollow\nshowRoot = false\ndecorate = full\n[diff]\norderFile = missing\nrelative\ninterHunkContext = 9
    [color]\nui = always\n[i18n]\nlogOutputEncoding = UTF-16\n[core]\nabbrev = 5\n[format]\npretty = oneline\n`;
  const env = { ...bareEnv, GIT_CONFIG_GLOBAL: join(tempTree({ config: settings }), "config") };
  expect(await blame(remote.work, "a", env)).toEqual([first, second]);
  expect(commitsOf(await blameInClone(remote.url, second, "a", { env }))).toEqual([first, second]);
  expect(await lastCommitIds(remote.work, ["a"], env)).toEqual([second]);
  expect(await lastCommitIds(remote.work, ["old"], env)).toEqual([first]);

  const reformatted = remote.commit({ a: " 1\nchanged\n" });
  writeFiles(remote.work, { ".git-blame-ignore-revs": `# Formatting\r\n${reformatted}\r\n` });
  expect(await blame(remote.work, "a", env)).toEqual([first, second]);
});
