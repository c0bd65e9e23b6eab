import { type Installation, withInstallation } from "../../corpus/installation.ts";
import type { Dowse } from "../../engine/dowse.ts";
import { clusterSettingsOf } from "../../model/cluster.ts";
import type { FlagTable } from "../../model/flags.ts";
import type { Action, Actions } from "../cli/actions.ts";

/** Has each action work on the cluster that the caller's environment names, or else on DOWSE_HOME. */
export function onInstallation<Table extends FlagTable>(actions: Actions<Table, Installation>): Actions<Table, Dowse> {
  const opening = (action: Action<Table, Installation>): Action<Table, Dowse> => ({
    ...action,
    run: (argument, given, io, { home }) =>
      withInstallation(home, clusterSettingsOf(io.env), (installation) =>
        action.run(argument, given, io, installation),
      ),
  });
  return Object.fromEntries(Object.entries(actions).map(([name, action]) => [name, opening(action)]));
}
