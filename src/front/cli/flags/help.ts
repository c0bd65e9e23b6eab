import type { Flag, FlagTable } from "../../../model/flags.ts";
import type { Description } from "../command.ts";
import { parseArguments } from "./parse.ts";

const WIDTH = 100;
const HELP_COLUMN = 34;

/** A command's flags, and the one that every command has. */
export function flagsWithHelp({ flags, longOnly }: Description): FlagTable {
  return { ...flags, help: { short: longOnly ? undefined : "h", help: "Print this help" } };
}

/** Whether `--help` is among the flags. As a flag's value, or after `--`, it is text. */
export function asksForHelp(command: Description, args: readonly string[]): boolean {
  if (!args.some((arg) => /^-(-help$|\w*h)/.test(arg))) return false;
  const parsed = parseArguments(args, { flags: flagsWithHelp(command), longOnly: command.longOnly });
  return parsed.some((use) => typeof use !== "string" && use.name === "help");
}

export function helpOf(command: Description): string {
  const flags = Object.entries(flagsWithHelp(command)).map(([name, flag]) => flagEntry(name, flag));
  const examples = command.examples.map(([line, effect]) => `  ${line}\n      ${effect}`);
  const sections = [
    `${command.summary}.`,
    `Usage: dowse ${command.name} ${command.usage}`.trimEnd(),
    command.details,
    examples.length > 0 && `Examples:\n${examples.join("\n")}`,
    `Flags:\n${flags.join("\n")}`,
  ];
  return `${sections.filter(Boolean).join("\n\n")}\n`;
}

function flagEntry(name: string, { short, value, choices, alias, negation, actions, help }: Flag): string {
  const head = `  ${short ? `-${short},` : "   "} --${name}${value ? ` ${value}` : ""}`;
  const notes = [choices?.join(", "), alias && `also --${alias}`, negation && `undo with --${negation}`].filter(
    Boolean,
  );
  const text = (actions ? `${actions.join(", ")}: ` : "") + help + (notes.length > 0 ? ` (${notes.join("; ")})` : "");
  const lines = text.match(new RegExp(`\\S.{0,${WIDTH - HELP_COLUMN - 1}}(?= |$)|\\S+`, "g")) ?? [];
  const indent = `\n${" ".repeat(HELP_COLUMN)}`;
  return (head.length < HELP_COLUMN - 1 ? head.padEnd(HELP_COLUMN) : head + indent) + lines.join(indent);
}
