import type { HttpBindings } from "@hono/node-server";
import type { Context } from "hono";
import type { AccessEnv } from "../../auth/principal.ts";

/** What a handler behind the guard knows of its request. */
export interface ServerEnv extends AccessEnv {
  Bindings: HttpBindings;
}

export function acceptsEncoding(c: Context, encoding: string): boolean {
  const offers = c.req.header("Accept-Encoding")?.split(",") ?? [];
  return offers.some((offer) => offer.split(";")[0].trim() === encoding && !/;\s*q=0(\.0*)?\s*$/.test(offer));
}
