import { createMcpHandler } from "@modelcontextprotocol/server";
import { agentServer } from "./agent-server.ts";
import { type AskApi, servedCodebase } from "./codebases/served.ts";

/** Above any tool call whose arguments are within their limits. */
const MAX_BODY_BYTES = 256 << 10;

/** Answers one request of Streamable HTTP. There are no sessions, so each is answered as its own sender may be. */
export function answerAgent(request: Request, ask: AskApi): Promise<Response> {
  const codebase = servedCodebase(ask);
  const options = { maxRequestBodySize: MAX_BODY_BYTES, maxSubscriptions: 0 };
  return createMcpHandler(() => agentServer(() => codebase), options).fetch(request);
}
