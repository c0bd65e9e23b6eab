import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { disclosed, refuse } from "../../../auth/refusals.ts";
import { DowseError } from "../../../base/errors.ts";
import type { Log } from "../../../base/log.ts";
import type { Engines } from "../../../engine/threads/engines.ts";
import type { Question } from "../../../engine/threads/protocol.ts";
import { MAX_ZOEKT_BODY_BYTES } from "../../../model/limits.ts";
import { bodyAsSender } from "../api.ts";
import type { ServerEnv } from "../context.ts";
import { send } from "../outbox.ts";
import { listRequest, parseRequest, searchRequest } from "./requests.ts";

/** A timer cannot be set for longer. */
const LONGEST_MS = 2 ** 31 - 1;

const inZoektForm = (message: string): object => ({ Error: message });

/** Zoekt's JSON API, below `api/`. */
export function zoektRoutes(engines: Engines, log: Log): Hono<ServerEnv> {
  function answer(c: Context<ServerEnv>, { name, args }: Pick<Question, "name" | "args">, timeoutMs = 0) {
    const timeout = timeoutMs > 0 ? [AbortSignal.timeout(Math.min(timeoutMs, LONGEST_MS))] : [];
    const signal = AbortSignal.any([c.req.raw.signal, ...timeout]);
    const ask = () =>
      bodyAsSender(engines, c, name, args, signal).catch((error) => {
        throw timeout[0]?.aborted
          ? new DowseError("timeout", "the query took over MaxWallTime; narrow it with filters")
          : error;
      });
    return send(c, ask, "application/json");
  }

  const limit = bodyLimit({
    maxSize: MAX_ZOEKT_BODY_BYTES,
    onError(c) {
      // The rest of the body is not read, so nothing can follow it.
      c.header("Connection", "close");
      throw new DowseError("too-large", `the request's body is over ${MAX_ZOEKT_BODY_BYTES >> 20} MiB; send less`);
    },
  });
  const notPost = (c: Context): Response => c.json({ Error: "Only POST is supported" }, 405, { Allow: "POST" });

  return new Hono<ServerEnv>()
    .onError((error, c) => refuse(c, disclosed(error, c.env.outgoing.destroyed ? () => {} : log), inZoektForm))
    .post("/search", limit, async (c) => {
      const args = parseRequest(searchRequest, await c.req.text());
      if (args.Q === "") throw new DowseError("bad-query", "missing query");
      return answer(c, { name: "zoektSearch", args }, Math.ceil(args.Opts.MaxWallTime / 1e6));
    })
    .post("/list", limit, async (c) =>
      answer(c, { name: "zoektList", args: parseRequest(listRequest, await c.req.text()) }),
    )
    .all("/search", notPost)
    .all("/list", notPost);
}
