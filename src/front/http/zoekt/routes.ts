// The routes of Zoekt's JSON API.

import { z } from "@hono/zod-openapi";
import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import { disclosed, refuse } from "../../../auth/refusals.ts";
import { DowseError, reasonOf } from "../../../base/errors.ts";
import type { Log } from "../../../base/log.ts";
import type { Engines } from "../../../engine/threads/engines.ts";
import { MAX_ZOEKT_BODY_BYTES } from "../../../model/limits.ts";
import { bodyAsSender } from "../api.ts";
import { type ServerEnv, send } from "../outbox.ts";

/** Reads JSON as Go does: keys in any case, unknown ones ignored, and null as if absent. */
function goStruct<Shape extends z.ZodRawShape>(shape: Shape) {
  const keys = new Map(Object.keys(shape).map((key) => [key.toLowerCase(), key]));
  const rekeyed = (given: unknown): unknown => {
    if (typeof given !== "object" || Array.isArray(given)) return given ?? {};
    const entries = Object.entries(given ?? {}).filter(([key, value]) => keys.has(key.toLowerCase()) && value !== null);
    return Object.fromEntries(entries.map(([key, value]) => [keys.get(key.toLowerCase()), value]));
  };
  return z.preprocess(rekeyed, z.object(shape)).prefault({});
}

const flag = z.boolean().default(false);
/** Zoekt takes a count below 1 for none. Go's largest integer, which clients send for no limit, is no safe one here. */
const count = z
  .number()
  .refine(Number.isInteger, "expected a whole number")
  .transform((given) => Math.max(0, given))
  .default(0);
const Q = z.string().default("");

const searchRequest = goStruct({
  Q,
  RepoIDs: z.array(z.uint32()).optional(),
  Opts: goStruct({
    ChunkMatches: flag,
    Whole: flag,
    EstimateDocCount: flag,
    DebugScore: flag,
    NumContextLines: count,
    MaxDocDisplayCount: count,
    MaxMatchDisplayCount: count,
    TotalMaxMatchCount: count,
    ShardRepoMaxMatchCount: count,
    MaxWallTime: count,
  }),
});

/** With `Field` 2 the answer has `ReposMap` in place of `Repos`. */
const listRequest = goStruct({ Q, Opts: goStruct({ Field: z.literal([0, 2]).default(0) }) });

export type SearchRequest = z.output<typeof searchRequest>;
export type ListRequest = z.output<typeof listRequest>;

function parseRequest<Request>(schema: z.ZodType<Request>, body: string): Request {
  try {
    return schema.parse(JSON.parse(body));
  } catch (error) {
    const [issue] = error instanceof z.ZodError ? error.issues : [];
    const reason = issue ? `${issue.path.join(".") || "the body"}: ${issue.message}` : reasonOf(error);
    throw new DowseError("bad-argument", `${reason}; send JSON such as {"Q":"needle"}`);
  }
}

/** A timer cannot be set for longer. */
const LONGEST_MS = 2 ** 31 - 1;

const inZoektForm = (message: string): object => ({ Error: message });

/** Zoekt's JSON API, below `api/`. */
export function zoektRoutes(engines: Engines, log: Log): Hono<ServerEnv> {
  function answer(c: Context<ServerEnv>, name: string, args: object, timeoutMs = 0) {
    const timeout = timeoutMs > 0 ? [AbortSignal.timeout(Math.min(timeoutMs, LONGEST_MS))] : [];
    const signal = AbortSignal.any([c.req.raw.signal, ...timeout]);
    const ask = () =>
      bodyAsSender(engines, c, name, args, signal).catch((error) => {
        if (!timeout[0]?.aborted) throw error;
        throw new DowseError("timeout", "the query took over MaxWallTime; narrow it with filters");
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
      return answer(c, "zoektSearch", args, Math.ceil(args.Opts.MaxWallTime / 1e6));
    })
    .post("/list", limit, async (c) => answer(c, "zoektList", parseRequest(listRequest, await c.req.text())))
    .all("/search", notPost)
    .all("/list", notPost);
}
