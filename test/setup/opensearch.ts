// One OpenSearch for all of test/cluster. DOWSE_TEST_OPENSEARCH may give the URL of one that is running already.
import type { TestProject } from "vitest/node";
import { installOpenSearch, startOpenSearch } from "../../scripts/opensearch/start.ts";

/** Java's optimising compiler and concurrent collector never pay off in so short a life, and nearly double its CPU time. */
const SHORT_LIVED = ["-XX:TieredStopAtLevel=1", "-XX:-UseG1GC", "-XX:+UseSerialGC", "-XX:-AlwaysPreTouch"];

export default async function setup({ provide }: TestProject) {
  if (process.env.DOWSE_TEST_OPENSEARCH) return provide("opensearch", process.env.DOWSE_TEST_OPENSEARCH);
  try {
    await installOpenSearch();
  } catch (error) {
    if (process.env.CI === "true") throw error;
    // After the summary, where it is seen.
    return () => console.error(`Skipped the cluster's tests: ${error.message}`);
  }
  const { url, kill } = await startOpenSearch({ javaFlags: SHORT_LIVED });
  provide("opensearch", url);
  return kill;
}
