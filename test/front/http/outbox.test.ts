import { once } from "node:events";
import { request } from "node:http";
import { Hono } from "hono";
import { expect, onTestFinished, test, vi } from "vitest";
import { listen } from "../../../src/front/http/listener.ts";
import { send } from "../../../src/front/http/outbox.ts";
import { MAX_STALL_MS, MAX_UNSENT_BYTES } from "../../../src/model/limits.ts";

test("an answer waits for room as long as the queue moves", async () => {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const body = new Uint8Array(MAX_UNSENT_BYTES);
  const answer = vi.fn(async () => body);
  const app = new Hono().get("/", (c) => send(c, answer, "text/plain"));
  const listener = await listen(app.fetch, "127.0.0.1", 0);
  const [requests, responses] = [[], []];
  onTestFinished(() => {
    for (const outgoing of requests) outgoing.destroy();
    return listener.close(0);
  });
  for (let count = 1; count <= 4; count++) {
    requests.push(request(listener.url, { agent: false }).end());
    responses.push(once(requests.at(-1), "response").then(([response]) => response));
    await expect.poll(() => answer.mock.calls.length, { timeout: 30_000 }).toBe(count);
  }
  for (const at of [0, 3, 2, 1]) {
    const response = await responses[at];
    expect(response.statusCode).toBe(200);
    vi.advanceTimersByTime(0.6 * MAX_STALL_MS);
    response.destroy();
  }
});
