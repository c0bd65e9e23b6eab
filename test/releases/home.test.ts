// A home that a release wrote opens whole. test/cluster/upgrade.test.ts does the same for its cluster.
import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { at, commandsWith, expectAccess, expectRepositories, expectSync, RELEASES, unpack } from "./support.ts";

const home = at("home");
const segments = () =>
  readdirSync(home, { recursive: true })
    .filter((path) => path.endsWith(".segment"))
    .sort();

describe.runIf(process.platform === "linux").each(RELEASES)("the home of %s", (release) => {
  test("answers from its indexes and outlines without a rebuild, and syncs on from them", async () => {
    await unpack(release);
    const [dowse, before] = [commandsWith(home), segments()];
    dowse("check");
    expect(dowse("def parse_config --dir app")).toBe("app/config.py:1:5:def parse_config(path):\n");
    expect(dowse("search --exact new_name --dir app")).toBe("app/main.py:4:18:    parse_config(new_name)\n");
    expectRepositories(dowse);
    dowse("index app");
    expect([segments(), before.length]).toEqual([before, 4]);
    expectSync(dowse);
  });

  test("keeps its rules, their bindings and its tokens", async () => {
    await unpack(release);
    const bindings = () => readFileSync(at("home/access/bindings.json"), "utf8");
    const before = bindings();
    await expectAccess(release, commandsWith(home), home);
    expect(bindings()).toBe(before);
  });

  test("undoes its last rewrite", async () => {
    await unpack(release);
    commandsWith(home)("rewrite --undo --dir app");
    expect(readFileSync(at("app/main.py"), "utf8")).toContain("parse_config(old_name)");
  });
});
