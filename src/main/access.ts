// `dowse token`, `dowse access` and `dowse cluster`, in a bundle of their own so that no other command parses them.

import type { Dowse } from "../engine/dowse.ts";
import { accessCommand } from "../front/admin/access.ts";
import { clusterCommand, type Sync } from "../front/admin/cluster.ts";
import { tokenCommand } from "../front/admin/token.ts";
import type { Command } from "../front/cli/command.ts";
import { dispatch } from "../front/cli/dispatch.ts";

/** Their failures are of this bundle's `DowseError`, which only this bundle's `dispatch` knows. */
const dispatched = (command: Command<Dowse>): Command<Dowse> => ({
  ...command,
  run: (args, io, dowse) => dispatch({ [command.name]: async () => command }, [command.name, ...args], io, dowse),
});

export const token = dispatched(tokenCommand);
export const access = dispatched(accessCommand);
export const cluster = (sync: Sync): Command<Dowse> => dispatched(clusterCommand(sync));
