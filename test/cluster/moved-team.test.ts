// The built command, from an embedded installation to a server on another machine.
import { expect, onTestFinished } from "vitest";
import { bearer, setRules } from "../auth/support.ts";
import { tempTree } from "../support/files.ts";
import { mockHost } from "../support/hosts.ts";
import { commandLine, outcomeOf } from "../support/product.ts";
import { bareEnv, makeRemote } from "../support/remotes.ts";
import { startServer } from "../support/server.ts";
import { freshCluster, test } from "./support/opensearch.ts";

test("after a move another machine gives the same answers, and none from a repository that its host has lost", async () => {
  const [root, home, cluster] = [tempTree(), tempTree(), freshCluster()];
  const repositories = ["acme/api", "acme/lost", "acme/vault"].map((name, id) => ({ id: id + 1, name }));
  for (const { name } of repositories)
    makeRemote({ root, name }).commit({ "a.go": `// ${name}\nfunc sharedName() {}\n` });
  const host = await mockHost("gitea", { root, repositories });
  const dowse = (env, ...args) =>
    outcomeOf(commandLine({ home, env: { ...bareEnv, DOWSE_DAEMON: "0", ...env } }).start(root, ...args));
  await dowse({}, "repo", "add", `gitea:${host.url}/acme`);
  host.repositories = repositories.filter(({ name }) => name !== "acme/lost");
  await dowse({}, "repo", "sync");
  setRules(home, "rules:\n  - { groups: [backend], repositories: [acme/api, acme/lost] }\n");
  const token = (await dowse({}, "token", "create", "ci", "--group", "backend")).stdout.trim();
  const search = async (env) => (await dowse(env, "search", "--all", "sharedName")).stdout;
  const before = await search({});
  expect(before).toMatch(/^(?!.*acme\/lost).*acme\/api/s);

  for (let round = 0; round < 2; round++) {
    const { status, stderr } = await dowse(cluster, "cluster", "move");
    expect(status, stderr).toBe(0);
  }
  expect([await search(cluster), await search({})]).toEqual([before, before]);
  expect((await dowse(cluster, "repo", "list")).stdout).toMatch(/acme\/lost .*unreachable: /);
  const server = await startServer(tempTree(), ["--sync-every", "0"], cluster);
  onTestFinished(server.stop);
  const { json } = await server.get("search", { q: "sharedName" }, { headers: bearer(token) });
  expect(json.hits.map(({ repo }) => repo).sort()).toEqual(["acme/api"]);
});
