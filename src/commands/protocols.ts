// The commands that speak a protocol on standard input and output. Whoever owns those streams gives what runs them.
import type { Dowse } from "../engine/dowse.ts";
import { DowseError } from "../model/errors.ts";
import type { Command } from "./command.ts";
import { collectFlags } from "./flags/collect.ts";

const lspSyntax = { flags: { stdio: { help: "Use standard input and output, as it does anyway" } } };

export const lspCommand = (serve: (home: string, cwd: string) => Promise<never>): Command<Dowse> => ({
  ...lspSyntax,
  name: "lsp",
  summary: "Be an editor's language server, for all languages at once",
  usage: "[--stdio]",
  details:
    "It gives workspace symbols, definitions, references and document symbols, in the editor's folders or else the current directory.",
  examples: [["dowse lsp", "Set this as the command of a language server in your editor"]],
  async run(args, io, dowse) {
    if (collectFlags(args, lspSyntax).positionals.length > 0)
      throw new DowseError("bad-argument", "lsp takes no directory; the editor names its folders");
    return serve(dowse.home, io.cwd);
  },
});
