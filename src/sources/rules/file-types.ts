import { DowseError } from "../../base/errors.ts";
import { comparePaths } from "../../text/paths.ts";
import { tokensOf } from "../glob.ts";
import { compileRules, type GlobRule, type GlobState } from "./glob-set.ts";
import { DEFAULT_TYPES } from "./type-table.ts";

/** One of `--type`, `--type-not`, `--type-add` and `--type-clear`, with its argument. Their order matters. */
export interface TypeChange {
  readonly kind: "select" | "negate" | "add" | "clear";
  readonly value: string;
}

type Table = Map<string, readonly string[]>;

/** Every type with its globs, in the order of `--type-list`. */
export function listTypes(changes: readonly TypeChange[] = []): { name: string; globs: string[] }[] {
  return [...applyChanges(changes).table]
    .map(([name, globs]) => ({ name, globs: globs.toSorted() }))
    .sort((a, b) => comparePaths(a.name, b.name));
}

const TYPE_NAMES = { command: "--type-list shows them all", program: "use ripgrep's names, such as py, or a glob" };

/** Rules for a file's name, if any type is selected or negated. */
export function compileTypes(changes: readonly TypeChange[]): GlobState | undefined {
  if (changes.length === 0) return undefined;
  const { table, choices } = applyChanges(changes);
  const rules = choices.flatMap(({ kind, value }): GlobRule[] => {
    const globs = table.get(value);
    if (!globs) throw new DowseError("bad-argument", `unrecognized file type: ${value}`, { remedy: TYPE_NAMES });
    const verdict = kind === "select" ? "include" : "exclude";
    return globs.map((glob) => ({ tokens: tokensOf(glob, {}), verdict, onlyDirectories: false }));
  });
  if (choices.some(({ kind }) => kind === "select")) {
    rules.unshift({ tokens: [{ kind: "anything" }], verdict: "exclude", onlyDirectories: false });
  }
  return rules.length > 0 ? compileRules(rules) : undefined;
}

function applyChanges(changes: readonly TypeChange[]): { table: Table; choices: TypeChange[] } {
  const table: Table = new Map(Object.entries(DEFAULT_TYPES).map(([name, globs]) => [name, globs.split(" ")]));
  const choices: TypeChange[] = [];
  for (const { kind, value } of changes) {
    if (kind === "clear") table.delete(value);
    else if (kind === "add") define(table, value);
    else for (const name of value === "all" ? table.keys() : [value]) choices.push({ kind, value: name });
  }
  return { table, choices };
}

function define(table: Table, definition: string): void {
  const [, name, included, glob] = /^([\p{Alphabetic}\p{N}]+):(?:include:([^:]+)|([^:]+))$/u.exec(definition) ?? [];
  const globs = included?.split(",").flatMap((other) => table.get(other)) ?? [glob];
  if (name === "all" || !globs.every((each) => each !== undefined)) {
    const forms = "write NAME:GLOB as in 'web:*.html', or NAME:include:TYPE,TYPE with known types";
    throw new DowseError("bad-argument", `invalid type definition '${definition}'; ${forms}`);
  }
  table.set(name, [...(table.get(name) ?? []), ...globs]);
}
