import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { LiveListing } from "../../src/sources/live-listing.ts";
import { comparePaths, pathFromBytes, pathToBytes } from "../../src/text/paths.ts";
import { git, tempTree, writeFiles } from "../support/files.ts";
import { commandLine } from "../support/product.ts";
import { emptyFiles, isolateHome, repository, ripgrepFiles } from "./support.ts";

isolateHome();

const listingOf = (root) => new LiveListing(root, undefined).current();
const isPlain = (path) => !/(^|\/)\./.test(path);
const listed = async (root) => (await listingOf(root)).paths.filter(isPlain);

/** The files that git tracks or would offer to add. */
function seenByGit(root) {
  const output = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: root });
  return pathFromBytes(output).split("\0").slice(0, -1).filter(isPlain).sort(comparePaths);
}

const pick = fc.constantFrom;
const few = (item, maxLength, minLength = 0) => fc.array(item, { minLength, maxLength });
const DIRECTORIES = ["", "a/", "a/b/", "B/", "{a,b}/", "ü/"];
const NAMES = ["x", "X.c", "x.c", "x1", "x ", "x\t", "{x}", "[x", "x]", "!x", "#x", "x\\", "-", "é", "\udce9", "*"];
const PIECES = [
  ...["a", "b", "x", "X", ".c", "1", "-", "é", "\udce9", "*", "*", "?", "{a,b}", "{x}", "{", "}", "[x", "]"],
  ...[
    "[a-x]",
    "[x-a]",
    "[!x]",
    "[^a]",
    "[]x]",
    "[a-]",
    "[\\]x]",
    "[*-\\x]",
    "[/x]",
    "[!/]",
    "[X]",
    "[!A-Z]",
    "[a-c-x]",
  ],
  ...["[[:digit:]]", "[[:upper:]]", "[[:space:][:punct:]]", "[![:alpha:]]", "[[:no:]]", "[[:x]"],
  ...["\\x", "\\*", "\\ ", "\\\\", "\\!", "\\#", "\\["],
];
// What `x**/` means has changed between versions of git.
const component = fc.oneof(
  pick("a", "b", "x", "*", "**", "***"),
  few(pick(...PIECES), 2, 1).map((pieces) => pieces.join("")),
);
const line = fc.oneof(
  { arbitrary: pick("", "# Schl\udcfcssel", "#x", " ", "!", "/"), weight: 1 },
  {
    arbitrary: fc
      .tuple(
        pick("", "", "!"),
        pick("", "", "/"),
        fc.oneof(few(component, 1, 1), few(component, 3, 1)),
        pick("", "", "", "/", "  ", "\t", "\\"),
      )
      .map(([not, root, components, end]) => not + root + components.join("/") + end),
    weight: 6,
  },
);
const ignoreFile = fc
  .tuple(pick("", "", "\ufeff"), few(line, 5), pick("\n", "\r\n"), pick("", "\n", "\r"))
  .map(([mark, lines, ending, last]) => pathToBytes(mark + lines.join(ending) + last));

test("a listing leaves out what git ignores, whatever the patterns", async () => {
  const root = tempTree();
  git(root, "init");
  for (const dir of DIRECTORIES) {
    mkdirSync(join(root, dir), { recursive: true });
    for (const name of NAMES) writeFileSync(pathToBytes(`${root}/${dir}${name}`), "");
  }
  const places = [".gitignore", "a/.gitignore", ".git/info/exclude", ".git/own"];
  const property = fc.asyncProperty(few(ignoreFile, 4, 4), fc.boolean(), async (texts, ignoreCase) => {
    writeFiles(root, Object.fromEntries(places.map((path, i) => [path, texts[i]])));
    writeFiles(root, { ".git/config": `[core]\nexcludesFile = .git/own\nignoreCase = ${ignoreCase}\n` });
    expect(await listed(root)).toEqual(seenByGit(root));
  });
  await fc.assert(property, { seed: 15, numRuns: Number(process.env.RUNS ?? 200) });
});

describe("core.excludesFile counts as in git", () => {
  const names = "[core]\nexcludesFile = ~/ignored\n";
  const includes = (condition) => ({ ".gitconfig": `[includeIf "${condition}"]\npath = local\n`, local: names });
  const counted = { GIT_CONFIG_COUNT: "1", GIT_CONFIG_KEY_0: "Core.ExcludesFile", GIT_CONFIG_VALUE_0: "~/ignored" };
  test.each([
    ["in an included file", true, { ".gitconfig": "[include]\npath = ~/a/b", "a/b": "[include] path=../c", c: names }],
    ["in XDG's directory", true, { ".config/git/config": names }],
    ["by its default", true, { ".config/git/ignore": "keys" }],
    ["in the repository", true, { "work/app/.git/config": names, ".gitconfig": "[core]\nexcludesFile = ~/none" }],
    [
      "in the work tree",
      true,
      {
        "work/app/.git/config": "[core]\nrepositoryformatversion=1\n[extensions]\nworktreeConfig",
        "work/app/.git/config.worktree": names,
      },
    ],
    ["in a work tree's file that is off", false, { "work/app/.git/config.worktree": names }],
    ["when it is set twice", true, { ".gitconfig": `[core]\nexcludesfile = ~/none\n${names}` }],
    ["when it is emptied", false, { ".gitconfig": "[core]\nexcludesFile =", ".config/git/ignore": "keys" }],
    ["in another section", false, { ".gitconfig": '[core "x"]\nexcludesFile = ~/ignored' }],
    ["in a comment", false, { ".gitconfig": "[core]\n; excludesFile = ~/ignored" }],
    [
      "with quotes",
      true,
      { ".gitconfig": '\ufeff[CORE]\r\n\tEXCLUDESFILE = "~/a #"\\\r\nb c ; why\r\n', "a #b c": "keys" },
    ],
    ["if the directory fits", true, includes("gitdir:~/work/")],
    ["if the directory fits in any case", true, includes("gitdir/i:WORK/")],
    ["if the directory fits from the file", true, includes("gitdir:./work/*/.git")],
    ["if the directory does not fit", false, includes("gitdir:~/play/")],
    ["if the branch fits", true, includes("onbranch:ma*")],
    ["if the branch does not fit", false, includes("onbranch:release/")],
    ["if a remote fits", true, includes("hasconfig:remote.*.url:https://git.example/**")],
    ["if no remote fits", false, includes("hasconfig:remote.*.url:https://other.example/**")],
    ["in GIT_CONFIG_GLOBAL", true, { other: names }, { GIT_CONFIG_GLOBAL: "../../other" }],
    ["beside GIT_CONFIG_GLOBAL", false, { ".gitconfig": names }, { GIT_CONFIG_GLOBAL: "/dev/null" }],
    ["in GIT_CONFIG_SYSTEM", true, { other: names }, { GIT_CONFIG_SYSTEM: "../../other" }],
    [
      "under GIT_CONFIG_NOSYSTEM",
      false,
      { other: names },
      { GIT_CONFIG_SYSTEM: "../../other", GIT_CONFIG_NOSYSTEM: "1" },
    ],
    ["in GIT_CONFIG_COUNT", true, {}, counted],
    ["from git -c", true, {}, { GIT_CONFIG_PARAMETERS: "'a.b'='it'\\''s' 'core.excludesFile'='~/ignored'" }],
  ])("%s", async (_, isIgnored, files, env = {}) => {
    const root = join(process.env.HOME, "work/app");
    writeFiles(root, emptyFiles("keys", "src/keys", "a"));
    git(root, "init");
    git(root, "remote", "add", "origin", "https://git.example/acme/app");
    writeFiles(process.env.HOME, { ignored: "keys", ...files });
    for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
    const expected = isIgnored ? ["a"] : ["a", "keys", "src/keys"];
    expect([seenByGit(root), await listed(root)]).toEqual([expected, expected]);
  });
});

test("a configuration that includes itself many times ends", async () => {
  writeFiles(process.env.HOME, { ".gitconfig": `[include]\n${"path = .gitconfig\n".repeat(50)}` });
  expect(await listed(tempTree({ ".git/HEAD": "", a: "" }))).toEqual(["a"]);
});

test("linked work trees, submodules and nested repositories have their own excludes, also without git", async () => {
  const [root, library] = [repository({ ".gitignore": "outer" }), repository({ lib: "" })];
  git(root, "-c", "protocol.file.allow=always", "submodule", "add", library, "module");
  git(root, "worktree", "add", "linked");
  git(root, "init", "nested");
  git(join(root, "nested"), "config", "core.excludesFile", ".git/own");
  writeFiles(root, {
    ".git/info/exclude": "one",
    ".git/modules/module/info/exclude": "two",
    "nested/.git/own": "/three",
  });
  for (const dir of ["module", "linked", "nested", "stray"])
    writeFiles(join(root, dir), emptyFiles("one", "two", "three", "outer"));
  mkdirSync(join(root, "stray/.git"));
  const expected = ["linked/three", "linked/two", "module/lib", "module/one", "module/outer", "module/three"];
  expected.push("nested/one", "nested/outer", "nested/two", "stray/three", "stray/two");
  expect(await listed(root)).toEqual(expected);
  vi.stubEnv("PATH", tempTree());
  expect(await listed(root)).toEqual(expected);
});

test("an .ignore overrules git for its user alone, and is read past a Latin-1 comment", async () => {
  const root = repository(emptyFiles("out/tracked"));
  writeFiles(root, {
    ".gitignore": ".env\nout/\nkey\n",
    ".ignore": pathToBytes("!.env\n!out\n!.shown\n# \udcfc\nnotes\n"),
  });
  writeFiles(root, { ...emptyFiles(".env", ".shown", "notes", "out/deep/built", "sub/key"), ".negation": "!key" });
  symlinkSync("../.negation", join(root, "sub/.gitignore"));
  expect(await listingOf(root)).toMatchObject({
    paths: [".env", ".shown", "out/deep/built", "out/tracked"],
    localOnly: [".env", "out/deep/built"],
  });
});

test("a watcher sees git's settings change", async () => {
  const root = repository({ a: "" });
  const home = process.env.HOME;
  writeFiles(root, emptyFiles("keys", "Notes"));
  writeFiles(home, {
    ".gitconfig": '[include]\npath = local\n[includeIf "onbranch:next"]\npath = next',
    ignored: "keys",
  });
  // Only the polls can reveal a change while every stamp counts as old.
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3_600_000 });
  const live = new LiveListing(root, undefined, { watch: { barrierDir: join(home, "barriers") } });
  onTestFinished(() => {
    live.close();
    vi.useRealTimers();
  });
  const after = async (change) => {
    await setTimeout(12);
    change();
    return (await live.current()).paths;
  };
  expect(await after(() => {})).toEqual(["Notes", "a", "keys"]);
  expect(await after(() => writeFiles(home, { local: "[core]\nexcludesFile = ~/ignored" }))).toEqual(["Notes", "a"]);
  expect(await after(() => writeFiles(home, { ignored: "notes", next: "[core]\nexcludesFile =" }))).toEqual([
    "Notes",
    "a",
    "keys",
  ]);
  expect(await after(() => git(root, "config", "core.ignoreCase", "true"))).toEqual(["a", "keys"]);
  expect(await after(() => git(root, "switch", "-c", "next"))).toEqual(["Notes", "a", "keys"]);
});

test("grep keeps ripgrep's choice with an index that has git's", async () => {
  const root = repository(emptyFiles("dump/tracked"));
  const files = ["keys", "dump/a", "dump/tracked", "x1", "a.c", "b/b.c", "b/keys", "plain"];
  writeFiles(root, Object.fromEntries(files.map((path) => [path, "marker\n"])));
  writeFiles(root, { ".gitignore": pathToBytes("*.{c,h}\nx[[:digit:]]\n# \udcfc\nkeys\ndump\n") });
  const { run } = commandLine();
  expect(
    run(root, "files", "--json")
      .stdout.match(/(?<="path": ?")[^"]+/g)
      .sort(),
  ).toEqual(["a.c", "b/b.c", "dump/tracked", "plain"]);
  for (const cwd of [root, join(root, "b"), join(root, "dump")])
    expect(run(cwd, "grep", "-l", "--sort=path", "marker").stdout.split("\n").slice(0, -1)).toEqual(
      ripgrepFiles({ cwd }),
    );
});

test("a .gitignore counts also where a sparse checkout lacks it", async () => {
  const root = repository({ ".gitignore": "keys\n", "src/.gitignore": "*.pem\n", "src/a/kept": "" });
  git(root, "sparse-checkout", "set", "--no-cone", "/src/a/");
  writeFiles(root, emptyFiles("keys", "src/a/keys", "src/a/id.pem", "src/a/new"));
  const live = new LiveListing(root, undefined, { watch: { barrierDir: join(process.env.HOME, "barriers") } });
  onTestFinished(() => live.close());
  expect((await live.current()).paths).toEqual(["src/a/kept", "src/a/new"]);
  git(root, "rm", "--sparse", "--cached", "src/.gitignore");
  expect((await live.current()).paths).toEqual(["src/a/id.pem", "src/a/kept", "src/a/new"]);
});
