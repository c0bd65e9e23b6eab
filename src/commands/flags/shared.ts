import type { Flag } from "./flag.ts";

export const branchFlag = {
  value: "GLOB",
  repeats: true,
  help: "With --all, search these branches and tags; HEAD is each default branch",
} as const satisfies Flag;
