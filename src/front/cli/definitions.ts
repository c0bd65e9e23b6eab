import type { Dowse } from "../../engine/dowse.ts";
import type { Command, Description } from "./command.ts";
import { collectFlags } from "./flags/collect.ts";
import { branchFlag } from "./flags/shared.ts";
import { finderFor } from "./remote/finder.ts";
import { pageFlags, runPage, sortFlags } from "./search/run.ts";

const { explain, ...flags } = {
  ...pageFlags,
  ...sortFlags,
  branch: branchFlag,
  exact: { help: "Find this very name, and no near one" },
};
const syntax = { flags, longOnly: true };

function nameCommand(
  name: "def" | "refs",
  description: Pick<Description, "summary" | "details" | "examples">,
): Command<Dowse> {
  return {
    ...syntax,
    ...description,
    name,
    usage: "[FLAGS] NAME",
    async run(args, io, dowse) {
      const { flags: given, positionals } = collectFlags(args, syntax);
      const finder = await finderFor(given, io, dowse);
      return runPage(
        given,
        io,
        (options) => finder[name](positionals.join(" "), { ...options, branches: given.branch }),
        (printer, hits) => printer.snippets(hits),
      );
    },
  };
}

export const defCommand = nameCommand("def", {
  summary: "Find where a name is defined",
  details: "A name that nothing defines gets the nearest names that something does.",
  examples: [
    ["dowse def parseConfig", "Find the function, type or variable of that name"],
    ["dowse def Parser.parse", "Find one type's method; Parser::parse does the same"],
  ],
});

export const refsCommand = nameCommand("refs", {
  summary: "Find where a name is used, outside comments and strings",
  details: "It goes by name alone, so things that share a name are not told apart.",
  examples: [["dowse refs parseConfig", "List each line that has this whole identifier, defining files first"]],
});
