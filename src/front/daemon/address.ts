import { once } from "node:events";
import { chmodSync, statSync } from "node:fs";
import { connect, createServer, type OnReadOpts, type Server, type Socket } from "node:net";
import { connectToPipe, listenOnPipe } from "./pipe.ts";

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
