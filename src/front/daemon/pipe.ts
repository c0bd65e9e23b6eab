// On Windows a socket is a named pipe, which lies in no directory: anyone may list its name, open it for reading, or take
// the name once the daemon has died. So a file in the run directory names the pipe, with a secret for each side.
// The client sends the password, and holds its request back until it has read the countersign.
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { connect, createServer, type OnReadOpts, type Server, Socket } from "node:net";

interface Pipe {
  readonly path: string;
  readonly password: string;
  readonly countersign: string;
}

/** Returns what takes a stream's first bytes, and ends the connection unless they are the secret. */
function expecting(secret: string, socket: Socket, onMatch: () => void): (bytes: Uint8Array) => void {
  let received = "";
  return (bytes) => {
    received += Buffer.from(bytes).toString("latin1");
    if (received === secret) onMatch();
    else if (received.length >= secret.length) socket.destroy();
  };
}

function readPipe(file: string): Pipe | undefined {
  try {
    return JSON.parse(readFileSync(file, "utf8"));
  } catch {
    return undefined;
  }
}

/** If the file names no pipe, or a stranger answers, the socket just closes. */
export function connectToPipe(file: string, onread?: OnReadOpts): Socket {
  const pipe = readPipe(file);
  if (!pipe) return new Socket().destroy();
  let isTrusted = false;
  const callback = (size: number, buffer: Uint8Array): boolean => {
    if (isTrusted) return onread?.callback(size, buffer) ?? true;
    take(buffer.subarray(0, size));
    return true;
  };
  const socket = connect({ path: pipe.path, onread: { buffer: onread?.buffer ?? Buffer.alloc(64), callback } });
  const take = expecting(pipe.countersign, socket, () => {
    isTrusted = true;
    socket.uncork();
  });
  socket.write(pipe.password);
  socket.cork();
  return socket;
}

export async function listenOnPipe(file: string, path: string, serve: (socket: Socket) => void): Promise<Server> {
  const pipe: Pipe = { path, password: crypto.randomUUID(), countersign: crypto.randomUUID() };
  const server = createServer((socket) => {
    const take = expecting(pipe.password, socket, () => {
      socket.off("data", take).write(pipe.countersign);
      serve(socket);
    });
    socket.on("data", take).on("error", () => {});
  });
  await once(server.listen(path), "listening");
  writeFileSync(file, JSON.stringify(pipe));
  return server;
}
