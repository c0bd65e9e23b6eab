import type { Syntax } from "../../model/flags.ts";
import type { ExitStatus, Io } from "./io.ts";

/** What help and completions know of a command. */
export interface Description extends Syntax {
  readonly name: string;
  /** One line, without a full stop. */
  readonly summary: string;
  /** What follows `dowse NAME`, such as `[FLAGS] PATTERN [PATH...]`. */
  readonly usage: string;
  /** Paragraphs that help prints after the summary. */
  readonly details?: string;
  /** Whole command lines, each with what it does. */
  readonly examples: readonly (readonly [line: string, effect: string])[];
}

/** A command of the program. `Engine` is what it needs of the library's `Dowse`. */
export interface Command<Engine> extends Description {
  /** Runs with the arguments after its name. An expected failure is thrown as a `DowseError`. */
  run(args: string[], io: Io, dowse: Engine): Promise<ExitStatus>;
}
