import type { MessagePort } from "node:worker_threads";
import { DowseError } from "../errors.ts";
import type { Assignment, Outcome, Task } from "./task.ts";

/** Makes this worker thread run these tasks, one at a time and in order. Its first message says that it is ready. */
export function serve(port: MessagePort, tasks: readonly Task<never, unknown>[]): void {
  const answer = (outcome: Outcome, transfer?: ArrayBuffer[]): void => port.postMessage(outcome, transfer);
  const carryOut = async ({ task: name, input }: Assignment): Promise<void> => {
    try {
      const task = tasks.find((other) => other.name === name);
      if (!task) throw new Error(`the worker has no task named ${name}`);
      const output = await task.run(input as never);
      answer({ output }, task.transferable?.(output));
    } catch (error) {
      answer(error instanceof DowseError ? { failure: error.parts } : { error });
    }
  };
  let last = Promise.resolve();
  port.on("message", (assignment: Assignment) => {
    last = last.then(() => carryOut(assignment));
  });
  answer({ output: undefined });
}
