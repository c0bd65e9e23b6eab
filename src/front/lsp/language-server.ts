import { basename } from "node:path";
import {
  type CancellationToken,
  type Connection,
  ErrorCodes,
  type InitializeParams,
  LSPErrorCodes,
  Message,
  type MessageStrategy,
  type MessageWriter,
  ResponseError,
  TextDocumentSyncKind,
  type WorkDoneProgressServerReporter,
} from "vscode-languageserver";
import manifest from "../../../package.json" with { type: "json" };
import { reasonOf } from "../../base/errors.ts";
import type { Dowse } from "../../engine/dowse.ts";
import { FirstIndex, percentOf } from "../../engine/first-index.ts";
import type { Encoding } from "../../ops/symbols/draft.ts";
import { pathOfFileUri } from "../../text/paths.ts";
import { kindsFor, RequestHandlers } from "./requests.ts";
import { Workspace } from "./workspace.ts";

const isEncoding = (name: string): name is Encoding => ["utf-8", "utf-16", "utf-32"].includes(name);

const dirsOf = (folders: readonly { uri: string }[]): string[] =>
  folders.flatMap(({ uri }) => pathOfFileUri(uri) ?? []);

function rootsOf({ workspaceFolders, rootUri, rootPath }: InitializeParams): string[] {
  if (workspaceFolders?.length) return dirsOf(workspaceFolders);
  return rootUri ? dirsOf([{ uri: rootUri }]) : rootPath ? [rootPath] : [];
}

/** Turns the protocol's cancellation into a signal, and failures into its errors. */
function handler<Params, Result>(answer: (params: Params, signal: AbortSignal) => Promise<Result>) {
  return async (params: Params, token: CancellationToken): Promise<Result | ResponseError<void>> => {
    const request = new AbortController();
    if (token.isCancellationRequested) request.abort();
    token.onCancellationRequested(() => request.abort());
    try {
      request.signal.throwIfAborted();
      return await answer(params, request.signal);
    } catch (error) {
      const code = request.signal.aborted ? LSPErrorCodes.RequestCancelled : LSPErrorCodes.RequestFailed;
      return new ResponseError(code, reasonOf(error, "program"));
    }
  };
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
  const handlers = new RequestHandlers(dowse, workspace);

  connection.onInitialize((params) => {
    const { general, textDocument, workspace: features } = params.capabilities;
    handlers.encoding = general?.positionEncodings?.find(isEncoding) ?? "utf-16";
    handlers.takesTree = textDocument?.documentSymbol?.hierarchicalDocumentSymbolSupport ?? false;
    handlers.kinds = {
      document: kindsFor(textDocument?.documentSymbol?.symbolKind),
      workspace: kindsFor(features?.symbol?.symbolKind),
    };
    const roots = rootsOf(params);
    for (const dir of roots.length > 0 ? roots : [cwd]) workspace.addFolder(dir);
    // Set directly, since the library's own listener also asks the editor to register it, which not all can.
    if (features?.workspaceFolders) {
      connection.onNotification("workspace/didChangeWorkspaceFolders", ({ event }) => {
        for (const dir of dirsOf(event.removed)) workspace.removeFolder(dir);
        for (const dir of dirsOf(event.added)) workspace.addFolder(dir);
      });
    }
    return {
      serverInfo: { name: "dowse", version: manifest.version },
      capabilities: {
        positionEncoding: handlers.encoding,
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

  connection.onDefinition(handler((params, signal) => handlers.definition(params, signal)));
  connection.onReferences(handler((params, signal) => handlers.references(params, signal)));
  connection.onDocumentSymbol(handler((params, signal) => handlers.documentSymbols(params, signal)));
  connection.onWorkspaceSymbol(handler((params, signal) => handlers.workspaceSymbols(params, signal)));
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
