import { randomBytes } from "node:crypto";
import { chmodSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { compactClone, fetchRemote } from "../../src/sources/git/clone.ts";
import { lastCommits } from "../../src/sources/git/history.ts";
import { diffTrees, isLfsPointer, listTree, readBlobs } from "../../src/sources/git/objects.ts";
import { nativePath } from "../../src/text/paths.ts";
import { git, tempTree, writeFiles } from "../support/files.ts";
import { bareEnv, envWithGit, gitHandler, makeRemote, serve, withStoredCredentials } from "../support/remotes.ts";

const newClone = () => join(tempTree(), "clones/one.git");
const sync = (clone, url, options = {}) => fetchRemote(clone, url, { env: bareEnv, ...options });
const branch = (name, commit, isDefault = true) => ({ name, kind: "branch", commit, isDefault });
const names = (refs) => refs.map((ref) => `${ref.kind} ${ref.name}`);
const failure = (promise) =>
  promise.then(
    () => expect.unreachable(),
    (error) => error.message,
  );

async function contents(clone, ids) {
  const found = [];
  for await (const blob of readBlobs(clone, ids)) {
    const pieces = [];
    for await (const piece of blob.pieces) pieces.push(piece);
    found.push(Buffer.concat(pieces));
  }
  return found;
}

describe("fetching", () => {
  test.each(["sha1", "sha256"])(
    "follows the default branch through a force push and renames (%s)",
    async (objectFormat) => {
      const [remote, clone] = [makeRemote({ branch: "trunk", objectFormat }), newClone()];
      expect(await sync(clone, remote.url)).toEqual([]);
      const first = remote.commit({ a: "one" });
      expect(await sync(clone, remote.url)).toEqual([branch("trunk", first)]);
      const forced = remote.commit({ a: "two" }, "--amend");
      expect(await sync(clone, remote.url)).toEqual([branch("trunk", forced)]);
      const changes = await diffTrees(clone, first, forced);
      expect((await contents(clone, changes.blobs)).map(String)).toEqual(["two"]);
      expect((await lastCommits(clone, forced, changes, { since: first }))[0].id).toBe(forced);
      for (const name of ["next", "next/é"]) {
        remote.git("branch", "-m", name);
        git(remote.url, "branch", "-m", name);
        expect(await sync(clone, remote.url)).toEqual([branch(name, forced)]);
      }
      await compactClone(clone);
      expect(git(clone, "for-each-ref").trim().split("\n")).toHaveLength(1);
    },
  );

  test("fetches only the chosen branches and tags, and drops those that are gone", async () => {
    const [remote, clone] = [makeRemote(), newClone()];
    const first = remote.commit({ a: "one" });
    for (const name of ["release/1", "release/2", "old/release/3"]) remote.git("branch", name);
    remote.git("tag", "-a", "-m", "inner", "v1");
    remote.git("tag", "-a", "-m", "outer", "v2", "v1");
    remote.git("tag", "v-tree", "HEAD^{tree}");
    remote.git("checkout", "-q", "-b", "wip");
    const unwanted = remote.commit({ b: "two" });
    const choice = { branches: ["release/*"], tags: ["v*"] };
    const refs = await sync(clone, remote.url, choice);
    expect(names(refs)).toEqual(["branch main", "branch release/1", "branch release/2", "tag v1", "tag v2"]);
    expect(refs.every((ref) => ref.commit === first)).toBe(true);
    await expect(listTree(clone, unwanted)).rejects.toMatchObject({ code: "storage" });
    git(remote.url, "branch", "-D", "release/1");
    expect(names(await sync(clone, remote.url, { branches: ["release/*"] }))).toEqual([
      "branch main",
      "branch release/2",
    ]);
    expect(await sync(clone, remote.url, { branches: ["*"] })).toHaveLength(4);
  });

  test.each(["http", "file"])("is told of no ref that it did not ask for, over %s", async (protocol) => {
    const remote = makeRemote();
    const commit = remote.commit();
    for (const name of ["heads/release/1", "heads/wip", "tags/v1", "tags/nightly", "pull/1/head"])
      git(remote.url, "update-ref", `refs/${name}`, commit);
    const trace = join(tempTree(), "trace");
    const server = await serve(gitHandler(remote.root));
    const url = protocol === "http" ? `${server.url}/acme/api.git` : `file://${remote.url}`;
    const refs = await sync(newClone(), url, {
      env: envWithGit(`GIT_TRACE_PACKET=${trace}`),
      branches: ["release/*"],
      tags: ["v[0-9]"],
    });
    expect(names(refs)).toEqual(["branch main", "branch release/1", "tag v1"]);
    expect(readFileSync(trace, "utf8")).toContain("refs/heads/release/1");
    expect(readFileSync(trace, "utf8")).not.toMatch(/wip|nightly|pull/);
  });

  test("fetches from a server that speaks only the first protocol, from a rewritten URL and from a bundle", async () => {
    const remote = makeRemote();
    const refs = [branch("main", remote.commit())];
    const handle = gitHandler(remote.root);
    const server = await serve((request, response) => {
      delete request.headers["git-protocol"];
      handle(request, response);
    });
    expect(await sync(newClone(), `${server.url}/acme/api.git`)).toEqual(refs);
    const rewriting = { GIT_CONFIG_KEY_0: `url.${remote.root}.insteadOf`, GIT_CONFIG_VALUE_0: `${server.url}/gone` };
    const env = { ...bareEnv, ...rewriting, GIT_CONFIG_COUNT: "1" };
    expect(await sync(newClone(), `${server.url}/gone/acme/api.git`, { env })).toEqual(refs);
    remote.git("bundle", "create", "all.bundle", "HEAD", "main");
    expect(await sync(newClone(), join(remote.work, "all.bundle"))).toMatchObject([{ commit: refs[0].commit }]);
  });

  test("finds the default branch when HEAD names none, or says that it cannot", async () => {
    const remote = makeRemote({ branch: "dev" });
    const commit = remote.commit();
    remote.setDefault("master");
    expect(await sync(newClone(), remote.url)).toEqual([branch("dev", commit)]);
    git(remote.url, "branch", "other", "dev");
    expect(await failure(sync(newClone(), remote.url))).toMatch(/no default branch/);
  });

  test("survives the locks of a killed git, the variables of a hook, and a remote that is replaced or gone", async () => {
    const [remote, clone] = [makeRemote(), newClone()];
    remote.commit({ a: "one" });
    await sync(clone, remote.url);
    const [ref] = readdirSync(join(clone, "refs/dowse"));
    writeFiles(clone, { [`refs/dowse/${ref}.lock`]: "", "packed-refs.lock": "" });
    const commit = remote.commit({ a: "two" });
    const env = { ...bareEnv, GIT_DIR: remote.url, GIT_OBJECT_DIRECTORY: tempTree(), GIT_NAMESPACE: "x" };
    expect(await sync(clone, remote.url, { env })).toEqual([branch("main", commit)]);
    rmSync(remote.url, { recursive: true });
    expect(await failure(sync(clone, remote.url))).toMatch(/^cannot fetch .*api\.git: .*; check the URL, and that/);
    expect((await listTree(clone, commit)).paths).toEqual(["a"]);
    const other = makeRemote({ root: remote.root, objectFormat: "sha256" }).commit({ b: "" });
    expect(await sync(clone, remote.url)).toEqual([branch("main", other)]);
  });

  test("refuses options and helpers as URLs, and says when git is missing", async () => {
    for (const url of ["--upload-pack=true", "ext::true"]) {
      await expect(sync(newClone(), url)).rejects.toMatchObject({ code: "bad-argument" });
    }
    expect(await failure(sync(newClone(), tempTree(), { env: { PATH: tempTree() } }))).toMatch(/install git/);
  });

  test("signs in without prompting, storing or showing, and asks once when nothing changed", async () => {
    const [remote, clone] = [makeRemote(), newClone()];
    const refs = [branch("main", remote.commit({ a: "one" }))];
    const server = await serve(gitHandler(remote.root, "dummy-token"));
    const url = `${server.url}/acme/api.git`;
    const prompter = join(tempTree({ ask: "#!/bin/sh\necho dummy-token\n" }), "ask");
    chmodSync(prompter, 0o755);
    const asking = { ...bareEnv, GIT_ASKPASS: prompter, SSH_ASKPASS: prompter };
    expect(await failure(sync(clone, url, { env: asking }))).toMatch(/asks for credentials/);
    const refused = await failure(sync(clone, url.replace("//", "//me:wrong-token@")));
    expect(refused).toMatch(/Authentication failed/);
    expect(refused).not.toMatch(/wrong-token/);

    const { env, file } = withStoredCredentials("");
    expect(await sync(clone, url, { env, credentials: { username: "me", password: "dummy-token" } })).toEqual(refs);
    expect(readFileSync(file, "utf8") + readFileSync(join(clone, "config"), "utf8")).not.toMatch(/dummy|127/);
    writeFileSync(file, `${server.url.replace("//", "//me:dummy-token@")}\n`);
    server.requests.length = 0;
    expect(await sync(clone, url, { env })).toEqual(refs);
    expect(server.requests.filter((request) => request.url.endsWith("/git-upload-pack"))).toHaveLength(1);
  });

  test("uses the user's ssh command, which may not ask for a passphrase", async () => {
    const remote = makeRemote();
    const commit = remote.commit();
    const dir = tempTree({
      works: 'test "$SSH_ASKPASS_REQUIRE" = never && exec sh -c "$2"',
      refuses: "echo 'Host key verification failed.' >&2; exit 255",
    });
    const through = (script) =>
      sync(newClone(), `git@localhost:${remote.url}`, {
        env: { ...bareEnv, GIT_SSH_VARIANT: "simple", GIT_SSH_COMMAND: `sh ${join(dir, script)}` },
      });
    expect(await through("works")).toEqual([branch("main", commit)]);
    expect(await failure(through("refuses"))).toMatch(/Host key verification failed; connect once with ssh/);
  });

  test("keeps credentials from the server that it is redirected to", async () => {
    const other = await serve(gitHandler(tempTree(), "dummy-token"));
    const server = await serve((request, response) => {
      if (request.headers.authorization) response.writeHead(302, { location: other.url + request.url }).end();
      else response.writeHead(401, { "www-authenticate": 'Basic realm="git"' }).end();
    });
    await failure(
      sync(newClone(), `${server.url}/a.git`, { credentials: { username: "me", password: "dummy-token" } }),
    );
    expect(server.requests.some((request) => request.authorization)).toBe(true);
    expect(other.requests.length).toBeGreaterThan(0);
    expect(other.requests.filter((request) => request.authorization)).toEqual([]);
  });

  test("a time limit or a signal ends git and its children", async () => {
    const stop = new AbortController();
    let isClosed = false;
    const stalled = await serve((request) => {
      request.socket.on("close", () => (isClosed = true));
      stop.abort(new Error("stopped"));
    });
    expect(await failure(sync(newClone(), stalled.url, { signal: stop.signal }))).toBe("stopped");
    await vi.waitUntil(() => isClosed, 60_000);
    expect(await failure(sync(newClone(), stalled.url, { timeoutMs: 100 }))).toMatch(/no end after 0.1 s/);
  });
});

describe("reading", () => {
  test("lists real names in path order, without links, and tells what changed", async () => {
    const remote = makeRemote();
    const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"a".repeat(64)}\nsize 9\n`;
    symlinkSync(join(tempTree({ outside: "x" }), "outside"), join(remote.work, "link"));
    writeFileSync(nativePath(join(remote.work, "caf\udce9")), "latin");
    const inner = makeRemote();
    inner.commit();
    remote.git("clone", "-q", inner.url, "sub");
    const first = remote.commit({ "目录/é.ts": "é", 'q"\t\n:x': "", "a.b": "1", "a/b": "22", lfs: pointer });
    const tree = await listTree(remote.url, first);
    expect(tree.paths).toEqual(["a/b", "a.b", "caf\udce9", "lfs", 'q"\t\n:x', "目录/é.ts"]);
    expect([...tree.sizes]).toEqual([2, 1, 5, pointer.length, 0, 2]);
    expect(tree.submodules).toEqual(["sub"]);
    const pointers = [];
    for await (const blob of readBlobs(remote.url, tree.blobs)) pointers.push(isLfsPointer(blob));
    expect(pointers).toEqual(tree.paths.map((path) => path === "lfs"));
    expect((await lastCommits(remote.url, first, tree)).map(({ id }) => id)).toEqual(tree.paths.map(() => first));

    for (const path of ["link", "lfs", "sub", "a"]) rmSync(join(remote.work, path), { recursive: true });
    symlinkSync("a.b", join(remote.work, "lfs"));
    chmodSync(join(remote.work, "a.b"), 0o755);
    const changes = await diffTrees(remote.url, first, remote.commit({ link: "file", a: "333", "目录/é.ts": "e" }));
    expect(changes).toMatchObject({
      paths: ["a", "link", "目录/é.ts"],
      removed: ["a/b", "lfs", "sub"],
      submodules: [],
    });
    expect([...changes.sizes]).toEqual([3, 4, 1]);
  });

  test("streams blobs of every size, skips what is not read, and names a missing one", async () => {
    const remote = makeRemote();
    const files = [0, 1, 65_480, 65_536, 65_537, 9_000_000, 0, 300].map((size) => randomBytes(size));
    const { blobs } = await listTree(remote.url, remote.commit({ ...files }));
    expect((await contents(remote.url, blobs)).map((bytes, i) => bytes.equals(files[i]))).toEqual(
      files.map(() => true),
    );
    let i = 0;
    for await (const { head, size } of readBlobs(remote.url, blobs)) {
      expect(head.length).toBeGreaterThanOrEqual(Math.min(size, 65_536));
      expect(head.length).toBeLessThan(1_000_000);
      expect(head.equals(files[i++].subarray(0, head.length))).toBe(true);
    }
    expect(await contents(remote.url, [])).toEqual([]);
    expect(await failure(contents(remote.url, [blobs[1], "1".repeat(40)]))).toMatch(/the blob 1+ is missing/);
  });

  test("finds last commits through merges, as git log does for each file", async () => {
    const remote = makeRemote();
    const base = remote.commit(
      { old: "0", ours: "0", theirs: "0", dropped: "0", both: "0" },
      "--author=Zoë <z@example.com>",
      "--date=@1700000000",
    );
    remote.git("checkout", "-q", "-b", "side");
    remote.commit({ theirs: "1", dropped: "1", both: "1" });
    remote.git("checkout", "-q", "main");
    const since = remote.commit({ ours: "2", both: "2" });
    remote.git("merge", "-q", "--no-commit", "-X", "ours", "side");
    const merge = remote.commit({ dropped: "0", both: "3", ":born": "3" });
    const tree = await listTree(remote.url, merge);
    const expected = tree.paths.map((path) => remote.git("log", "-1", "--format=%H", "--", `./${path}`));
    for (const start of [undefined, since, merge, "1".repeat(40)]) {
      const found = await lastCommits(remote.url, merge, tree, { since: start });
      expect(found.map(({ id }) => id)).toEqual(expected);
      expect(found[tree.paths.indexOf("dropped")]).toEqual({
        id: base,
        author: "Zoë",
        email: "z@example.com",
        date: 17e11,
      });
    }
  });
});
