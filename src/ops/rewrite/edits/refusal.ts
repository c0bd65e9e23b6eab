import { errnoOf, reasonOf } from "../../../base/errors.ts";

/** Why one file is left as it is. The other files go on. */
export class Refusal extends Error {}

/** The reason of a refusal or of a failed system call. Any other failure is thrown again. */
export function refusalOf(error: unknown): string {
  if (error instanceof Refusal || errnoOf(error)) return reasonOf(error);
  throw error;
}
