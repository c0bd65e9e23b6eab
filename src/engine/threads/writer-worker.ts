// What runs on the writer thread. It alone watches, updates, parses and repairs the indexes, and it syncs.

import { setMaxListeners } from "node:events";
import type { MessagePort } from "node:worker_threads";
import { isRefusal } from "../../auth/refusals.ts";
import { DowseError, reasonOf } from "../../base/errors.ts";
import { Pool } from "../../base/pool/pool.ts";
import { Tree } from "../../corpus/directories/tree.ts";
import type { EmbeddedStore } from "../../corpus/embedded/embedded-store.ts";
import { Home } from "../../corpus/home.ts";
import { LazyStore } from "../../corpus/installation.ts";
import { type OpenIndex, publishTo } from "../../corpus/replication/publisher.ts";
import type { HostEvent } from "../../corpus/sync/sync-service.ts";
import { SyncService } from "../../corpus/sync/sync-service.ts";
import { redact } from "../../sources/git/url.ts";
import type { ServeConfig } from "../ask.ts";
import type { FromWriter, ToWriter } from "./protocol.ts";

const subjectOf = ({ urls, paths }: HostEvent): string => redact(urls[0] ?? paths[0] ?? "").slice(0, 300);

/** No query is to blame if an index cannot be opened, and the reason names the server's files, so no client may hear it. */
function failAsServer(error: unknown): never {
  throw isRefusal(error) ? new DowseError("storage", error.message) : error;
}

export function runWriter(port: MessagePort, config: ServeConfig): void {
  const { cluster, directories } = config;
  const [home, pool] = [new Home(config.home), new Pool()];
  const store = new LazyStore(home, cluster, pool, true);
  const roots = new Set(directories.map(({ root }) => root));
  const trees = new Map(Array.from(roots, (root) => [root, new Tree(root, home, "watch", pool)]));
  const send = (message: FromWriter): void => port.postMessage(message);
  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  let syncing: SyncService | undefined;
  let syncsEnded: Promise<void> | undefined;

  // What is said of the index as a whole may name any repository, so it goes to the log.
  const options = { signal: closing.signal, onNotice: (notice: string) => send({ notice }) };
  /** Indexes are numbered as the directories are. Without directories there is only that of the named repositories. */
  const open: OpenIndex = async (index) => {
    if (directories.length === 0) return ((await store.get()) as EmbeddedStore).open(options);
    const { root, prefix } = directories[index];
    return (trees.get(root) as Tree).open(prefix.slice(0, -1), options);
  };

  async function notify(event: HostEvent): Promise<void> {
    const failure = await syncing?.notify(event).then(
      (isMatched) =>
        isMatched ? undefined : { outcome: "unmatched", reason: "no repository or source has this address" },
      (error: unknown) => ({ outcome: "failed", reason: reasonOf(error) }),
    );
    if (failure) send({ webhook: { ...failure, subject: subjectOf(event) } });
  }

  async function close(): Promise<void> {
    closing.abort();
    await (syncsEnded ?? syncing?.close());
    await Promise.all([store.close(), ...Array.from(trees.values(), (tree) => tree.close(true))]);
    await pool.close();
    port.close();
  }

  port.on("message", async (message: ToWriter) => {
    switch (message.kind) {
      case "connect":
        return publishTo(message.port, (index) => open(index).catch(failAsServer));
      case "start syncing":
        syncing = new SyncService(store, message.everyMs, (state, results) => send({ state, results }));
        return;
      case "stop syncing":
        syncsEnded = syncing?.close();
        return;
      case "event":
        return notify(message.event);
      case "figures":
        return send({ figures: await syncing?.figures().catch(() => undefined) });
      case "close":
        return close();
    }
  });
}
