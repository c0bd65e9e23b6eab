import type { Flag, Syntax } from "../../model/flags.ts";

/** A stream to the person or program that ran a command. */
export interface Output {
  readonly isTerminal: boolean;
  /** The terminal's width, if it is one. */
  readonly columns: number | undefined;
  /** The regular file that it is redirected to, if any. `grep` does not search its own output. */
  readonly file?: { readonly ino: number; readonly inode: string };
  /** Resolves when more may be written. The data must not change afterwards. Rejects once the signal is aborted. */
  write(data: string | Uint8Array): Promise<void>;
}

/** The calling process, which is not this one in the daemon: commands never touch `process`. */
export interface Io {
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly stdout: Output;
  readonly stderr: Output;
  /** Whether standard input is a file, a pipe or a socket, which `grep` searches when it is given no path. */
  readonly isStdinReadable: boolean;
  /** Standard input, as it arrives. Nothing is read until this is called. Each piece is valid until the next. */
  stdin(): AsyncIterable<Uint8Array>;
  /** Aborted when the caller has gone or has closed standard output. */
  readonly signal: AbortSignal;
  /** In the daemon: throws, and has the calling process run the command anew. Nothing may have gone to standard output. */
  leaveToCaller?(handover?: Uint8Array): never;
  /** In the daemon: lets the calling process load what it needs for writing, while it waits to be left the command. */
  readyCaller?(): void;
  /** In the calling process: what the daemon has worked out before it left the command. */
  readonly handedOver?: Uint8Array;
  /** In the calling process: until it is released, a first interrupt aborts this signal and does not end the process. */
  catchInterrupts?(): { readonly signal: AbortSignal; release(): void };
}

/** 0 found, 1 nothing found, 2 error. */
export type ExitStatus = 0 | 1 | 2;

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

/** Several commands have it. */
export const serverFlag = {
  value: "URL",
  help: "Search what a dowse server holds, as --all would here; the token is DOWSE_TOKEN",
} as const satisfies Flag;
