import { join } from "node:path";
import { expect, test } from "vitest";
import { git, tempTree } from "../../support/files.ts";
import { makeRemote } from "../../support/remotes.ts";
import { commandIn, serving } from "./support.ts";

test("a tag and a branch of one name are both searched and read", async () => {
  const [remote, home] = [makeRemote(), tempTree()];
  remote.commit({ "a.txt": "needle tagged\n" });
  remote.git("tag", "v1");
  remote.git("branch", "v1", remote.commit({ "a.txt": "needle branched\n" }));
  remote.commit({ "a.txt": "needle main\n" });
  const run = commandIn(home);
  const dowse = (...args) => run(home, ...args).stdout;
  dowse("repo", "add", remote.url, "--branch", "v*", "--tag", "v*");
  const grepped = (branch) => dowse("grep", "--all", "--branch", branch, "needle").split("\n").slice(0, -1).sort();
  expect(grepped("v1")).toEqual(["acme/api/a.txt@refs/tags/v1:needle tagged", "acme/api/a.txt@v1:needle branched"]);
  expect(grepped("refs/tags/*")).toEqual(["acme/api/a.txt:needle tagged"]);

  const { json } = await serving([], { home });
  const branchesOf = async (q) => (await json("search", { q })).hits.flatMap(({ branches }) => branches).sort();
  expect(await branchesOf("needle branch:v*")).toEqual(["refs/tags/v1", "v1"]);
  expect(await branchesOf("needle branch:refs/heads/v1")).toEqual(["v1"]);
  const texts = { v1: "branched", "refs/heads/v1": "branched", "refs/tags/v1": "tagged", "tags/v1": "tagged" };
  for (const [ref, word] of Object.entries(texts))
    expect((await json("file", { repo: "acme/api", path: "a.txt", ref })).lines).toEqual([`needle ${word}`]);
});

test("a shallow, sparse and partial checkout links its files, and says what it does not know or have", async () => {
  const [remote, home, root] = [makeRemote(), tempTree(), join(tempTree(), "acme/part")];
  remote.commit({ "old.txt": "needle\n", "far/away/a.txt": "needle\n" });
  remote.commit({ "far/b.txt": "needle\n" });
  const last = remote.commit({ "new.txt": "needle\n" });
  git(remote.url, "config", "uploadpack.allowFilter", "true");
  git(
    home,
    "clone",
    "-q",
    "--depth=2",
    "--filter=blob:none",
    "--sparse",
    "--origin=source",
    `file://${remote.url}`,
    root,
  );
  git(root, "remote", "add", "origin", "https://github.com/acme/part");
  const run = commandIn(home);
  run(home, "repo", "add", root);
  expect(run(home, "repo", "sync").stderr).toBe("1 unchanged\n");

  const { json } = await serving([], { home });
  const { hits, omissions } = await json("search", { q: "needle" });
  expect(omissions).toEqual([{ path: "acme/part/far", reason: "it is not checked out" }]);
  expect(hits.map(({ path, url, lastCommit }) => [path, url.includes(last), lastCommit?.id]).sort()).toEqual([
    ["new.txt", true, last],
    ["old.txt", true, undefined],
  ]);
  const old = { repo: "acme/part", path: "old.txt" };
  expect(await json("file", old)).not.toHaveProperty("lastCommit");
  expect((await json("blame", old)).ranges).toEqual([{ from: 1, to: 1, commit: null, isBeforeHistory: true }]);
});
