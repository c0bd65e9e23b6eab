// Unit tests run the source. Node cannot start a thread from TypeScript, so only the threads are bundled, on each run.
import { mkdtempSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import type { TestProject } from "vitest/node";
import { prepareAssets } from "../../scripts/assets.ts";
import { bundleThreads } from "../../scripts/bundles.ts";

export default async function setup(project: TestProject) {
  const folder = mkdtempSync(resolve("node_modules/.threads-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  async function prepare() {
    await prepareAssets();
    await bundleThreads(folder);
  }
  await prepare();
  project.onTestsRerun(prepare);
  project.provide("threads", folder);
}
