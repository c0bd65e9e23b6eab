// The client and the daemon exchange frames: a byte for the kind, the payload's size as a little-endian u32, the payload.
// The client sends one: `run`, `stop` or `retire`. To `run` the daemon answers `accepted`, any output or `getReady`, and `exit` or `declined`.
// Only `stop` and `retire` are sent between versions, so they alone must never change.
import type { Io, Output } from "../cli/command.ts";

export const Frame = {
  stop: 0,
  /** A `Request` as JSON. */
  run: 1,
  accepted: 2,
  stdout: 3,
  stderr: 4,
  /** One byte: the exit status. */
  exit: 5,
  /** Nothing was changed, and the client must run the command itself. The payload, if any, is handed over to it. */
  declined: 6,
  /** The command may be declined after some work, during which the client can get ready. */
  getReady: 7,
  /** Like `stop`, but once no command is running. */
  retire: 8,
} as const;

const HEADER_BYTES = 5;

/** All that the daemon knows of its caller. */
export interface CommandRequest extends Pick<Io, "cwd" | "env" | "isStdinReadable"> {
  readonly args: string[];
  readonly pid: number;
  readonly stdout: Omit<Output, "write">;
  readonly stderr: Omit<Output, "write">;
}

export function headerOf(kind: number, size: number): Buffer {
  const header = Buffer.allocUnsafe(HEADER_BYTES);
  header[0] = kind;
  header.writeUInt32LE(size, 1);
  return header;
}

/**
 * Returns a consumer of a stream's bytes. Payloads are passed on in pieces as they arrive, and `isLast` marks the end of
 * each.
 */
export function frameReader(
  onPiece: (kind: number, piece: Uint8Array, isLast: boolean) => void,
): (bytes: Uint8Array) => void {
  const header = new Uint8Array(HEADER_BYTES);
  let filled = 0;
  let left = 0;
  return (bytes) => {
    for (let at = 0; at < bytes.length; ) {
      if (filled < HEADER_BYTES) {
        while (filled < HEADER_BYTES && at < bytes.length) header[filled++] = bytes[at++];
        if (filled < HEADER_BYTES) return;
        left = (header[1] | (header[2] << 8) | (header[3] << 16) | (header[4] << 24)) >>> 0;
      }
      const piece = bytes.subarray(at, at + left);
      at += piece.length;
      left -= piece.length;
      if (left === 0) filled = 0;
      onPiece(header[0], piece, left === 0);
    }
  };
}
