// What runs on the keeper's thread.
import type { MessagePort } from "node:worker_threads";
import { Keeper } from "../../engine/serving/keeper.ts";
import { Pool } from "../../pool/pool.ts";
import type { FromKeeper, ToKeeper } from "./protocol.ts";

/** Service managers wait 30 seconds or more before they kill. */
const GRACE_MS = 20_000;

export function keepFresh(port: MessagePort, home: string, everyMs: number): void {
  const pool = new Pool();
  const keeper = new Keeper(home, everyMs, pool, (state, results) =>
    port.postMessage({ state, results } satisfies FromKeeper),
  );
  port.on("message", async (message: ToKeeper) => {
    if (message !== "close") return keeper.pushed(message.pushed);
    await keeper.close(GRACE_MS);
    await pool.close();
    port.close();
  });
}
