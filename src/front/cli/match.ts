import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { DowseError, reasonOf } from "../../base/errors.ts";
import type { Dowse } from "../../engine/dowse.ts";
import type { FlagValues } from "../../model/flags.ts";
import type { MatchQuery } from "../../ops/match/match-page.ts";
import { decoderFor } from "../../text/decode.ts";
import type { Command } from "./command.ts";
import { collectWithShorts, patternFlag } from "./flags/ast-grep.ts";
import { branchFlag } from "./flags/shared.ts";
import { finderFor } from "./remote/finder.ts";
import { pageFlags, runPage } from "./search/run.ts";

const { explain, exact, ...shared } = pageFlags;
const flags = {
  pattern: patternFlag,
  lang: { short: "l", value: "LANG", help: "Search only files of this language" },
  where: { value: "FILTERS", help: "Search only files that pass these filters, such as 'path:src/ -is:test'" },
  rules: { value: "FILE", help: "Find what the rules in this file of ast-grep's YAML match, instead of a pattern" },
  ...shared,
  branch: branchFlag,
} as const;

/** The text of a rule file. */
export function readRules(cwd: string, path: string): string {
  try {
    const bytes = readFileSync(resolve(cwd, path));
    return decoderFor(bytes)(bytes, true).toString();
  } catch (cause) {
    throw new DowseError("not-found", `cannot read ${path}: ${reasonOf(cause)}; --rules takes a YAML file`, { cause });
  }
}

/** What the arguments ask for, and the paths that they name. */
function queryOf(
  { pattern, rules }: FlagValues<typeof flags>,
  positionals: string[],
  cwd: string,
): [MatchQuery, string[]] {
  if (rules === undefined) {
    const [query, ...paths] = pattern === undefined ? positionals : [pattern, ...positionals];
    if (query !== undefined) return [query, paths];
  } else if (pattern === undefined) return [{ rules: readRules(cwd, rules), path: rules }, positionals];
  throw new DowseError("bad-argument", "match takes one pattern in single quotes, or --rules FILE, and then any paths");
}

export const matchCommand: Command<Dowse> = {
  flags,
  longOnly: true,
  name: "match",
  usage: "[FLAGS] PATTERN [PATH...]",
  summary: "Find code by its syntax, with ast-grep's patterns and rules",
  details: "A pattern is code in which $A stands for any one node, and $$$A for any number of them.",
  examples: [
    ["dowse match 'strings.Replace($S, $A, $B, -1)'", "Find these calls, however they are laid out"],
    ["dowse match --lang c --where 'path:net/' '$A == $A'", "A repeated name must match the same code"],
    ["dowse match -l go -p 'defer $F.Close()' cmd/ main.go", "Search some paths, with ast-grep's flags"],
    ["dowse match --rules lint.yml", "Run a file of rules"],
  ],
  async run(args, io, dowse) {
    const { flags: given, positionals } = collectWithShorts(
      args,
      flags,
      (asText) => asText.positionals.length === 1 && (asText.flags.rules ?? asText.flags.pattern) === undefined,
    );
    const [query, typed] = queryOf(given, positionals, io.cwd);
    const paths = typed.map((path) => resolve(io.cwd, path));
    const { lang, where, branch: branches } = given;
    const finder = await finderFor(given, io, dowse);
    return runPage(
      given,
      io,
      (options) => finder.match(query, { ...options, lang, where, paths, branches }),
      (printer, hits) => printer.snippets(hits),
    );
  },
};
