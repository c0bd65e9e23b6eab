// `dowse token`, `dowse access` and `dowse cluster`, in a bundle of their own so that no other command parses them.
import type { Command } from "../commands/command.ts";
import { dispatch } from "../commands/dispatch.ts";
import type { Dowse } from "../engine/dowse.ts";
import { accessCommand } from "../server/access/commands/access.ts";
import { clusterCommand, type Sync } from "../server/access/commands/cluster.ts";
import { tokenCommand } from "../server/access/commands/token.ts";

/** Their failures are of this bundle's `DowseError`, which only this bundle's `dispatch` knows. */
const dispatched = (command: Command<Dowse>): Command<Dowse> => ({
  ...command,
  run: (args, io, dowse) => dispatch({ [command.name]: async () => command }, [command.name, ...args], io, dowse),
});

export const token = dispatched(tokenCommand);
export const access = dispatched(accessCommand);
export const cluster = (sync: Sync): Command<Dowse> => dispatched(clusterCommand(sync));
