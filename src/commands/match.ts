import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type { Dowse } from "../engine/dowse.ts";
import { DowseError, reasonOf } from "../model/errors.ts";
import type { MatchQuery } from "../search/structural/match-page.ts";
import { decoderFor } from "../text/decode.ts";
import type { Command } from "./command.ts";
import { collectFlags } from "./flags/collect.ts";
import { branchFlag } from "./flags/shared.ts";
import { finderFor } from "./remote/finder.ts";
import { pageFlags, runPage } from "./search/run.ts";

const { explain, exact, ...shared } = pageFlags;
const flags = {
  lang: { value: "LANG", help: "Search only files of this language" },
  where: { value: "FILTERS", help: "Search only files that pass these filters, such as 'path:src/ -is:test'" },
  rules: { value: "FILE", help: "Find what the rules in this file of ast-grep's YAML match, instead of a pattern" },
  ...shared,
  branch: branchFlag,
} as const;
const syntax = { flags, longOnly: true };

/** The text of a rule file. */
export function readRules(cwd: string, path: string): string {
  try {
    const bytes = readFileSync(resolve(cwd, path));
    return decoderFor(bytes)(bytes, true).toString();
  } catch (cause) {
    throw new DowseError("not-found", `cannot read ${path}: ${reasonOf(cause)}; --rules takes a YAML file`, { cause });
  }
}

function queryOf(positionals: readonly string[], path: string | undefined, cwd: string): MatchQuery {
  if (path === undefined && positionals.length === 1) return positionals[0];
  if (path !== undefined && positionals.length === 0) return { rules: readRules(cwd, path), path };
  const remedy = "put the pattern in single quotes, and choose files with --dir or --where";
  throw new DowseError("bad-argument", `match takes one pattern, or --rules FILE; ${remedy}`);
}

export const matchCommand: Command<Dowse> = {
  ...syntax,
  name: "match",
  usage: "[FLAGS] PATTERN",
  summary: "Find code by its syntax, with ast-grep's patterns and rules",
  details: "A pattern is code in which $A stands for any one node, and $$$A for any number of them.",
  examples: [
    ["dowse match 'strings.Replace($S, $A, $B, -1)'", "Find these calls, however they are laid out"],
    ["dowse match --lang c --where 'path:net/' '$A == $A'", "A repeated name must match the same code"],
    ["dowse match --rules lint.yml", "Run a file of rules"],
  ],
  async run(args, io, dowse) {
    const { flags: given, positionals } = collectFlags(args, syntax);
    const query = queryOf(positionals, given.rules, io.cwd);
    const { lang, where, branch: branches } = given;
    const finder = await finderFor(given, io, dowse);
    return runPage(
      given,
      io,
      (options) => finder.match(query, { ...options, lang, where, branches }),
      (printer, hits) => printer.snippets(hits),
    );
  },
};
