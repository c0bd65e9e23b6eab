import type { MessagePort } from "node:worker_threads";
import { DowseError } from "../errors.ts";

/** Work that any thread can do. Its input and output must survive structured cloning. List it in `main/worker.ts`. */
export interface Task<Input, Output> {
  readonly name: string;
  run(input: Input): Output | Promise<Output>;
  /** The buffers of an output that may be moved to the caller instead of copied. */
  transferable?(output: Output): ArrayBuffer[];
}

export interface TaskRequest {
  readonly task: string;
  readonly input: unknown;
}

/** Cloning drops an error's class, so an expected failure travels as data. */
export type TaskResult =
  | { readonly output: unknown }
  | { readonly failure: ConstructorParameters<typeof DowseError> }
  | { readonly error: unknown };

/** What all inputs of one `map` have in common. A worker gets a new copy with each, and knows it by its id. */
export interface Job {
  readonly id: number;
}

let jobs = 0;
export const newJobId = (): number => ++jobs;

/** Makes what a thread needs for a job once, and keeps it until it is given another job. */
export function perJob<Given extends Job, Tools>(prepare: (job: Given) => Tools): (job: Given) => Tools {
  let last: { readonly id: number; readonly tools: Tools } | undefined;
  return (job) => {
    if (last?.id !== job.id) last = { id: job.id, tools: prepare(job) };
    return last.tools;
  };
}

/** Neighbouring items in groups, each of which ends once its sizes reach a limit. */
export function* groupsOf<T>(items: readonly T[], sizeOf: (item: T) => number, limit: number): Generator<T[]> {
  for (let start = 0, end = 0; start < items.length; start = end) {
    for (let size = 0; end < items.length && size < limit; end++) size += sizeOf(items[end]);
    yield items.slice(start, end);
  }
}

/** Makes this worker thread run these tasks, one at a time and in order. Its first message says that it is ready. */
export function serve(port: MessagePort, tasks: readonly Task<never, unknown>[]): void {
  const answer = (outcome: TaskResult, transfer?: ArrayBuffer[]): void => port.postMessage(outcome, transfer);
  const carryOut = async ({ task: name, input }: TaskRequest): Promise<void> => {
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
  port.on("message", (assignment: TaskRequest) => {
    last = last.then(() => carryOut(assignment));
  });
  answer({ output: undefined });
}
