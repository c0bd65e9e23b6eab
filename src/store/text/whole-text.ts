import type { Segment } from "../segment/segment.ts";
import { openParcel } from "./read-batch.ts";
import { ReadBatchBuilder } from "./read-batch-builder.ts";

/** All of a content. It is written to the start of `room`, if that is given. */
export function textOf(segment: Segment, content: number, room?: Buffer): Buffer {
  const { contentLines, contentSizes } = segment.contents;
  const text = room?.subarray(0, contentSizes[content]) ?? Buffer.allocUnsafe(contentSizes[content]);
  const packer = new ReadBatchBuilder();
  const [from, to] = [contentLines[content], contentLines[content + 1]];
  const stretch = { holder: segment, from, to, row: 0, lineShift: 0, offsetShift: 0 };
  for (let at = 0; stretch.from < to; ) {
    while (stretch.from < to && !packer.isFull) packer.add(stretch);
    at += openParcel(packer.take(false)).passages.bytes.copy(text, at);
  }
  return text;
}
