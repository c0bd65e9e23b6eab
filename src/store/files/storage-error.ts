import { DowseError, errnoOf, reasonOf } from "../../base/errors.ts";

/** Runs work on an index's directory, and turns a failed system call into an error that says what to do. */
export async function storing<T>(directory: string, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const errno = errnoOf(error);
    if (!errno) throw error;
    const remedy = errno === "ENOSPC" || errno === "EDQUOT" ? "free some space" : "make it writable";
    const message = `cannot store the index in ${directory}: ${reasonOf(error)}; ${remedy}, or set DOWSE_HOME to another directory`;
    throw new DowseError("storage", message, { cause: error });
  }
}
