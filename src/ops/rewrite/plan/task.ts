// Every worker loads this file, so the planning itself is imported on first use.
import type { Task } from "../../../base/pool/task.ts";
import type { FilePlan, PlanInput } from "./types.ts";

export const planFilesTask: Task<PlanInput, FilePlan[]> = {
  name: "plan rewrite",
  run: async (input) => (await import("./edit-file.ts")).planFiles(input),
};
