import type { Dowse } from "../../../engine/dowse.ts";
import type { Command } from "../command.ts";
import { collectFlags } from "../flags/collect.ts";
import { finderFor } from "../remote/finder.ts";
import { pageFlags, runPage, sortFlags } from "./run.ts";

const syntax = { flags: { ...pageFlags, ...sortFlags }, longOnly: true };

export const filesCommand: Command<Dowse> = {
  ...syntax,
  name: "files",
  summary: "Find files by their paths, best first, or list them all",
  usage: "[FLAGS] [QUERY...]",
  details: "The query is that of `dowse search`, but its terms are looked for in paths only.",
  examples: [
    ["dowse files user service", "Find UserService.java and user_service.py"],
    ["dowse files lang:rust -is:test", "List the Rust files that are not tests"],
  ],
  async run(args, io, dowse) {
    const { flags, positionals } = collectFlags(args, syntax);
    const finder = await finderFor(flags, io, dowse);
    return runPage(
      flags,
      io,
      (options) => finder.files(positionals.join(" "), options),
      (printer, hits) => printer.paths(hits),
    );
  },
};
