import { DowseError } from "../../../base/errors.ts";
import type { Dowse } from "../../../engine/dowse.ts";
import type { FlagTable } from "../../../model/flags.ts";
import type { Command } from "../command.ts";
import { collectFlags } from "../flags/collect.ts";
import { finderFor } from "../remote/finder.ts";
import { pageFlags, runPage, sortFlags } from "./run.ts";

const flags = {
  ...pageFlags,
  ...sortFlags,
  limit: { value: "NUM", help: "Show at most NUM files, or all with 0 (default 20)" },
  snippets: { value: "NUM", help: "Show each file's best NUM lines, or all with 0 (default 3)" },
} as const satisfies FlagTable;

const syntax = { flags, longOnly: true };

export const searchCommand: Command<Dowse> = {
  ...syntax,
  name: "search",
  summary: "Find files by what they hold, best first, in any style of a name and despite typos",
  usage: "[FLAGS] QUERY...",
  details: `A file must hold every term, in its text or its path. Whatever is not syntax is text.

  "a phrase"   /regex/   -excluded   a OR b   (grouped)
  path:src/   path:*.go   filename:main   lang:python   content:text   case:yes
  sym:name   in:code   in:comment   in:string   is:test   is:vendored   is:generated
  With --all:   repo:api   org:acme   branch:release/*   is:fork   is:archived   type:repo`,
  examples: [
    ["dowse search parse config", "Find parseConfig, parse_config, and the two words near each other"],
    ["dowse search parseConfgi lang:go -is:test", "Find parseConfig in Go, outside tests"],
    [`dowse search '"rm -rf"' 'path:*.sh'`, "Find a phrase; the outer quotes are the shell's"],
    ["dowse search -- --force", "Find text that starts with two dashes"],
  ],
  async run(args, io, dowse) {
    const { flags, positionals } = collectFlags(args, syntax);
    const query = positionals.join(" ");
    if (query.trim() === "")
      throw new DowseError("bad-argument", "search needs a query, as in: dowse search parse config");
    const flagLike = positionals.find((arg) => /^-[a-z]$/i.test(arg));
    if (flagLike) {
      const remedy = "search has long flags only, and `dowse grep` takes ripgrep's";
      await io.stderr.write(`dowse: ${flagLike} leaves out every file that holds "${flagLike[1]}"; ${remedy}\n`);
    }
    const finder = await finderFor(flags, io, dowse);
    return runPage(
      flags,
      io,
      (options) => finder.search(query, { ...options, snippets: flags.snippets }),
      (printer, hits) => printer.snippets(hits),
    );
  },
};
