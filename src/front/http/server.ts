import { once } from "node:events";
import { openAccess } from "../../auth/access.ts";
import { DowseError } from "../../base/errors.ts";
import { logTo } from "../../base/log.ts";
import { type Installation, withInstallation } from "../../corpus/installation.ts";
import { LIST } from "../../corpus/repositories/list.ts";
import { namedDirectories, type ServedDirectory } from "../../engine/ask.ts";
import { Dowse } from "../../engine/dowse.ts";
import { Engines } from "../../engine/threads/engines.ts";
import { WriterThread } from "../../engine/threads/writer-thread.ts";
import { clusterSettingsOf } from "../../model/cluster.ts";
import type { CallOptions, Corpus } from "../../model/corpus.ts";
import { realDirectory } from "../../sources/entries.ts";
import type { Io } from "../cli/command.ts";
import { collectFlags } from "../cli/flags/parse.ts";
import { withProgress } from "../cli/progress.ts";
import { type AgentService, appOf } from "./app.ts";
import { listen } from "./listener.ts";
import { Metrics } from "./metrics.ts";
import { indexerFlags, type Settings, syncIntervalOf } from "./settings.ts";

/** Indexes the text of directories, and gives them in the order of their names. */
async function indexDirectories(home: string, dirs: readonly string[], call: CallOptions): Promise<ServedDirectory[]> {
  const named = namedDirectories([...new Set(dirs.map((dir) => realDirectory(dir)))]);
  const served: ServedDirectory[] = [];
  const dowse = await Dowse.open({ home, watch: false });
  try {
    for (const { name, dir } of named) {
      await dowse.index(dir, { ...call, definitions: false });
      const { root, prefix, repositories } = await dowse.cover(dir, call, async (corpus) => corpus as Corpus);
      // A single directory is searched as the library searches it, under the name of its tree.
      served.push({ name: named.length === 1 ? repositories[0].name : name, root, prefix });
    }
    return served;
  } finally {
    await dowse.close();
  }
}

/** Serves until `stop` is aborted, and then finishes what is under way. It prints its link once it can answer. */
export const runServer = (settings: Settings, agents: AgentService, io: Io, stop: AbortSignal): Promise<void> =>
  withInstallation(settings.home, settings.cluster, (opened) => serve(settings, opened, agents, io, stop));

async function serve(settings: Settings, installation: Installation, agents: AgentService, io: Io, stop: AbortSignal) {
  const { home, cluster, dirs, host, flags } = settings;
  // A cluster's servers may be started before its first repository is added.
  if (dirs.length === 0 && !installation.cluster && !(await installation.documents.read(LIST))) {
    const remedy = "name a directory, as in `dowse serve .`, or add repositories with `dowse repo add`";
    throw new DowseError("not-found", `there is nothing to serve; ${remedy}`);
  }
  const log = logTo((line) => void io.stderr.write(line));
  const warn = (message: string): void => log("warning", { message });
  const access = await openAccess({ installation, env: io.env, flags, host, warn });
  const metrics = new Metrics();
  const writer = new WriterThread(log, (result) => metrics.noteSync(result));
  const engines = new Engines(settings, writer, log);
  const syncThread = dirs.length === 0 ? writer : undefined;
  const app = appOf({ ...settings, access, engines, agents, syncThread, metrics, log });
  const listener = await listen(app.fetch, host, settings.port);
  try {
    const directories = await withProgress(io, (call) => indexDirectories(home, dirs, { ...call, signal: stop }));
    const config = { home, cluster, directories };
    await Promise.race([engines.start(config), once(stop, "abort")]);
    stop.throwIfAborted();
    syncThread?.startSyncing(config, settings.syncEveryMs);
    await io.stdout.write(`${access.link(listener.url)}\n`);
    log("ready", { url: listener.url });
    if (!stop.aborted) await once(stop, "abort");
  } catch (error) {
    if (!stop.aborted) throw error;
  } finally {
    if (stop.aborted) log("stopping");
    writer.stopSyncing();
    await listener.close(settings.timeoutMs);
    await engines.close();
    await writer.close();
    await access.close();
  }
}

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
  const writer = new WriterThread(log, () => {});
  writer.startSyncing({ home, cluster, directories: [] }, everyMs);
  log("ready");
  if (!stop.aborted) await once(stop, "abort");
  log("stopping");
  await writer.close();
}
