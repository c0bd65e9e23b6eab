import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { git, tempTree, writeFiles } from "../../support/files.ts";
import { commandLine, manyLines } from "../../support/product.ts";
import { startAgent } from "./agent.ts";

const options = { capabilities: { roots: { listChanged: true } }, versionNegotiation: { mode: "legacy" } };
const rootsAt = (...dirs) => ({ roots: dirs.map((dir) => ({ uri: pathToFileURL(dir).href })) });
const telling = (list) => (client) => client.setRequestHandler("roots/list", list);

test("the first grep of an indexed tree uses the index, and no grep waits for a large change", async () => {
  const dir = tempTree({ ".github/ci.yml": "needle\n", "a.txt": "needle\n" });
  git(dir, "init", "-q");
  git(dir, "add", ".");
  const { home, run } = commandLine({ env: { DOWSE_DAEMON: "0" } });
  run(dir, "index");
  const { askOnce } = await startAgent([dir], { env: { DOWSE_HOME: home } });
  const both = ".github/ci.yml\n1: needle\na.txt\n1: needle\n[2 lines in 2 files]";
  expect(await askOnce("grep", { pattern: "needle" })).toBe(both);
  writeFiles(dir, { "dump.sql": manyLines(60_000) });
  expect(await askOnce("grep", { pattern: "needle" })).toMatch(
    /^.github\/ci.yml\n1: needle\na.txt\n1: needle\n.*read from disk.*being updated/,
  );
  await expect.poll(() => askOnce("grep", { pattern: "needle" }), { timeout: 60_000, interval: 200 }).toBe(both);
});

test.each(["arguments", "roots"])(
  "a directory inside another is searched once, or if that leaves it out: %s",
  async (by) => {
    const app = join(tempTree(), "app");
    writeFiles(app, { ".gitignore": "gen/\n", "src/a.js": "", "gen/b.js": "needle\n", ".tools/c.js": "" });
    git(app, "init", "-q");
    const dirs = ["gen", ".", "src", ".tools"].map((name) => join(app, name));
    const { ask } = await (by === "roots"
      ? startAgent([], { options, prepare: telling(() => rootsAt(...dirs)) })
      : startAgent(dirs));
    expect(await ask("files", {})).toBe(".tools/c.js\napp/src/a.js\ngen/b.js\n[3 files]");
    expect(await ask("read", { path: join(app, "gen/b.js") })).toContain("1: needle");
    expect(await ask("grep", { pattern: "needle" })).toMatch(/^gen\/b.js\n1: needle\n\[1 line/);
    writeFiles(app, { ".gitignore": "src/\n" });
    expect(await ask("files", {})).toBe(".tools/c.js\napp/gen/b.js\nsrc/a.js\n[3 files]");
  },
);

test("roots that come late, or fail to, are not replaced by the current directory", async () => {
  const [cwd, root] = [tempTree({ "private.txt": "" }), tempTree({ "a.txt": "" })];
  let tell = (_roots) => {};
  let list = () => new Promise((resolve) => (tell = resolve));
  const { client, ask } = await startAgent([], { cwd, options, prepare: telling(() => list()) });
  expect(await ask("files", {})).toMatch(/^error: the client has not told its roots yet/);
  tell(rootsAt(root));
  expect(await ask("files", {})).toBe("a.txt\n[1 file]");
  list = () => Promise.reject(new Error("busy"));
  await client.sendRootsListChanged();
  expect(await ask("files", {})).toMatch(/^error: the client failed to tell its roots: .*busy/);
  list = async () => rootsAt(root);
  expect(await ask("files", {})).toBe("a.txt\n[1 file]");
});
