import type { CallOptions } from "../../model/corpus.ts";
import { type FileContents, joinContents } from "../row-table.ts";
import { HashIndex } from "../segment/hashes.ts";
import { buildOnAllCores, buildTask } from "./builders.ts";
import { readFiles } from "./read-files.ts";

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
    const destination = { known: known.map((hashes) => new HashIndex(hashes)), contents, onRead };
    return (batch) => readFiles(root, batch.split("\0"), destination);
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
