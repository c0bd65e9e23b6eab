import type { McpServerFactory } from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { Client } from "../engine/client.ts";
import { Dowse } from "../engine/dowse.ts";
import type { Io } from "../front/cli/command.ts";
import type { McpScope } from "../front/cli/protocols.ts";
import { agentServer } from "../front/mcp/agent-server.ts";
import { localCodebases } from "../front/mcp/local-codebase.ts";
import { rootsServer } from "../front/mcp/roots.ts";
import { servedCodebase } from "../front/mcp/tool.ts";

async function serverOf({ dirs, all, server }: McpScope, io: Io, dowse: Dowse): Promise<McpServerFactory> {
  if (!all && server === undefined && dirs.length === 0) return (context) => rootsServer(dowse, io.cwd, context);
  if (server !== undefined) {
    const codebase = servedCodebase(new Client(server, io.env).ask);
    return () => agentServer(() => codebase);
  }
  const codebaseOf = localCodebases(dowse);
  // Indexing starts now, and a bad directory is refused where a person sees it.
  await codebaseOf(dirs);
  return () => agentServer(() => codebaseOf(dirs));
}

/** Serves until standard input ends. */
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
