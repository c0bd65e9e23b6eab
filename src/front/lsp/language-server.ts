import { basename } from "node:path";
import {
  type CancellationToken,
  type Connection,
  type InitializeParams,
  LSPErrorCodes,
  ResponseError,
  TextDocumentSyncKind,
  type WorkDoneProgressServerReporter,
} from "vscode-languageserver";
import manifest from "../../../package.json" with { type: "json" };
import { reasonOf } from "../../base/errors.ts";
import type { Dowse } from "../../engine/dowse.ts";
import { FirstIndex, percentOf } from "../../engine/first-index.ts";
import type { Encoding } from "../../ops/symbols/place.ts";
import { pathOfFileUri } from "../../text/paths.ts";
import { Answers } from "./answers.ts";
import { kindsFor } from "./symbols.ts";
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
  const answers = new Answers(dowse, workspace);

  connection.onInitialize((params) => {
    const { general, textDocument, workspace: features } = params.capabilities;
    answers.encoding = general?.positionEncodings?.find(isEncoding) ?? "utf-16";
    answers.takesTree = textDocument?.documentSymbol?.hierarchicalDocumentSymbolSupport ?? false;
    answers.kinds = {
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
        positionEncoding: answers.encoding,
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

  connection.onDefinition(handler((params, signal) => answers.definition(params, signal)));
  connection.onReferences(handler((params, signal) => answers.references(params, signal)));
  connection.onDocumentSymbol(handler((params, signal) => answers.documentSymbols(params, signal)));
  connection.onWorkspaceSymbol(handler((params, signal) => answers.workspaceSymbols(params, signal)));
  connection.onShutdown(() => dowse.close());
  connection.listen();
}
