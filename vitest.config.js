import { defineConfig } from "vitest/config";

// The limits only end a test that hangs. Speed is the benchmark's business.
const limits = { testTimeout: 120_000, hookTimeout: 120_000 };
const cluster = "test/cluster/**/*.test.ts";

// OpenSearch starts only for a run that holds a test of the second project.
export default defineConfig({
  test: {
    projects: [
      { test: { ...limits, name: "embedded", include: ["test/**/*.test.ts"], exclude: [cluster, "**/node_modules"] } },
      { test: { ...limits, name: "cluster", include: [cluster], globalSetup: "test/cluster/support/global-setup.ts" } },
    ],
  },
});
