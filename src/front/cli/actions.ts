// For commands whose first argument says what to do, as in `dowse repo add`.

import { DowseError } from "../../base/errors.ts";
import type { FlagTable, FlagValues } from "../../model/flags.ts";
import type { ExitStatus, Io } from "./command.ts";
import { collectFlags } from "./flags/parse.ts";

export interface Action<Table extends FlagTable, Engine> {
  /** What help calls its one argument, in brackets if it may be left out. */
  readonly argument?: string;
  run(argument: string, given: FlagValues<Table>, io: Io, dowse: Engine): Promise<ExitStatus>;
}

/** By their names, of one word or two. */
export type Actions<Table extends FlagTable, Engine> = Readonly<Record<string, Action<Table, Engine>>>;

/** The parts of a `Command` that follow from its actions.  */
export function withActions<Table extends FlagTable, Engine>(
  command: string,
  flags: Table,
  actions: Actions<Table, Engine>,
) {
  const usageOf = (name: string): string => `${name} ${actions[name].argument ?? ""}`.trimEnd();
  const usages = Object.keys(actions).map(usageOf);
  async function run(args: string[], io: Io, dowse: Engine): Promise<ExitStatus> {
    const { flags: given, positionals } = collectFlags(args, { flags });
    const words = Object.hasOwn(actions, positionals.slice(0, 2).join(" ")) ? 2 : 1;
    const [name, rest] = [positionals.slice(0, words).join(" "), positionals.slice(words)];
    if (!Object.hasOwn(actions, name))
      throw new DowseError("bad-argument", `${command} takes one of ${usages.join(", ")}`);
    const { argument, run } = actions[name];
    if (rest.length > (argument ? 1 : 0) || (rest.length === 0 && argument && !argument.startsWith("["))) {
      throw new DowseError("bad-argument", `write it as: dowse ${command} ${usageOf(name)}`);
    }
    for (const flag of Object.keys(given)) {
      const owners = flags[flag].actions;
      if (owners?.some((owner) => `${name} `.startsWith(`${owner} `)) === false)
        throw new DowseError(
          "bad-argument",
          `--${flag} is a flag of ${command} ${owners.join(", ")}, not of ${command} ${name}`,
        );
    }
    return run(rest[0], given, io, dowse);
  }
  return { name: command, usage: `${usages.join(" | ")} [FLAGS]`, flags, run };
}
