import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { mayRead } from "../../src/auth/principal.ts";
import { tempTree } from "../support/files.ts";
import { bearer, guarded, makeToken, run, setRepositories, setRules, TOKEN } from "./support.ts";

const giving = (repositories, groups = "dev") =>
  `rules:\n  - groups: [${groups}]\n    repositories: [${repositories}]\n`;

async function serving(repositories, rules) {
  const home = tempTree();
  await setRepositories(home, repositories);
  if (rules) setRules(home, rules);
  const server = await guarded({ home });
  const askAs = async (group) => server.ask("/", bearer(await makeToken(home, "--group", group)));
  const ids = async (group = "dev") => Object.keys((await (await askAs(group)).json()).grant.ids).sort();
  return { ...server, askAs, ids };
}

test("what no rule gives is for administrators, and an edit counts from the next request", async () => {
  const { home, ids, askAs } = await serving({ "acme/api": "1", "acme/web": "2", "acme/api2": "3" });
  expect(await ids()).toEqual([]);
  setRules(home, `${giving("ACME/api")}public: acme/web\nadmins:\n  groups: root\n`);
  expect([await ids(), await ids("Dev"), (await (await askAs("root")).json()).isAdmin]).toEqual([
    ["1", "2"],
    ["2"],
    true,
  ]);
  expect((await run(home, "access", "check")).stdout).toBe(
    "acme/api   group:dev\nacme/api2  administrators only\nacme/web   public\n",
  );
  expect((await run(home, "access", "show", "--group", "dev")).stdout).toBe("acme/api\nacme/web\n");
  rmSync(join(home, "access.yaml"));
  expect(await ids()).toEqual([]);
});

test("a rule follows a rename, and passes to a repository that reuses the name only when told", async () => {
  const { home, ids, log, endpoint } = await serving({ "acme/api": "old" }, giving("acme/api"));
  await setRepositories(home, { "acme/core": "old", "acme/api": "new" });
  expect(await ids()).toEqual(["old"]);
  expect(log).toEqual([
    expect.stringContaining("access.yaml:4: acme/api is now named acme/core"),
    expect.stringContaining("rebind acme/api"),
  ]);
  setRules(home, "");
  expect(await ids()).toEqual([]);
  setRules(home, giving("acme/api", "dev, guests"));
  await guarded({ home, endpoint });
  expect([await ids(), await ids("guests")]).toEqual([["old"], []]);
  await run(home, "access", "rebind", "acme/API");
  expect([await ids(), await ids("guests")]).toEqual([["new"], ["new"]]);
});

test("a name is bound when its repository first appears, though nobody asks", async () => {
  const { home, ids, log } = await serving({ "acme/apx": "0" }, giving("acme/api"));
  expect(log).toEqual([expect.stringContaining("did you mean acme/apx?")]);
  await setRepositories(home, { "acme/api": "first" });
  await vi.waitUntil(() => existsSync(join(home, "access/bindings.json")), { timeout: 60_000 });
  await setRepositories(home, { "acme/api": "second" });
  expect(await ids()).toEqual(["first"]);
});

test("a pattern takes in new names, lets go of what moves away, and skips a reused name", async () => {
  const { home, ids } = await serving(
    { "acme/a": "a", "acme/b": "b", "acme/sub/c": "c", "acme2/d": "d", "x/acme/e": "e" },
    giving("acme/*"),
  );
  expect(await ids()).toEqual(["a", "b", "c"]);
  await setRepositories(home, { "acme/a2": "a", "vault/b": "b", "acme/b": "other", "acme/new": "new", "acme/d": "d" });
  expect(await ids()).toEqual(["a", "d", "new"]);
});

test("a draft that is checked binds nothing", async () => {
  const { home } = await serving({ "acme/api": "1" });
  writeFileSync(join(home, "draft.yaml"), `version: 1\n${giving('"*"')}`);
  expect((await run(home, "access", "check", "draft.yaml")).stdout).toBe("acme/api  group:dev\n");
  expect(existsSync(join(home, "access/bindings.json"))).toBe(false);
});

test("without sign-in only the given directories and what the rules call public are read", async () => {
  const home = tempTree();
  const repositories = {
    "acme/docs": { id: "1" },
    "acme/api": { id: "constructor" },
    "oss/open": { id: "https://github.com#1", isPublic: true },
    "oss/closed": { id: "https://github.com#2", isPublic: false },
    "corp/inner": { id: "https://github.com.corp.test#1", isPublic: true },
  };
  await setRepositories(home, repositories);
  const { ask } = await guarded({ home, flags: { "no-auth": true } });
  async function readable() {
    const principal = await (await ask("/", bearer(TOKEN))).json();
    expect(principal).toMatchObject({ isAdmin: false, masksEmail: true });
    expect(mayRead(principal.grant, { id: "/srv", directory: "/srv" })).toBe(true);
    return Object.keys(repositories).filter((name) => mayRead(principal.grant, repositories[name]));
  }
  expect(await readable()).toEqual([]);
  setRules(home, `public: [acme/docs]\npublic-hosts: [https://github.com/]\n${giving("acme/api")}`);
  expect(await readable()).toEqual(["acme/docs", "oss/open"]);
});

test("after a sign-in the given directories need a rule", async () => {
  const { askAs } = await serving(
    {},
    "rules:\n  - { groups: dev, directories: true }\n  - { groups: ops, directories: no }\n",
  );
  const mayBrowse = async (group) =>
    mayRead((await (await askAs(group)).json()).grant, { id: "/srv", directory: "/srv" });
  expect([await mayBrowse("dev"), await mayBrowse("ops"), await mayBrowse("other")]).toEqual([true, false, false]);
});

test("while the rules have a mistake they give nothing, and the log names it once", async () => {
  const { home, ids, askAs, ask, log } = await serving({ "acme/api": "1" }, giving("acme/api"));
  setRules(home, giving("acme/api").replace("groups", "gruops"));
  for (const response of [await askAs("dev"), await askAs("dev")]) {
    expect([response.status, (await response.text()).includes("gruops")]).toEqual([503, false]);
  }
  expect(log).toEqual([expect.stringContaining('access.yaml:3: unknown key "gruops"; did you mean groups?')]);
  expect((await ask("/", bearer(TOKEN))).status).toBe(200);
  await expect(guarded({ home })).rejects.toThrow("access.yaml:3");
  setRules(home, giving("acme/api"));
  expect(await ids()).toEqual(["1"]);
});

test.each([
  ["rules:\n  - repositories: [acme/api]", "3: the rule has no users or groups"],
  ["rules:\n  - groups: [dev]\n  - repositories: [acme/api]", "3: the rule has no repositories"],
  ["rules:\n  groups: [dev]\n  repositories: [acme/api]", '3: each rule starts with "- "'],
  ["rules:\n  - groups: [a]\n    repositories: [a/b]\n    groups: [b]", "5: Map keys must be unique"],
  ["rules:\n  - users: [ada]\n    repositories: [a/b]", "3: a user is one e-mail address"],
  ["admins:\n  users: a@acme.test, b@acme.test", "3: a user is one e-mail address"],
  ["admins: [a@acme.test]", "2: an entry is keys with values"],
  ["public:\u00a0[a/b]\nrules: []", "2: this line has a no-break space"],
  ["public: [api]", '2: "api" is no valid name'],
  ["public: [api-*]", '2: "api-*" is no valid pattern'],
  ['public:\n  - acme/*\n  - "!acme/secret*"', '4: "!acme/secret*" is no valid pattern'],
  ["public:\n  - acme/*\n  - !acme/secret", "4: "],
  ["public:\n  - *", "3: "],
  ["public-hosts: [github.com]", "2: a code host is named by its URL"],
  ["public: []\n---\npublic: [a/b]", "3: "],
])("the mistake in %j is named by its line", async (text, message) => {
  const home = tempTree();
  setRules(home, text);
  expect(await run(home, "access", "check")).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(`access.yaml:${message}`),
  });
});

test("rules read the same as people save them", async () => {
  const { home, ids } = await serving({ "acme/api": "1" });
  const text = `version: 1\n\npublic:\n  # - acme/api\nadmins:\n${giving("acme/api", "007")}`;
  for (const bytes of [`\ufeff${text.replaceAll("\n", " \r\n")}`, Buffer.from(`\ufeff${text}`, "utf16le")]) {
    writeFileSync(join(home, "access.yaml"), bytes);
    expect([await ids("007"), await ids("7")]).toEqual([["1"], []]);
  }
});
