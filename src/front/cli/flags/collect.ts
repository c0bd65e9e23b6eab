import type { FlagTable, FlagValues, Syntax } from "../../../model/flags.ts";
import { parseArguments, wholeNumber } from "./parse.ts";

/** Reads the arguments of a command whose flags do not depend on their order. */
export function collectFlags<Table extends FlagTable>(
  args: readonly string[],
  syntax: Syntax<Table>,
): { flags: FlagValues<Table>; positionals: string[] } {
  const values: Record<string, unknown> = {};
  const positionals: string[] = [];
  for (const use of parseArguments(args, syntax)) {
    if (typeof use === "string") {
      positionals.push(use);
      continue;
    }
    const flag = syntax.flags[use.name];
    if (!flag.value) values[use.name] = use.isOn;
    else if (!use.isOn) values[use.name] = undefined;
    else {
      const value = flag.value === "NUM" ? wholeNumber(use.spelling, use.value) : use.value;
      values[use.name] = flag.repeats ? (values[use.name] ?? []) : value;
      if (flag.repeats) (values[use.name] as unknown[]).push(value);
    }
  }
  return { flags: values as FlagValues<Table>, positionals };
}
