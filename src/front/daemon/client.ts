import { connectIn, isPrivate } from "./address.ts";
import { socketName } from "./identity.ts";
import { Frame, frameReader, headerOf, type Request } from "./protocol.ts";

/** A daemon that is stopped or stuck must not take its clients with it. `grep` loses least by doing without. */
const ACCEPT_MS = { grep: 500, other: 3000 };
const READ_BYTES = 256 << 10;

export interface Caller {
  stdout(bytes: Uint8Array): void;
  stderr(bytes: Uint8Array): void;
  /** It may soon be left the command. */
  getReady(): void;
}

/** The command's exit status, or why it is still to be run. */
export type Reply = number | "absent" | "declined";

/**
 * Has the daemon run a command. The caller's writers block, and nothing is read meanwhile: that is all the back-pressure there is.
 * `done` is called once.
 */
export function ask(
  runDirectory: string,
  request: Request,
  caller: Caller,
  done: (reply: Reply, handover?: Uint8Array) => void,
): void {
  if (!isPrivate(runDirectory)) {
    done("absent");
    return;
  }
  let hasOutput = false;
  let isDone = false;
  const handed: Buffer[] = [];
  const finish = (reply: Reply, handover?: Uint8Array): void => {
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
