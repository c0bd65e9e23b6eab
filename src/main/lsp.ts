import { createConnection, StreamMessageWriter } from "vscode-languageserver/node";
import { Dowse } from "../engine/dowse.ts";
import { inOrder, serveLanguage } from "../front/lsp/language-server.ts";

/** Never returns: the connection ends the process, with the status that the protocol prescribes. */
export async function runLsp(home: string, cwd: string): Promise<never> {
  const writer = new StreamMessageWriter(process.stdout);
  // Given the stream itself as its input, the library also ends the process when that ends.
  const connection = createConnection(process.stdin, writer as never, { messageStrategy: inOrder(writer) });
  serveLanguage(connection, await Dowse.open({ home }), cwd);
  return new Promise(() => {});
}
