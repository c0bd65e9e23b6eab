// The client's side of a connection. Every command loads this file first, so it must stay light.
import { socketName } from "./identity.ts";
import { type CommandRequest, Frame, frameReader, headerOf } from "./protocol.ts";
import { connectIn, isPrivate } from "./socket.ts";

/**
 * How long to wait for a daemon that may be stuck, before running the command here. `grep` is quick without a daemon, so
 * it waits least.
 */
const ACCEPT_MS = { grep: 500, other: 3000 };
const READ_BYTES = 256 << 10;

export interface ClientSink {
  stdout(bytes: Uint8Array): void;
  stderr(bytes: Uint8Array): void;
  /** The daemon may soon hand the command back, so the client can start loading the program. */
  getReady(): void;
}

/** The command's exit status, or why it is still to be run. */
export type DaemonReply = number | "absent" | "declined";

/**
 * Has the daemon run a command, and calls `done` once. Back-pressure comes from the sink's writes, which block, so that
 * nothing is read meanwhile.
 */
export function sendCommand(
  runDirectory: string,
  request: CommandRequest,
  caller: ClientSink,
  done: (reply: DaemonReply, handover?: Uint8Array) => void,
): void {
  if (!isPrivate(runDirectory)) {
    done("absent");
    return;
  }
  let hasOutput = false;
  let isDone = false;
  const handed: Buffer[] = [];
  const finish = (reply: DaemonReply, handover?: Uint8Array): void => {
    if (isDone) return;
    isDone = true;
    clearTimeout(timer);
    done(reply, handover);
    socket.destroy();
  };
  const read = frameReader((kind, piece, isLast) => {
    clearTimeout(timer);
    if (kind === Frame.stdout) caller.stdout(piece);
    else if (kind === Frame.stderr) caller.stderr(piece);
    else if (kind === Frame.getReady) caller.getReady();
    else if (kind === Frame.exit && piece.length > 0) finish(piece[0]);
    else if (kind === Frame.declined) {
      if (piece.length > 0) handed.push(Buffer.from(piece));
      if (isLast) finish("declined", handed.length > 0 ? Buffer.concat(handed) : undefined);
    }
    hasOutput ||= kind === Frame.stdout;
  });
  const buffer = Buffer.allocUnsafeSlow(READ_BYTES);
  const callback = (size: number): boolean => {
    read(buffer.subarray(0, size));
    return true;
  };
  const socket = connectIn(runDirectory, socketName(request), { buffer, callback });
  const timer = setTimeout(() => finish("declined"), request.args[0] === "grep" ? ACCEPT_MS.grep : ACCEPT_MS.other);
  socket.on("error", () => {});
  socket.on("close", () => {
    if (hasOutput && !isDone)
      caller.stderr(Buffer.from("dowse: the daemon ended in the middle of its answer; run the command again\n"));
    finish(hasOutput ? 2 : "absent");
  });
  const payload = Buffer.from(JSON.stringify(request));
  socket.write(Buffer.concat([headerOf(Frame.run, payload.length), payload]));
}
