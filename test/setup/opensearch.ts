// One OpenSearch for all of test/cluster. DOWSE_TEST_OPENSEARCH may give the URL of one that is running already.
import type { TestProject } from "vitest/node";
import { installOpenSearch, startOpenSearch } from "../../scripts/opensearch/start.ts";

export default async function setup({ provide }: TestProject) {
  if (process.env.DOWSE_TEST_OPENSEARCH) return provide("opensearch", process.env.DOWSE_TEST_OPENSEARCH);
  try {
    await installOpenSearch();
  } catch (error) {
    if (process.env.CI === "true") throw error;
    // After the summary, where it is seen.
    return () => console.error(`Skipped the cluster's tests: ${error.message}`);
  }
  const { url, kill } = await startOpenSearch();
  provide("opensearch", url);
  return kill;
}
