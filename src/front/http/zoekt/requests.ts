// The bodies of requests, read as Go reads JSON: keys in any case, unknown ones ignored, and null as if absent.
import { z } from "@hono/zod-openapi";
import { DowseError, reasonOf } from "../../../base/errors.ts";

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

export const searchRequest = goStruct({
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
export const listRequest = goStruct({ Q, Opts: goStruct({ Field: z.literal([0, 2]).default(0) }) });

export type SearchRequest = z.output<typeof searchRequest>;
export type ListRequest = z.output<typeof listRequest>;

export function parseRequest<Request>(schema: z.ZodType<Request>, body: string): Request {
  try {
    return schema.parse(JSON.parse(body));
  } catch (error) {
    const [issue] = error instanceof z.ZodError ? error.issues : [];
    const reason = issue ? `${issue.path.join(".") || "the body"}: ${issue.message}` : reasonOf(error);
    throw new DowseError("bad-argument", `${reason}; send JSON such as {"Q":"needle"}`);
  }
}
