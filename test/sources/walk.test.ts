import { execFileSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { rgPath } from "@vscode/ripgrep";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { compileGlob } from "../../src/sources/glob.ts";
import { LiveListing } from "../../src/sources/live-listing.ts";
import { listTypes } from "../../src/sources/rules/file-types.ts";
import { FileSelector, holdsMoreThan } from "../../src/sources/walk.ts";
import { findWorkTree } from "../../src/sources/work-tree.ts";
import { comparePaths, pathToBytes, rangeOfPath } from "../../src/text/paths.ts";
import { git, tempTree, writeFiles } from "../support/files.ts";
import {
  emptyFiles,
  isolateHome,
  optionsIn,
  plant,
  repository,
  ripgrepFiles,
  switches,
  tree,
  walked,
} from "./support.ts";

isolateHome();
const runs = { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 150) };

function expectFiles(options, expected, path = "") {
  expect(walked(options, path)).toEqual(expected);
  expect(ripgrepFiles(options, path)).toEqual(expected);
}

describe("a walk", () => {
  test("lists what ripgrep lists, whatever the tree and the flags", () => {
    const start = fc.constantFrom(["", ""], ["", "."], ["", "./"], ["a", ""], ["a/b", "."]);
    fc.assert(
      fc.property(tree, switches, start, (generated, chosen, [cwd, path]) => {
        const options = optionsIn(plant(generated), cwd, chosen);
        expect(walked(options, path)).toEqual(ripgrepFiles(options, path));
      }),
      runs,
    );
  });

  test("applies a parent's anchored rules below a named directory", () => {
    const cwd = tempTree({ ".ignore": "/src/gen/*.c\n", ...emptyFiles("src/gen/a.c", "src/gen/b.h", "src/a.c") });
    for (const path of ["src", "./src/", join(cwd, "src"), "src/gen/.."]) {
      expect(walked({ cwd }, path)).toEqual(["a.c", "gen/b.h"]);
    }
  });

  test("anchors globs at the working directory", () => {
    const cwd = tempTree(emptyFiles("src/a.c", "src/lib/b.c"));
    for (const path of ["src", "./src", join(cwd, "src")])
      expectFiles({ cwd, globs: [{ glob: "src/*.c" }] }, ["a.c"], path);
  });

  test("reads ignore files as people save them", () => {
    const rules = "\ufefffirst\r\n\r\npadded  \r\nspace\\ \r\n\\#hash\r\n#comment\r\n[open\r\nlast";
    const cwd = tempTree({
      ".ignore": rules,
      ...emptyFiles("first", "padded", "space ", "space", "#hash", "#comment", "[open", "last"),
    });
    expectFiles({ cwd }, ["#comment", "space"]);
  });

  test("reports a bad rule by its line, and keeps the others", () => {
    const cwd = tempTree({ ".ignore": Buffer.from("a\n{b\nc\n\xff\nd", "latin1"), ...emptyFiles("a", "b", "c", "d") });
    const problems = [];
    walked({ cwd }, "", (problem) => problems.push(problem));
    expect(problems.map(({ kind, reason }) => `${kind} ${reason.slice(0, 6)}`)).toEqual([
      "ignore-file line 2",
      "ignore-file line 4",
    ]);
    expectFiles({ cwd }, ["b", "d"]);
  });

  test("is not held up by globs that make a backtracking matcher explode, nor by a pipe", () => {
    const rules = [`${"*a".repeat(40)}*b`, `${"{a,aa}".repeat(40)}b`, `*a${"?".repeat(30)}c`, "{".repeat(100_000)];
    const names = fc.sample(fc.stringMatching(/^[ax]{200}$/), { seed: 1, numRuns: 50 });
    const cwd = tempTree({ ".ignore": rules.join("\n"), ...emptyFiles(...names, ...names.map((name) => `${name}b`)) });
    execFileSync("mkfifo", [join(cwd, ".rgignore")]);
    const kept = names.flatMap((name) => (name.split("a").length > 40 ? [name] : [name, `${name}b`]));
    expect(walked({ cwd })).toEqual([...new Set(kept)].sort());
  });

  test("applies an ignore file of 50,000 lines", () => {
    const names = Array.from({ length: 50_000 }, (_, i) => `${i}-generated-by-a-tool.out`);
    const cwd = tempTree({
      ".ignore": names.join("\n"),
      ...emptyFiles(...names.slice(0, 300), "50000-generated-by-a-tool.out"),
    });
    expect(walked({ cwd })).toEqual(["50000-generated-by-a-tool.out"]);
  });

  test("finds the global excludes through git's configuration", () => {
    const cwd = tempTree(emptyFiles(".git/HEAD", "a", "b"));
    writeFiles(process.env.HOME, { ".gitconfig": '[core]\n\texcludesFile = "~/mine"\n', mine: "a\n" });
    expectFiles({ cwd }, ["b"]);
  });

  test("applies a repository's excludes in its linked work trees", () => {
    const main = repository(emptyFiles("a", "b"));
    const cwd = join(tempTree(), "linked");
    git(main, "worktree", "add", cwd);
    writeFiles(main, { ".git/info/exclude": "a\n" });
    expectFiles({ cwd }, ["b"]);
  });

  test("keeps odd names, in the order of their bytes", () => {
    const cwd = tempTree({ ".ignore": "??.tmp\n", ...emptyFiles("\ufffd", "😀", "a\nb", ".odd.", "é.tmp", "e.tmp") });
    mkdirSync(pathToBytes(`${cwd}/\udcff`));
    writeFileSync(pathToBytes(`${cwd}/\udcff/\udce9`), "");
    expectFiles({ cwd }, [".odd.", "a\nb", "e.tmp", "\ufffd", "😀", "\udcff/\udce9"]);
  });

  test("reports loops and broken links only when it follows links", () => {
    const cwd = tempTree(emptyFiles("real/a"));
    for (const [link, target] of Object.entries({ "real/up": "..", broken: "missing", other: "real/a" })) {
      symlinkSync(target, join(cwd, link));
    }
    const problems = [];
    expect(walked({ cwd }, ".", (problem) => problems.push(problem.path))).toEqual(["real/a"]);
    expect(walked({ cwd, follow: true }, ".", (problem) => problems.push(problem.path))).toEqual(["other", "real/a"]);
    expect(problems).toEqual(["./broken", "./real/up"]);
  });
});

test("a selection from a listing equals the walk", async () => {
  const start = fc.constantFrom(["", "", ""], ["", "a", "a"], ["a", "", "a"], ["a", "../b/", "b"], ["b", "..", ""]);
  await fc.assert(
    fc.asyncProperty(tree, switches, start, async (generated, chosen, [cwd, path, prefix]) => {
      const root = plant(generated);
      const listing = await new LiveListing(root, undefined).current();
      fc.pre(listing.directories.includes(prefix));
      const options = optionsIn(root, cwd, chosen);
      const selection = new FileSelector(options).select(path, listing, prefix, () => {});
      const { start, end } = rangeOfPath(listing.paths, prefix);
      const admits = selection.admits ?? ((row) => !listing.skippedByWalk[row]);
      const rows = listing.paths.filter((_, row) => row >= start && row < end && admits(row));
      const files = [...rows.map((row) => row.slice(prefix && prefix.length + 1)), ...selection.remainder];
      expect(files.sort(comparePaths)).toEqual(walked(options, path));
    }),
    runs,
  );
});

describe("file types", () => {
  test("include all that ripgrep has", () => {
    const ours = new Map(listTypes().map(({ name, globs }) => [name, globs]));
    for (const line of execFileSync(rgPath, ["--type-list"], { encoding: "utf8" }).trim().split("\n")) {
      const [name, globs] = line.split(": ");
      expect(ours.get(name), name).toEqual(expect.arrayContaining(globs.split(", ")));
    }
  });

  test("can be added, joined and cleared", () => {
    const cwd = tempTree(emptyFiles("a.c", "a.py", "a.zzz", "unknown"));
    const types = (...changes) =>
      changes.map((change) => ({ kind: change.split(" ")[0], value: change.split(" ")[1] }));
    expectFiles({ cwd, types: types("add z:*.zzz", "add both:include:z,py", "select both") }, ["a.py", "a.zzz"]);
    expectFiles({ cwd, types: types("select c", "clear c", "add c:*.zzz") }, ["a.zzz"]);
    expectFiles({ cwd, types: types("negate all") }, ["a.zzz", "unknown"]);
  });
});

test.each([
  [{ globs: [{ glob: "a[" }] }, /'a\['.*never closed/],
  [{ globs: [{ glob: "[z-a]" }] }, /backwards/],
  [{ types: [{ kind: "select", value: "constructor" }] }, /unrecognized file type: constructor/],
  [{ types: [{ kind: "add", value: "web" }] }, /NAME:GLOB/],
  [{ types: [{ kind: "add", value: "web:include:nope" }] }, /known types/],
])("%j is refused", (options, message) => {
  expect(() => new FileSelector({ cwd: "/", ...options })).toThrow(message);
});

test.each([
  ["*.go", ["a.go", "x/y/a.go", "a.go/b"], ["a.got", "A.GO"]],
  ["src/*.c", ["src/a.c"], ["x/src/a.c", "src/x/a.c"]],
  ["te?t/", ["test/a", "x/text/y/a"], ["test"]],
  ["a/**/b", ["a/b", "a/x/y/b", "a/b/c"], ["a/xb"]],
  ["!*", ["!a"], ["a"]],
  ["a{,b}", ["ab"], ["a"]],
  ["{}", [], ["a"]],
])("the glob %s", (glob, matching, others) => {
  expect([...matching, ...others].filter(compileGlob(glob))).toEqual(matching);
});

test("a work tree is found from inside it, through links, and apart from those around it", () => {
  const main = repository(emptyFiles("src/a"));
  const outside = tempTree(emptyFiles("fake/.git/description"));
  git(main, "worktree", "add", join(outside, "linked"));
  git(main, "-c", "protocol.file.allow=always", "submodule", "add", repository(emptyFiles("b")), "sub");
  symlinkSync(join(main, "src"), join(outside, "link"));
  const commonDir = join(main, ".git");
  expect(findWorkTree(join(outside, "link"))).toMatchObject({ root: main, commonDir });
  expect(findWorkTree(join(outside, "linked/src"))).toMatchObject({ root: join(outside, "linked"), commonDir });
  expect(findWorkTree(join(main, "sub"))).toMatchObject({
    root: join(main, "sub"),
    commonDir: join(commonDir, "modules/sub"),
  });
  expect(findWorkTree(join(outside, "fake"))).toBeUndefined();
  expect(() => findWorkTree(join(main, "src/a"))).toThrow(/not a directory/);
});

test("the size of a directory counts only searched files", () => {
  const dir = tempTree({ a: "123", "b/c": "45", ".hidden": "6789" });
  expect([holdsMoreThan(dir, 4), holdsMoreThan(dir, 5)]).toEqual([true, false]);
});
