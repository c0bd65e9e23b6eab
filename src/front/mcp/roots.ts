import { statSync } from "node:fs";
import {
  CLIENT_CAPABILITIES_META_KEY,
  inputRequired,
  inputResponse,
  type McpRequestContext,
  type McpServer,
  ProtocolErrorCode,
  type Root,
} from "@modelcontextprotocol/server";
import { DowseError, reasonOf } from "../../base/errors.ts";
import type { Dowse } from "../../engine/dowse.ts";
import { pathOfFileUri } from "../../text/paths.ts";
import { agentServer } from "./agent-server.ts";
import { localCodebases } from "./local-codebase.ts";
import type { Codebase } from "./tool.ts";

/** How long a tool call waits for roots that the client has offered and not yet told. */
const ROOTS_TIMEOUT_MS = 5000;
/** The longest that a timer can be. The SDK would give up on a request after a minute. */
const FOREVER_MS = 2 ** 31 - 1;

const noRoots = (problem: string): DowseError =>
  new DowseError("not-found", `${problem}, or name the directories to search: dowse mcp DIR...`);

type CodebaseOfRoots = (roots: readonly Root[]) => Promise<Codebase>;

const isDirectory = (path: string): boolean => statSync(path, { throwIfNoEntry: false })?.isDirectory() ?? false;

/** Serves the client's roots, or `cwd` if it is known to have none. */
export function rootsServer(dowse: Dowse, cwd: string, { era }: McpRequestContext): McpServer {
  const codebaseOfDirs = localCodebases(dowse);
  const codebaseOf: CodebaseOfRoots = async (roots) => {
    if (roots.length === 0) return codebaseOfDirs([cwd]);
    const named = roots.flatMap(({ uri }) => pathOfFileUri(uri) ?? []);
    if (named.length === 0) throw noRoots("none of the client's roots is on this machine; open a folder");
    // A root that has gone does not stop the search of the others. If all have, the codebase says so.
    return codebaseOfDirs(named.some(isDirectory) ? named.filter(isDirectory) : named);
  };
  return era === "modern" ? askingEachTime(codebaseOf) : askingOnChange(codebaseOf);
}

/** Since the revision of 2026-07-28 a server hears of no change, and can ask only in answer to a request. */
function askingEachTime(codebaseOf: CodebaseOfRoots): McpServer {
  return agentServer(async ({ mcpReq: { envelope, inputResponses } }) => {
    const meta = envelope as Record<string, { roots?: object } | undefined> | undefined;
    if (!meta?.[CLIENT_CAPABILITIES_META_KEY]?.roots) return codebaseOf([]);
    const response = inputResponse(inputResponses, "roots");
    if (response.kind === "roots") return codebaseOf(response.roots);
    return inputRequired({ inputRequests: { roots: inputRequired.listRoots() } });
  });
}

function askingOnChange(codebaseOf: CodebaseOfRoots): McpServer {
  let roots: Promise<readonly Root[]> | undefined;
  const agent = agentServer(async () => codebaseOf(await withTimeout(roots ?? ask())));
  const { server } = agent;

  async function listRoots(): Promise<readonly Root[]> {
    if (!server.getClientCapabilities()?.roots) return [];
    try {
      return (await server.listRoots(undefined, { timeout: FOREVER_MS })).roots;
    } catch (error) {
      if (Object(error).code === ProtocolErrorCode.MethodNotFound) return [];
      throw noRoots(`the client failed to tell its roots: ${reasonOf(error)}; try again`);
    }
  }

  function ask(): Promise<readonly Root[]> {
    const asked = listRoots();
    roots = asked;
    const startIndexing = (told: readonly Root[]): void => {
      // A client that offers roots and has none yet may soon open a folder.
      const isExpected = told.length === 0 && server.getClientCapabilities()?.roots;
      // What fails here fails again for a tool call, which has someone to tell.
      if (roots === asked && !isExpected) codebaseOf(told).catch(() => {});
    };
    asked.then(startIndexing, () => {
      if (roots === asked) roots = undefined;
    });
    return asked;
  }

  server.oninitialized = () => void (roots ?? ask());
  server.setNotificationHandler("notifications/roots/list_changed", () => void ask());
  return agent;
}

function withTimeout<T>(roots: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(noRoots("the client has not told its roots yet; try again"));
    const timer = setTimeout(giveUp, ROOTS_TIMEOUT_MS).unref();
    roots.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
