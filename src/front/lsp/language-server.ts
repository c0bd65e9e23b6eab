import {
  type Connection,
  ErrorCodes,
  type InitializeParams,
  Message,
  type MessageStrategy,
  type MessageWriter,
  ResponseError,
  TextDocumentSyncKind,
} from "vscode-languageserver";
import manifest from "../../../package.json" with { type: "json" };
import type { Dowse } from "../../engine/dowse.ts";
import { pathOfFileUri } from "../../text/paths.ts";
import { answerRequests } from "./requests.ts";
import { Workspace } from "./workspace.ts";

const dirsOf = (folders: readonly { uri: string }[]): string[] =>
  folders.flatMap(({ uri }) => pathOfFileUri(uri) ?? []);

function rootsOf({ workspaceFolders, rootUri, rootPath }: InitializeParams): string[] {
  if (workspaceFolders?.length) return dirsOf(workspaceFolders);
  return rootUri ? dirsOf([{ uri: rootUri }]) : rootPath ? [rootPath] : [];
}

/** Answers an editor on a connection. `cwd` is searched if the editor names no folder. */
export function serveLanguage(connection: Connection, dowse: Dowse, cwd: string): void {
  const workspace = new Workspace(connection, dowse);
  connection.onInitialize((params) => {
    const positionEncoding = answerRequests(connection, params.capabilities, dowse, workspace);
    const roots = rootsOf(params);
    for (const dir of roots.length > 0 ? roots : [cwd]) workspace.addFolder(dir);
    // Set directly, since the library's own listener also asks the editor to register it, which not all can.
    if (params.capabilities.workspace?.workspaceFolders) {
      connection.onNotification("workspace/didChangeWorkspaceFolders", ({ event }) => {
        for (const dir of dirsOf(event.removed)) workspace.removeFolder(dir);
        for (const dir of dirsOf(event.added)) workspace.addFolder(dir);
      });
    }
    return {
      serverInfo: { name: "dowse", version: manifest.version },
      capabilities: {
        positionEncoding,
        textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Full },
        definitionProvider: true,
        referencesProvider: true,
        documentSymbolProvider: true,
        workspaceSymbolProvider: true,
        workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
      },
    };
  });

  connection.onShutdown(() => dowse.close());
  connection.listen();
}

// The order that the protocol prescribes, and that its library leaves to the server: initialize once, ask, shut down.

type Stage = "starting" | "running" | "shut down";

function refusalOf(stage: Stage, method: string): ResponseError | undefined {
  if (stage === "shut down") return new ResponseError(ErrorCodes.InvalidRequest, "the server is shut down; send exit");
  if (method === "initialize")
    return stage === "starting" ? undefined : new ResponseError(ErrorCodes.InvalidRequest, "it is initialized already");
  return stage === "starting" ? new ResponseError(ErrorCodes.ServerNotInitialized, "send initialize first") : undefined;
}

/** Refuses the requests that come out of order, and drops such notifications. */
export function inOrder(writer: MessageWriter): MessageStrategy {
  let stage: Stage = "starting";
  return {
    handleMessage(message, next) {
      if (Message.isNotification(message) && stage !== "running" && message.method !== "exit") return;
      if (!Message.isRequest(message)) return next(message);
      const error = refusalOf(stage, message.method)?.toJson();
      if (error) return writer.write({ jsonrpc: "2.0", id: message.id, error } as Message);
      stage = message.method === "shutdown" ? "shut down" : "running";
      return next(message);
    },
  };
}
