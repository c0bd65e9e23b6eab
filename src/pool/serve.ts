import { Tinypool } from "tinypool";
import { DowseError } from "../model/errors.ts";
import type { Assignment, Outcome, Task } from "./task.ts";

/** The function that a worker thread exports to run these tasks. */
export function serve(tasks: readonly Task<never, unknown>[]): (assignment: Assignment) => Promise<unknown> {
  const byName = new Map(tasks.map((task) => [task.name, task]));
  return async ({ task: name, input }) => {
    const task = byName.get(name);
    if (!task) throw new Error(`the worker has no task named ${name}`);
    try {
      const output = await task.run(input as never);
      const outcome: Outcome = { output };
      return Tinypool.move({
        [Tinypool.transferableSymbol]: task.transferable?.(output) ?? [],
        [Tinypool.valueSymbol]: outcome,
      } as never);
    } catch (error) {
      if (error instanceof DowseError) return { code: error.code, message: error.message } satisfies Outcome;
      throw error;
    }
  };
}
