import { expect } from "vitest";
import { freshCluster, test, url } from "./support/opensearch.ts";

test("the tests' server is OpenSearch 3, and takes writes", async () => {
  const { version } = await (await fetch(url)).json();
  expect(version).toMatchObject({ distribution: "opensearch", number: expect.stringMatching(/^3\./) });
  const written = await fetch(`${url}/${freshCluster().DOWSE_OPENSEARCH_PREFIX}/_doc/1`, {
    method: "PUT",
    headers: { "content-type": "application/json" },
    body: "{}",
  });
  expect(written.status).toBe(201);
});
