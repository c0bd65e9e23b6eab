import { randomBytes } from "node:crypto";
import { afterAll, describe as anyDescribe, test as anyTest, inject } from "vitest";

/** Undefined where OpenSearch cannot be installed. */
export const url: string = inject("opensearch");
export const test = anyTest.skipIf(!url);
export const describe = anyDescribe.skipIf(!url);

const filePrefix = `test-${randomBytes(4).toString("hex")}`;
let prefixes = 0;

afterAll(async () => {
  if (prefixes > 0) await fetch(`${url}/${filePrefix}-*`, { method: "DELETE" });
});

/** The environment of an installation that has nothing yet. Its indexes are deleted after the file's last test. */
export function freshCluster() {
  return { DOWSE_OPENSEARCH_URL: url, DOWSE_OPENSEARCH_PREFIX: `${filePrefix}-${prefixes++}x` };
}
