// What runs on the keeper's thread.
import type { MessagePort } from "node:worker_threads";
import { reasonOf } from "../../base/errors.ts";
import { Pool } from "../../base/pool/pool.ts";
import type { HostEvent } from "../../corpus/sync/host-events.ts";
import { type SyncConfig, SyncService } from "../../corpus/sync/sync-service.ts";
import { redact } from "../../sources/git/url.ts";
import type { FromKeeper, ToKeeper } from "./protocol.ts";

export function keepFresh(port: MessagePort, duty: SyncConfig): void {
  const pool = new Pool();
  const send = (message: FromKeeper): void => port.postMessage(message);
  const keeper = new SyncService(duty, pool, (state, results) => send({ state, results }));
  const notify = async (event: HostEvent): Promise<void> => {
    const fate = await keeper.notify(event).then(
      (isMatched) =>
        isMatched ? undefined : { outcome: "unmatched", reason: "no repository or source has this address" },
      (error: unknown) => ({ outcome: "failed", reason: reasonOf(error) }),
    );
    if (fate) send({ webhook: { ...fate, subject: subjectOf(event) } });
  };
  port.on("message", async (message: ToKeeper) => {
    if (message === "figures") return send({ figures: await keeper.figures().catch(() => undefined) });
    if (message !== "close") return notify(message);
    await keeper.close();
    await pool.close();
    port.close();
  });
}

const subjectOf = ({ urls, paths }: HostEvent): string => redact(urls[0] ?? paths[0] ?? "").slice(0, 300);
