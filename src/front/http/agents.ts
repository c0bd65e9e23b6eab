import type { Handler } from "hono";
import { askAsSender } from "./asking.ts";
import type { ServerEnv } from "./context.ts";
import type { Engines } from "./threads/engines.ts";
import type { QuestionName } from "./threads/questions.ts";

/** Asks what a route of the API would, as the sender of one request. The asker keeps its parameters within the API's limits. */
type Ask = <Reply>(name: QuestionName, parameters: object, signal: AbortSignal) => Promise<Reply>;

/** Speaks MCP. It reaches the code only through `ask`, so access rules, masking and limits hold for it. */
export type AgentService = (request: Request, ask: Ask) => Promise<Response>;

export function agentHandler(engines: Engines, agents: AgentService): Handler<ServerEnv> {
  return (c) =>
    agents(c.req.raw, async (name, parameters, signal) => {
      const body = await askAsSender(engines, c, name, parameters, AbortSignal.any([signal, c.req.raw.signal]));
      return JSON.parse(new TextDecoder().decode(body));
    });
}
