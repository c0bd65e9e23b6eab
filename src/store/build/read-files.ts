import { closeSync, constants, openSync, readSync } from "node:fs";
import { reasonOf } from "../../base/errors.ts";
import type { CallOptions } from "../../model/corpus.ts";
import { nativePath } from "../../text/paths.ts";
import { type FileContents, joinContents } from "../row-table.ts";
import { HashIndex } from "../segment/hashes.ts";
import { buildOnAllCores, buildTask } from "./builders.ts";
import {
  ContentCollector,
  type ContentTarget,
  PART_BYTES,
  type PartCutter,
  type ReadResult,
} from "./content-collector.ts";
import { hasTextName } from "./nul-bytes.ts";

// What was a file when it was listed may be a link or a pipe by now.
const FLAGS = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
let buffer: Buffer | undefined;

function nextPiece(fd: number): Buffer {
  buffer ??= Buffer.allocUnsafeSlow(PART_BYTES);
  let length = 0;
  for (let count = 1; count > 0 && length < PART_BYTES; length += count) {
    count = readSync(fd, buffer, length, PART_BYTES - length, null);
  }
  return buffer.subarray(0, length);
}

/** A failure to read is the file's result. One to store its text is not, and is thrown. */
function readFile(path: string, cutter: PartCutter): ReadResult {
  let fd: number | undefined;
  try {
    for (let piece: Buffer; ; ) {
      try {
        fd ??= openSync(nativePath(path), FLAGS);
        piece = nextPiece(fd);
      } catch (error) {
        return reasonOf(error);
      }
      const result = cutter.take(piece);
      if (result !== undefined) return result;
    }
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

export function readFiles(root: string, paths: readonly string[], target: ContentTarget): FileContents {
  const collector = new ContentCollector(target);
  for (const path of paths) {
    const cutter = collector.begin(() => hasTextName(path));
    collector.end(path, readFile(`${root}/${path}`, cutter));
  }
  return collector.finish();
}

/** Opening and hashing a file takes as long as indexing this much text. */
export const FILE_WEIGHT = 2048;

/** Files below a root, and the size of each. */
export interface FileSet {
  readonly root: string;
  readonly paths: readonly string[];
  readonly sizes: readonly number[];
}

interface Common {
  readonly root: string;
  readonly known: readonly Uint32Array[];
}

/** A batch is paths joined by NUL, which is many times cheaper to send than a list. */
export const indexFilesTask = buildTask<Common, string, FileContents>(
  "index files",
  ({ root, known }, contents, onRead) => {
    const target = { known: known.map((hashes) => new HashIndex(hashes)), contents, onRead };
    return (batch) => readFiles(root, batch.split("\0"), target);
  },
);

/** How much work these files are, in bytes of text. */
export const weightOf = ({ sizes }: FileSet): number => sizes.reduce((sum, size) => sum + size + FILE_WEIGHT, 0);

/** Reads files on all cores, and writes those of their contents that are not `known` to new segments in a directory. */
export async function indexFiles(
  { root, paths, sizes }: FileSet,
  known: readonly Uint32Array[],
  directory: string,
  options: CallOptions,
): Promise<{ segments: string[]; contents: FileContents }> {
  const batchOf = (start: number, end: number): string => paths.slice(start, end).join("\0");
  const work = { common: { root, known }, sizes, itemWeight: FILE_WEIGHT, bytesPerThread: 16 << 20, batchOf };
  const { segments, results } = await buildOnAllCores(indexFilesTask, work, directory, options);
  return { segments, contents: joinContents(results) };
}
