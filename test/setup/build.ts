// Tests that run the built program get one that was built from the source which they import.
import type { TestProject } from "vitest/node";
import { buildIfOutdated } from "../../scripts/outdated.js";

export default function setup(project: TestProject) {
  buildIfOutdated();
  project.onTestsRerun(buildIfOutdated);
}
