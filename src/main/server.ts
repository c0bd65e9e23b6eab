import type { Command } from "../commands/command.ts";
import { dispatch } from "../commands/dispatch.ts";
import type { Dowse } from "../engine/dowse.ts";
import { answerAgent } from "../mcp/http.ts";
import { serveDescription } from "../server/description.ts";
import { runServer } from "../server/server.ts";
import { settingsOf } from "../server/settings.ts";

const SIGNALS = ["SIGINT", "SIGTERM"];

/** The first signal asks the server to finish, and a second ends the process as usual. */
function firstSignal(): AbortSignal {
  const stop = new AbortController();
  const onSignal = (): void => {
    for (const name of SIGNALS) process.off(name, onSignal);
    stop.abort();
  };
  for (const name of SIGNALS) process.on(name, onSignal);
  return stop.signal;
}

const command: Command<Dowse> = {
  ...serveDescription,
  async run(args, io, { home }) {
    await runServer(settingsOf(args, io, home), answerAgent, io, firstSignal());
    return 0;
  },
};

/** Its failures are of this bundle's `DowseError`, which only this bundle's `dispatch` knows. */
export const serve: Command<Dowse>["run"] = (args, io, dowse) =>
  dispatch({ serve: async () => command }, ["serve", ...args], io, dowse);
