import { spawn } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { onTestFinished } from "vitest";
import { createMessageConnection } from "vscode-languageserver/node";
import { tempTree } from "../../support/files.ts";
import { bin } from "../../support/product.ts";

/** The built `dowse lsp`, initialized on a folder, behind the protocol's own client. */
export async function startEditor(dir, { capabilities = {}, cwd = "/", before, ...params } = {}) {
  const env = { ...process.env, DOWSE_HOME: tempTree() };
  const child = spawn(process.execPath, [bin, "lsp", "--stdio"], { cwd, env });
  const exited = new Promise((resolve) => child.on("close", resolve));
  const connection = createMessageConnection(child.stdout, child.stdin);
  connection.listen();
  onTestFinished(async () => {
    child.kill();
    await exited;
  });
  const uri = (path) => (path.includes(":") ? path : pathToFileURL(join(dir, path)).href);
  // On a busy machine even a small tree's index may keep the first request waiting.
  const request = (...sent) =>
    connection
      .sendRequest(...sent)
      .catch((error) => (/still being built/.test(error.message) ? request(...sent) : Promise.reject(error)));
  const notify = (method, ...rest) => connection.sendNotification(method, ...rest);
  await before?.({ request, notify, uri });
  const initialized = await request("initialize", { processId: null, rootUri: uri("."), capabilities, ...params });
  await notify("initialized", {});
  /** A location as `path:line:start-end`, all from 0. */
  const shown = ({ uri: found, range: { start, end } }) =>
    `${decodeURIComponent(found.replace(`${uri(".")}/`, ""))}:${start.line}:${start.character}-${end.character}`;
  const locations = async (method, path, line, character, context) =>
    (await request(method, { textDocument: { uri: uri(path) }, position: { line, character }, context })).map(shown);
  return {
    ...{ child, exited, initialized, request, notify, uri, shown },
    open: (path, text) =>
      notify("textDocument/didOpen", { textDocument: { uri: uri(path), languageId: "", version: 1, text } }),
    change: (path, text) =>
      notify("textDocument/didChange", { textDocument: { uri: uri(path), version: 2 }, contentChanges: [{ text }] }),
    close: (path) => notify("textDocument/didClose", { textDocument: { uri: uri(path) } }),
    definition: (...at) => locations("textDocument/definition", ...at),
    references: (path, line, character, includeDeclaration = true) =>
      locations("textDocument/references", path, line, character, { includeDeclaration }),
    outline: (path) => request("textDocument/documentSymbol", { textDocument: { uri: uri(path) } }),
    symbols: async (query) => (await request("workspace/symbol", { query })).map(({ name }) => name),
  };
}
