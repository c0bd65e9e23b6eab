// `dowse cluster`: moving an embedded installation, and editing what people write.
import { readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect } from "vitest";
import { Credentials } from "../../src/auth/credentials/credentials.ts";
import { readList } from "../../src/corpus/repositories/list.ts";
import { Browser, bearer, guarded, setRepositories, setRules, TOKEN } from "../auth/support.ts";
import { tempTree } from "../support/files.ts";
import { administrator, installationOf } from "./support/installations.ts";
import { freshCluster, test } from "./support/opensearch.ts";
import { startProxy } from "./support/proxy.ts";

const LIST = "# Ours\nversion: 1\nrepositories:\n  - gitea: acme\n    url: https://git.example\n";
const giving = (name) => `rules:\n  - { groups: [backend], repositories: [${name}] }\n`;
const flags = { "public-url": "https://code.test" };
const MOVE = ["cluster", "move", "--no-sync"];

function contentsOf(home) {
  const paths = readdirSync(home, { recursive: true }).map((path) => join(home, path));
  return paths.map((path) => [path, statSync(path).isFile() && readFileSync(path, "utf8")]);
}

/** Its rule gave `acme/api` before that was renamed, and another repository took the name. */
async function embedded(list = LIST) {
  const [home, env] = [tempTree({ "repositories.yaml": list }), freshCluster()];
  const [old, moved] = [administrator({}, home), administrator(env, home)];
  setRules(home, giving("acme/api"));
  await setRepositories(home, { "acme/api": "first" });
  await old.dowse("access", "show");
  await setRepositories(home, { "acme/core": { id: "first", isUnreachable: true }, "acme/api": "second" });
  const token = await old.makeToken("--group", "backend");
  const serve = () => guarded({ env: { ...env, DOWSE_TOKEN: TOKEN }, flags });
  return { home, env, old, moved, token, serve };
}

test("everything arrives, everybody stays signed in, and the embedded installation is as it was", async () => {
  const { home, env, moved, token, serve } = await embedded();
  const [browser, source] = [new Browser(), await installationOf({}, home)];
  await browser.open(`${(await guarded({ home, flags })).url}/?token=${token}`);
  const credentials = new Credentials(source);
  const ada = { issuer: "id", subject: "ada", name: "Ada", groups: ["backend"], signedInAt: Date.now() };
  await credentials.startSession(ada, "realm", 600);
  const personal = await credentials.createToken({ name: "laptop" }, { person: "id#ada" });
  const session = await credentials.startSession((await credentials.findToken(personal.token)).token, "realm", 600);
  const before = contentsOf(home);

  expect(await moved.dowse(...MOVE)).toMatchObject({
    status: 0,
    stderr: expect.stringContaining("2 tokens, 3 sessions"),
  });
  expect(contentsOf(home)).toEqual(before);
  expect([await moved.get("repositories"), await moved.get("rules")]).toEqual([
    LIST,
    `version: 1\n${giving("acme/api")}`,
  ]);
  const target = await installationOf(env);
  expect(new Set(await target.catalog())).toEqual(new Set(await source.catalog()));
  expect((await new Credentials(target).findSession(session, "realm")).identity.person).toEqual(ada);
  const { ask } = await serve();
  for (const headers of [bearer(token), { cookie: browser.cookie }])
    expect((await (await ask("/", headers)).json()).grant.ids).toEqual({ first: true });
});

test("paths are written in full, and mean what they meant", async () => {
  const entries = ["directory: notes # mine", "{ folder: ~/src }", "git: '../bare.git'", "directory: /srv/a"];
  const { home, env, moved } = await embedded(`${LIST}${entries.map((entry) => `  - ${entry}\n`).join("")}`);
  await moved.dowse(...MOVE);
  const [source, target] = [await installationOf({}, home), await installationOf(env)];
  expect(await readList(target.documents)).toEqual(await readList(source.documents));
  expect(await moved.get("repositories")).toContain(`notes" # mine\n  - { folder: "${homedir()}/src" }\n`);
});

test("a move that fails at any write is finished by the next", async () => {
  const { home, env, moved, token, serve } = await embedded();
  const proxy = await startProxy();
  const hindered = administrator({ ...env, DOWSE_OPENSEARCH_URL: proxy.url }, home);
  let failures = 0;
  for (; ; failures++) {
    let writes = 0;
    proxy.meddle = ({ path, method }) =>
      method === "PUT" && path.includes("_doc") && writes++ > 0 && { status: 403, body: { error: "no" } };
    if ((await hindered.dowse(...MOVE)).status === 0) break;
  }
  expect(failures).toBeGreaterThanOrEqual(5);
  expect((await (await (await serve()).ask("/", bearer(token))).json()).grant.ids).toEqual({ first: true });
  expect((await moved.dowse("access", "check")).stdout.trim().split("\n")).toHaveLength(2);
});

test("a second move passes on what changed here, and undoes nothing that was done there", async () => {
  const { home, old, moved, token, serve } = await embedded();
  const dropped = await old.makeToken("--admin");
  await moved.dowse(...MOVE);
  const [addedHere, addedThere] = [await old.makeToken("--admin"), await moved.makeToken("--admin")];
  await old.dowse("token", "revoke", dropped);
  await moved.dowse("token", "revoke", token);
  setRules(home, giving("acme/core"));
  await moved.put("repositories", `${LIST}  - github: acme\n`);

  expect((await moved.dowse(...MOVE)).stderr).toMatch(/list +left as the cluster has it\nrules +copied/);
  expect(await moved.get("repositories")).toContain("github");
  expect(await moved.get("rules")).toContain("acme/core");
  const { ask } = await serve();
  const answers = await Promise.all([addedHere, addedThere, dropped, token].map((one) => ask("/", bearer(one))));
  expect(answers.map(({ status }) => status)).toEqual([200, 200, 401, 401]);

  writeFileSync(join(home, "repositories.yaml"), `${LIST}  - gitlab: acme\n`);
  expect(await moved.dowse(...MOVE)).toMatchObject({ status: 2, stderr: expect.stringContaining("differs") });
});

test("a second move removes the repositories and the rules that were removed here", async () => {
  const { home, env, moved } = await embedded();
  await moved.dowse(...MOVE);
  await setRepositories(home, { "acme/api": "second" });
  rmSync(join(home, "access.yaml"));
  expect((await moved.dowse(...MOVE)).status).toBe(0);
  expect((await (await installationOf(env)).catalog()).map(({ id }) => id)).toEqual(["second"]);
  expect(await moved.dowse("access", "show", "--group", "backend")).toMatchObject({ status: 1, stdout: "" });
});

test("another installation's rules are not overwritten, and then nothing is copied", async () => {
  const { env, moved } = await embedded();
  const home = tempTree({ "repositories.yaml": LIST, "access.yaml": "version: 1\n" });
  await administrator(env, home).dowse(...MOVE);
  expect(await moved.dowse(...MOVE)).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/access\.yaml in the cluster differs from .*access\.yaml; .* --keep/),
  });
  expect([(await moved.dowse("token", "list")).stdout, await (await installationOf(env)).catalog()]).toEqual(["", []]);
  expect((await moved.dowse(...MOVE, "--keep")).status).toBe(0);
  expect(await moved.get("rules")).toBe("version: 1\n");
  expect((await moved.dowse("token", "list")).stdout).toContain("backend");
});

test("rules with a mistake are not moved", async () => {
  const { home, moved } = await embedded();
  setRules(home, "rulez: []\n");
  expect((await moved.dowse(...MOVE)).stderr).toContain(`${join(home, "access.yaml")}:2: unknown key`);
  expect(await moved.get("repositories")).toBe("");
});

test("a file is read as people save it, and checked before it is stored", async () => {
  const { home, put, get } = administrator(freshCluster());
  const crlf = LIST.replaceAll("\n", "\r\n");
  for (const bytes of [`\ufeff${crlf}`, Buffer.from(`\ufeff${crlf}`, "utf16le")]) {
    expect((await put("repositories", bytes)).status).toBe(0);
    expect(await get("repositories")).toBe(crlf);
  }
  for (const [what, text, why] of [
    ["repositories", "", ":1: there is no list"],
    ["repositories", `${LIST}  - directory: notes\n`, ":6: each machine of a cluster"],
    ["repositories", `${LIST}  - git: https://me:dummy@git.example/a\n`, ":6: the URL holds a password"],
    ["rules", "version: 2\n", ":1: version 2"],
  ]) {
    expect(await put(what, text)).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(`${home}/draft.yaml${why}`),
    });
  }
  expect([await get("repositories"), await get("rules")]).toEqual([crlf, ""]);
  const emptied = await put("repositories", "version: 1\nrepositories: []\n");
  expect(emptied.stderr).toContain("no longer listed: https://git.example/acme\n");
  const early = await put("rules", `version: 1\n${giving("acme/api")}`);
  expect(early).toMatchObject({ status: 0, stderr: expect.stringContaining(":3: no repository is named acme/api") });
});

test("what cannot be done is explained", async () => {
  const { dowse } = administrator(freshCluster());
  for (const [args, why] of [
    ["cluster move", "repositories.yaml to move"],
    ["cluster get rules", "the cluster has no"],
    ["cluster get tokens", "one of move, get repositories, get rules, put repositories FILE"],
    ["cluster put rules", "dowse cluster put rules FILE"],
    ["cluster put rules none.yaml", "there is no"],
    ["cluster get rules --keep", "a flag of cluster move"],
    ["access check", "-state/access.yaml; without rules"],
  ]) {
    expect(await dowse(...args.split(" ")), args).toMatchObject({ status: 2, stderr: expect.stringContaining(why) });
  }
  expect((await administrator({}).dowse("cluster", "move")).stderr).toContain("set DOWSE_OPENSEARCH_URL");
});
