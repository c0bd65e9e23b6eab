// The short flags that ast-grep's users type. Each is also valid code, as `-p` negates `p`.

import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { DowseError, reasonOf } from "../../../base/errors.ts";
import type { FlagTable } from "../../../model/flags.ts";
import { decoderFor } from "../../../text/decode.ts";
import { collectFlags } from "./parse.ts";

export const patternFlag = {
  short: "p",
  value: "PATTERN",
  help: "The pattern, as ast-grep takes it; every argument is then a path",
} as const;

const CONTEXT = "`dowse grep` prints context, and `dowse match --json` the whole of a match";

/** What to use instead of those that a command lacks. */
const ADVICE = {
  r: "replace with `dowse rewrite`, or name a rule file with --rules",
  U: "change files with `dowse rewrite --write`",
  i: "use `dowse rewrite` with --interactive, or with --regex --ignore-case",
  c: "name a rule file with --rules",
  k: "put the kind in a rule file, and name that with --rules",
  j: "leave it out, as all cores are used",
  A: CONTEXT,
  B: CONTEXT,
  C: CONTEXT,
};

type Collected<Table extends FlagTable> = ReturnType<typeof collectFlags<Table>>;

/** Takes short flags for text if the arguments are complete that way, and otherwise for flags. */
export function collectWithShorts<Table extends FlagTable>(
  args: readonly string[],
  flags: Table,
  isComplete: (asText: Collected<Table>) => boolean,
): Collected<Table> {
  const asText = collectFlags(args, { flags, longOnly: true });
  return isComplete(asText) ? asText : collectFlags(args, { flags, longOnly: true, loneShorts: ADVICE });
}

/** The text of a rule file. */
export function readRules(cwd: string, path: string): string {
  try {
    const bytes = readFileSync(resolve(cwd, path));
    return decoderFor(bytes)(bytes, true).toString();
  } catch (cause) {
    throw new DowseError("not-found", `cannot read ${path}: ${reasonOf(cause)}; --rules takes a YAML file`, { cause });
  }
}
