import { statSync } from "node:fs";
import {
  CLIENT_CAPABILITIES_META_KEY,
  inputRequired,
  inputResponse,
  type McpRequestContext,
  type McpServer,
  type Root,
} from "@modelcontextprotocol/server";
import type { Dowse } from "../engine/dowse.ts";
import { pathOfFileUri } from "../text/file-uri.ts";
import { agentServer } from "./agent-server.ts";
import type { Codebase } from "./codebase.ts";
import { LocalCodebase } from "./codebases/local.ts";

/** A client that offers roots and then does not tell them is taken to have none. */
const ROOTS_TIMEOUT_MS = 5000;

const isDirectory = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** Serves the client's roots, or else `cwd`. */
export function rootsServer(dowse: Dowse, cwd: string, { era }: McpRequestContext): McpServer {
  let last: { readonly key: string; readonly codebase: Codebase } | undefined;
  function codebaseOf(roots: readonly Root[]): Codebase {
    const named = roots.flatMap(({ uri }) => pathOfFileUri(uri) ?? []);
    // A root that has gone does not stop the search of the others. If all have, the codebase says so.
    const dirs = named.some(isDirectory) ? named.filter(isDirectory) : named;
    const key = dirs.join("\0");
    if (last?.key !== key) last = { key, codebase: new LocalCodebase(dowse, dirs.length > 0 ? dirs : [cwd]) };
    return last.codebase;
  }
  return era === "modern" ? askingEachTime(codebaseOf) : askingOnChange(codebaseOf);
}

/** Since the revision of 2026-07-28 a server hears of no change, and can ask only in answer to a request. */
function askingEachTime(codebaseOf: (roots: readonly Root[]) => Codebase): McpServer {
  return agentServer(async ({ mcpReq: { envelope, inputResponses } }) => {
    const capabilities = (envelope as Record<string, { roots?: object } | undefined> | undefined)?.[
      CLIENT_CAPABILITIES_META_KEY
    ];
    if (!capabilities?.roots) return codebaseOf([]);
    const response = inputResponse(inputResponses, "roots");
    if (response.kind === "roots") return codebaseOf(response.roots);
    return inputRequired({ inputRequests: { roots: inputRequired.listRoots() } });
  });
}

function askingOnChange(codebaseOf: (roots: readonly Root[]) => Codebase): McpServer {
  let roots: Promise<readonly Root[]> = Promise.resolve([]);
  const agent = agentServer(async () => codebaseOf(await roots));
  const { server } = agent;
  const ask = (): void => {
    if (server.getClientCapabilities()?.roots) {
      roots = server.listRoots(undefined, { timeout: ROOTS_TIMEOUT_MS }).then(
        (result) => result.roots,
        () => [],
      );
    }
    // Indexing starts now. What fails here fails again for a tool call, which has someone to tell.
    roots.then(codebaseOf).catch(() => {});
  };
  server.oninitialized = ask;
  server.setNotificationHandler("notifications/roots/list_changed", ask);
  return agent;
}
