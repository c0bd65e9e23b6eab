import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { LiveListing } from "../../src/sources/live-listing.ts";
import { vcsDirectoryAround, vcsRangesOf } from "../../src/sources/vcs.ts";
import { comparePaths } from "../../src/text/paths.ts";
import { git, tempTree, writeFiles } from "../support/files.ts";
import { grepped, openDowse, pathsOf } from "../support/product.ts";
import { isolateHome, repository, ripgrepFiles } from "./support.ts";

isolateHome();

const OWN = [
  ...[".hg/hgrc", ".svn/wc.db", ".bzr/branch/branch.conf", ".jj/repo/config.toml", ".sl/config", ".pijul/config"],
  ...["_darcs/prefs/repos", "_MTN/options", "_FOSSIL_", "a/.GIT/config", "a/CVS/Root", "a/CVS/Tag", "b/.git"],
  ...["svn/format", "svn/db/current", "svn/db/fs-type", "svn/conf/passwd"],
  ...["old.git/HEAD", "old.git/FETCH_HEAD", "old.git/config", "old.git/refs/heads/main"],
];
const ORDINARY = [".github/ci.yml", "a/code.py", "lib/CVS/client.pm", "lib/HEAD", "lib/config", "lib/Root"];
const marked = (paths) => Object.fromEntries(paths.map((path) => [path, "marker\n"]));

/** A work tree whose ignore files ask for everything. */
function tree() {
  const root = repository({ ".gitignore": ".*\n!.git*\n" });
  git(root, "remote", "add", "origin", "https://user:marker@git.example/a.git");
  git(root, "clone", "--bare", ".", "mirror");
  git(root, "init", "--separate-git-dir=store", "nested");
  for (const dir of ["mirror", "store"]) git(join(root, dir), "config", "user.name", "marker");
  writeFiles(root, { ".ignore": "!*\n", ...marked([...OWN, ...ORDINARY]) });
  git(root, "add", "--force", ".hg", "a/CVS", "old.git");
  return root;
}

test("nothing of a version control system is searched, though grep reads what ripgrep does", async () => {
  const [dir, dowse] = [tree(), await openDowse()];
  expect(pathsOf(await dowse.search("marker", { dir }))).toEqual(ORDINARY.toSorted());
  const expected = ripgrepFiles({ cwd: dir }).filter((path) =>
    readFileSync(join(dir, path), "utf8").includes("marker"),
  );
  expect(expected).toContain(".git/config");
  expect([...new Set((await grepped(dowse, "marker", { dir })).map((hit) => hit.split(":")[0]))]).toEqual(expected);
});

test("a list of paths is judged as the disk is", () => {
  const paths = [...OWN, ...ORDINARY].sort(comparePaths);
  expect(vcsRangesOf(paths).flatMap(({ start, end }) => paths.slice(start, end))).toEqual(OWN.toSorted(comparePaths));
  const root = tempTree(marked(paths));
  expect(paths.filter((path) => vcsDirectoryAround(join(root, path)))).toEqual(OWN.toSorted(comparePaths));
});

test("it is refused as the directory, as a named path and through a link", async () => {
  const [dir, dowse] = [tree(), await openDowse()];
  symlinkSync(".git", join(dir, "link"));
  const change = { mode: "word", pattern: "main", replacement: "trunk" };
  const refusal = /belongs to a version control system/;
  for (const path of [".git", ".git/refs", "link", "mirror", "store/hooks", ".hg", "a/CVS"]) {
    await expect(dowse.search("marker", { dir: join(dir, path) })).rejects.toThrow(refusal);
    await expect(dowse.index(join(dir, path))).rejects.toThrow(refusal);
    await expect(dowse.rewrite(change, { dir, paths: [path], write: true })).rejects.toThrow(refusal);
  }
  await dowse.rewrite(change, { dir, write: true });
  for (const path of [".git", "mirror", "store"])
    expect(readFileSync(join(dir, path, "HEAD"), "utf8")).toBe("ref: refs/heads/main\n");
});

test("a work tree inside its bare repository is searched", async () => {
  const bare = join(tempTree(), "app.git");
  git(repository(marked(["src/a"])), "clone", "--bare", ".", bare);
  git(bare, "worktree", "add", "main");
  expect(pathsOf(await (await openDowse()).search("marker", { dir: join(bare, "main/src") }))).toEqual(["a"]);
});

test("a named repository shows none of it, even if it was committed", async () => {
  const [dir, dowse] = [tree(), await openDowse()];
  git(dir, "add", "lib");
  git(dir, "commit", "-m", "second");
  await dowse.addRepository(`file://${dir}`, { name: "a/commits" });
  await dowse.addRepository(dir, { name: "a/disk" });
  await expect(dowse.addRepository(join(dir, ".hg"), { name: "a/own" })).rejects.toThrow(/version control/);
  const committed = ORDINARY.filter((path) => path.startsWith("lib/"));
  for (const query of ["marker", "marker branch:*"])
    expect(pathsOf(await dowse.search(query, { all: true }))).toEqual([...ORDINARY, ...committed].sort());
});

test("a watched directory leaves when it becomes a repository, and returns", async () => {
  const root = tempTree({ "store/notes": "" });
  const live = new LiveListing(root, undefined, { watch: { barrierDir: tempTree() } });
  onTestFinished(() => live.close());
  for (const dir of ["store", "."]) {
    expect((await live.current()).paths).toEqual(["store/notes"]);
    git(root, "init", "--bare", dir);
    expect((await live.current()).paths).toEqual([]);
    for (const name of ["HEAD", "config", "description", "hooks", "info"])
      rmSync(join(root, dir, name), { recursive: true });
  }
  expect((await live.current()).paths).toEqual(["store/notes"]);
});
