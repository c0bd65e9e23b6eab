import { basename } from "node:path";
import {
  type Connection,
  ErrorCodes,
  type InitializeParams,
  Message,
  type MessageStrategy,
  type MessageWriter,
  ResponseError,
  TextDocumentSyncKind,
  type WorkDoneProgressServerReporter,
} from "vscode-languageserver";
import manifest from "../../../package.json" with { type: "json" };
import type { Dowse } from "../../engine/dowse.ts";
import { FirstIndex, percentOf } from "../../engine/first-index.ts";
import { pathOfFileUri } from "../../text/paths.ts";
import { answerRequests } from "./requests.ts";
import { Workspace } from "./workspace.ts";

const dirsOf = (folders: readonly { uri: string }[]): string[] =>
  folders.flatMap(({ uri }) => pathOfFileUri(uri) ?? []);

function rootsOf({ workspaceFolders, rootUri, rootPath }: InitializeParams): string[] {
  if (workspaceFolders?.length) return dirsOf(workspaceFolders);
  return rootUri ? dirsOf([{ uri: rootUri }]) : rootPath ? [rootPath] : [];
}

function indexWithProgress(
  { window, console }: Connection,
  dowse: Dowse,
  dir: string,
  initialized: Promise<unknown>,
): FirstIndex {
  let reporter: Promise<WorkDoneProgressServerReporter | undefined> | undefined;
  const begin = async (): Promise<WorkDoneProgressServerReporter> => {
    await initialized;
    const created = await window.createWorkDoneProgress();
    created.begin(`Indexing ${basename(dir)}`, 0);
    return created;
  };
  const index = new FirstIndex(dowse, dir, {
    onNotice: (message) => console.warn(message),
    onProgress(progress) {
      reporter ??= begin().catch(() => undefined);
      void reporter.then((bar) => bar?.report(percentOf(progress)));
    },
  });
  void index.done.then(async () => (await reporter)?.done());
  return index;
}

/** Answers an editor on a connection. `cwd` is searched if the editor names no folder. */
export function serveLanguage(connection: Connection, dowse: Dowse, cwd: string): void {
  // A server may send no request before this.
  const initialized = new Promise((resolve) => connection.onInitialized(resolve));
  const workspace = new Workspace(dowse, (dir) => indexWithProgress(connection, dowse, dir, initialized));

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

  connection.onDidOpenTextDocument(({ textDocument: { uri, text } }) => workspace.setText(uri, text));
  connection.onDidChangeTextDocument(({ textDocument: { uri }, contentChanges }) => {
    for (const { text } of contentChanges) workspace.setText(uri, text);
  });
  connection.onDidCloseTextDocument(({ textDocument: { uri } }) => workspace.close(uri));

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
