// What runs on the keeper's thread.
import type { MessagePort } from "node:worker_threads";
import { type Duty, Keeper } from "../../engine/keeping/keeper.ts";
import { Pool } from "../../pool/pool.ts";
import type { FromKeeper, ToKeeper } from "./protocol.ts";

export function keepFresh(port: MessagePort, duty: Duty): void {
  const pool = new Pool();
  const keeper = new Keeper(duty, pool, (state, results) => port.postMessage({ state, results } satisfies FromKeeper));
  port.on("message", async (message: ToKeeper) => {
    if (message !== "close") return keeper.pushed(message.pushed);
    await keeper.close();
    await pool.close();
    port.close();
  });
}
