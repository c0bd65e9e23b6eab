import { type GitBlob, isLfsPointer, readBlobs } from "../../sources/git/blobs.ts";
import type { FileContents } from "../row-table.ts";
import { type Destination, Intake } from "./intake.ts";
import { PART_BYTES, type PartCutter, type Verdict } from "./part-cutter.ts";

export const IN_LFS = "its content is in Git LFS";

/** Cuts a blob where a file of the same bytes is cut, so that the two share their contents. */
async function readBlob(blob: GitBlob, cutter: PartCutter): Promise<Verdict> {
  if (isLfsPointer(blob)) return IN_LFS;
  if (blob.head.length === blob.size && blob.size < PART_BYTES) return cutter.take(blob.head) as Verdict;
  let pieces: Buffer[] = [];
  let size = 0;
  for await (const piece of blob.pieces) {
    pieces.push(piece);
    for (size += piece.length; size >= PART_BYTES; size -= PART_BYTES) {
      const bytes = Buffer.concat(pieces);
      const verdict = cutter.take(bytes.subarray(0, PART_BYTES));
      if (verdict !== undefined) return verdict;
      pieces = [bytes.subarray(PART_BYTES)];
    }
  }
  return cutter.take(Buffer.concat(pieces)) as Verdict;
}

/** Reads blobs of a clone. Their ids stand for paths among the unread. */
export async function readFromGit(
  gitDir: string,
  ids: readonly string[],
  destination: Destination,
): Promise<FileContents> {
  const intake = new Intake(destination);
  for await (const blob of readBlobs(gitDir, ids)) intake.end(blob.id, await readBlob(blob, intake.begin()));
  return intake.finish();
}
