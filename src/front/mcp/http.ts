import { createMcpHandler } from "@modelcontextprotocol/server";
import type { Ask } from "../../ops/table.ts";
import { agentServer } from "./agent-server.ts";
import { servedCodebase } from "./codebase.ts";

/** Above any tool call whose arguments are within their limits. */
const MAX_BODY_BYTES = 256 << 10;

/** Answers one request of Streamable HTTP. There are no sessions, so each is answered as its own sender may be. */
export async function answerAgent(request: Request, ask: Ask): Promise<Response> {
  const codebase = servedCodebase(ask);
  const options = { maxRequestBodySize: MAX_BODY_BYTES, maxSubscriptions: 0 };
  const response = await createMcpHandler(() => agentServer(() => codebase), options).fetch(request);
  // The rest of the body is not read, so nothing can follow it.
  if (response.status === 413) response.headers.set("Connection", "close");
  return response;
}
