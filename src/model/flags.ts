/** One flag of a command. Parsing, help and completions all read this. */
export interface Flag {
  /** One character. */
  readonly short?: string;
  /** What help calls its value, such as `NUM`. A flag without one is a switch. `DIR` and `FILE` complete as paths. */
  readonly value?: string;
  /** The only values that it takes. */
  readonly choices?: readonly string[];
  /** Whether every use counts, and not only the last. */
  readonly repeats?: boolean;
  /** The long name that undoes it, such as `no-heading`. It takes no value. */
  readonly negation?: string;
  /** Another long name. */
  readonly alias?: string;
  /** The only actions of its command that take it, as `add` is one of `dowse repo`. */
  readonly actions?: readonly string[];
  readonly help: string;
}

/** Flags by their long names, without the dashes. */
export type FlagTable = Readonly<Record<string, Flag>>;

/** How a command's arguments are read. */
export interface Syntax<Table extends FlagTable = FlagTable> {
  readonly flags: Table;
  /** Only `--name` is a flag, so that `-foo` and `->next` are positional. */
  readonly longOnly?: boolean;
  /** With `longOnly`, a short flag still counts as an argument of its own. These other letters are refused, with advice. */
  readonly loneShorts?: Readonly<Record<string, string>>;
}

/** Every long name that a flag answers to. */
export function longNames(name: string, { alias, negation }: Flag): string[] {
  return [name, alias, negation].filter((spelling) => spelling !== undefined);
}

type OneValue<F extends Flag> = F extends { choices: readonly (infer Choice)[] }
  ? Choice
  : F extends { value: "NUM" }
    ? number
    : F extends { value: string }
      ? string
      : boolean;

/** What was given for each flag: a boolean for a switch, a number for `NUM`, else text; a list if it repeats. */
export type FlagValues<Table extends FlagTable> = {
  readonly [Name in keyof Table]?: Table[Name] extends { repeats: true }
    ? OneValue<Table[Name]>[]
    : OneValue<Table[Name]>;
};
