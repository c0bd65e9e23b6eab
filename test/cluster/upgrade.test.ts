import { readFileSync, rmSync } from "node:fs";
import { expect } from "vitest";
import { PREFIX } from "../../scripts/release-fixture/layout.ts";
import {
  at,
  commandsWith,
  expectAccess,
  expectRepositories,
  expectSync,
  RELEASES,
  unpack,
} from "../releases/support.ts";
import { tempTree } from "../support/files.ts";
import { pathsOf } from "../support/product.ts";
import { bareEnv, makeRemote } from "../support/remotes.ts";
import { installationOf } from "./support/installations.ts";
import { freshCluster, test, url } from "./support/opensearch.ts";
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

/** Repeats the writes of the unpacked release. Only the names of indexes have a hyphen after the prefix. */
async function replayInto({ DOWSE_OPENSEARCH_PREFIX: prefix }) {
  const writes = JSON.parse(readFileSync(at("cluster.json"), "utf8").replaceAll(`${PREFIX}-`, `${prefix}-`));
  for (const { method, path, contentType, body } of writes) {
    const reply = await fetch(url + path, { method, ...(body && { body, headers: { "content-type": contentType } }) });
    expect(reply.ok, `${path}: ${await reply.text()}`).toBe(true);
  }
  await fetch(`${url}/${prefix}-*/_refresh`, { method: "POST" });
}

test.runIf(process.platform === "linux").each(RELEASES)(
  "the cluster of %s opens whole on a new machine",
  async (release) => {
    await unpack(release);
    const [env, home] = [freshCluster(), tempTree()];
    await replayInto(env);
    const dowse = commandsWith(home, env);
    expect(dowse("cluster get rules")).toBe(readFileSync(at("home/access.yaml"), "utf8"));
    expectRepositories(dowse);
    await expectAccess(release, dowse, home, env);
    expectSync(dowse);
  },
);
