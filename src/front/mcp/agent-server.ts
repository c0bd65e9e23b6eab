import {
  type CallToolResult,
  createMcpHandler,
  type InputRequiredResult,
  McpServer,
  type ServerContext,
} from "@modelcontextprotocol/server";
import manifest from "../../../package.json" with { type: "json" };
import { DowseError, reasonOf } from "../../base/errors.ts";
import type { Ask } from "../../ops/table.ts";
import { BUDGET, clipped } from "./answer.ts";
import { pageTools } from "./page-tools.ts";
import { grepTool, outlineTool, readTool, rewriteTool } from "./text-tools.ts";
import { type Codebase, servedCodebase, toolCallOf } from "./tool.ts";

const { search, def, refs, files, match } = pageTools;
const TOOLS = [search, grepTool, def, refs, files, outlineTool, readTool, match, rewriteTool];
const ANNOTATIONS = { readOnlyHint: true, openWorldHint: false };
const ERROR_CHARS = 2000;

const INSTRUCTIONS = `Indexed code search. Prefer it to shell grep, find and reading whole files: it answers in milliseconds and forgives misspelt names.
Start with search, or definitions for a name; then read the lines you need. Ignored files are not indexed. Nothing is ever written.
Answers give a path, then "line: code" without indentation; read keeps it. With several repositories, paths start with the repository's name.
Text in [brackets] is a note and … marks a cut line. An answer has at most ${BUDGET} characters, and its last line says if it is truncated and how to get more.`;

/** The codebase of a request, or what the client must tell before there is one. */
type CodebaseOf = (context: ServerContext) => Promise<Codebase | InputRequiredResult> | Codebase;

const resultOf = (text: string): CallToolResult => ({ content: [{ type: "text", text }] });

/** The tools, for one connection or one HTTP request. */
export function agentServer(codebaseOf: CodebaseOf): McpServer {
  const options = { instructions: INSTRUCTIONS, capabilities: { tools: { listChanged: false } } };
  const server = new McpServer({ name: "dowse", version: manifest.version }, options);
  for (const { name, description, input, answer } of TOOLS) {
    server.registerTool(name, { description, inputSchema: input, annotations: ANNOTATIONS }, async (given, context) => {
      try {
        const codebase = await codebaseOf(context);
        return "resultType" in codebase
          ? codebase
          : resultOf(await answer(given as never, toolCallOf(codebase, context.mcpReq.signal)));
      } catch (error) {
        if (error instanceof DowseError && error.code === "indexing")
          return resultOf(`[not searched yet: ${error.message}; grep works now, and the rest soon]`);
        return { ...resultOf(clipped(reasonOf(error, "program"), ERROR_CHARS)), isError: true };
      }
    });
  }
  return server;
}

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
