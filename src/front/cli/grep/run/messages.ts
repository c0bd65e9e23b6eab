import type { OnProblem } from "../../../../sources/options.ts";
import { pathToBytes } from "../../../../text/paths.ts";
import type { ExitStatus, Output } from "../../command.ts";
import type { ParsedArgs } from "../args/parsed-args.ts";

/** What goes to standard error, and whether any of it is an error. */
export class Messages {
  readonly #args: ParsedArgs;
  readonly #stderr: Output;
  /** An ignore file may be read for the index, for a walk, and for each path of the command line. */
  readonly #told = new Set<string>();
  #pending = "";
  #hasError = false;

  constructor(args: ParsedArgs, stderr: Output) {
    this.#args = args;
    this.#stderr = stderr;
  }

  readonly onProblem: OnProblem = ({ kind, path, reason }) => {
    const message = `${path}: ${reason}`;
    if (kind === "entry") return this.error(message);
    if (!this.#args.has("no-ignore-messages") && !this.#told.has(message)) this.notice(message);
    this.#told.add(message);
  };

  error(message: string): void {
    this.#hasError = true;
    this.notice(message);
  }

  notice(message: string): void {
    if (!this.#args.has("no-messages")) this.#pending += `dowse: ${message}\n`;
  }

  debug(message: string): void {
    if (this.#args.has("debug", "trace")) this.#pending += `dowse: ${message}\n`;
  }

  async flush(): Promise<void> {
    const text = this.#pending;
    this.#pending = "";
    if (text) await this.#stderr.write(pathToBytes(text));
  }

  /** An error outweighs what was found, except under --quiet. */
  status(hasFound: boolean): ExitStatus {
    if (hasFound && this.#args.has("quiet")) return 0;
    return this.#hasError ? 2 : hasFound ? 0 : 1;
  }
}
