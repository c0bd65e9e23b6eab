import { defineConfig } from "vitest/config";

// The limits only end a test that hangs. Speed is the benchmark's business.
const limits = { testTimeout: 120_000, hookTimeout: 120_000 };
// A cluster that the developer's shell names is not the tests' to write to.
const shared = { ...limits, env: { DOWSE_OPENSEARCH_URL: "" } };
const cluster = "test/cluster/**/*.test.ts";

// OpenSearch starts only for a run that holds a test of the second project.
export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...shared,
          name: "embedded",
          include: ["test/**/*.test.ts"],
          exclude: [cluster, "test/install", "**/node_modules"],
        },
      },
      { test: { ...shared, name: "cluster", include: [cluster], globalSetup: "test/cluster/support/global-setup.ts" } },
    ],
  },
});
