import type { Context } from "hono";
import type { ServerEnv } from "./context.ts";
import type { Engines } from "./threads/engines.ts";
import type { ArgumentsOf, QuestionName } from "./threads/questions.ts";

/** Asks a question as the sender of a request, with their rights and within their limits. `args` must be valid already. */
export function askAsSender(
  engines: Engines,
  c: Context<ServerEnv>,
  name: QuestionName,
  args: object,
  signal: AbortSignal = c.req.raw.signal,
): Promise<Uint8Array<ArrayBuffer>> {
  const { id, grant, masksEmail } = c.var.principal;
  return engines.ask({ name, args: args as ArgumentsOf<QuestionName>, reader: { grant, masksEmail } }, id, signal);
}
