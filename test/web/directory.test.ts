import { basename } from "node:path";
import { expect, onTestFinished } from "vitest";
import { startEditor } from "../front/lsp/editor.ts";
import { git, tempTree } from "../support/files.ts";
import { startServer } from "../support/server.ts";
import { link, test, textsOf, visit } from "./browser.ts";
import { PARSER } from "./site.ts";

test("a served checkout's cards have its branch and last commit, and its files have blame", async () => {
  const dir = tempTree({ "parse.go": PARSER });
  git(dir, "init", "-q", "--initial-branch=trunk");
  git(dir, "remote", "add", "origin", "git@github.com:acme/api.git");
  git(dir, "add", "-A");
  git(dir, "commit", "-qm", "Parse");
  const server = await startServer(tempTree(), [dir]);
  onTestFinished(server.stop);
  const page = await visit(server, "search?q=parseConfig");
  await textsOf(page, ".hit .branches").toEqual(["trunk"]);
  await textsOf(page, ".hit .commit .clipped").toEqual(["test"]);
  expect(await page.locator('.hit a[href^="https://github.com/acme/api/blob/"]').count()).toBe(1);
  await link(page, "parse.go").click();
  await link(page, "Blame").click();
  await textsOf(page, ".blame b").toEqual(["test"]);
});

test("the page, the API and an editor put definitions in one order", async () => {
  const definition = "package p\nfunc Load() {}\n";
  const dir = tempTree({
    "a/load.py": "class Load: pass\n",
    "b/load_test.go": definition,
    "c/load.go": definition,
    "d/load.go": definition,
    "d/main.go": "package p\nvar x = Load\nvar Load = 1\n",
  });
  const nearestFirst = ["d/main.go", "d/load.go", "c/load.go", "b/load_test.go", "a/load.py"];
  const [server, editor] = await Promise.all([startServer(tempTree(), [dir]), startEditor(dir)]);
  onTestFinished(server.stop);
  expect((await editor.definition("d/main.go", 1, 8)).map((place) => place.split(":")[0])).toEqual(nearestFirst);
  const page = await visit(server, `file?repo=${basename(dir)}&path=d/main.go`);
  await page.locator(".name", { hasText: "Load" }).first().click();
  await textsOf(page.getByRole("region", { name: "Definitions" }), ".place").toEqual(nearestFirst);
  const pathsOf = async (query) => (await server.get("def", query)).json.hits.map(({ path }) => path);
  expect(await pathsOf({ q: "Load", from: "d/main.go" })).toEqual(nearestFirst);
  expect(await pathsOf({ q: "Load" })).toEqual(["a/load.py", "c/load.go", "d/load.go", "d/main.go", "b/load_test.go"]);
});
