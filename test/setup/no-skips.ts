// With CI=true, a test that is skipped fails the run, whatever the reason and the reporter.
import type { TestProject } from "vitest/node";

export default function setup({ vitest }: TestProject) {
  if (process.env.CI !== "true" || vitest.config.testNamePattern) return;
  return () => {
    const skipped = vitest.state.getTestModules().flatMap((file) => [...file.children.allTests("skipped")]);
    for (const test of skipped)
      console.error(`Skipped, which CI=true forbids: ${test.module.relativeModuleId} > ${test.fullName}`);
    if (skipped.length > 0) process.exitCode = 1;
  };
}
