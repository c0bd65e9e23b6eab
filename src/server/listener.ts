import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { DowseError, errnoOf, reasonOf } from "../model/errors.ts";
import { MAX_HEAD_BYTES } from "./limits.ts";

const TIMEOUTS = {
  headersTimeout: 20_000,
  requestTimeout: 60_000,
  // Longer than the minute for which proxies keep an idle connection, so that it is never this side that closes it.
  keepAliveTimeout: 75_000,
};
/** How long a client may take to read an answer once the server is stopping. */
const DRAIN_MS = 5000;

export interface Listener {
  readonly url: string;
  /** Takes no more connections, and resolves when the requests under way are answered, which takes at most `answerMs`. */
  close(answerMs: number): Promise<void>;
}

function cannotListen(error: unknown, host: string, port: number): DowseError {
  const remedy = /EADDRINUSE|EACCES/.test(errnoOf(error) ?? "") ? "choose another with --port" : "check --host";
  const reason = errnoOf(error) === "EADDRINUSE" ? "it is in use" : reasonOf(error);
  return new DowseError("bad-argument", `cannot listen on port ${port} of ${host}: ${reason}; ${remedy}`);
}

export async function listen(
  fetch: Parameters<typeof getRequestListener>[0],
  host: string,
  port: number,
): Promise<Listener> {
  const server = createServer({ ...TIMEOUTS, maxHeaderSize: MAX_HEAD_BYTES }, getRequestListener(fetch));
  const open = new Set<ServerResponse>();
  server.on("request", (_, response) => {
    open.add(response);
    response.on("close", () => {
      open.delete(response);
      if (!server.listening && open.size === 0) server.closeAllConnections();
    });
  });
  await once(server.listen(port, host), "listening").catch((error: unknown) => {
    throw cannotListen(error, host, port);
  });
  // An address that stands for all of this machine's is not one to open.
  const name = /^(0\.0\.0\.0|::)$/.test(host) ? "localhost" : isIPv6(host) ? `[${host}]` : host;
  return {
    url: `http://${name}:${(server.address() as AddressInfo).port}`,
    async close(answerMs) {
      const closed = once(server.close(), "close");
      for (const response of open) if (!response.headersSent) response.setHeader("Connection", "close");
      const timer = setTimeout(() => server.closeAllConnections(), open.size > 0 ? answerMs + DRAIN_MS : 0);
      await closed;
      clearTimeout(timer);
    },
  };
}
