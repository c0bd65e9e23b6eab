import { closeSync, readSync } from "node:fs";
import { crc32 } from "node:zlib";
import { DowseError, reasonOf } from "../../base/errors.ts";
import { CHECKSUM_BYTES } from "../segment/format.ts";

/** An open file of an index. Descriptors belong to the process, so any thread may be sent one and read it. */
export interface StoredFile {
  /** For messages. */
  readonly path: string;
  readonly size: number;
  /** A descriptor, or the bytes themselves. */
  readonly data: number | Uint8Array;
}

export function damaged(path: string, fault: string, cause?: unknown): DowseError {
  return new DowseError("damaged-index", `${path} ${fault}`, { cause, file: path });
}

/** Fills the start of `target` with `length` bytes from `position`. */
export function readAt(file: StoredFile, target: Uint8Array, position: number, length: number): void {
  if (typeof file.data !== "number") {
    target.set(file.data.subarray(position, position + length));
    return;
  }
  let count: number;
  try {
    count = readSync(file.data, target, 0, length, position);
  } catch (error) {
    throw damaged(file.path, `cannot be read (${reasonOf(error)})`, error);
  }
  if (count < length) throw damaged(file.path, "is cut short");
}

export function closeFile(file: StoredFile): void {
  if (typeof file.data === "number") closeSync(file.data);
}

// A chunk is the CRC-32 of its payload, as a little-endian u32, and then the payload. All reading is done in chunks.

/** Copying this much costs about as much as one more system call. */
const GAP_BYTES = 8 << 10;
const READ_BYTES = 256 << 10;
const shared = new Uint8Array(READ_BYTES);

function payloadOf(file: StoredFile, bytes: Uint8Array, at: number, size: number): Uint8Array {
  const payload = new Uint8Array(bytes.buffer, bytes.byteOffset + at + CHECKSUM_BYTES, size - CHECKSUM_BYTES);
  const checksum = bytes[at] | (bytes[at + 1] << 8) | (bytes[at + 2] << 16) | (bytes[at + 3] << 24);
  if ((crc32(payload) | 0) !== checksum) throw damaged(file.path, "fails its checksum");
  return payload;
}

/** The payload of the chunk from `start` to `end`, in memory of its own and aligned for any typed array. */
export function readChunk(file: StoredFile, start: number, end: number): Uint8Array {
  const bytes = new Uint8Array(new ArrayBuffer(8 + end - start), 8 - CHECKSUM_BYTES);
  readAt(file, bytes, start, end - start);
  return payloadOf(file, bytes, 0, end - start);
}

/**
 * Visits chunks, given as pairs of start and end, and reads neighbours together.
 * A payload is valid during its visit only, and a visit must not call this function.
 */
export function visitChunks(
  file: StoredFile,
  spans: ArrayLike<number>,
  visit: (payload: Uint8Array, index: number) => void,
): void {
  for (let first = 0, next = 0; first < spans.length; first = next) {
    const start = spans[first];
    for (next = first + 2; next < spans.length; next += 2) {
      const gap = spans[next] - spans[next - 1];
      if (gap < 0 || gap > GAP_BYTES || spans[next + 1] - start > READ_BYTES) break;
    }
    const size = spans[next - 1] - start;
    const bytes = size > READ_BYTES ? new Uint8Array(size) : shared;
    readAt(file, bytes, start, size);
    for (let i = first; i < next; i += 2)
      visit(payloadOf(file, bytes, spans[i] - start, spans[i + 1] - spans[i]), i >> 1);
  }
}

/** The spans of some chunks of a run whose `positions` say where each starts and the last ends. */
export function spansOf(positions: Uint32Array, chunks: ArrayLike<number>): number[] {
  const spans: number[] = [];
  for (let i = 0; i < chunks.length; i++) spans.push(positions[chunks[i]], positions[chunks[i] + 1]);
  return spans;
}
