import type { Task } from "../../../base/pool/task.ts";
import type { FilePlan, PlanInput } from "./plan.ts";

export const planFilesTask: Task<PlanInput, FilePlan[]> = {
  name: "plan rewrite",
  run: async (input) => (await import("./plan-file.ts")).planFiles(input),
};
