// Node's `parseArgs` has no aliases, no negations under another name, and keeps the `=` of `-C=3`. Commander also takes
// too long to load for a command that has ten milliseconds.
import { DowseError } from "../../../base/errors.ts";
import { type FlagTable, type FlagValues, longNames, type Syntax } from "../../../model/flags.ts";
import { nearestName } from "../../../text/edit-distance.ts";

/** One use of a flag. */
export interface FlagUse<Name extends string = string> {
  readonly name: Name;
  /** As it was typed, with its dashes. */
  readonly spelling: string;
  /** False for the flag's negation. */
  readonly isOn: boolean;
  /** Empty for a switch or a negation. */
  readonly value: string;
}

/**
 * The flags and positional arguments of a command line, in order. The rules are ripgrep's: flags may follow positionals,
 * `--` ends them, short ones combine (`-inC3`), and a value follows `=` or is the next argument, whatever that looks like.
 */
export function parseArguments<Table extends FlagTable>(
  args: readonly string[],
  { flags, longOnly, loneShorts }: Syntax<Table>,
): (FlagUse<keyof Table & string> | string)[] {
  const parsed: (FlagUse | string)[] = [];
  const rest = args.values();
  for (const arg of rest) {
    if (arg === "--") for (const positional of rest) parsed.push(positional);
    else if (arg.startsWith("--")) parsed.push(longFlag(flags, arg, rest));
    else if (arg.startsWith("-") && arg !== "-" && !longOnly) parsed.push(...shortFlags(flags, arg, rest));
    else if (loneShorts && isLoneShort(flags, arg, loneShorts)) parsed.push(...shortFlags(flags, arg, rest));
    else parsed.push(arg);
  }
  return parsed;
}

function isLoneShort(flags: FlagTable, arg: string, advice: Readonly<Record<string, string>>): boolean {
  const letter = /^-([a-z])(=|$)/i.exec(arg)?.[1];
  if (!letter) return false;
  if (Object.values(flags).some(({ short }) => short === letter)) return true;
  if (!advice[letter]) return false;
  throw new DowseError("bad-argument", `unknown flag -${letter}; ${advice[letter]}`);
}

function longFlag(flags: FlagTable, arg: string, rest: Iterator<string>): FlagUse {
  const equals = arg.indexOf("=");
  const spelling = equals < 0 ? arg : arg.slice(0, equals);
  const attached = equals < 0 ? undefined : arg.slice(equals + 1);
  const typed = spelling.slice(2);
  const name = Object.hasOwn(flags, typed)
    ? typed
    : Object.keys(flags).find((other) => flags[other].negation === typed || flags[other].alias === typed);
  if (name === undefined) throw unknownFlag(flags, spelling);
  const isOn = flags[name].negation !== typed;
  if (isOn && flags[name].value) return withValue(flags, name, spelling, attached ?? rest.next().value);
  if (attached !== undefined) throw new DowseError("bad-argument", `${spelling} takes no value`);
  return { name, spelling, isOn, value: "" };
}

function shortFlags(flags: FlagTable, arg: string, rest: Iterator<string>): FlagUse[] {
  const uses: FlagUse[] = [];
  let after = arg.slice(1);
  for (const char of arg.slice(1)) {
    after = after.slice(char.length);
    const spelling = `-${char}`;
    const name = Object.keys(flags).find((other) => flags[other].short === char);
    if (name === undefined) throw unknownFlag(flags, spelling);
    if (flags[name].value) {
      return [...uses, withValue(flags, name, spelling, after ? after.replace(/^=/, "") : rest.next().value)];
    }
    if (after.startsWith("=")) throw new DowseError("bad-argument", `${spelling} takes no value`);
    uses.push({ name, spelling, isOn: true, value: "" });
  }
  return uses;
}

function withValue(flags: FlagTable, name: string, spelling: string, value: string | undefined): FlagUse {
  const { choices, value: valueName } = flags[name];
  if (value === undefined) throw new DowseError("bad-argument", `${spelling} needs a value: ${spelling} ${valueName}`);
  if (choices && !choices.includes(value)) {
    throw new DowseError("bad-argument", `${spelling} takes one of ${choices.join(", ")}, not "${value}"`);
  }
  return { name, spelling, isOn: true, value };
}

function unknownFlag(flags: FlagTable, spelling: string): DowseError {
  const names = Object.entries(flags).flatMap(([name, flag]) => longNames(name, flag));
  const nearest = spelling.startsWith("--") ? nearestName(spelling.slice(2), names) : undefined;
  const remedy = nearest ? `did you mean --${nearest}?` : "see --help, or put -- before text that starts with a dash";
  return new DowseError("bad-argument", `unknown flag ${spelling}; ${remedy}`);
}

/** A flag's value as a whole number from 0. */
export function wholeNumber(spelling: string, value: string): number {
  if (/^\+?\d+$/.test(value)) return Number(value);
  throw new DowseError("bad-argument", `${spelling} takes a whole number, not "${value}"`);
}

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
