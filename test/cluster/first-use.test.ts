import { expect } from "vitest";
import { tempTree } from "../support/files.ts";
import { commandLine, grepped } from "../support/product.ts";
import { freshCluster, test, url } from "./support/opensearch.ts";
import { clientOf } from "./support/pair.ts";

const indexesOf = async (env) =>
  Object.keys(await (await fetch(`${url}/${env.DOWSE_OPENSEARCH_PREFIX}-*?expand_wildcards=all`)).json());

test("commands that only read create no index, and find no repositories", async () => {
  const env = freshCluster();
  const { run } = commandLine({ env });
  const none = `there are no named repositories in ${env.DOWSE_OPENSEARCH_PREFIX}-* at ${url}`;
  for (const [line, status, said] of [
    ["search --all needle", 2, none],
    ["grep --all needle", 2, none],
    ["status", 0, "Named repositories: 0"],
    ["repo list", 0, "There are no named repositories"],
    ["token list", 0, ""],
    ["access check", 2, "there is no"],
    ["cluster get repositories", 2, "the cluster has no"],
  ]) {
    const outcome = run("/", ...line.split(" "));
    expect([outcome.status, outcome.stdout + outcome.stderr], line).toEqual([status, expect.stringContaining(said)]);
    expect(await indexesOf(env), line).toEqual([]);
  }
});

test("a reader that came before the first write sees it", async () => {
  const env = freshCluster();
  const reader = await clientOf(env);
  expect(await reader.listRepositories()).toEqual([]);
  await (await clientOf(env)).addRepository(tempTree({ a: "needle\n" }), { name: "a/b" });
  expect(await indexesOf(env)).toHaveLength(4);
  expect(await grepped(reader, "needle", { all: true })).toEqual(["a:1:needle"]);
});
