// Outlines are made from the stored text, not from the disk, so each is true to the hash that it is stored under.

import { type Job, perJob, type Task } from "../../base/pool/task.ts";
import { MAX_FILE_BYTES, tooLarge } from "../../syntax/limits.ts";
import { outlineText } from "../../syntax/outline-text.ts";
import { buildTask } from "../build/builders.ts";
import type { StoredFile } from "../files/stored-file.ts";
import { Segment } from "../segment/segment.ts";
import { textOf } from "../text/read-batch-builder.ts";

/** A file that is to be parsed. */
export interface UnparsedFile {
  /** Of its outline. */
  readonly hash: number[];
  readonly dialect: number;
  readonly size: number;
  /** Pairs of a position among the text's segments and a content there. */
  readonly parts: number[];
}

/** The segments that hold the text. */
export interface TextSegments extends Job {
  readonly files: readonly StoredFile[];
}

export const hashBytesOf = ({ hash }: UnparsedFile): Buffer => Buffer.from(Uint32Array.from(hash).buffer);

/** Opens each segment when it is first needed. Their owner closes them. */
const segmentsOf = perJob(({ files }: TextSegments) => {
  const segments: Segment[] = [];
  return (position: number): Segment => {
    segments[position] ??= new Segment(files[position].path, files[position]);
    return segments[position];
  };
});

async function outlineOf(texts: TextSegments, { dialect, size, parts }: UnparsedFile, room?: Buffer): Promise<Buffer> {
  const none = new Uint32Array(0);
  if (size > MAX_FILE_BYTES)
    return outlineText({ definitions: [], comments: none, strings: none, status: tooLarge(MAX_FILE_BYTES) });
  const { analyse } = await import("../../syntax/analyse.ts");
  const text = room?.subarray(0, size) ?? Buffer.allocUnsafe(size);
  for (let i = 0, at = 0; i < parts.length; i += 2)
    at += textOf(segmentsOf(texts)(parts[i]), parts[i + 1], text.subarray(at)).length;
  return outlineText(await analyse(dialect, text));
}

/** Gives the outlines of a few files, which a query waits for. */
export const parseFilesTask: Task<{ texts: TextSegments; files: readonly UnparsedFile[] }, Uint8Array[]> = {
  name: "parse files",
  async run({ texts, files }) {
    const outlines: Uint8Array[] = [];
    for (const file of files) outlines.push(new Uint8Array(await outlineOf(texts, file)));
    return outlines;
  },
};

/** Writes the outlines of many files to segments. */
export const storeOutlinesTask = buildTask<TextSegments, readonly UnparsedFile[], void>(
  "store outlines",
  (texts, contents, onRead) => {
    // malloc would hold on to a buffer for each large file.
    let room = Buffer.alloc(0);
    return async (files) => {
      const largest = files.reduce((most, { size }) => (size > MAX_FILE_BYTES ? most : Math.max(most, size)), 0);
      if (largest > room.length) room = Buffer.allocUnsafeSlow(2 * largest);
      for (const file of files) {
        contents.add(hashBytesOf(file), await outlineOf(texts, file, room));
        onRead(1, file.size);
      }
    };
  },
);
