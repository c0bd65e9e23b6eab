import { linkSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { contentsOf } from "../ops/rewrite/support.ts";
import { tempTree, writeFiles } from "../support/files.ts";
import { grepped, manyLines, pathsOf } from "../support/product.ts";
import { bareEnv, makeRemote } from "../support/remotes.ts";
import { dice, Killer } from "./killer.ts";

const NAMES = ["alpha", "beta", "gamma", "delta"];
const PATTERN = /alpha|beta/;

/** Some of the 60 files that a tree may have, with new text. */
function someFiles({ below, pick }, count) {
  const text = () =>
    `package p\n\nfunc ${pick(NAMES)}() { ${pick(NAMES)}(${below(1e6)}) }\n\n/*\n${manyLines(below(60), `w${below(99)}`)}*/\n`;
  return Object.fromEntries(Array.from({ length: count }, () => [`d${below(6)}/f${below(10)}.go`, text()]));
}

function changeSome(random, dir) {
  writeFiles(dir, someFiles(random, random.pick([1, 5, 40])));
  rmSync(join(dir, Object.keys(someFiles(random, 1))[0]), { force: true });
}

/** The oracle: what `grepped` must give for these files. */
const scan = (files) =>
  Object.entries(files)
    .flatMap(([path, text]) =>
      text.split("\n").flatMap((line, i) => (PATTERN.test(line) ? `${path}:${i + 1}:${line}` : [])),
    )
    .sort();

const definers = (files) =>
  Object.keys(files)
    .filter((path) => files[path].includes("func alpha("))
    .sort();

async function expectAnswers(dowse, dir) {
  const files = contentsOf(dir);
  expect((await grepped(dowse, PATTERN.source, { dir })).sort()).toEqual(scan(files));
  expect(pathsOf(await dowse.def("alpha", { dir, limit: 0 }))).toEqual(definers(files));
}

test("after a killed indexer, every answer is that of a plain scan", async () => {
  const random = dice();
  const [killer, dir] = [new Killer(random), tempTree(someFiles(random, 60))];
  await killer.run("first index", dir, ["index"]);
  await killer.repeat({ quick: 2, long: 330 }, async () => {
    const isFirst = random.below(3) === 0;
    if (isFirst) rmSync(join(killer.home, "indexes"), { recursive: true, force: true });
    // A second run starts on what the first has left.
    for (let runs = 1 + random.below(2); runs > 0; runs--) {
      changeSome(random, dir);
      await killer.run(isFirst ? "first index" : "update", dir, ["index"]);
    }
    await killer.inspect((dowse) => expectAnswers(dowse, dir));
  });
});

test("after a killed sync, each repository answers as of one of its commits, and the next sync completes it", async () => {
  const random = dice();
  const killer = new Killer(random);
  const remotes = ["acme/api", "acme/web"].map((name) => ({ ...makeRemote({ name }), name, states: [] }));
  const push = (remote, ...flags) => {
    changeSome(random, remote.work);
    remote.commit({}, ...flags);
    remote.states.push(scan(contentsOf(remote.work)));
  };
  const answerOf = async (dowse, { name }) => {
    const found = [];
    for await (const { repo, path, lines } of dowse.grep(PATTERN.source, { all: true }))
      if (repo === name) found.push(...lines.map(({ line, text }) => `${path}:${line}:${text}`));
    return found.sort();
  };
  const [kept, passing] = remotes;
  for (const remote of remotes) {
    push(remote);
    await killer.inspect((dowse) => dowse.addRepository(remote.url, { env: bareEnv }));
  }
  let isListed = true;
  await killer.repeat({ quick: 2, long: 340 }, async () => {
    for (const remote of remotes) push(remote, ...(random.below(4) ? [] : ["--amend"]));
    const action = isListed ? random.pick(["sync", "sync", "sync", "remove"]) : "add";
    await killer.run(action, "/", [
      "repo",
      action,
      ...{ sync: [], add: [passing.url], remove: [passing.name] }[action],
    ]);
    await killer.inspect(async (dowse) => {
      for (const remote of action === "sync" ? remotes : [kept])
        expect(remote.states).toContainEqual(await answerOf(dowse, remote));
      const results = await dowse.syncRepositories({ env: bareEnv, prune: true });
      expect(results.filter(({ outcome }) => outcome === "failed")).toEqual([]);
      isListed = (await dowse.listRepositories()).some(({ name }) => name === passing.name);
      expect(isListed || action !== "sync").toBe(true);
      for (const remote of remotes) {
        remote.states = remote.states.slice(-1);
        expect(await answerOf(dowse, remote)).toEqual(remote === kept || isListed ? remote.states[0] : []);
      }
      expect(readdirSync(join(killer.home, "repositories/clones"))).toHaveLength(isListed ? 2 : 1);
    });
  });
});

test("after a killed rewrite or undo, each file is whole, old or new, and an undo restores all", async () => {
  const random = dice();
  const [killer, dir] = [new Killer(random), tempTree({ ...someFiles(random, 150), "one.txt": "alpha\n" })];
  linkSync(join(dir, "one.txt"), join(dir, "link.txt"));
  const before = contentsOf(dir);
  const rewrite = ["rewrite", "--word", "alpha", "omega", "--write"];
  const expectWhole = () => {
    const now = contentsOf(dir);
    for (const [path, text] of Object.entries(before))
      expect([text, text.replaceAll("alpha", "omega")]).toContain(now[path]);
  };
  await killer.repeat({ quick: 2, long: 330 }, async () => {
    await killer.run("rewrite", dir, rewrite);
    expectWhole();
    const isBegun = Object.values(contentsOf(dir)).some((text) => text.includes("omega"));
    if (isBegun && random.below(4)) await killer.run("undo", dir, ["rewrite", "--undo"]);
    expectWhole();
    await killer.inspect(async (dowse) => {
      const undone = await dowse.undoRewrite({ dir }).catch((error) => void expect(error.code).toBe("not-found"));
      expect(undone?.refused ?? []).toEqual([]);
      expect(contentsOf(dir)).toEqual(before);
      expect(statSync(join(dir, "one.txt")).nlink).toBe(2);
      await expectAnswers(dowse, dir);
    });
  });
});
