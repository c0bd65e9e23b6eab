import { expect } from "vitest";
import { repository } from "../sources/support.ts";
import { writeFiles } from "../support/files.ts";
import { pathsOf } from "../support/product.ts";
import { freshCluster, test } from "./support/opensearch.ts";
import { clientOf } from "./support/pair.ts";

test("what git ignores of a directory does not go to the cluster, and text past a NUL does", async () => {
  const dir = repository({ ".gitignore": ".env", ".ignore": "!.env", ".hg/hgrc": "marker", "a.log": "\0marker" });
  writeFiles(dir, { ".env": "marker" });
  const dowse = await clientOf(freshCluster());
  await dowse.addRepository(dir, { name: "a/disk" });
  await dowse.addRepository(`file://${dir}`, { name: "a/commits" });
  expect(pathsOf(await dowse.search("marker", { all: true }))).toEqual(["a.log", "a.log"]);
  expect(await dowse.syncRepositories()).toMatchObject([{ outcome: "unchanged" }, { outcome: "unchanged" }]);
});
