import { rmSync } from "node:fs";
import { expect } from "vitest";
import { pathsOf } from "../support/product.ts";
import { bareEnv, makeRemote } from "../support/remotes.ts";
import { installationOf } from "./support/installations.ts";
import { freshCluster, test } from "./support/opensearch.ts";
import { clientOf } from "./support/pair.ts";

const options = { env: bareEnv };

test("a repository that cannot be fetched gets an outdated head renewed, by the machine that has its clone", async () => {
  const [env, remote] = [freshCluster(), makeRemote()];
  remote.commit({ "a.py": "def needle(): pass\n" });
  const [dowse, stranger] = [await clientOf(env), await clientOf(env)];
  await dowse.addRepository(`file://${remote.url}`, { ...options, name: "a/b" });
  const { clusterCatalog: catalog } = await installationOf(env);
  const [{ tag, head }] = await catalog.records();
  await catalog.change(tag, () => ({ head: { ...head, recipe: "earlier" } }));
  rmSync(remote.url, { recursive: true });
  for (const [machine, recipe] of [
    [stranger, "earlier"],
    [dowse, head.recipe],
  ]) {
    expect(await machine.syncRepositories(options)).toMatchObject([{ name: "a/b", outcome: "failed" }]);
    expect((await catalog.records())[0].head.recipe).toBe(recipe);
    expect(await machine.listRepositories()).toMatchObject([{ state: "failed" }]);
    expect(pathsOf(await machine.def("needle", { all: true }))).toEqual(["a.py"]);
  }
});
