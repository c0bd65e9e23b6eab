import { once } from "node:events";
import { DowseError } from "../../base/errors.ts";
import { logTo } from "../../base/log.ts";
import { withInstallation } from "../../corpus/installation.ts";
import { SyncThread } from "../../engine/threads/sync-thread.ts";
import { clusterSettingsOf } from "../../model/cluster.ts";
import { collectFlags } from "../cli/flags/collect.ts";
import type { Io } from "../cli/io.ts";
import { indexerFlags } from "./description.ts";
import { syncIntervalOf } from "./settings.ts";

/** The syncing half of a server, by itself. It runs until `stop` is aborted. */
export async function runIndexer(args: string[], io: Io, home: string, stop: AbortSignal): Promise<void> {
  const { flags, positionals } = collectFlags(args, { flags: indexerFlags });
  const [cluster, everyMs] = [clusterSettingsOf(io.env), syncIntervalOf(flags["sync-every"])];
  if (positionals.length > 0)
    throw new DowseError("bad-argument", "indexer takes no arguments; add repositories with `dowse repo add`");
  if (everyMs === 0) throw new DowseError("bad-argument", "--sync-every must be more than 0");
  // A mistake in the settings ends it now. An outage later does not.
  await withInstallation(home, cluster, async (installation) => installation.cluster?.hasIndexes(true));
  const log = logTo((line) => void io.stderr.write(line));
  const keeper = new SyncThread(log, () => {});
  keeper.start({ home, cluster, everyMs });
  log("ready");
  if (!stop.aborted) await once(stop, "abort");
  log("stopping");
  await keeper.close();
}
