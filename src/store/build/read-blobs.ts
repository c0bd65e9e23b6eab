import { type GitBlob, isLfsPointer, readBlobs } from "../../sources/git/objects.ts";
import type { FileContents } from "../row-table.ts";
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
export async function readFromGit(
  gitDir: string,
  names: readonly string[],
  target: ContentTarget,
): Promise<FileContents> {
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
