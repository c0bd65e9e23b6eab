import type { Io } from "../front/cli/command.ts";
import { runIndexer, runServer } from "../front/http/server.ts";
import { settingsOf } from "../front/http/settings.ts";
import { answerAgent } from "../front/mcp/agent-server.ts";
import { catchInterrupts } from "./interrupts.ts";

const firstSignal = (): AbortSignal => catchInterrupts(["SIGINT", "SIGTERM"]).signal;

export const serve = (args: string[], io: Io, home: string): Promise<void> =>
  runServer(settingsOf(args, io, home), answerAgent, io, firstSignal());

export const indexer = (args: string[], io: Io, home: string): Promise<void> =>
  runIndexer(args, io, home, firstSignal());
