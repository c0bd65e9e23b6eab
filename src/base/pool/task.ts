import type { DowseError } from "../errors.ts";

/** Work that any thread can do. Its input and output must survive structured cloning. List it in `main/worker.ts`. */
export interface Task<Input, Output> {
  readonly name: string;
  run(input: Input): Output | Promise<Output>;
  /** The buffers of an output that may be moved to the caller instead of copied. */
  transferable?(output: Output): ArrayBuffer[];
}

export interface Assignment {
  readonly task: string;
  readonly input: unknown;
}

/** Cloning drops an error's class, so an expected failure travels as data. */
export type Outcome =
  | { readonly output: unknown }
  | { readonly failure: ConstructorParameters<typeof DowseError> }
  | { readonly error: unknown };
