import type { McpServerFactory } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { Dowse } from "../engine/dowse.ts";
import type { Io } from "../front/cli/io.ts";
import type { McpScope } from "../front/cli/protocols.ts";
import { Client } from "../front/cli/remote/client.ts";
import { agentServer } from "../front/mcp/agent-server.ts";
import { localCodebases } from "../front/mcp/codebases/local.ts";
import { type AskApi, ROUTES, servedCodebase } from "../front/mcp/codebases/served.ts";
import { rootsServer } from "../front/mcp/roots.ts";

function askingServer(url: string, io: Io): AskApi {
  // A bad URL is refused at the start, where a person sees it.
  new Client(url, io);
  return (route, parameters, signal) =>
    new Client(url, { ...io, signal }).json(route, parameters, ROUTES[route] as never);
}

async function serverOf({ dirs, all, server }: McpScope, io: Io, dowse: Dowse): Promise<McpServerFactory> {
  if (!all && server === undefined && dirs.length === 0) return (context) => rootsServer(dowse, io.cwd, context);
  if (server !== undefined) {
    const codebase = servedCodebase(askingServer(server, io));
    return () => agentServer(() => codebase);
  }
  const codebaseOf = localCodebases(dowse);
  // Indexing starts now, and a bad directory is refused where a person sees it.
  await codebaseOf(dirs);
  return () => agentServer(() => codebaseOf(dirs));
}

/** Serves until standard input ends.  */
export async function runMcp(scope: McpScope, io: Io, home: string): Promise<void> {
  const dowse = await Dowse.open({ home });
  try {
    const ended = new Promise((resolve) => process.stdin.once("end", resolve).once("close", resolve));
    const connection = serveStdio(await serverOf(scope, io, dowse));
    await ended;
    await connection.close();
  } finally {
    await dowse.close();
  }
}
