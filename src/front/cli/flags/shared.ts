import type { Flag } from "../../../model/flags.ts";

export const branchFlag = {
  value: "GLOB",
  repeats: true,
  help: "With --all, search these branches and tags; HEAD is each default branch",
} as const satisfies Flag;

export const serverFlag = {
  value: "URL",
  help: "Search what a dowse server holds, as --all would here; the token is DOWSE_TOKEN",
} as const satisfies Flag;
