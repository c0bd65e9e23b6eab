import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

// The tests that need no build and are quick. Together they must take under 30 s on two cores.
const unit = [
  "{base,model,query,syntax,text}/*",
  "regex/match",
  "store/{candidates,crash,every-word,line-set,skip-table,slice-cache}",
  "sources/checkout",
  "corpus/{repository-list,sync-queue}",
  "ops/{grep,suggest}/*",
  "ops/rewrite/protection",
  "ops/search/search",
  "auth/guard",
  "front/cli/{completions,flags,search}",
  "front/cli/grep/behavior",
  "front/daemon/socket",
  "front/http/outbox",
  "docs/links",
].map((name) => `test/${name}.test.ts`);
const cluster = "test/cluster/**/*.test.ts";

const shared = {
  // The limits only end a test that hangs. Speed is the benchmark's business.
  testTimeout: 120_000,
  hookTimeout: 120_000,
  // A cluster that the developer's shell names is not the tests' to write to.
  env: { DOWSE_OPENSEARCH_URL: "" },
};
const build = "test/setup/build.ts";

// A project is set up only for a run that holds one of its tests. They start in the order of their names, which puts
// the long files first, and leaves the short ones to keep every core busy until the end.
const projects = [
  { name: "cluster", include: [cluster], globalSetup: [build, "test/setup/opensearch.ts"] },
  { name: "product", include: ["test/**/*.test.ts"], exclude: [...unit, cluster, "test/install"], globalSetup: build },
  { name: "unit", include: unit, globalSetup: "test/setup/threads.ts", setupFiles: "test/setup/no-bundles.ts" },
];

export default defineConfig({
  test: {
    // Many tests mostly wait, for a timer, a child process or the disk.
    maxWorkers: availableParallelism() + 2,
    globalSetup: "test/setup/no-skips.ts",
    projects: projects.map((project) => ({ test: { ...shared, ...project } })),
  },
});
