// Reading files from disk for a search, without blocking the main thread for long.
import { constants, openSync, readSync } from "node:fs";
import { open } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { isMainThread } from "node:worker_threads";
import { DowseError, errnoOf, reasonOf } from "../../base/errors.ts";
import type { ThreadAffinity } from "../../base/pool/pool.ts";
import type { Matcher } from "../../regex/matcher.ts";
import { markedEncoding } from "../../text/decode.ts";
import { nativePath } from "../../text/paths.ts";
import type { Searcher } from "./searcher.ts";

/** The main thread serves other callers too, so it reads a larger file only between turns of its event loop. */
const MAIN_THREAD_READS = 128;
const PIECE_BYTES = 256 * 1024;

/** A costly pattern could keep the calling thread from other callers, and only a worker can be stopped in mid-match. */
export const placeFor = ({ isCostly }: Matcher): ThreadAffinity => (isCostly ? "away" : "anywhere");

/** A typed path as the system must be given it. A `..` stays, since it may follow a link. */
export function locate(cwd: string, path: string): string {
  return isAbsolute(path) || path === "" ? path : `${cwd}/${path}`;
}

export const openFile = (path: string): number => openSync(nativePath(path), constants.O_RDONLY);

/** Holds a whole file for `mayMatch`. Most source files fit. */
const smallFile = new Uint8Array(128 * 1024);

/**
 * False if a file is small and its raw bytes have none of the pattern's needles. Most files then skip the searcher, which
 * matters most before V8 has compiled that. It does not move the file's position.
 */
export function mayMatch(fd: number, matcher: Matcher): boolean {
  let length = 0;
  for (let count = 1; count > 0; length += count) {
    if (length === smallFile.length) return true;
    count = readSync(fd, smallFile, length, smallFile.length - length, length);
  }
  return markedEncoding(smallFile) !== undefined || matcher.mayMatch(smallFile, 0, length);
}

/** Searches a file without yielding. False if it gave up, because `isTooMuch` or because the file is large for this thread. */
export function searchFile(fd: number, searcher: Searcher, isTooMuch?: () => boolean): boolean {
  for (let reads = 1; searcher.read(fd); reads++) {
    if (isTooMuch?.() || (isMainThread && reads > MAIN_THREAD_READS)) return false;
  }
  return true;
}

/** A file or a pipe, read without blocking this thread. Each piece is valid until the next. */
export async function* piecesOf(path: string): AsyncGenerator<Uint8Array> {
  const file = await open(nativePath(path));
  const buffer = Buffer.allocUnsafeSlow(PIECE_BYTES);
  try {
    for (;;) {
      const { bytesRead } = await file.read(buffer, 0, PIECE_BYTES, null);
      if (bytesRead === 0) return;
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    await file.close();
  }
}

/** Why one file could not be searched. Any other failure is thrown again. */
export function fileProblem(error: unknown): string {
  if (errnoOf(error) || error instanceof DowseError) return reasonOf(error);
  throw error;
}

interface BatchOptions<File> {
  /** The size at which the first batch ends, and the largest. */
  readonly sizes?: readonly [first: number, most: number];
  readonly sizeOf?: (file: File) => number;
  readonly belongsWith?: (first: File, file: File) => boolean;
}

/** Groups files in order. Batches start small, so that first results come at once, and double until talking to threads costs little. */
export function* batchesOf<File>(
  files: Iterable<File>,
  { sizes: [first, most] = [16, 512], sizeOf, belongsWith }: BatchOptions<File> = {},
): Generator<File[]> {
  let [batch, size, limit]: [File[], number, number] = [[], 0, first];
  for (const file of files) {
    if (size >= limit || (batch.length > 0 && belongsWith?.(batch[0], file) === false)) {
      yield batch;
      [batch, size, limit] = [[], 0, Math.min(2 * limit, most)];
    }
    batch.push(file);
    size += sizeOf?.(file) ?? 1;
  }
  if (batch.length > 0) yield batch;
}
