// `dowse serve` and `dowse indexer`, as far as help needs them. The server is an ES module, as some of its libraries are. A script that runs from
// byte code cannot import one, so this small bundle stands between them.
import { pathToFileURL } from "node:url";
import { assetPath } from "../base/assets.ts";
import type { Dowse } from "../engine/dowse.ts";
import type { Command, Description } from "../front/cli/command.ts";
import { indexerDescription, serveDescription } from "../front/http/settings.ts";
import type * as Server from "./server.ts";

const commandOf = (name: keyof typeof Server, description: Description): Command<Dowse> => ({
  ...description,
  async run(args, io, { home }) {
    const server: typeof Server = await import(pathToFileURL(assetPath("lib/server.js")).href);
    await server[name](args, io, home);
    return 0;
  },
});

export const serve = commandOf("serve", serveDescription);
export const indexer = commandOf("indexer", indexerDescription);
