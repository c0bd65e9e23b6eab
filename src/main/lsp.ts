import { createConnection } from "vscode-languageserver/node";
import { Dowse } from "../engine/dowse.ts";
import { serveLanguage } from "../lsp/language-server.ts";

/** Never returns: the connection ends the process, with the status that the protocol prescribes. */
export async function runLsp(home: string, cwd: string): Promise<never> {
  serveLanguage(createConnection(process.stdin, process.stdout), await Dowse.open({ home }), cwd);
  return new Promise(() => {});
}
