// Merging is indexing again, from the stored text: so there is one way in which a segment comes to be.
import type { Task } from "../../base/pool/task.ts";
import { type Directory, DiskDirectory, storing } from "../files/directory.ts";
import type { StoredFile } from "../files/stored-file.ts";
import { HASH_WIDTH } from "../segment/hashes.ts";
import { Segment } from "../segment/segment.ts";
import { textOf } from "../text/read-batch-builder.ts";
import { BUILDER_BYTES, writeSegments } from "./segment-series.ts";

export interface ContentCopy {
  readonly files: readonly StoredFile[];
  /** Pairs of a position in `files` and a content of that segment. */
  readonly contents: readonly number[];
}

/** Writes contents to new segments, and returns their names. */
export function copyContents({ files, contents }: ContentCopy, directory: Directory): Promise<string[]> {
  const segments = files.map((file) => new Segment(file.path, file));
  return writeSegments(directory, BUILDER_BYTES, (sink) => {
    for (let i = 0; i < contents.length; i += 2) {
      const [segment, content] = [segments[contents[i]], contents[i + 1]];
      const hash = Buffer.copyBytesFrom(segment.contents.contentHashes, content * HASH_WIDTH, HASH_WIDTH);
      sink.add(hash, textOf(segment, content));
    }
  });
}

export const copyContentsTask: Task<{ copy: ContentCopy; directory: string }, string[]> = {
  name: "copy contents",
  run: ({ copy, directory }) => storing(directory, () => copyContents(copy, new DiskDirectory(directory))),
};
