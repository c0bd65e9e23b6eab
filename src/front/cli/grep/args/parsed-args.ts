import { DowseError } from "../../../../base/errors.ts";
import type { Flag } from "../../../../model/flags.ts";
import { type FlagUse, parseArguments, wholeNumber } from "../../flags/parse.ts";
import { type FlagName, flags } from "./table.ts";

type Use = FlagUse<FlagName>;

const IGNORE_SWITCHES = [
  "no-ignore-dot",
  "no-ignore-exclude",
  "no-ignore-global",
  "no-ignore-parent",
  "no-ignore-vcs",
] as const;
const UNRESTRICTED = [IGNORE_SWITCHES, ["hidden"], ["binary"]] as const;

/** Turning a flag on turns these off. */
const CANCELS: Partial<Record<FlagName, readonly FlagName[]>> = {
  crlf: ["null-data"],
  "null-data": ["crlf"],
  multiline: ["stop-on-nonmatch"],
  "stop-on-nonmatch": ["multiline"],
  "search-zip": ["pre"],
  pre: ["search-zip"],
  passthru: ["after-context", "before-context", "context"],
  "after-context": ["passthru"],
  "before-context": ["passthru"],
  context: ["passthru"],
};

const SIZE_UNITS: Record<string, number> = { "": 1, K: 2 ** 10, M: 2 ** 20, G: 2 ** 30 };

/** A command line of `grep`, with its shorthands spelled out. Of flags that contradict each other, the last counts. */
export class ParsedArgs {
  readonly positionals: string[] = [];
  readonly #uses: Use[] = [];

  constructor(argv: readonly string[]) {
    for (const use of parseArguments(argv, { flags })) {
      if (typeof use === "string") this.positionals.push(use);
      else this.#add(use);
    }
  }

  /** Every use of these flags, in order. */
  all(...names: FlagName[]): Use[] {
    return this.#uses.filter((use) => names.includes(use.name));
  }

  /** The last use of any of these flags, unless that is a negation. */
  last(...names: FlagName[]): Use | undefined {
    const use = this.#uses.findLast((each) => names.includes(each.name));
    return use?.isOn ? use : undefined;
  }

  has(...names: FlagName[]): boolean {
    return this.last(...names) !== undefined;
  }

  /** Undefined if neither the flag nor its negation was given. */
  choice(name: FlagName): boolean | undefined {
    return this.all(name).at(-1)?.isOn;
  }

  text(name: FlagName): string | undefined {
    return this.last(name)?.value;
  }

  texts(name: FlagName): string[] {
    return this.all(name).map((use) => use.value);
  }

  number(name: FlagName): number | undefined {
    const use = this.last(name);
    return use && numberOf(use);
  }

  #add(use: Use): void {
    const { name, isOn } = use;
    const imply = (names: readonly FlagName[], state: boolean, value = ""): void => {
      for (const other of names) this.#uses.push({ name: other, spelling: use.spelling, isOn: state, value });
    };
    // Even a value that a later one overrules must be valid.
    numberOf(use);
    if (name === "no-ignore") imply(IGNORE_SWITCHES, isOn);
    if (name === "server") imply(["all"], true);
    if (name === "pretty") imply(["color", "heading", "line-number"], true, "always");
    if (name === "unrestricted") {
      const step = UNRESTRICTED.at(this.all(name).length);
      if (!step) throw new DowseError("bad-argument", `${use.spelling} may be given at most three times`);
      imply(step, true);
    }
    if (isOn && !(name === "pre" && use.value === "")) imply(CANCELS[name] ?? [], false);
    this.#uses.push(use);
  }
}

/** The value of a flag that takes a number or a size. */
function numberOf({ name, spelling, value }: Use): number | undefined {
  const flag: Flag = flags[name];
  if (flag.value === "NUM") return wholeNumber(spelling, value);
  if (flag.value !== "SIZE") return undefined;
  const match = /^(\d+)([KMG]?)$/.exec(value);
  const size = match ? Number(match[1]) * SIZE_UNITS[match[2]] : Number.NaN;
  if (size < 2 ** 64) return size;
  throw new DowseError("bad-argument", `${spelling} takes a size such as 500, 40K, 2M or 1G, not "${value}"`);
}
