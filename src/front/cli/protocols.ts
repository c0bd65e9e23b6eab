// The commands that speak a protocol on standard input and output. Whoever owns those streams gives what runs them.

import { resolve } from "node:path";
import { DowseError } from "../../base/errors.ts";
import type { Dowse } from "../../engine/dowse.ts";
import { type Command, type Io, serverFlag } from "./command.ts";
import { collectFlags } from "./flags/parse.ts";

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

/** What `mcp` searches: at most one of these. With none, the client's roots or else the current directory. */
export interface McpScope {
  /** Absolute. */
  readonly dirs: readonly string[];
  readonly all: boolean;
  readonly server: string | undefined;
}

const mcpSyntax = { flags: { all: { help: "Search all named repositories" }, server: serverFlag } };

export const mcpCommand = (serve: (scope: McpScope, io: Io, home: string) => Promise<void>): Command<Dowse> => ({
  ...mcpSyntax,
  name: "mcp",
  summary: "Give a coding agent read-only tools to search and read code, over MCP",
  usage: "[--all | --server URL | DIR...]",
  details:
    "It speaks on standard input and output. Without a directory it searches the client's roots, or else the current directory.",
  examples: [
    ["dowse mcp", "Set this as the command of an MCP server in your agent"],
    ["dowse mcp ../api ../web", "Search two checkouts as one"],
  ],
  async run(args, io, dowse) {
    const { flags, positionals } = collectFlags(args, mcpSyntax);
    const { all = false, server } = flags;
    if ([all, server !== undefined, positionals.length > 0].filter(Boolean).length > 1)
      throw new DowseError("bad-argument", "directories, --all and --server exclude each other; give one of them");
    await serve({ dirs: positionals.map((dir) => resolve(io.cwd, dir)), all, server }, io, dowse.home);

    return 0;
  },
});
