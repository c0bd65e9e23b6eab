import { createServer, request } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { onTestFinished } from "vitest";
import { url } from "./opensearch.ts";

/**
 * Stands on loopback in front of the tests' OpenSearch, and notes each request in `seen`. `meddle` may give "cut" to end the
 * connection, "lose" to end it once OpenSearch has answered, "hang" to say nothing, or the status and body of an answer.
 */
export async function startProxy(tls?) {
  const proxy = { url: "", seen: [], meddle: undefined };
  async function relay(incoming, outgoing) {
    const { method, headers } = incoming;
    const body = Buffer.concat(await incoming.toArray());
    const asked = {
      method,
      path: incoming.url.split("?")[0],
      url: incoming.url,
      headers,
      bytes: body,
      body: body.toString(),
    };
    proxy.seen.push(asked);
    const fate = proxy.meddle?.(asked);
    if (fate === "hang") return;
    if (fate === "cut") return outgoing.destroy();
    if (fate?.status)
      return outgoing.writeHead(fate.status, { "content-type": "application/json" }).end(JSON.stringify(fate.body));
    request(url + incoming.url, { method, headers }, (answer) =>
      fate === "lose"
        ? answer.resume().on("end", () => outgoing.destroy())
        : answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
    ).end(body);
  }
  const handle = (incoming, outgoing) => relay(incoming, outgoing).catch(() => outgoing.destroy());
  const server = tls ? createTlsServer(tls, handle) : createServer(handle);
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  proxy.url = `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}`;
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return proxy;
}
