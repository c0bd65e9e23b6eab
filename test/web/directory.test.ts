import { expect, onTestFinished } from "vitest";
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
