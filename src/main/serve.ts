// `dowse serve`, as far as help needs it. The server is an ES module, as some of its libraries are. A script that runs from
// byte code cannot import one, so this small bundle stands between them.
import { pathToFileURL } from "node:url";
import type { Command } from "../commands/command.ts";
import type { Dowse } from "../engine/dowse.ts";
import { assetPath } from "../pool/assets.ts";
import { serveDescription } from "../server/description.ts";
import type * as Server from "./server.ts";

export const serve: Command<Dowse> = {
  ...serveDescription,
  async run(args, io, dowse) {
    const server: typeof Server = await import(pathToFileURL(assetPath("lib/server.js")).href);
    return server.serve(args, io, dowse);
  },
};
