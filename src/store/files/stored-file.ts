import { closeSync, readSync } from "node:fs";
import { DowseError, reasonOf } from "../../base/errors.ts";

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
