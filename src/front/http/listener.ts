import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import { type AddressInfo, isIPv6, Server, type Socket } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { DowseError, errnoOf, reasonOf } from "../../base/errors.ts";
import { MAX_HEAD_BYTES, MAX_STALL_MS } from "../../model/limits.ts";

const TIMEOUTS = {
  headersTimeout: 20_000,
  requestTimeout: 60_000,
  // Longer than the minute for which proxies keep an idle connection, so that it is never this side that closes it.
  keepAliveTimeout: 75_000,
};
/** How long a client may take to read an answer once the server is stopping. With a query's time it fits systemd's 90 s. */
const DRAIN_MS = 60_000;

export interface Listener {
  readonly url: string;
  /** Takes no more connections, and resolves when the answers under way are sent. Finding one takes at most `answerMs`. */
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
  /** Each connection's answers that have not yet left this process. */
  const connections = new Map<Socket, Set<ServerResponse>>();
  server.on("connection", (socket) => {
    connections.set(socket, new Set());
    socket.on("close", () => connections.delete(socket));
  });
  server.on("request", ({ socket }, response) => {
    const open = connections.get(socket)?.add(response);
    // The socket is silent also while a query runs, which has a limit of its own.
    response.setTimeout(MAX_STALL_MS, () => response.writableLength > 0 && response.destroy());
    response.on("close", () => {
      open?.delete(response);
      if (!server.listening && open?.size === 0) socket.destroySoon();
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
      // HTTP's own `close` also ends each connection whose answer is written, though it may not be sent yet.
      const closed = once(Server.prototype.close.call(server), "close");
      for (const [socket, open] of connections) {
        if (open.size === 0) socket.destroySoon();
        for (const response of open) if (!response.headersSent) response.setHeader("Connection", "close");
      }
      const timer = setTimeout(() => server.closeAllConnections(), answerMs + DRAIN_MS);
      await closed;
      clearTimeout(timer);
    },
  };
}
