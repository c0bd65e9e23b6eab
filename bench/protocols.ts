import { spawn } from "node:child_process";
import { once } from "node:events";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { createMessageConnection } from "vscode-languageserver/node";
import { assetPath } from "../src/base/assets.ts";
import type { Dowse } from "../src/main/library.ts";
import type { Samples } from "./samples.ts";
import { median, rounded, timed, type Workbench } from "./workbench.ts";

const NAMES = 100;
/** Asked first and not timed, so that both sides have compiled their code. */
const WARMING_NAMES = 100;
const LIMIT = 10;
const BUFFER = "untitled:names";

type Ask = (name: string, line: number) => Promise<unknown>;
type Pairs = Record<string, readonly [library: Ask, protocol: Ask]>;

/** Each name is asked of both in turn, and each is the first for half of them. */
async function compare(pairs: Pairs, names: readonly string[]): Promise<Record<string, Record<string, number>>> {
  const rows: Record<string, Record<string, number>> = {};
  for (const [label, asks] of Object.entries(pairs)) {
    const times: number[][] = [[], []];
    for (const [line, name] of names.entries()) {
      for (const side of line % 2 ? [0, 1] : [1, 0]) times[side].push((await timed(() => asks[side](name, line))).ms);
    }
    const [library, protocol] = times.map((all) => all.slice(WARMING_NAMES));
    const more = median(protocol.map((ms, i) => ms - library[i]));
    rows[label] = { library: rounded(median(library)), protocol: rounded(median(protocol)), more: rounded(more) };
  }
  return rows;
}

async function measureMcp({ tree: dir, home }: Workbench, dowse: Dowse, names: readonly string[]) {
  const client = new Client({ name: "bench", version: "1" });
  const args = [assetPath("dowse.cjs"), "mcp", dir];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, env: { DOWSE_HOME: home } }));
  const tool =
    (name: string, key: string): Ask =>
    async (text) => {
      const { isError, content } = await client.callTool({ name, arguments: { [key]: text, limit: LIMIT } });
      if (isError) throw new Error(`${name} ${text}: ${JSON.stringify(content)}`);
    };
  const grep = async (name: string): Promise<void> => {
    let lines = 0;
    for await (const file of dowse.grep(name, { dir })) {
      lines += file.lines.length;
      if (lines > LIMIT) break;
    }
  };
  // With a listener, as over MCP, a name that is not defined gets the nearest by its words.
  const options = { dir, limit: LIMIT, onNotice: () => {} };
  const pairs: Pairs = {
    "MCP search": [(name) => dowse.search(name, options), tool("search", "query")],
    "MCP definitions": [(name) => dowse.def(name, options), tool("definitions", "name")],
    "MCP references": [(name) => dowse.refs(name, options), tool("references", "name")],
    "MCP grep": [grep, tool("grep", "pattern")],
  };
  return compare(pairs, names).finally(() => client.close());
}

async function measureLsp({ tree: dir, home }: Workbench, dowse: Dowse, names: readonly string[]) {
  const child = spawn(process.execPath, [assetPath("dowse.cjs"), "lsp"], { env: { DOWSE_HOME: home } });
  const editor = createMessageConnection(child.stdout, child.stdin);
  editor.listen();
  await editor.sendRequest("initialize", { processId: null, rootUri: pathToFileURL(dir).href, capabilities: {} });
  const textDocument = { uri: BUFFER, languageId: "", version: 1, text: names.join("\n") };
  await editor.sendNotification("textDocument/didOpen", { textDocument });
  const at =
    (method: string): Ask =>
    (_, line) =>
      editor.sendRequest(`textDocument/${method}`, {
        textDocument: { uri: BUFFER },
        position: { line, character: 0 },
        context: { includeDeclaration: true },
      });
  const options = { dir, drafts: new Map([[BUFFER, await dowse.draft(BUFFER, textDocument.text)]]) };
  const pairs: Pairs = {
    "LSP symbols": [
      (name) => dowse.symbols(name, options),
      (query) => editor.sendRequest("workspace/symbol", { query }),
    ],
    "LSP definition": [(text) => dowse.locateDefinitions({ text }, options), at("definition")],
    "LSP references": [(name) => dowse.locateUses(name, options), at("references")],
  };
  return compare(pairs, names).finally(() => {
    child.stdin.end();
    return once(child, "close");
  });
}

/** Times the same questions through the library and, with each protocol's own client, over standard input and output. */
export async function measureProtocols(bench: Workbench, samples: Samples): Promise<void> {
  const all = samples.names;
  const names = Array.from({ length: WARMING_NAMES + NAMES }, () => samples.pick(all));
  const dowse = await bench.open({});
  const rows = { ...(await measureMcp(bench, dowse, names)), ...(await measureLsp(bench, dowse, names)) };
  await dowse.close();
  console.log("\nagents and editors: medians in ms, with the tree watched");
  console.table(rows);
}
