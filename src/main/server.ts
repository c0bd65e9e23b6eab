import type { Dowse } from "../engine/dowse.ts";
import type { Command } from "../front/cli/command.ts";
import { type Commands, dispatch } from "../front/cli/dispatch.ts";
import { indexerDescription, serveDescription } from "../front/http/description.ts";
import { runIndexer } from "../front/http/indexer.ts";
import { runServer } from "../front/http/server.ts";
import { settingsOf } from "../front/http/settings.ts";
import { answerAgent } from "../front/mcp/http.ts";
import { catchInterrupts } from "./interrupts.ts";

const firstSignal = (): AbortSignal => catchInterrupts(["SIGINT", "SIGTERM"]).signal;

const commands: Commands = {
  serve: async () => ({
    ...serveDescription,
    async run(args, io, { home }) {
      await runServer(settingsOf(args, io, home), answerAgent, io, firstSignal());
      return 0;
    },
  }),
  indexer: async () => ({
    ...indexerDescription,
    async run(args, io, { home }) {
      await runIndexer(args, io, home, firstSignal());
      return 0;
    },
  }),
};

/** Takes the command's name first. Its failures are of this bundle's `DowseError`, which only this bundle's `dispatch` knows. */
export const run: Command<Dowse>["run"] = (args, io, dowse) => dispatch(commands, args, io, dowse);
