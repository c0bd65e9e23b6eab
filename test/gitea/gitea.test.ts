// The built command and server against a real Gitea.
import { afterAll, test as anyTest, expect } from "vitest";
import { installGitea, startGitea } from "../../scripts/gitea/start.ts";
import { listRepositories, lookUpRepository } from "../../src/sources/hosts/list.ts";
import { as, PATIENTLY, serving } from "../front/http/support.ts";
import { git, tempTree, writeFiles } from "../support/files.ts";
import { commandLine, outcomeOf } from "../support/product.ts";
import { bareEnv } from "../support/remotes.ts";

const PAGE_SIZE = 2;

const isInstalled = await installGitea().catch((error) => {
  if (process.env.CI === "true") throw error;
  console.error(`Skipped Gitea's tests: ${error.message}`);
});
const gitea = isInstalled && (await startGitea({ pageSize: PAGE_SIZE }));
const test = anyTest.skipIf(!gitea);
const withToken = { ...bareEnv, GITEA_INSTANCE_URL: gitea?.url, GITEA_TOKEN: gitea?.token };
afterAll(() => gitea?.kill());

async function api(method, path, body?) {
  const headers = { authorization: `token ${gitea.token}`, "content-type": "application/json" };
  const reply = await fetch(`${gitea.url}/api/v1/${path}`, { method, headers, body: JSON.stringify(body) });
  expect(reply.status, `${path}: ${await reply.text()}`).toBeLessThan(300);
}

/** Each repository has a README.md, whose text has `needle`. Those named `secret` are private. */
async function create(repos, names) {
  for (const name of names)
    await api("POST", repos, { name, private: name === "secret", auto_init: true, description: "needle" });
}

async function organization(name, names, settings = {}) {
  await api("POST", "orgs", { username: name, ...settings });
  await create(`orgs/${name}/repos`, names);
  return `gitea:${gitea.url}/${name}`;
}

function installation(env) {
  const { home, start } = commandLine({ env: { ...env, DOWSE_DAEMON: "0" } });
  const dowse = (...args) => outcomeOf(start(home, ...args));
  const found = async () =>
    (await dowse("grep", "--all", "-l", "needle")).stdout.replaceAll("/README.md", "").split("\n").slice(0, -1).sort();
  return { home, dowse, found };
}

test("every page is listed, and a private repository only with a token", async () => {
  const source = await organization("paged", ["a", "b", "c", "secret"]);
  await api("POST", "repos/paged/a/forks", { name: "fork" });
  await api("PATCH", "repos/paged/c", { archived: true });
  const [member, stranger] = [installation(withToken), installation(bareEnv)];
  expect(await member.dowse("repo", "add", source)).toMatchObject({ status: 0, stderr: "4 added\n" });
  expect(await member.found()).toEqual(["paged/a", "paged/b", "paged/c", "paged/secret"]);
  expect((await stranger.dowse("repo", "add", source, "--no-archived")).stderr).toMatch(
    /only the public .*GITEA_TOKEN/,
  );
  expect(await stranger.found()).toEqual(["paged/a", "paged/b"]);
  const refused = await stranger.dowse("repo", "add", `${gitea.url}/paged/secret.git`);
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining("it asks for credentials") });

  await create("user/repos", ["secret"]);
  await member.dowse("repo", "add", `gitea:${gitea.url}/${gitea.user}`, "--no-forks");
  expect((await member.found()).filter((name) => name.startsWith(gitea.user))).toEqual([`${gitea.user}/secret`]);
  const expired = await installation({ ...withToken, GITEA_TOKEN: "0".repeat(40) }).dowse("repo", "add", source);
  expect(expired).toMatchObject({ status: 2, stderr: expect.stringMatching(/401.*valid token/) });
});

test("a renamed repository is followed, and a deleted repository or organization leaves the answers", async () => {
  const { dowse, found } = installation(withToken);
  await dowse("repo", "add", await organization("moving", ["before", "doomed"]));
  await api("PATCH", "repos/moving/before", { name: "after" });
  await api("DELETE", "repos/moving/doomed");
  const { stdout } = await dowse("repo", "sync", "--json");
  expect(stdout).toMatch(/"name":"moving\/after","outcome":"unchanged","renamedFrom":"moving\/before"/);
  expect(await found()).toEqual(["moving/after"]);

  const [source, options] = [{ kind: "gitea", url: gitea.url, owner: "moving" }, { env: withToken }];
  const [{ id }] = await listRepositories(source, options);
  const lookUp = (name) => lookUpRepository(source, name, options);
  expect([await lookUp("before"), await lookUp("doomed")]).toEqual([{ id, private: false }, undefined]);
  await api("POST", "orgs/moving/repos", { name: "before", private: true });
  expect(await lookUp("before")).toEqual({ id: expect.not.stringMatching(`^${id}$`), private: true });

  await Promise.all(["before", "after"].map((name) => api("DELETE", `repos/moving/${name}`)));
  await api("DELETE", "orgs/moving");
  await dowse("repo", "sync");
  expect(await found()).toEqual([]);
});

test("a repository or organization that is made private is no longer served to everybody", async () => {
  const { home, dowse } = installation(withToken);
  await dowse("repo", "add", await organization("closing", ["a", "b", "secret"]));
  writeFiles(home, { "access.yaml": `version: 1\npublic-hosts: [${gitea.url}]\n` });
  const { get } = await serving(["--no-auth", "--sync-every", "0"], { home, env: { ...withToken, DOWSE_TOKEN: "" } });
  const served = async () => (await get("search", { q: "needle" }, as())).json.hits?.map(({ repo }) => repo).sort();
  expect(await served()).toEqual(["closing/a", "closing/b"]);
  await api("PATCH", "repos/closing/a", { private: true });
  await api("PATCH", "repos/closing/secret", { private: false });
  await dowse("repo", "sync");
  await expect.poll(served, PATIENTLY).toEqual(["closing/b", "closing/secret"]);
  await api("PATCH", "orgs/closing", { visibility: "limited" });
  await dowse("repo", "sync");
  await expect.poll(served, PATIENTLY).toEqual([]);
});

test("a push is found after the webhook that Gitea delivers, and one with another secret is refused", async () => {
  const { home, dowse } = installation(withToken);
  await dowse("repo", "add", await organization("hooked", ["secret"]));
  const env = { ...withToken, DOWSE_WEBHOOK_SECRET: "the-secret-of-this-webhook" };
  const { url, paths, log } = await serving(["--sync-every", "0"], { home, env });
  for (const secret of [env.DOWSE_WEBHOOK_SECRET, "another"]) {
    const config = { url: `${url}/api/v1/webhook`, content_type: "json", secret };
    await api("POST", "orgs/hooked/hooks", { type: "gitea", active: true, events: ["push"], config });
  }
  const work = tempTree();
  git(work, "clone", "-q", `${gitea.url.replace("//", `//${gitea.user}:${gitea.token}@`)}/hooked/secret.git`, ".");
  writeFiles(work, { "pushed.txt": "freshword\n" });
  git(work, "add", "-A");
  git(work, "commit", "-qm", "Add a file");
  git(work, "push", "-q");
  await expect.poll(() => paths("freshword"), PATIENTLY).toEqual(["hooked/secret/pushed.txt"]);
  await expect.poll(log, PATIENTLY).toMatch(/"event":"webhook","outcome":"refused"/);
});
