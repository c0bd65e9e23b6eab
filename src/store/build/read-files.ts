import { closeSync, constants, openSync, readSync } from "node:fs";
import { DowseError, reasonOf } from "../../base/errors.ts";
import type { CallOptions } from "../../model/corpus.ts";
import { type GitBlob, isLfsPointer, readBlobs } from "../../sources/git/objects.ts";
import { nativePath } from "../../text/paths.ts";
import { openSegments } from "../commit/manifest.ts";
import type { Directory } from "../files/directory.ts";
import type { FileContents } from "../row-table.ts";
import { HashIndex } from "../segment/hashes.ts";
import type { Segment } from "../segment/segment.ts";
import { type BuildWork, buildOnAllCores, buildTask, LOCAL_WORK_BYTES } from "./builders.ts";
import {
  ContentCollector,
  type ContentTarget,
  PART_BYTES,
  type PartCutter,
  type ReadResult,
} from "./content-collector.ts";
import { hasTextName } from "./nul-bytes.ts";

/** The only reason why a blob is left unread. Joined rows rely on that to count such files. */
const IN_LFS = "its content is in Git LFS";

/** Cuts a blob where a file of the same bytes is cut, so that the two share their contents. */
async function readBlob(blob: GitBlob, cutter: PartCutter): Promise<ReadResult> {
  if (isLfsPointer(blob)) return IN_LFS;
  if (blob.head.length === blob.size && blob.size < PART_BYTES) return cutter.take(blob.head) as ReadResult;
  let pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of blob.pieces) {
    pieces.push(piece);
    for (size += piece.length; size >= PART_BYTES; size -= PART_BYTES) {
      const bytes = Buffer.concat(pieces);
      const result = cutter.take(bytes.subarray(0, PART_BYTES));
      if (result !== undefined) return result;
      pieces = [bytes.subarray(PART_BYTES)];
    }
  }
  return cutter.take(Buffer.concat(pieces)) as ReadResult;
}

const AS_TEXT = " text";

/** A blob's id, and all that its path tells about how to read it. */
export const blobNameOf = (id: string, path: string): string => (hasTextName(path) ? id + AS_TEXT : id);

/** Reads blobs of a clone, by `blobNameOf`. These names stand for paths among the unread. */
async function readFromGit(gitDir: string, names: readonly string[], target: ContentTarget): Promise<FileContents> {
  const collector = new ContentCollector(target);
  const ids = names.map((name) => name.replace(AS_TEXT, ""));
  let next = 0;
  for await (const blob of readBlobs(gitDir, ids)) {
    const name = names[next++];
    const cutter = collector.begin(() => name.endsWith(AS_TEXT));
    collector.end(name, await readBlob(blob, cutter));
  }
  return collector.finish();
}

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

/** Where files are read from: a clone, by the ids of blobs, or a directory, by paths. */
export interface FileOrigin {
  readonly kind: "clone" | "directory";
  readonly path: string;
}

/** Files of one place, their names joined by NUL, which is many times cheaper to send than a list. */
export interface FileRun {
  readonly place: FileOrigin;
  readonly names: string;
}

/** What a run's files hold, or why its clone cannot be read. */
export type RunResult = FileContents | string;

export async function readRuns(runs: readonly FileRun[], target: ContentTarget): Promise<RunResult[]> {
  const results: RunResult[] = [];
  for (const { place, names } of runs) {
    const read = place.kind === "clone" ? readFromGit : readFiles;
    try {
      results.push(await read(place.path, names.split("\0"), target));
    } catch (error) {
      // One bad clone stops no other. A failure to write the index is a system call's, and stops all.
      if (!(error instanceof DowseError)) throw error;
      results.push(error.message);
    }
  }
  return results;
}

export const indexFilesTask = buildTask<readonly Uint32Array[], readonly FileRun[], RunResult[]>(
  "index files",
  (known, contents, onRead) => {
    const target = { known: known.map((hashes) => new HashIndex(hashes)), contents, onRead };
    return (runs) => readRuns(runs, target);
  },
);

/** Opening and hashing a file takes as long as indexing this much text. */
const FILE_WEIGHT = 2048;

/** Whether files of these sizes are too much work for the calling thread. */
export const needThreads = (sizes: readonly number[]): boolean =>
  sizes.reduce((sum, size) => sum + size + FILE_WEIGHT, 0) > LOCAL_WORK_BYTES;

/** Reads files on all cores, and writes the contents that `stored` lacks to new segments, which the caller must release. */
export async function indexFiles(
  files: Pick<BuildWork<unknown, FileRun[]>, "sizes" | "batchOf">,
  stored: readonly Segment[],
  directory: Directory,
  options: CallOptions,
): Promise<{ added: Segment[]; results: RunResult[] }> {
  const common = stored.map(({ contents }) => contents.contentHashes);
  const work = { ...files, common, itemWeight: FILE_WEIGHT, bytesPerThread: 16 << 20 };
  const { segments, results } = await buildOnAllCores(indexFilesTask, work, directory.path, options);
  return { added: openSegments(directory, segments, []), results: results.flat() };
}
