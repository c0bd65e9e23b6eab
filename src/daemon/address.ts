import { once } from "node:events";
import { chmodSync, readlinkSync, statSync } from "node:fs";
import { connect, createServer, type OnReadOpts, type Server, type Socket } from "node:net";
import { connectToPipe, listenOnPipe } from "./pipe.ts";

/** A hash of the built program, set by scripts/build.ts. */
declare const BUILD_ID: string;

/** Variables that choose which files a listing has, or which git it asks. */
const LISTING_VARIABLES = [
  "HOME",
  "USERPROFILE",
  "XDG_CONFIG_HOME",
  "GIT_CONFIG_GLOBAL",
  "GIT_CONFIG_SYSTEM",
  "GIT_CONFIG_NOSYSTEM",
];
export const SOCKET_ENDING = ".socket";
/** The limit of macOS. That of Linux is 107. */
const MAX_SOCKET_PATH_BYTES = 103;
const isWindows = process.platform === "win32";

/**
 * The name of the socket of the daemon that sees files as this process does. Containers may share a home directory while
 * the same path means something else in each, so the mount namespace is part of it.
 */
export function socketName(): string {
  const mounts = process.platform === "linux" ? readlinkSync("/proc/self/ns/mnt") : "";
  const { env } = process;
  // Its daemon signs in to a cluster as this process would.
  const ofCluster = env.DOWSE_OPENSEARCH_URL
    ? Object.keys(env).filter((name) => /^DOWSE_OPENSEARCH_|^NODE_EXTRA_CA/.test(name))
    : [];
  const variables = [
    ...LISTING_VARIABLES.map((name) => env[name]),
    ...ofCluster.sort().map((name) => name + env[name]),
  ];
  const facts = [mounts, process.getuid?.(), ...variables].join("\0");
  // Two rounds of FNV-1a, because loading node:crypto would take a tenth of a command's time.
  let [high, low] = [0x811c9dc5, 0x9e3779b9];
  for (let i = 0; i < facts.length; i++) {
    high = Math.imul(high ^ facts.charCodeAt(i), 0x01000193);
    low = Math.imul(low ^ facts.charCodeAt(i), 0x85ebca6b);
  }
  return `${BUILD_ID}-${(high >>> 0).toString(36)}-${(low >>> 0).toString(36)}${SOCKET_ENDING}`;
}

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
