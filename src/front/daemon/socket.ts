// The socket between a client and the daemon: a Unix socket in the home's private run directory.
//
// On Windows it is a named pipe, which lies in no directory: anyone may list its name, open it for reading, or take the
// name once the daemon has died. So a file in the run directory names the pipe, with a secret for each side. The client
// sends its secret, `password`, and holds its request back until it has read the daemon's, `countersign`.
import { once } from "node:events";
import { chmodSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { connect, createServer, type OnReadOpts, type Server, Socket } from "node:net";

export const SOCKET_ENDING = ".socket";
/** The limit of macOS. That of Linux is 107. */
const MAX_SOCKET_PATH_BYTES = 103;
const isWindows = process.platform === "win32";

/**
 * Whether a directory is this user's, and closed to all others. Only then can its sockets be trusted. On Windows, Node
 * cannot tell: there it has the access list of the home, which by default lies in the user's own profile.
 */
export function isPrivate(directory: string): boolean {
  const stats = statSync(directory, { throwIfNoEntry: false });
  return stats !== undefined && (isWindows || (stats.uid === process.getuid?.() && (stats.mode & 0o077) === 0));
}

/** A socket whose path is too long is reached from within its directory. */
export function connectIn(directory: string, name: string, onread?: OnReadOpts): Socket {
  const path = `${directory}/${name}`;
  if (isWindows) return connectToPipe(path, onread);
  if (Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES) return connect({ path, onread });
  const cwd = process.cwd();
  process.chdir(directory);
  try {
    return connect({ path: name, onread });
  } finally {
    process.chdir(cwd);
  }
}

/** Listens at a name in the working directory, so that its path may have any length. */
export async function listenHere(name: string, serve: (socket: Socket) => void): Promise<Server> {
  if (isWindows) return listenOnPipe(name, `\\\\.\\pipe\\dowse-${crypto.randomUUID()}`, serve);
  const server = createServer(serve).listen(name);
  await once(server, "listening");
  chmodSync(name, 0o600);
  return server;
}

interface Pipe {
  readonly path: string;
  readonly password: string;
  readonly countersign: string;
}

/** Returns a consumer of a stream's first bytes, which ends the connection unless they are the secret. */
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
