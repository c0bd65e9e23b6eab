// scripts/release-fixture/layout.ts describes the fixtures.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { claimRoot, ROOT } from "../../scripts/release-fixture/layout.ts";
import { as, serving } from "../front/http/support.ts";
import { git, writeFiles } from "../support/files.ts";
import { commandLine } from "../support/product.ts";

export const RELEASES = readdirSync(import.meta.dirname).flatMap((name) => /^(.+)\.tar\.gz$/.exec(name)?.[1] ?? []);

export const at = (path) => join(ROOT, path);

/** Unpacks a release's fixture for one test. */
export async function unpack(release) {
  onTestFinished(await claimRoot());
  execFileSync("tar", ["--no-same-owner", "-xzf", join(import.meta.dirname, `${release}.tar.gz`), "-C", ROOT]);
}

/** Runs a command, which must succeed, and gives all that it prints. */
export function commandsWith(home, env = {}) {
  const { run } = commandLine({ home, env: { DOWSE_DAEMON: "0", ...env } });
  return (command) => {
    const { status, stdout, stderr } = run(ROOT, ...command.split(" "));
    expect(status, stderr).toBe(0);
    return stdout + stderr;
  };
}

/** The list, the catalog, the text and the definitions of the named repositories, all before any sync. */
export function expectRepositories(dowse) {
  expect(JSON.parse(dowse("repo list --json")).repositories).toMatchObject([
    { name: "acme/api", state: "ok", refs: [{ name: "main" }, { name: "dev" }] },
    { name: "acme/notes", state: "ok" },
  ]);
  expect(dowse("grep --all -l needle")).toBe("acme/api/server.go\nacme/notes/todo.md\n");
  expect(dowse("def --all ServeRequest")).toBe("acme/api/server.go:3:6:func ServeRequest() {} // needle\n");
  expect(JSON.parse(dowse("search --all --json OnlyOnDev branch:dev")).hits).toMatchObject([{ path: "draft.go" }]);
}

/** A sync takes up from the stored commit. */
export function expectSync(dowse) {
  git(ROOT, "clone", "-q", "api.git", "api");
  writeFiles(at("api"), { "later.txt": "needle\n" });
  git(at("api"), "add", "-A");
  git(at("api"), "commit", "-qm", "later");
  git(at("api"), "push", "-q");
  expect(dowse("repo sync acme/api --json")).toContain('"outcome":"updated"');
  expect(dowse("grep --all -l needle")).toBe("acme/api/later.txt\nacme/api/server.go\nacme/notes/todo.md\n");
}

/** The release's token reads what its rules give, and a new one without a group only what is public. */
export async function expectAccess(release, dowse, home, env = {}) {
  // Later releases record where they stored their credentials, and so take these for a restored backup.
  if (release !== "0.2.0") dowse("token release --all");
  const { json, stop } = await serving(["--sync-every", "0"], { home, env });
  const readBy = async (token) =>
    (await json("search", { q: "needle" }, as(token))).hits.map(({ repo }) => repo).sort();
  expect(await readBy(readFileSync(at("token"), "utf8"))).toEqual(["acme/api", "acme/notes"]);
  expect(await readBy(dowse("token create guest --group guests").split("\n")[0])).toEqual(["acme/notes"]);
  await stop();
}
