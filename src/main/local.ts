import { createRequire } from "node:module";
import { assetPath } from "../base/assets.ts";
import { Dowse } from "../engine/dowse.ts";
import type { ExitStatus, Io, Output } from "../front/cli/command.ts";
import { type Commands, dispatch, engineCommands, loadAll } from "../front/cli/dispatch.ts";
import type { CommandRequest } from "../front/daemon/protocol.ts";
import { limitCaches } from "../store/files/ring-cache.ts";
import type * as Access from "./access.ts";
import { readStdin, STDERR, STDOUT, writeAll } from "./caller.ts";
import { catchInterrupts } from "./interrupts.ts";
import type * as Lsp from "./lsp.ts";
import type * as Mcp from "./mcp.ts";
import type * as Serve from "./serve.ts";

/** A part with a bundle of its own, so that no other command has to parse it. */
const bundled = <Exports>(name: string): Exports => createRequire(import.meta.url)(assetPath(`lib/${name}.cjs`));

const commands: Commands = {
  ...engineCommands,
  // It needs the caller's tokens, agent and helpers, which must not reach a daemon.
  repo: async () => (await import("../front/cli/repo.ts")).repoCommand,
  serve: async () => bundled<typeof Serve>("serve").serve,
  indexer: async () => bundled<typeof Serve>("serve").indexer,
  token: async () => bundled<typeof Access>("access").tokenCommand,
  access: async () => bundled<typeof Access>("access").accessCommand,
  cluster: async () =>
    bundled<typeof Access>("access").clusterCommand((io, dowse) => dispatch(commands, ["repo", "sync"], io, dowse)),
  mcp: async () =>
    (await import("../front/cli/protocols.ts")).mcpCommand((...args) => bundled<typeof Mcp>("mcp").runMcp(...args)),
  lsp: async () =>
    (await import("../front/cli/protocols.ts")).lspCommand((...args) => bundled<typeof Lsp>("lsp").runLsp(...args)),
  stop: async () => (await import("../front/daemon/control.ts")).stopCommand,
  completions: async () => (await import("../front/cli/completions.ts")).completionsCommand(() => loadAll(commands)),
};

function outputTo(fd: number, facts: CommandRequest["stdout"]): Output {
  return { ...facts, write: async (data) => writeAll(fd, typeof data === "string" ? Buffer.from(data) : data) };
}

/** Loads what writing a rewrite takes, which includes a native module. */
export const loadWriting = (): Promise<unknown> => Promise.all([commands.rewrite(), import("../engine/rewriting.ts")]);

/** Runs a command in this process. If it used an index, a daemon may be left to answer the next one. */
export async function runLocally(
  request: CommandRequest,
  home: string,
  startsDaemon: boolean,
  handedOver?: Uint8Array,
): Promise<ExitStatus> {
  const io: Io = {
    ...request,
    stdout: outputTo(STDOUT, request.stdout),
    stderr: outputTo(STDERR, request.stderr),
    stdin: readStdin,
    catchInterrupts,
    handedOver,
    // The process ends when its reader goes or it is interrupted, and the index is safe at any moment.
    signal: new AbortController().signal,
  };
  // A umask such as 177 would leave directories in the home that no later command could enter.
  process.umask(process.umask(0o077) & 0o077);
  // This process will never be asked again.
  if (Object.hasOwn(engineCommands, request.args[0])) limitCaches(0);
  const dowse = await Dowse.open({ home, watch: false });
  const status = await dispatch(commands, request.args, io, dowse);
  if (startsDaemon && status !== 2 && dowse.hasUsedIndex) {
    await (await import("../front/daemon/control.ts")).startDaemon(home, request, dowse.openTrees);
  }
  return status;
}
