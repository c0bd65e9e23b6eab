// The handshake of Windows' named pipes, over a socket that stands in for one.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { connectToPipe, listenOnPipe } from "../../../src/front/daemon/socket.ts";
import { tempTree } from "../../support/files.ts";

async function echoing() {
  const dir = tempTree();
  const [file, path] = [join(dir, "file"), join(dir, "pipe")];
  const server = await listenOnPipe(file, path, (socket) => socket.on("data", (data) => socket.end(`got ${data}`)));
  onTestFinished(() => void server.close());
  return { file, path, server };
}

function ask(file, request) {
  let answer = "";
  const callback = (size, buffer) => {
    answer += buffer.toString("utf8", 0, size);
  };
  const socket = connectToPipe(file, { buffer: Buffer.alloc(7), callback });
  socket.write(request);
  return new Promise((resolve) => socket.on("error", () => {}).on("close", () => resolve(answer)));
}

test("whoever can read the file is answered, and sees nothing of the handshake", async () => {
  const { file } = await echoing();
  expect(await ask(file, "a request")).toBe("got a request");
});

test("a client without the password is told nothing", async () => {
  const { path } = await echoing();
  expect(await text(connect(path).end("x".repeat(100)))).toBe("");
});

test("whoever takes a dead daemon's pipe gets no request, and gives no answer", async () => {
  const { file, path, server } = await echoing();
  await once(server.close(), "close");
  const stranger = createServer().listen(path);
  onTestFinished(() => void stranger.close());
  const heard = once(stranger, "connection").then(([socket]) => text(socket.end("x".repeat(40))));
  expect(await ask(file, "a request")).toBe("");
  expect(await heard).toBe(JSON.parse(readFileSync(file, "utf8")).password);
});

test("a missing or half written file is no daemon", async () => {
  const file = join(tempTree(), "file");
  expect(await ask(file, "a request")).toBe("");
  writeFileSync(file, '{"path":');
  expect(await ask(file, "a request")).toBe("");
});
